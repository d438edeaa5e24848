#include "hexflux/system/modelled_walls.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace hexflux {

namespace {

std::vector<ModelledWalls::Point> wall_points_in(const Block& block, const WallSamples& samples) {
    const Mesh& mesh = block.mesh;
    std::map<size_t, int> faces;
    for (const auto [element, face] : block.layout.boundary_faces)
        faces.emplace(mesh.link_index(element, face), faces.size());
    const FaceEvaluator evaluate(block.part(), block.problem.order, block.problem.at_face_rules());
    std::vector<FaceEvaluator::Point> on_face;
    std::vector<ModelledWalls::Point> points;
    for (const WallSamples::Point& point : samples.points) {
        const auto [element, face] = point.side;
        const auto found = faces.find(mesh.link_index(element, face));
        if (found == faces.end()) continue;
        if (point.q == 0) on_face = evaluate(mesh.nodes_of(element), face);
        points.push_back({point, found->second, mesh.link(element, face).boundary,
                          on_face[point.q].position,
                          evaluate.targets(face).weights[point.q] * norm(on_face[point.q].area)});
    }
    return points;
}

// A held flux is unstable if it can drain the layer below its sample meanwhile. In the viscous
// sublayer, where it drains soonest, that takes over five times p^2 of the layer's steps. A sample
// that the user has placed may be much lower.
int held_steps(const Blocks& blocks) {
    const Problem& problem = blocks.problem;
    const int order =
        std::ranges::min(blocks.mesh.kinds(problem.order), {}, &ElementKind::order).order;
    const bool is_placed = std::ranges::any_of(problem.boundaries, [](const auto& wall) {
        return wall.wall_model && wall.wall_model->sample_height;
    });
    return is_placed ? 1 : static_cast<int>(std::bit_floor(static_cast<unsigned>(order * order)));
}

}  // namespace

ModelledWalls::ModelledWalls(const SampledFlow& flow, Boundaries& boundaries, WallSamples samples)
    : blocks_(flow.blocks),
      samples_(std::move(samples)),
      probes_(flow, samples_.places, false, samples_.imported),
      held_ticks_(Multirate::kBeats * held_steps(blocks_) << samples_.finest_level) {
    Device& device = blocks_.device;
    for (BoundaryKernels& kernels : boundaries.kernels()) {
        std::vector<Point> points = wall_points_in(kernels.block(), samples_);
        if (points.empty()) continue;
        std::vector<std::int32_t> rows;
        std::vector<double> heights;
        for (const Point& point : points) {
            rows.insert(rows.end(), {point.face, point.q, point.sample});
            heights.push_back(point.height);
        }
        ProgramSource source = kernels.prelude();
        parts_.push_back({&kernels,
                          std::move(points),
                          {device, device.build(source.include("fr/wall_model.cl")), "wall_model"},
                          device.upload("wall points", rows),
                          device.upload("sample heights", heights)});
    }
}

void ModelledWalls::prepare(const Stage& stage) {
    if (stage.first) return evaluate(stage.time);
    if (stage.tick > 0 && stage.tick % held_ticks_ == 0) evaluate(stage.time, &Fields::work);
}

void ModelledWalls::evaluate(double time, Register state) {
    probes_.sample(time, state);
    if (samples_.route) {
        const size_t width = probes_.rows();
        const size_t end = samples_.places.size() * width;
        const size_t count = samples_.exported * width;
        const std::vector<double> exported =
            blocks_.device.read(probes_.samples(), end - count, count);
        blocks_.device.write(probes_.samples(), end, samples_.route->forward(exported, width));
    }
    apply_laws(time);
}

std::vector<double> ModelledWalls::sampled_states(double time) {
    evaluate(time);
    return blocks_.device.read(probes_.samples());
}

void ModelledWalls::apply_laws(double time) {
    const int group = blocks_.small_group();
    for (Part& part : parts_) {
        part.kernels->bind_to_write_data(part.kernel)
            .input("parameters", part.kernels->parameters())
            .input("rows", part.rows)
            .input("heights", part.heights)
            .input("samples", probes_.samples())
            .bind("count", static_cast<int>(part.points.size()))
            .bind("time", blocks_.device.real(time))
            .launch(groups_for(part.points.size(), group), group);
    }
}

std::array<Vec, 2> ModelledWalls::loads(double time, int boundary, const Vec& origin) {
    evaluate(time);
    const size_t values = blocks_.problem.boundaries[boundary].wall_model.value().values;
    std::array<ExactSum, 6> sums;
    for (const Part& part : parts_) {
        const std::vector<double> data = part.kernels->read_point_data();
        // A face is on one rank, so only the faces' loads need adding exactly.
        std::array<Vec, 2> on_face;
        for (size_t i = 0; i < part.points.size(); ++i) {
            const Point& point = part.points[i];
            if (point.boundary != boundary) continue;
            Vec stress;
            std::copy_n(&data[part.kernels->data_start(point.face) + point.q * values],
                        blocks_.problem.dims, stress.begin());
            on_face[0] += point.area * stress;
            on_face[1] += point.area * cross(point.position - origin, stress);
            if (i + 1 < part.points.size() && part.points[i + 1].face == point.face) continue;
            for (size_t k = 0; k < sums.size(); ++k) sums[k].add(on_face[k / 3][k % 3]);
            on_face = {};
        }
    }
    std::array<Vec, 2> totals;
    for (size_t i = 0; i < sums.size(); ++i) totals[i / 3][i % 3] = blocks_.comm.sum(sums[i]);
    return totals;
}

}  // namespace hexflux
