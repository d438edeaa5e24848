#include "balance.hpp"

#include "hexflux/parallel/route.hpp"
#include "leaf_links.hpp"

namespace hexflux {

namespace {

using AxisBits = std::vector<std::uint8_t>;

/// One side of a face. It turns bits for its element's axes into bits for the face's, and back.
struct FaceAxes {
    std::array<std::uint8_t, 2> bits = {};

    FaceAxes() = default;
    FaceAxes(int dims, int face, bool swaps) {
        for (int axis = 0; axis < dims - 1; ++axis)
            bits[swaps ? 1 - axis : axis] = 1 << axis_in_element(face, axis);
    }

    unsigned in_face(unsigned axes) const {
        return ((axes & bits[0]) != 0 ? 1 : 0) | ((axes & bits[1]) != 0 ? 2 : 0);
    }
    unsigned in_element(unsigned axes) const {
        return (axes & 1) * bits[0] | (axes >> 1) * bits[1];
    }
};

/// A face, from its large side or, if the sides are the same, from its earlier one.
struct BalancedFace {
    int element;
    int first_piece;
    int pieces;
    FaceAxes own;
    std::uint8_t split;  ///< The axes along which the pieces are already halves.
};

struct BalancedPiece {
    FaceAxes axes;
    std::uint8_t upper;  ///< The axes along which it is the upper half.
};

/// What would be wrong with one piece after the halvings, as bits for the face's axes.
struct PieceFaults {
    unsigned finer;     ///< It would be shorter than the large side's faces, which is no fault.
    unsigned too_fine;  ///< It would be a quarter as long.
    unsigned crossing;  ///< It would be longer, though shorter along the other axis.
    unsigned behind;    ///< Another piece of the same new face is halved, and this one is not.
    unsigned ahead;     ///< The reverse.
};

/// The halvings to change, of a piece and of its large side.
struct Remedy {
    unsigned piece;
    unsigned large;
};

/// All ranks work in rounds, each from the halvings of the round before, so that the result does
/// not depend on who holds what.
class Balancer {
public:
    Balancer(const Communicator& comm, const Mesh& slice) : comm_(comm), route_(comm, {}) {
        std::vector<std::int64_t> beyond;
        for (int element = 0; element < slice.size(); ++element) {
            for (int face = 0; face < slice.shape_of(element).face_count(); ++face)
                add_face(slice, element, face, beyond);
        }
        const Slices slices(slice.total, comm.size());
        route_ = Route(comm, slices.owners(beyond));
        asked_ = route_.forward(beyond);
        for (std::int64_t& index : asked_) index -= slices.begin(comm.rank());
    }

    /// Mends what it can by more halvings.
    void add_needed(AxisBits& axes, const AxisBits& allowed) const {
        const AxisBits theirs = of_pieces(allowed);
        const auto remedy = [&](int piece, const PieceFaults& faults) -> Remedy {
            if (faults.too_fine != 0) return {0, faults.too_fine};
            const unsigned lacking = faults.crossing | faults.behind;
            if ((lacking & ~pieces_[piece].axes.in_face(theirs[piece])) == 0) return {lacking, 0};
            return {0, faults.finer};
        };
        settle(axes, remedy, [&](size_t element, unsigned bits) {
            return axes[element] | (bits & allowed[element]);
        });
    }

    /// Mends the rest by fewer, which cannot fail, since the mesh as it stands has no faults.
    void drop_unmet(AxisBits& axes) const {
        const auto remedy = [](int /*piece*/, const PieceFaults& faults) {
            return Remedy{faults.too_fine | faults.ahead, faults.crossing};
        };
        settle(axes, remedy, [&](size_t element, unsigned bits) { return axes[element] & ~bits; });
    }

private:
    void add_face(const Mesh& slice, int element, int face, std::vector<std::int64_t>& beyond) {
        const FaceLink& first = slice.link(element, face);
        if (first.is_boundary() || first.size == FaceLink::Size::larger) return;
        if (!first.hangs() && std::pair<std::int64_t, int>(first.element, first.face) <
                                  std::pair(slice.indices[element], face))
            return;
        const auto bits_of = [](bool a, bool b) -> std::uint8_t {
            return (a ? 1 : 0) | (b ? 2 : 0);
        };
        faces_.push_back({element, static_cast<int>(pieces_.size()), first.pieces(),
                          FaceAxes(slice.dims(), face, false),
                          bits_of(first.halves[0] != 0, first.halves[1] != 0)});
        for (int piece = 0; piece < first.pieces(); ++piece) {
            const FaceLink& link = slice.link(element, face, piece);
            pieces_.push_back(
                {FaceAxes(slice.dims(), link.face, (link.orientation & kSwapsAxes) != 0),
                 bits_of(link.halves[0] > 0, link.halves[1] > 0)});
            beyond.push_back(link.element);
        }
    }

    AxisBits of_pieces(const AxisBits& of_elements) const {
        AxisBits answers(asked_.size());
        for (size_t i = 0; i < asked_.size(); ++i) answers[i] = of_elements[asked_[i]];
        return route_.backward(std::move(answers));
    }

    PieceFaults faults_of(const BalancedFace& face, int piece, unsigned large,
                          const AxisBits& theirs) const {
        const unsigned small = pieces_[piece].axes.in_face(theirs[piece]);
        PieceFaults faults{.finer = ((face.split | small) & ~large) | (face.split & small),
                           .too_fine = face.split & small & ~large};
        if (faults.finer != 0) faults.crossing = large & ~face.split & ~small;
        for (int other = face.first_piece; other < face.first_piece + face.pieces; ++other) {
            if (((pieces_[other].upper ^ pieces_[piece].upper) & large) != 0) continue;
            const unsigned beside = pieces_[other].axes.in_face(theirs[other]);
            // Halving along a split axis that stays whole is the other piece's own fault.
            faults.behind |= beside & ~small & ~(face.split & ~large);
            faults.ahead |= small & ~beside;
        }
        return faults;
    }

    template <class RemedyOf, class Changed>
    void settle(AxisBits& axes, RemedyOf remedy_of, Changed changed) const {
        for (bool goes_on = true; goes_on;) {
            const AxisBits theirs = of_pieces(axes);
            AxisBits for_elements(axes.size());
            AxisBits for_pieces(pieces_.size());
            for (const BalancedFace& face : faces_) {
                if (face.split == 0 && (axes[face.element] == 0 || theirs[face.first_piece] == 0))
                    continue;
                const unsigned large = face.own.in_face(axes[face.element]);
                for (int piece = face.first_piece; piece < face.first_piece + face.pieces;
                     ++piece) {
                    const Remedy remedy = remedy_of(piece, faults_of(face, piece, large, theirs));
                    for_pieces[piece] = pieces_[piece].axes.in_element(remedy.piece);
                    for_elements[face.element] |= face.own.in_element(remedy.large);
                }
            }
            const AxisBits arrived = route_.forward(for_pieces);
            for (size_t i = 0; i < asked_.size(); ++i) for_elements[asked_[i]] |= arrived[i];
            const AxisBits before = axes;
            for (size_t element = 0; element < axes.size(); ++element)
                axes[element] = changed(element, for_elements[element]);
            goes_on = comm_.any(axes != before);
        }
    }

    Communicator comm_;
    std::vector<BalancedFace> faces_;
    std::vector<BalancedPiece> pieces_;
    Route route_;                      // From each piece to its element.
    std::vector<std::int64_t> asked_;  // The elements of the pieces that arrive by it.
};

}  // namespace

std::vector<std::uint8_t> balanced_halvings(const Communicator& comm, const Mesh& slice,
                                            const std::vector<std::uint8_t>& wanted,
                                            std::vector<std::uint8_t> allowed) {
    const Balancer balancer(comm, slice);
    // A halving that is dropped may have brought others, so all starts again without it.
    while (true) {
        AxisBits axes(wanted.size());
        std::ranges::transform(wanted, allowed, axes.begin(), std::bit_and());
        balancer.add_needed(axes, allowed);
        AxisBits kept = axes;
        balancer.drop_unmet(kept);
        if (!comm.any(kept != axes)) return axes;
        for (size_t element = 0; element < axes.size(); ++element)
            allowed[element] &= ~(axes[element] & ~kept[element]);
    }
}

}  // namespace hexflux
