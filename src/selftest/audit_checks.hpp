#pragma once

#include <map>
#include <set>

#include "hexflux/reference/reference.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// The implementation of audit_kernels(). Each group of checks has its own file.
class Audit {
public:
    Audit(System& system, Block& block, const State& typical, double time, int samples);
    double run();

private:
    using Values = Reference::Values;

    static std::set<int> spread(int count, int wanted);
    void make_noise(const State& typical);
    void fill(Buffer& buffer, size_t points);
    void compare(std::string_view kernel, std::string_view what, int element, const Values& found,
                 const Values& expected, size_t points);
    DeviceError failure(std::string_view kernel, const std::string& detail) const;
    Values read(const Buffer& field, int element);
    int points_on(int face) const { return shape_.faces[face].shape->size(block_.problem.order); }
    /// The rows of consecutive slots, cut to the length that this face of an element uses.
    Values read_slots(int face, int first, int count = 1);
    void use_closure_of(int element);
    Values read_other(int element, int face);
    std::vector<Reference::Face> read_faces(int element);
    Values evaluate(const std::vector<Expression>& expressions, const Vec& position,
                    std::span<const double> more) const;
    void check_reductions();

    void check_incoming_waves();
    /// The wave at each point of a boundary face's rule: all pressures, and then all velocities.
    Values incoming_wave(int face);

    BoundaryInputs inputs_at(int boundary, ElementFace side, const Vec& position,
                             const Vec& normal);
    /// At a boundary face's rule: the unit normals, with their speeds.
    std::vector<Area> normals_on(ElementFace side) const;
    void check_wall_laws();
    Values expected_at_boundary(int face, bool flux);
    void launch_boundaries(bool flux);
    void check_boundaries(bool flux);

    void subtract_sources(int element, const Values& state, Values& divergence);
    Stage middle_stage(double fastest) const;
    StageWork work_of(const Stage& stage) const;
    double fastest_in(const Values& rate) const;
    static Values combined(const Values& old, const Values& sum, const Combination& c, double dt,
                           const Values& rate);
    void check_residual();
    void check_team_faces();
    void fill_mortars();
    /// What a side has left for its neighbour, or a boundary for that side.
    Values passed_flux(int element, int face);
    void check_update();
    void check_traces(std::string_view kernel, int element, const Values& state);

    void check_modal_kernels();
    Values integrals(int element, const Values& state) const;
    void check_entropy_filter();

    System& system_;
    Block& block_;
    const Shape& shape_;
    const Layout& layout_;
    Fields& fields_;
    int dims_;
    double time_;
    double tolerance_;
    Reference reference_;
    ElementMap solution_points_;
    FaceEvaluator face_rules_;
    int samples_ = 0;
    std::set<int> elements_;
    State scales_{};
    std::vector<State> noise_;
    std::map<int, Values> gaps_;  // Of the boundary faces that are on non-reflecting ends.
    std::map<std::pair<int, int>, Values> laws_;  // By boundary face and point, on modelled walls.
    size_t next_noise_ = 0;
    double worst_ = 0;
};

}  // namespace hexflux
