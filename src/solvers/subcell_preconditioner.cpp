#include "hexflux/solvers/subcell_preconditioner.hpp"

#include <map>

#include "hexflux/expr/opencl_function.hpp"
#include "hexflux/faces/joints.hpp"
#include "hexflux/reference/closures.hpp"
#include "hexflux/solvers/krylov_basis.hpp"

namespace hexflux {

namespace {

// A GPU's work-items that run in step.
constexpr int kLinesInWarp = 32;

int closure_values(const Block& block) {
    return 3 + ClosureRows(block.problem, block.shape).spacings;
}

int matrix_width(const Block& block) {
    return block.plan.across_lanes ? 8 : 1;
}

}  // namespace

SubcellPreconditioner::SubcellPreconditioner(System& system, const PerKind<Subcells>& subcells,
                                             const Vector& steps, const Buffer& scales)
    : system_(system),
      blocks_(system.blocks()),
      steps_(steps),
      scales_(scales),
      pack_(blocks_[0].plan.across_lanes ? matrix_width(blocks_[0]) : kLinesInWarp),
      uses_position_(any_uses(blocks_.problem.sources.terms, 0, 3)) {
    const SubcellGraph graph(blocks_, subcells, pack_);
    blocks_.comm.together([&] {
        upload(graph);
        add_blocks(graph);
        add_boundaries(graph, subcells);
    });
}

ProgramSource& SubcellPreconditioner::with_layout(ProgramSource& source, int width) const {
    return with_narrow_values(source, width)
        .define("PACK", pack_)
        .define("CLOSURE_VALUES", closure_values(blocks_[0]))
        .include("solvers/subcells.cl");
}

void SubcellPreconditioner::upload(const SubcellGraph& graph) {
    Device& device = blocks_.device;
    const Problem& problem = blocks_.problem;
    const size_t variables = problem.variables();
    rows_ = graph.rows();
    nodes_ = graph.own_nodes() + graph.imported + 1;
    colour_starts_ = graph.colour_starts;
    for (const int pack : colour_starts_) colour_rows_.push_back(graph.pack_starts[pack]);
    route_ = graph.route;
    std::vector<Rotation> turns = blocks_.mesh.rotations;
    turns.insert(turns.begin(), Rotation());
    rotations_ = device.upload("rotations", rotation_matrices(turns));
    pack_starts_ = device.upload("starts of lines", graph.pack_starts);
    row_starts_ = device.upload("starts of rows", graph.row_starts);
    neighbours_ = device.upload("subcells' neighbours", graph.neighbours);
    edges_ = device.upload("subcells' edges", graph.edges);
    exported_ = device.upload("exported subcells", graph.exported);
    matrix_ = device.integers("preconditioner", graph.neighbours.size() * variables * variables);
    source_slopes_ =
        device.integers("source's slopes",
                        variables * graph.own_nodes() * problem.model_variables() * problem.dims);
    records_ = device.reals("subcells' states", nodes_ * (variables + closure_values(blocks_[0])));
    right_side_ = device.reals("subcells' residuals", graph.own_nodes() * variables);
    forward_ = device.reals("subcells' elimination", right_side_.size());
    answers_ = device.reals("subcells' answers", 2 * variables * nodes_);
    outbox_ = device.reals("subcells' outbox",
                           graph.exported.size() * (variables + closure_values(blocks_[0])));
    for (Buffer* buffer : {&matrix_, &source_slopes_, &records_, &right_side_, &answers_})
        device.clear(*buffer);

    // These kernels need only the physics, which is the same in every block.
    const Block& any = blocks_[0];
    const int width = matrix_width(any);
    const auto program = [&](ProgramSource source, const Names& files) {
        with_layout(source.define("GROUP_SIZE", pack_ / width), width);
        for (const std::string& file : files) source.include(file);
        return device.build(source);
    };
    const Program matrix = program(
        any.physics_program("preconditioner", width).define("HAS_ROTATIONS", turns.size() > 1),
        {"solvers/subcell_edges.cl", "solvers/subcell_matrix.cl"});
    const Program sweep =
        program(any.layout_program("sweeps", width), {"solvers/subcell_sweep.cl"});
    assemble_.emplace(device, matrix, "assemble_rows");
    factor_.emplace(device, matrix, "factor_lines");
    couple_.emplace(device, sweep, "couple_lines");
    solve_.emplace(device, sweep, "solve_lines");
    collect_.emplace(device, sweep, "collect_nodes");
}

void SubcellPreconditioner::add_blocks(const SubcellGraph& graph) {
    Device& device = blocks_.device;
    for (Block& block : blocks_) {
        const OpenclFunction sources("source_values", block.problem.sources.terms);
        if (block.number == 0) tables_ = device.upload("source tables", sources.tables);
        const Layout& layout = block.layout;
        std::vector<std::int32_t> nodes(static_cast<size_t>(layout.positions()) * layout.points,
                                        -1);
        for (const int element : layout.elements) {
            const size_t position = layout.position_of[element];
            const size_t lane = position % layout.lanes;
            for (size_t point = 0; point < graph.points.width(element); ++point)
                nodes[(position - lane) * layout.points + point * layout.lanes + lane] =
                    graph.node_of[graph.points.offset(element) + point];
        }
        if (uses_position_) block.fields.positions();
        ProgramSource source = block.diffusion_program("subcells");
        source.define("GROUP_SIZE", block.plan.small_group)
            .define("USES_POSITION", uses_position_)
            .define("SPARE_SPACINGS", closure_values(blocks_[0]) - closure_values(block))
            .append(sources.source)
            .include("common/points.cl")
            .include("common/point_scales.cl")
            .include("fr/point_slopes.cl");
        const Program program =
            device.build(with_layout(source, 1).include("solvers/subcell_nodes.cl"));
        parts_.push_back({{device, program, "begin_nodes"},
                          {device, program, "load_nodes"},
                          {device, program, "unload_nodes"},
                          device.upload("nodes of points", nodes)});
    }
}

void SubcellPreconditioner::add_boundaries(const SubcellGraph& graph,
                                           const PerKind<Subcells>& subcells) {
    struct Edge {
        int side;
        int face;
        int q;
        double weight;
        double inverse_length;
    };
    Device& device = blocks_.device;
    for (BoundaryKernels& boundaries : system_.boundaries().kernels()) {
        const Block& block = boundaries.block();
        const Problem& problem = block.problem;
        const Subcells& cells = subcells[block.kind()];
        const MetricEvaluator metrics_of(block.part(), problem.order,
                                         problem.solution_points(block.shape));
        const FaceEvaluator evaluate(block.part(), problem.order, problem.at_face_rules());
        std::map<int, std::vector<Edge>> by_node;
        for (int face = 0; face < std::ssize(block.layout.boundary_faces); ++face) {
            const auto [element, side] = block.layout.boundary_faces[face];
            const std::vector<Metric> metrics = metrics_of(block.mesh.nodes_of(element));
            const auto on_face = evaluate(block.mesh.nodes_of(element), side);
            const std::vector<Subcells::FacePoint>& points = cells.at_face_rules[side];
            const std::vector<double> inverses = cells.inverse_gaps(points, on_face, metrics);
            for (int q = 0; q < std::ssize(points); ++q) {
                const auto [point, weight] = points[q];
                by_node[graph.node_of[graph.points.offset(element) + point]].push_back(
                    {side, face, q, weight, inverses[q]});
            }
        }
        std::vector<std::int32_t> beside;
        std::vector<std::int32_t> edges;
        std::vector<double> sizes;
        for (auto& [node, own] : by_node) {
            beside.insert(beside.end(), {node, static_cast<std::int32_t>(sizes.size() / 2)});
            std::ranges::stable_sort(own, {}, &Edge::side);
            for (const Edge& edge : own) {
                edges.insert(edges.end(), {edge.face, edge.q});
                sizes.insert(sizes.end(), {edge.weight, edge.inverse_length});
            }
        }
        beside.insert(beside.end(), {0, static_cast<std::int32_t>(sizes.size() / 2)});
        ProgramSource source = boundaries.prelude();
        with_layout(source, 1)
            .include("solvers/subcell_edges.cl")
            .include("solvers/subcell_boundaries.cl");
        boundary_parts_.push_back({&boundaries,
                                   {device, device.build(source), "add_boundary_edges"},
                                   device.upload("subcells at boundaries", beside),
                                   device.upload("their edges", edges),
                                   device.upload("their sizes", sizes)});
    }
}

void SubcellPreconditioner::launch_on_lanes(Kernel& kernel, int count, double bytes) {
    kernel.launch(count, pack_ / matrix_width(blocks_[0]), bytes);
}

void SubcellPreconditioner::exchange(Buffer& values, int first, int size) {
    if (!route_) return;
    const size_t count = exported_.size() * size;
    const int group = pack_ / matrix_width(blocks_[0]);
    collect_->input("values", values)
        .input("chosen", exported_)
        .output("outbox", outbox_)
        .bind("count", static_cast<int>(exported_.size()))
        .bind("first", first)
        .bind("size", size)
        .launch(groups_for(count, group), group);
    blocks_.device.write(values, (static_cast<size_t>(rows_) * pack_ + first) * size,
                         route_->backward(blocks_.device.read(outbox_, 0, count), size));
}

void SubcellPreconditioner::follow(double time, double inverse_step) {
    Device& device = blocks_.device;
    const Problem& problem = blocks_.problem;
    if (problem.model || problem.stabilisation.shock_viscosity)
        system_.flow().prepare_gradients(time);
    for (Block& block : blocks_) {
        BlockPart& part = parts_[block.number];
        part.begin.input("state", system_.state()[block])
            .input("faces", block.fields.faces)
            .input("links", block.fields.links)
            .input("geometry", block.fields.geometry)
            .input("positions", uses_position_ ? block.fields.positions() : tables_)
            .input("tables", tables_)
            .input("steps", steps_[block])
            .input("scales", scales_)
            .input("nodes", part.nodes)
            .input("row_starts", row_starts_)
            .output("records", records_)
            .output("blocks", matrix_)
            .output("source_slopes", source_slopes_)
            .bind("curved_start", block.layout.curved_start())
            .bind("time", device.real(time))
            .bind("inverse_step", device.real(inverse_step));
        if (problem.has_closure()) part.begin.input("closures", block.fields.closures);
        block.launch_on_points(part.begin, problem.variables());
    }
    for (auto& [boundaries, kernel, beside, edges, sizes] : boundary_parts_) {
        const int nodes = static_cast<int>(beside.size() / 2) - 1;
        boundaries->bind(kernel, StageWork::rate(time))
            .input("accepted", system_.state()[boundaries->block()])
            .input("beside", beside)
            .input("edges", edges)
            .input("sizes", sizes)
            .input("scales", scales_)
            .input("records", records_)
            .input("row_starts", row_starts_)
            .input("source_slopes", source_slopes_)
            .output("blocks", matrix_)
            .bind("nodes", nodes)
            .launch(groups_for(nodes, blocks_.small_group()), blocks_.small_group());
    }
    exchange(records_, 0, problem.variables() + closure_values(blocks_[0]));
    const auto bytes = static_cast<double>(matrix_.bytes());
    launch_on_lanes(assemble_->input("records", records_)
                        .input("neighbours", neighbours_)
                        .input("edges", edges_)
                        .input("rotations", rotations_)
                        .input("row_starts", row_starts_)
                        .input("source_slopes", source_slopes_)
                        .input("scales", scales_)
                        .output("blocks", matrix_)
                        .bind("rows", rows_),
                    rows_, bytes);
    launch_on_lanes(factor_->input("pack_starts", pack_starts_)
                        .input("row_starts", row_starts_)
                        .output("blocks", matrix_)
                        .bind("packs", colour_starts_.back()),
                    colour_starts_.back(), bytes);
}

void SubcellPreconditioner::apply(const Vector& residual, int sweeps, Vector& change) {
    for (const Block& block : blocks_) {
        BlockPart& part = parts_[block.number];
        part.load.input("residual", residual[block])
            .input("steps", steps_[block])
            .input("nodes", part.nodes)
            .output("right_side", right_side_);
        block.launch_on_points(part.load, 2);
    }
    int newer = -1;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        const int older = std::exchange(newer, sweep % 2 * nodes_);
        for (size_t colour = 0; colour + 1 < colour_starts_.size(); ++colour) {
            const int packs = colour_starts_[colour + 1] - colour_starts_[colour];
            const int rows = colour_rows_[colour + 1] - colour_rows_[colour];
            const double bytes = static_cast<double>(matrix_.bytes()) * rows / std::max(1, rows_);
            couple_->input("blocks", matrix_)
                .input("neighbours", neighbours_)
                .input("row_starts", row_starts_)
                .input("right_side", right_side_)
                .input("answers", answers_)
                .output("forward", forward_)
                .bind("first_row", colour_rows_[colour])
                .bind("rows", rows)
                .bind("newer", newer)
                .bind("older", older);
            launch_on_lanes(*couple_, rows, bytes / 2);
            solve_->input("blocks", matrix_)
                .input("pack_starts", pack_starts_)
                .input("row_starts", row_starts_)
                .output("forward", forward_)
                .output("answers", answers_)
                .bind("first_pack", colour_starts_[colour])
                .bind("packs", packs)
                .bind("newer", newer);
            launch_on_lanes(*solve_, packs, bytes / 2);
            if (sweep + 1 < sweeps || colour + 2 < colour_starts_.size())
                exchange(answers_, newer, blocks_.problem.variables());
        }
    }
    for (const Block& block : blocks_) {
        BlockPart& part = parts_[block.number];
        part.unload.input("answers", answers_)
            .input("nodes", part.nodes)
            .output("change", change[block])
            .bind("first", newer);
        block.launch_on_points(part.unload, 2);
    }
}

}  // namespace hexflux
