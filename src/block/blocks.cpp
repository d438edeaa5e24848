#include "hexflux/block/blocks.hpp"

#include <cmath>

#include <fmt/ranges.h>

namespace hexflux {

namespace {

void require_memory(const DeviceInfo& device, const Problem& problem, const RegisterNeeds& needs,
                    const std::vector<Layout>& layouts, size_t slot_values) {
    const size_t slot_bytes = slot_values * bytes_of(problem.precision);
    MemoryNeed need{slot_bytes, slot_bytes};
    for (const Layout& layout : layouts) {
        const MemoryNeed own = memory_needed(layout, problem, needs);
        need = {need.total + own.total, std::max(need.largest, own.largest)};
    }
    if (need.total <= device.memory && need.largest <= device.largest_buffer) return;
    const auto size = [](size_t bytes) { return format_bytes(static_cast<double>(bytes)); };
    throw DeviceError(
        "{} has too little memory: this rank's {} need {}, with {} in one buffer, and it offers "
        "{}, with {} in one buffer. Use more devices, a lower order or a coarser mesh{}",
        device.name, counted(std::ssize(layouts[0].position_of), "element"), size(need.total),
        size(need.largest), size(device.memory), size(device.largest_buffer),
        problem.precision == Precision::float64 ? ", or halve it with precision = single" : "");
}

}  // namespace

Blocks::Blocks(const Communicator& comm, Device& device, const Mesh& mesh, Problem problem,
               const Tuning& tuning, const RegisterNeeds& needs)
    : comm(comm),
      device(device),
      mesh(mesh),
      problem(std::move(problem)),
      tuning(tuning),
      needs(needs),
      state_offsets(
          ElementOffsets::at_points(mesh, this->problem.order, this->problem.variables())),
      kinds_(mesh.kinds(this->problem.order)) {
    const std::vector<KernelPlan> plans = plan_blocks(device.info(), this->problem, mesh, tuning);
    const int cuts = plans.front().blocks;
    std::vector<Layout> layouts;
    std::vector<const Problem*> problems;
    const Frames& frames = this->problem.frames;
    for (int frame = 0; frame < frames.count(); ++frame) {
        for (size_t kind = 0; kind < plans.size(); ++kind) {
            const auto [shape, order] = kinds_[kind];
            const Problem& its = problems_
                                     .emplace(std::array{frame, order},
                                              this->problem.at_order(order).in_frame(frame))
                                     .first->second;
            for (int cut = 0; cut < cuts; ++cut)
                layouts.emplace_back(
                    mesh, *problems.emplace_back(&its), *shape, plans[kind],
                    BlockAddress{comm.rank(), cut, this->problem.order, frame, frames});
        }
    }
    slots_.emplace(mesh, this->problem, comm.rank(), layouts);

    const size_t slot_values = slots_->values;
    require_memory(device.info(), this->problem, needs, layouts, slot_values);
    Buffer faces = device.reals("faces", slot_values);
    // Joints carry whole rows, of which a small face leaves some unwritten.
    if (face_shapes_of(this->problem.shapes).size() > 1 || mesh.has_mortars()) device.clear(faces);
    for (int number = 0; number < std::ssize(layouts); ++number)
        blocks_.emplace_back(device, mesh, *problems[number], plans[number / cuts % plans.size()],
                             needs, number, std::move(layouts[number]), faces);
}

Block& Blocks::block_of(int element) {
    const KernelPlan& plan = blocks_.front().plan;
    const auto kind = std::ranges::find(kinds_, mesh.kind_of(element, problem.order));
    const int frame = problem.frames.number_in(mesh.zone_of(element));
    return blocks_[(frame * std::ssize(kinds_) + (kind - kinds_.begin())) * plan.blocks +
                   plan.cut_of(mesh.indices[element])];
}

std::string Blocks::describe_plan() const {
    if (kinds_.size() == 1) return blocks_.front().plan.describe();
    Names plans;
    const int in_frame = size() / problem.frames.count();
    for (int number = 0; number < in_frame; number += blocks_.front().plan.blocks) {
        const Block& block = blocks_[number];
        // The highest order stands for its shape.
        const int next = number + block.plan.blocks;
        if (next < in_frame && blocks_[next].shape == block.shape) continue;
        plans.push_back(fmt::format("{}: {}", block.shape.name, block.plan.describe()));
    }
    return fmt::format("{}", fmt::join(plans, "; "));
}

size_t Blocks::own_points() const {
    size_t points = 0;
    for (const Block& block : blocks_) points += block.layout.elements.size() * block.layout.points;
    return points;
}

void Blocks::sense_shocks(const StageWork& stage) {
    for (Block& block : blocks_) {
        if (block.sensor())
            block.sensor()->sense(block.fields.*stage.state(), stage.coarsest_active_level());
    }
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
    for (Block& block : blocks_) {
        const std::vector<double> found =
            device.read(block.vector_kernels().element_maxima(rows(block)));
        for (int position = 0; position < block.layout.positions(); ++position) {
            const int element = block.layout.element_at[position];
            if (element != Layout::kPadding)
                maxima[element] = std::isnan(found[position]) ? HUGE_VAL : found[position];
        }
    }
    return maxima;
}

void Blocks::prepare_settlement() {
    device.clear(faces());
    if (!needs.whole_rate()) return;
    for (Block& block : blocks_) {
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
