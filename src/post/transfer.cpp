#include "hexflux/post/transfer.hpp"

#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/post/quantities.hpp"

namespace hexflux {
namespace {

constexpr int kPointsInRound = 1 << 16;

/// The old flow at a point, as one rank finds it.
struct Finding {
    double distance = HUGE_VAL;
    std::int64_t index = 0;
    double outside = HUGE_VAL;
    State primitives = {};
};

std::vector<Bounds> bounds_of_ranks(const Communicator& comm, const Mesh& mesh) {
    Bounds all;
    for (int element = 0; element < mesh.size(); ++element) {
        Bounds own;
        for (const Vec& node : mesh.nodes_of(element)) own.add(node);
        // For a curved element's bulge, and points that are just outside.
        own.widen(0.25 * own.size());
        all.add(own.low);
        all.add(own.high);
    }
    return comm.gather(all);
}

/// Evaluates a flow that is spread over the ranks, at any rank's points.
class DistributedFlow {
public:
    DistributedFlow(const Communicator& comm, StoredFlow& flow)
        : comm_(comm),
          primitives_(flow, std::nullopt),
          locator_(flow.mesh()),
          periodic_(comm, flow.mesh()),
          rotation_(flow),
          fields_(flow.fields().size()),
          bounds_(bounds_of_ranks(comm, flow.mesh())) {
        for (const std::string& field : flow.fields()) primitives_.add_scalar(field);
    }

    std::vector<Finding> at(const std::vector<Vec>& points) {
        std::vector<Finding> best(points.size());
        for (const Search search : {Search::points, Search::images, Search::nearest}) {
            const auto is_wanted = [&](const Finding& known) {
                return search == Search::nearest ? known.distance == HUGE_VAL : known.outside > 0;
            };
            if (!comm_.any(std::ranges::any_of(best, is_wanted))) break;
            std::vector<Question> questions;
            for (size_t i = 0; i < points.size(); ++i) {
                if (is_wanted(best[i])) add_questions(i, points[i], search, questions);
            }
            ask(questions, search == Search::nearest, best);
        }
        return best;
    }

private:
    /// Each search is for the points that the earlier searches have missed.
    enum class Search { points, images, nearest };

    struct Question {
        size_t number;
        PeriodicImage image;
        int rank;
    };

    // Asks the ranks that may hold the point or its images. Any rank may have the nearest point.
    void add_questions(size_t number, const Vec& point, Search search,
                       std::vector<Question>& questions) const {
        const std::vector<PeriodicImage> images = search == Search::points
                                                      ? std::vector<PeriodicImage>{{point, point}}
                                                      : periodic_.of(point);
        for (const PeriodicImage& image : images) {
            for (int rank = 0; rank < comm_.size(); ++rank) {
                if (search == Search::nearest || bounds_[rank].holds(image.point))
                    questions.push_back({number, image, rank});
            }
        }
    }

    void ask(const std::vector<Question>& questions, bool far, std::vector<Finding>& best) {
        std::vector<PeriodicImage> points;
        std::vector<int> ranks;
        for (const Question& question : questions) {
            points.push_back(question.image);
            ranks.push_back(question.rank);
        }
        const Route route(comm_, ranks);
        points = route.forward(points);
        std::vector<Finding> answers;
        comm_.together([&] { answers = answer(points, far); });
        answers = route.backward(std::move(answers));
        for (size_t k = 0; k < answers.size(); ++k) {
            Finding& known = best[questions[k].number];
            if (std::tie(answers[k].distance, answers[k].index) >=
                std::tie(known.distance, known.index))
                continue;
            known = answers[k];
            if (const std::optional<Rotation>& back = questions[k].image.back)
                rotation_.apply(*back, std::span(known.primitives).first(fields_), 1, 0);
        }
    }

    std::vector<Finding> answer(const std::vector<PeriodicImage>& points, bool far) {
        const Mesh& mesh = primitives_.flow().mesh();
        std::vector<Finding> findings(points.size());
        std::vector<ReferencePoint> places;
        std::vector<size_t> numbers;
        int hint = -1;
        for (size_t i = 0; i < points.size() && mesh.size() > 0; ++i) {
            const Location found = far ? locator_.nearest(points[i].point, hint)
                                       : locator_.find(points[i].point, hint);
            if (!found.place || !(far || points[i].suits(mesh, found.place->element))) continue;
            hint = places.emplace_back(*found.place).element;
            numbers.push_back(i);
            findings[i] = {far ? norm(found.position - points[i].point) : found.outside,
                           mesh.indices[hint], found.outside};
        }
        const auto columns = primitives_.at(places).columns;
        for (size_t v = 0; v < columns.size(); ++v) {
            for (size_t k = 0; k < numbers.size(); ++k)
                findings[numbers[k]].primitives[v] = columns[v][k];
        }
        return findings;
    }

    Communicator comm_;
    Quantities primitives_;
    Locator locator_;
    PeriodicImages periodic_;
    FieldRotation rotation_;
    size_t fields_;
    std::vector<Bounds> bounds_;
};

// An extrusion has one more component of the velocity.
State state_in(int dims, const StoredFlow& from, const State& primitives) {
    const int old_dims = from.mesh().dims();
    State w{};
    for (int v = 0; v < std::ssize(from.fields()); ++v)
        w[v <= old_dims ? v : v + dims - old_dims] = primitives[v];
    return from.problem().gas.conservative(w, dims);
}

}  // namespace

Transferred transfer_solution(const Communicator& comm, StoredFlow& from, const Mesh& mesh,
                              const Problem& problem) {
    const Mesh& old = from.mesh();
    if (old.dims() > mesh.dims())
        throw InputError("{} is 3D, so its solution cannot start a run on the 2D {}", old.file,
                         mesh.file);
    if (!from.is_solution())
        throw InputError("the snapshot holds {}, and not a solution", excerpt(join(from.fields())));
    if (from.header().elements() != old.total)
        throw InputError("the snapshot holds only a region of {}, so a run cannot restart from it",
                         old.file);
    DistributedFlow spread(comm, from);
    const Equations equations{mesh.dims(), from.problem().scalars};
    const ElementOffsets offsets =
        ElementOffsets::at_points(mesh, problem.order, equations.variables());

    Transferred result{equations.conservative_names(), std::vector<double>(offsets.size())};
    const PerKind maps = solution_point_maps(mesh, problem);
    for (const MeshPart& part : mesh.parts) {
        const int piece = 1 + kPointsInRound / part.shape->size(problem.order);
        for (int first = part.first; comm.any(first < part.end()); first += piece) {
            const int end = std::min(first + piece, part.end());
            std::vector<Vec> positions;
            for (int element = first; element < end; ++element) {
                for (const Vec& point : maps[element].positions(mesh.nodes_of(element)))
                    positions.emplace_back(point[0], point[1], old.dims() == 3 ? point[2] : 0);
            }
            const std::vector<Finding> found = spread.at(positions);
            auto next = found.begin();
            for (int element = first; element < end; ++element) {
                const auto values = offsets.of(result.values, element);
                const int points = mesh.kind_of(element, problem.order).points();
                for (int point = 0; point < points; ++point, ++next) {
                    result.outside += next->outside > kSnappingDistance ? 1 : 0;
                    const State u = state_in(mesh.dims(), from, next->primitives);
                    for (int v = 0; v < equations.variables(); ++v)
                        values[v * points + point] = u[v];
                }
            }
        }
    }
    return result;
}

}  // namespace hexflux
