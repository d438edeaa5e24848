#pragma once

namespace hexflux {

/// An element's sizes, relative to one of its faces.
struct ElementExtent {
    double length = 0;  ///< The length of the element's longest edge.
    double depth = 0;   ///< Roughly the element's volume over the face's area.
    /// The same, but at most the shortest edge, since a warped face overstates a thin depth.
    double thickness = 1;
};

}  // namespace hexflux
