#include "hexflux/solvers/subcell_graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "hexflux/core/cores.hpp"
#include "hexflux/mesh/lines.hpp"
#include "subcell_contacts.hpp"

namespace hexflux {

namespace {

constexpr int kFirstOuterSlot = 3;

class GraphBuilder {
public:
    GraphBuilder(SubcellGraph& graph, Blocks& blocks, const PerKind<Subcells>& subcells)
        : graph_(graph),
          comm_(blocks.comm),
          mesh_(blocks.mesh),
          problem_(blocks.problem),
          subcells_(subcells),
          flux_points_(
              mesh_,
              [&](const Shape& shape) { return shape.face_count() * largest_face(problem_); }),
          metrics_(mesh_, problem_,
                   [](const Problem& its, const MeshPart& part) {
                       return MetricEvaluator(part, its.order, its.solution_points(*part.shape),
                                              its.frame);
                   }),
          faces_(flux_point_evaluators(mesh_, problem_)),
          colours_(graph.points.size()),
          lower_(colours_.size(), -1),
          upper_(colours_.size(), -1) {
        for (int element = 0; element < mesh_.size(); ++element) {
            each_inner_link(element, [&](ElementFace side, const FaceLink& link) {
                const auto [found, is_new] = contacts_.try_emplace(meeting_at(side, link));
                const auto points = [&](int order) {
                    return problem_.at_order(order).flux_points(mesh_.face_shape(side));
                };
                if (is_new)
                    found->second =
                        contacts_between(points(mesh_.order_of(element, problem_.order)),
                                         points(mesh_.order_beyond(link, problem_.order)), link);
            });
        }
    }

    void join_lines();
    void pack_lines();
    void meet_neighbours();
    void write_slots();

private:
    /// A subcell at a face.
    struct End {
        std::int32_t node = -1;
        int colour = 0;
        double gap = 0;
    };
    struct Edge {
        End beyond;
        Area area;
        double inverse_length;
        int rotation = -1;
    };

    int point_index(int element, int point) const {
        return static_cast<int>(graph_.points.offset(element)) + point;
    }
    size_t flux_index(int element, int face, int q) const {
        const Shape& shape = mesh_.shape_of(element);
        return flux_points_.offset(element) +
               face * flux_points_.width(element) / shape.face_count() + q;
    }
    const std::vector<Subcells::FacePoint>& attached(int element, int face) const {
        return subcells_[element].at_flux_points[face];
    }

    /// All that a link's contacts depend on.
    using Meeting = std::array<int, 7>;
    Meeting meeting_at(ElementFace side, const FaceLink& link) const {
        return {static_cast<int>(mesh_.face_shape(side).corners.size()),
                mesh_.order_of(side.element, problem_.order),
                mesh_.order_beyond(link, problem_.order),
                link.orientation,
                static_cast<int>(link.size),
                link.halves[0],
                link.halves[1]};
    }

    template <class Use>
    void each_inner_link(int element, Use use) const {
        for (int face = 0; face < mesh_.shape_of(element).face_count(); ++face) {
            for (int piece = 0; piece < mesh_.pieces_of(element, face); ++piece) {
                if (const FaceLink& link = mesh_.link(element, face, piece); !link.is_boundary())
                    use(ElementFace{element, face}, link);
            }
        }
    }
    template <class Use>
    void each_contact(int element, Use use) const {
        each_inner_link(element, [&](ElementFace side, const FaceLink& link) {
            for (const Contact& contact : contacts_.at(meeting_at(side, link)))
                use(side, contact, link);
        });
    }

    void describe_own_ends(int element, std::vector<End>& own) const;
    void write_element(int element);

    SubcellGraph& graph_;
    Communicator comm_;
    const Mesh& mesh_;
    const Problem& problem_;
    const PerKind<Subcells>& subcells_;
    ElementOffsets flux_points_;
    PerKind<MetricEvaluator> metrics_;
    PerKind<FaceEvaluator> faces_;
    std::map<Meeting, std::vector<Contact>> contacts_;
    std::vector<End> ends_;           // Beyond each contact.
    std::vector<size_t> first_ends_;  // By element.
    // By point: the colour of its line, and its neighbours there.
    std::vector<std::int8_t> colours_;
    std::vector<int> lower_;
    std::vector<int> upper_;
};

void GraphBuilder::join_lines() {
    const auto join = [&](int from, int to) {
        if (upper_[from] >= 0 || lower_[to] >= 0) return;
        upper_[from] = to;
        lower_[to] = from;
    };
    for (int element = 0; element < mesh_.size(); ++element) {
        const Shape& shape = mesh_.shape_of(element);
        const int axis = line_axis(mesh_, element);
        const auto [low, high] = end_faces(shape, axis);
        const bool is_reversed = axis >= 0 && (mesh_.link(element, low).toward_wall < 0 ||
                                               mesh_.link(element, high).toward_wall > 0);
        const Subcells::Lines& lines = subcells_[element].lines_along(axis);
        for (size_t number = 0; number < lines.points.size(); ++number) {
            std::vector<int> line = lines.points[number];
            if (is_reversed) std::ranges::reverse(line);
            colours_[point_index(element, line[0])] =
                static_cast<std::int8_t>(lines.colours[number]);
            for (size_t i = 1; i < line.size(); ++i)
                join(point_index(element, line[i - 1]), point_index(element, line[i]));
        }
    }
    for (int element = 0; element < mesh_.size(); ++element) {
        each_contact(element, [&](ElementFace side, const Contact& contact, const FaceLink& link) {
            // Only `check`, whose mesh is in slices, has lines that leave a rank.
            if (!link.in_line || link.toward_wall > 0 || link.rank != comm_.rank()) return;
            const int other = mesh_.local(link.element);
            join(point_index(element, attached(element, side.face)[contact.own].point),
                 point_index(other, attached(other, link.face)[contact.beyond].point));
        });
    }
}

void GraphBuilder::pack_lines() {
    struct Line {
        int first;
        int length;
    };
    std::array<std::vector<Line>, Subcells::kMostColours> by_colour;
    for (int first = 0; first < std::ssize(lower_); ++first) {
        if (lower_[first] >= 0) continue;
        Line& line = by_colour[colours_[first]].emplace_back(Line{first, 0});
        for (int point = first; point >= 0; point = upper_[point], ++line.length)
            colours_[point] = colours_[first];
    }
    graph_.node_of.resize(lower_.size());
    graph_.colour_starts = graph_.pack_starts = {0};
    for (std::vector<Line>& lines : by_colour) {
        if (!comm_.any(!lines.empty())) continue;
        std::ranges::stable_sort(lines, std::greater{}, &Line::length);
        for (int i = 0; i < std::ssize(lines); ++i) {
            if (i % graph_.pack == 0) graph_.pack_starts.push_back(graph_.rows() + lines[i].length);
            int node = graph_.pack_starts.end()[-2] * graph_.pack + i % graph_.pack;
            for (int point = lines[i].first; point >= 0; point = upper_[point], node += graph_.pack)
                graph_.node_of[point] = node;
        }
        graph_.colour_starts.push_back(static_cast<std::int32_t>(graph_.pack_starts.size()) - 1);
    }
}

void GraphBuilder::describe_own_ends(int element, std::vector<End>& own) const {
    const Shape& shape = mesh_.shape_of(element);
    const std::vector<Metric> metrics = metrics_[element](mesh_.nodes_of(element));
    for (int face = 0; face < shape.face_count(); ++face) {
        const std::vector<Subcells::FacePoint>& points = attached(element, face);
        const auto on_face = faces_[element](mesh_.nodes_of(element), face);
        const std::vector<double> inverses =
            subcells_[element].inverse_gaps(points, on_face, metrics);
        for (int q = 0; q < std::ssize(points); ++q) {
            const int point = points[q].point;
            own[flux_index(element, face, q)] = {graph_.node_of[point_index(element, point)],
                                                 colours_[point_index(element, point)],
                                                 1 / inverses[q]};
        }
    }
}

void GraphBuilder::meet_neighbours() {
    std::vector<End> own(flux_points_.size());
    in_parallel(mesh_.size(), [&](size_t begin, size_t end) {
        for (size_t element = begin; element < end; ++element)
            describe_own_ends(static_cast<int>(element), own);
    });
    struct Request {
        std::int64_t element;
        int face;
        int q;
    };
    const auto answer = [&](const Request& request) {
        return own[flux_index(mesh_.local(request.element), request.face, request.q)];
    };
    const auto meet = [&](size_t contact, End beyond) {
        beyond.gap += ends_[contact].gap;
        ends_[contact] = beyond;
    };
    std::vector<Request> requests;
    std::vector<int> ranks;
    std::vector<size_t> askers;
    for (int element = 0; element < mesh_.size(); ++element) {
        first_ends_.push_back(ends_.size());
        each_contact(element, [&](ElementFace side, const Contact& contact, const FaceLink& link) {
            const Request request{link.element, link.face, contact.beyond};
            ends_.push_back(own[flux_index(element, side.face, contact.own)]);
            if (link.rank == comm_.rank()) return meet(ends_.size() - 1, answer(request));
            requests.push_back(request);
            ranks.push_back(link.rank);
            askers.push_back(ends_.size() - 1);
        });
    }
    if (comm_.size() > 1) {
        std::vector<End> answers;
        for (const Request& request : graph_.route.emplace(comm_, ranks).forward(requests))
            graph_.exported.push_back(answers.emplace_back(answer(request)).node);
        for (End end : graph_.route->backward(std::move(answers))) {
            end.node = graph_.own_nodes() + graph_.imported;
            meet(askers[graph_.imported++], end);
        }
    }
}

void GraphBuilder::write_element(int element) {
    const Shape& shape = mesh_.shape_of(element);
    const std::vector<Metric> metrics = metrics_[element](mesh_.nodes_of(element));
    std::vector<std::vector<Edge>> edges(metrics.size());
    for (int point = 0; point < std::ssize(metrics); ++point) {
        for (const auto& [to, reference, length] : subcells_[element].edges[point]) {
            Area area{};
            for (int axis = 0; axis < shape.dims; ++axis)
                area = area +
                       0.5 * reference[axis] * (metrics[point].area(axis) + metrics[to].area(axis));
            const double jacobian = 0.5 * (metrics[point].jacobian + metrics[to].jacobian);
            const int other = point_index(element, to);
            edges[point].push_back({{graph_.node_of[other], colours_[other]},
                                    area,
                                    norm(area.vector) / (length * jacobian)});
        }
    }
    std::vector<Area> areas;
    int measured = -1;
    size_t next = first_ends_[element];
    each_contact(element, [&](ElementFace side, const Contact& contact, const FaceLink& link) {
        if (std::exchange(measured, side.face) != side.face)
            areas = faces_[element].areas(mesh_.nodes_of(element), side.face,
                                          problem_.frame_in(mesh_.zone_of(element)));
        const auto [point, weight] = attached(element, side.face)[contact.own];
        const End& beyond = ends_[next++];
        edges[point].push_back(
            {beyond, contact.share * weight * areas[contact.own], 1 / beyond.gap, link.rotation});
    });

    const size_t pack = graph_.pack;
    const size_t rows = problem_.area_size() + 2;
    for (int point = 0; point < std::ssize(edges); ++point) {
        const int index = point_index(element, point);
        const int node = graph_.node_of[index];
        const int first = graph_.row_starts[node / pack];
        const auto write = [&](size_t slot, const Edge& edge) {
            graph_.neighbours[slot * pack + node % pack] =
                2 * edge.beyond.node + (edge.beyond.colour < colours_[index] ? 1 : 0);
            double* values = &graph_.edges[slot * rows * pack + node % pack];
            for (int c = 0; c < problem_.area_size(); ++c)
                values[c * pack] = edge.area.entry(c, problem_.dims);
            values[(rows - 2) * pack] = edge.inverse_length;
            values[(rows - 1) * pack] = edge.rotation;
        };
        write(first, {{node}, {}, 1});
        std::array in_line{lower_[index], upper_[index]};
        int outer = first + kFirstOuterSlot;
        for (const Edge& edge : edges[point]) {
            const auto found = std::ranges::find_if(in_line, [&](int other) {
                return other >= 0 && graph_.node_of[other] == edge.beyond.node;
            });
            write(found == in_line.end() ? outer++ : first + 1 + (found - in_line.begin()), edge);
            if (found != in_line.end()) *found = -1;
        }
    }
}

void GraphBuilder::write_slots() {
    std::vector<int> outer_slots(graph_.rows());
    for (int element = 0; element < mesh_.size(); ++element) {
        std::vector<int> counts;
        for (const auto& inner : subcells_[element].edges)
            counts.push_back(static_cast<int>(inner.size()));
        each_contact(element,
                     [&](ElementFace side, const Contact& contact, const FaceLink& /*link*/) {
                         ++counts[attached(element, side.face)[contact.own].point];
                     });
        for (int point = 0; point < std::ssize(counts); ++point) {
            const int index = point_index(element, point);
            int& most = outer_slots[graph_.node_of[index] / graph_.pack];
            most = std::max(
                most, counts[point] - (lower_[index] >= 0 ? 1 : 0) - (upper_[index] >= 0 ? 1 : 0));
        }
    }
    graph_.row_starts = {0};
    for (const int count : outer_slots)
        graph_.row_starts.push_back(graph_.row_starts.back() + kFirstOuterSlot + count);
    // A slot without an edge has no length, and so a block of zeros. Its neighbour is the node that
    // follows all the others, whose answer is always zero.
    const size_t lanes = static_cast<size_t>(graph_.row_starts.back()) * graph_.pack;
    graph_.neighbours.assign(lanes, 2 * (graph_.own_nodes() + graph_.imported));
    graph_.edges.resize(lanes * (problem_.area_size() + 2));
    in_parallel(mesh_.size(), [&](size_t begin, size_t end) {
        for (size_t element = begin; element < end; ++element)
            write_element(static_cast<int>(element));
    });
}

}  // namespace

SubcellGraph::SubcellGraph(Blocks& blocks, const PerKind<Subcells>& subcells, int pack)
    : pack(pack), points(ElementOffsets::at_points(blocks.mesh, blocks.problem.order, 1)) {
    GraphBuilder builder(*this, blocks, subcells);
    builder.join_lines();
    builder.pack_lines();
    builder.meet_neighbours();
    builder.write_slots();
}

}  // namespace hexflux
