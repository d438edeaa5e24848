#pragma once

#include "hexflux/reference/interface_surface.hpp"

namespace hexflux {

/// The places along the span at which one side of a mixing plane has its means round the pitch.
/// Where the side's faces lie in bands, they are the rings of flux points, and the means are
/// polynomials of the solution's order in each band. Elsewhere they are linear between stations.
class SpanStations {
public:
    struct Weight {
        int station;
        double weight;
    };

    SpanStations(const InterfaceSurface& surface, int side);

    int size() const { return size_; }
    /// The ends of the pieces on which the means are smooth, in order.
    const std::vector<double>& ends() const { return ends_; }
    /// The stations that give the mean at a span.
    std::vector<Weight> at(double span) const;
    /// The same for a flux point, whose weights are all positive.
    std::vector<Weight> of_point(const InterfaceSurface::Face& face, double span) const;

private:
    struct Piece {
        int first_station;
        std::vector<double> spans;
    };

    bool has_rings_ = false;
    int size_ = 0;
    std::vector<double> ends_;
    std::vector<Piece> pieces_;
};

}  // namespace hexflux
