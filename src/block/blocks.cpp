#include "hexflux/block/blocks.hpp"

#include <cmath>

#include <fmt/ranges.h>

namespace hexflux {

Blocks::Blocks(const Communicator& comm, Device& device, const Mesh& mesh, Problem problem,
               const Tuning& tuning, const RegisterNeeds& needs)
    : comm(comm),
      device(device),
      mesh(mesh),
      problem(std::move(problem)),
      tuning(tuning),
      needs(needs),
      state_offsets(
          ElementOffsets::at_points(mesh, this->problem.order, this->problem.variables())) {
    for (const MeshPart& part : mesh.parts) {
        const KernelPlan plan = plan_kernels(device.info(), this->problem, *part.shape, tuning);
        for (int cut = 0; cut < plan.blocks; ++cut)
            blocks_.emplace_back(device, mesh, this->problem, plan, needs,
                                 BlockAddress{comm.rank(), size()});
    }
}

Block& Blocks::block_of(int element) {
    return blocks_[blocks_.front().plan.block_of(mesh, mesh.indices[element])];
}

std::string Blocks::describe_plan() const {
    if (mesh.parts.size() == 1) return blocks_.front().plan.describe();
    Names plans;
    for (int number = 0; number < size(); number += blocks_.front().plan.blocks)
        plans.push_back(
            fmt::format("{}: {}", blocks_[number].shape.name, blocks_[number].plan.describe()));
    return fmt::format("{}", fmt::join(plans, "; "));
}

void Blocks::sense_shocks(const StageWork& stage) {
    for (Block& block : blocks_) {
        if (block.sensor())
            block.sensor()->sense(block.fields.*stage.state(), stage.coarsest_active_level());
    }
}

void Blocks::residual(Region region, const StageWork& stage) {
    for (Block& block : blocks_) block.residual(region, stage);
}

void Blocks::update(Region region, const StageWork& stage) {
    for (Block& block : blocks_) block.update(region, stage);
}

void Blocks::write_traces() {
    for (Block& block : blocks_) block.write_traces();
}

bool Blocks::take_failure() {
    bool failed = false;
    for (Block& block : blocks_) {
        if (device.read_integers(block.fields.failed)[0] == 0) continue;
        device.write(block.fields.failed, 0, std::array<std::int32_t, 1>{0});
        failed = true;
    }
    return failed;
}

void Blocks::compile_vector_kernels() {
    for (Block& block : blocks_) block.vector_kernels();
}

double Blocks::sum(const Rows& rows, double exponent) {
    ExactSum total;
    for (Block& block : blocks_) total += block.vector_kernels().sum(rows(block), exponent);
    return comm.sum(total);
}

double Blocks::max(const Rows& rows) {
    double most = 0;
    for (Block& block : blocks_) {
        const double value = block.vector_kernels().max(rows(block));
        if (std::isnan(value) || value > most) most = value;
    }
    return comm.max(most);
}

std::vector<double> Blocks::element_maxima(const Rows& rows) {
    std::vector<double> maxima(mesh.size());
    const ElementOffsets places(mesh, [](const Shape& /*shape*/) { return 1; });
    for (Block& block : blocks_)
        block.fields.read_into(maxima, places, block.vector_kernels().element_maxima(rows(block)));
    std::ranges::replace_if(maxima, [](double value) { return std::isnan(value); }, HUGE_VAL);
    return maxima;
}

std::vector<double> Blocks::level_maxima(const Rows& rows) {
    if (mesh.level_count == 1) {
        const double most = max(rows);
        return {std::isnan(most) ? HUGE_VAL : most};
    }
    std::vector<double> maxima(mesh.level_count);
    for (Block& block : blocks_) {
        const std::vector<double> found =
            device.read(block.vector_kernels().element_maxima(rows(block)));
        for (int position = 0; position < block.layout.positions(); ++position) {
            const int element = block.layout.element_at[position];
            if (element == Layout::kPadding) continue;
            double& most = maxima[mesh.levels[element]];
            most = std::isnan(found[position]) ? HUGE_VAL : std::max(most, found[position]);
        }
    }
    return comm.maxima(maxima);
}

void Blocks::prepare_settlement() {
    for (Block& block : blocks_) {
        device.clear(block.fields.faces);
        if (!needs.whole_rate()) continue;
        // `update` then takes `work` for a divergence, and starts from `sum`.
        std::swap(block.fields.work, block.fields.sum);
        device.clear(block.fields.work);
    }
}

void Blocks::agree_on_buffer_size() {
    constexpr size_t kAlignmentSlack = 64;
    for (const Block& block : blocks_) {
        const size_t values = block.layout.register_size() / block.layout.variables();
        most_rows_ = std::min<size_t>(
            most_rows_, device.info().largest_buffer /
                            ((values + kAlignmentSlack) * bytes_of(problem.precision)));
    }
    most_rows_ = static_cast<size_t>(comm.min(static_cast<double>(most_rows_)));
}

}  // namespace hexflux
