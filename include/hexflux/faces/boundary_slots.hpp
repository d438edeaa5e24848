#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// The slots that hold the traces, and later the fluxes, of this rank's faces on some boundaries.
class BoundarySlots {
public:
    struct Face {
        ElementFace side;
        Block* block;
        int number;  ///< In its block's Layout::boundary_faces.
    };

    BoundarySlots(Blocks& blocks, const std::function<bool(size_t boundary)>& is_wanted);

    const std::vector<Face>& faces() const { return faces_; }
    std::vector<ElementFace> sides() const;

    /// Each variable of each flux point of each face in turn. These wait for the device.
    std::vector<double> read() const;
    void write(std::span<const double> values);

private:
    /// Calls `use` with the place of each value of some consecutive faces, among their slots.
    template <class Use>
    void each_value(Run run, Use use) const;

    Blocks& blocks_;
    std::vector<Face> faces_;
    std::vector<Run> runs_;  // Of `faces_` whose slots are consecutive.
};

}  // namespace hexflux
