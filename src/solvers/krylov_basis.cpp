#include "hexflux/solvers/krylov_basis.hpp"

namespace hexflux {

namespace {

// Products below this are summed exactly, to within its inverse square; see add_rounded().
constexpr double kFineUnits = 1 << 26;
// Each chunk of points has a sum of its own for the host to read.
constexpr size_t kMostChunks = 64;
constexpr size_t kLeastShare = 8;

size_t row_items(const Block& block) {
    return block.layout.register_size() / block.layout.variables() / block.plan.width();
}

}  // namespace

ProgramSource& with_narrow_values(ProgramSource& source, int width) {
    return source
        .append(fmt::format("#define NARROW float{}", width == 1 ? "" : std::to_string(width)))
        .include("solvers/narrow.cl");
}

ProgramSource with_vector_rows(ProgramSource source, const Block& block) {
    return std::move(
        source.define("GROUP_SIZE", block.plan.small_group).include("solvers/rows.cl"));
}

void launch_on_rows(Kernel& kernel, const Block& block, double vectors_moved) {
    const Layout& layout = block.layout;
    kernel.bind("elements", layout.positions())
        .launch(groups_for(row_items(block), block.plan.small_group), block.plan.small_group,
                vectors_moved * static_cast<double>(layout.register_size() *
                                                    bytes_of(block.problem.precision)));
}

KrylovBasis::KrylovBasis(Blocks& blocks, int capacity)
    : blocks_(blocks), capacity_(capacity), weights_(blocks.device.reals("weights", capacity)) {
    Device& device = blocks.device;
    for (const Block& block : blocks) {
        ProgramSource source =
            with_vector_rows(block.layout_program("basis", block.plan.width()), block);
        with_narrow_values(source, block.plan.width()).define("FINE_UNITS", kFineUnits);
        const Program program = device.build(source.include("solvers/basis.cl"));
        const size_t groups = groups_for(row_items(block), block.plan.small_group);
        const size_t share = std::max(kLeastShare, groups_for(groups, kMostChunks));
        const size_t chunks = groups_for(groups, share);
        Part& part =
            parts_.emplace_back(Part{{device, program, "basis_products"},
                                     {device, program, "basis_combine"},
                                     static_cast<int>(share),
                                     chunks,
                                     device.reals("products", 2 * chunks * (capacity + 1))});
        for (Buffer& shelf : part.shelves)
            shelf = device.integers("the steady run's history",
                                    groups_for(capacity, kShelves) * block.layout.register_size());
    }
}

std::vector<double> KrylovBasis::products(const Vector& x, int count) {
    std::vector<double> sums(size_t{2} * (count + 1));
    for (const Block& block : blocks_) {
        Part& part = parts_[block.number];
        for (int shelf = 0; shelf < kShelves; ++shelf)
            part.products.input(fmt::format("shelf_{}", shelf), part.shelves[shelf]);
        part.products.input("x", x[block])
            .output("products", part.sums)
            .bind("elements", block.layout.positions())
            .bind("count", count)
            .bind("share", part.share)
            .launch((count + 1) * part.chunks, block.plan.small_group,
                    (0.5 * count + 1) * static_cast<double>(x[block].bytes()));
    }
    for (const Part& part : parts_) {
        const std::vector<double> own =
            blocks_.device.read(part.sums, 0, sums.size() * part.chunks);
        for (size_t i = 0; i < own.size(); ++i) sums[i % sums.size()] += own[i];
    }
    sums = blocks_.comm.sums(std::move(sums));
    std::vector<double> products(count + 1);
    for (size_t k = 0; k < products.size(); ++k)
        products[k] = (sums[2 * k] + sums[2 * k + 1] / kFineUnits) / kFineUnits;
    return products;
}

void KrylovBasis::combine(double factor, const std::vector<double>& weights, Vector& x,
                          bool stores) {
    blocks_.device.write(weights_, 0, weights);
    for (const Block& block : blocks_) {
        Part& part = parts_[block.number];
        for (int shelf = 0; shelf < kShelves; ++shelf)
            part.combine.output(fmt::format("shelf_{}", shelf), part.shelves[shelf]);
        part.combine.output("x", x[block])
            .input("weights", weights_)
            .bind("factor", blocks_.device.real(factor))
            .bind("count", static_cast<int>(weights.size()))
            .bind("stores", stores ? 1 : 0);
        launch_on_rows(part.combine, block, 0.5 * static_cast<double>(weights.size() + 5));
    }
}

}  // namespace hexflux
