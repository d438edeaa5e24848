#include "hexflux/mesh/lines.hpp"

#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Longer lines save few iterations, and leave a GPU too few to work on at once.
constexpr int kLineElements = 4;
// Each round doubles the reach. A stack that has no end by then is a closed ring.
constexpr int kJumpingRounds = 12;

double thickness_along(const Mesh& mesh, int element, int axis) {
    const Shape& shape = mesh.shape_of(element);
    const std::vector<double> lengths = mesh.edge_lengths(element);
    double sum = 0;
    int count = 0;
    for (size_t edge = 0; edge < lengths.size(); ++edge) {
        const auto [from, to] = shape.edges[edge];
        if (shape.corners[from][axis] == shape.corners[to][axis]) continue;
        sum += lengths[edge];
        ++count;
    }
    return sum / count;
}

/// How far a stack is known to run from an element, in one of its two directions.
struct StackEnd {
    std::int64_t way = 0;  ///< Twice an element's index, plus the end by which the stack leaves it.
    int distance = 0;
    bool is_last = true;
    double thickness = 0;  ///< Of that element.
};

std::vector<StackEnd> next_in_stacks(const Communicator& comm, const Mesh& slice,
                                     const std::vector<std::array<int, 2>>& faces,
                                     const std::vector<double>& thicknesses) {
    const auto theirs = SliceAccess(comm, slice.total, slice.neighbours()).fetch(faces);
    auto next = theirs.begin();
    std::vector<StackEnd> ends;
    for (int element = 0; element < slice.size(); ++element) {
        for (const int end : {0, 1})
            ends.push_back({2 * slice.indices[element] + end, 0, true, thicknesses[element]});
        const std::span<const FaceLink> links = slice.all_links_of(element);
        for (int face = 0; face < std::ssize(links); ++face) {
            const FaceLink& link = links[face];
            if (link.is_boundary()) continue;
            const std::array<int, 2>& other = *next++;
            if (link.hangs() || std::ranges::count(faces[element], face) == 0 ||
                std::ranges::count(other, link.face) == 0 || link.rotation >= 0)
                continue;
            ends[2 * element + (face == faces[element][0] ? 0 : 1)] = {
                2 * link.element + (link.face == other[0] ? 1 : 0), 1, false};
        }
    }
    return ends;
}

// By pointer jumping (Wyllie, 1979).
void follow_to_ends(const Communicator& comm, const Mesh& slice, std::vector<StackEnd>& ends) {
    for (int round = 0; round < kJumpingRounds; ++round) {
        std::vector<std::int64_t> asked;
        for (const StackEnd& end : ends) {
            if (!end.is_last) asked.push_back(end.way / 2);
        }
        if (!comm.any(!asked.empty())) return;
        const std::vector<StackEnd> found = SliceAccess(comm, slice.total, asked).fetch(ends, 2);
        size_t next = 0;
        for (StackEnd& end : ends) {
            if (end.is_last) continue;
            const int distance = end.distance;
            end = found[2 * next++ + end.way % 2];
            end.distance += distance;
        }
    }
}

}  // namespace

int line_axis(const Mesh& mesh, int element) {
    int best = -1;
    double least = HUGE_VAL;
    for (int axis = 0; axis < mesh.dims(); ++axis) {
        if (!mesh.shape_of(element).is_extruded_along(axis)) continue;
        // Round-off must not choose the axis of a square.
        if (const double thickness = thickness_along(mesh, element, axis);
            thickness < 0.999 * least) {
            best = axis;
            least = thickness;
        }
    }
    return best;
}

std::array<int, 2> end_faces(const Shape& shape, int axis) {
    std::array<int, 2> faces{-1, -1};
    for (int face = 0; face < shape.face_count() && axis >= 0; ++face) {
        if (const double along = shape.faces[face].normal[axis]; along != 0)
            faces[along > 0 ? 1 : 0] = face;
    }
    return faces;
}

void find_lines(const Communicator& comm, Mesh& slice, bool cuts) {
    std::vector<std::array<int, 2>> faces;
    std::vector<double> thicknesses;
    for (int element = 0; element < slice.size(); ++element) {
        const int axis = line_axis(slice, element);
        faces.push_back(end_faces(slice.shape_of(element), axis));
        thicknesses.push_back(axis < 0 ? 0 : thickness_along(slice, element, axis));
    }
    std::vector<StackEnd> ends = next_in_stacks(comm, slice, faces, thicknesses);
    follow_to_ends(comm, slice, ends);
    for (int element = 0; element < slice.size(); ++element) {
        const std::span both = std::span(ends).subspan(size_t{2} * element, 2);
        if (!both[0].is_last || !both[1].is_last) continue;
        // A stack starts from its thinner end, which is at the wall if either is.
        const auto precedence = [&](int end) {
            return std::pair(both[end].thickness, both[end].way);
        };
        const int first = precedence(0) < precedence(1) ? 0 : 1;
        for (const int end : {0, 1}) {
            if (both[end].distance == 0) continue;
            FaceLink& link = slice.links[slice.link_index(element, faces[element][end])];
            link.toward_wall = end == first ? 1 : -1;
            link.in_line =
                cuts && (both[first].distance + (end == first ? 0 : 1)) % kLineElements != 0;
        }
    }
}

void keep_lines_whole(const Communicator& comm, const Mesh& slice, std::vector<int>& owners) {
    std::vector<int> followers;
    std::vector<std::int64_t> leaders;
    for (int element = 0; element < slice.size(); ++element) {
        for (const FaceLink& link : slice.links_of(element)) {
            if (!link.in_line || link.toward_wall < 0) continue;
            followers.push_back(element);
            leaders.push_back(link.element);
        }
    }
    if (!comm.any(!leaders.empty())) return;
    const SliceAccess access(comm, slice.total, leaders);
    for (int round = 1; round < kLineElements; ++round) {
        const std::vector<int> theirs = access.fetch(owners);
        for (size_t i = 0; i < followers.size(); ++i) owners[followers[i]] = theirs[i];
    }
}

}  // namespace hexflux
