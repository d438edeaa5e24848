#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// Where the conserved quantities go at one instant, by the fluxes that the scheme applies.
struct Budget {
    /// What the gas has as it crosses a boundary. kMass is 1, and kEntropy is over cp.
    enum Property {
        kMass,
        kPressure,
        kTotalPressure,
        kTotalEnthalpy,
        kEntropy,
        kMach,
        kVelocityX,
        kVelocityY,
        kProperties
    };
    using Carried = std::array<double, kProperties>;

    struct Side {
        /// Each variable's outflow. That of momentum through a wall is the force on the wall.
        State outflow = {};
        /// That force less the ambient pressure's, and the part of it that is along the surface.
        Vec gauge_force = {};
        Vec friction = {};
        double force_scale = 0;  ///< The boundary's pressure times its area.
        Vec gauge_moment = {};   ///< The gauge force's moment about the origin.
        /// The force and the moment that a uniform pressure of 1 would make.
        Vec area = {};
        Vec area_moment = {};
        /// At an open end or an interface, each property times the mass flow, whichever way that
        /// goes.
        Carried carried = {};
    };

    std::vector<Side> boundaries;
    /// The least mean pressure of any open boundary or, if there is none, of any wall.
    double ambient_pressure = 0;
    /// How fast the domain gains each variable.
    State gain = {};
    /// What crosses all the boundaries in either direction, without the ambient pressure's push.
    /// Each component of the momentum has the size of the whole vector.
    State turnover = {};
    /// What sound waves of unit strength would carry through them, which sets the round-off.
    State scales = {};

    /// The gain that the boundaries do not account for: a source's, or else an error.
    double remainder(int variable) const;
};

/// Measures a system's Budget. Its construction does not communicate.
class BudgetMeter {
public:
    explicit BudgetMeter(System& system);

    /// Measures the accepted state. Every rank must call it, and all get the same bits.
    Budget measure(double time);
    /// The integral of each variable's rate. Collective.
    State gain_from(const Vector& rate);

private:
    struct Point {
        Vec position;
        Vec normal;
        double weight;
        double area;  // The weight times the area vector's length.
    };
    struct Face {
        int block;
        int number;  // In Layout::boundary_faces.
        std::vector<Point> points;
    };
    struct Part {
        Kernel kernel;
        Buffer weights;
        Buffer totals;
    };
    /// For each block, the slots of its boundary faces.
    using Slots = std::vector<std::vector<double>>;

    Slots read_slots();
    State value_at(const Slots& slots, const Face& face, int q) const;
    double ambient_pressure(const Slots& traces) const;
    void add_boundary(size_t boundary, const Slots& traces, const Slots& fluxes,
                      Budget& budget) const;

    System& system_;
    Blocks& blocks_;
    std::vector<std::vector<Face>> faces_;  // By boundary.
    std::vector<Part> parts_;               // By block.
};

}  // namespace hexflux
