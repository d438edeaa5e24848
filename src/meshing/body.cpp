#include "hexflux/meshing/body.hpp"

#include "boundary_names.hpp"
#include "box_sides.hpp"
#include "duct_ends.hpp"
#include "gmsh_job.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/edit/resample.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "solid.hpp"
#include "surface_sizes.hpp"

namespace hexflux {
namespace {

constexpr double kUsualFarSides = 30;

// Sizes at the usual fineness, in reference lengths.
constexpr double kLongestBodyFace = 0.07;
constexpr double kShortestBodyFace = 0.006;
constexpr double kFaceAtSharpEdge = 0.02;
constexpr double kTurnOfBodyFace = 0.7;  // In radians.
constexpr double kLongestDuctFace = 0.35;
constexpr double kVolumeGrowth = 0.55;
constexpr double kVolumeGrowthInWake = 0.2;

// Facets cut inside a round shape, so a length that is measured on them is a little short. This is
// the number of fewest digits that exceeds it by at most such a part.
double rounded_up(double length, double part) {
    for (int digits = 0; digits < 9; ++digits) {
        const double unit = std::pow(10, std::floor(std::log10(length)) - digits);
        const double rounded = unit * std::ceil((1 - 1e-6) * length / unit);
        if (rounded <= (1 + part) * length) return rounded;
    }
    return length;
}

class BodyMesher {
public:
    explicit BodyMesher(const BodyOptions& options)
        : options_(options),
          file_(options.shape.string()),
          scale_(options.sizes.scale()),
          solid_(options.shape, options.unit) {}

    NodalMesh run() {
        const Bounds whole = solid_.facets().bounds();
        note("body      {}: from {} to {}", file_, format_position(whole.low, 3),
             format_position(whole.high, 3));
        place_domain(whole);
        solid_.cut_to(box_);
        if (options_.inside) find_ends();
        length_ = options_.length.value_or(
            options_.inside ? rounded_up(4 * ends_[0].area / ends_[0].perimeter, 2.5e-3)
                            : rounded_up(whole.high[0] - whole.low[0], 5e-4));
        const SizeField sizes = size_field();
        const RemeshedSurface skin = solid_.meshed_surface(sizes);
        close_surface(skin.straight, sizes);
        NodalMesh mesh = assemble(filled_volume(sizes), false);
        make_right_handed(mesh);
        state_roles(mesh);
        mesh.stated.chord = {length_, quarter_length(whole)};
        Names walls{"wall"};
        if (options_.ground) walls.emplace_back("ground");
        return with_wall_layers(with_order(mesh, solid_.order()), walls,
                                options_.sizes.layers(length_), wall_shape(skin));
    }

private:
    // On the x axis, if that runs through or along the body.
    Vec quarter_length(const Bounds& body) const {
        Vec centre(body.low[0] + length_ / 4, 0, 0);
        if (!body.holds({body.low[0], 0, 0}, 1e-3 * length_)) {
            for (const int axis : {1, 2}) centre[axis] = (body.low[axis] + body.high[axis]) / 2;
        }
        return centre;
    }

    void place_domain(const Bounds& body) {
        box_ = body;
        box_.widen(options_.far.value_or(kUsualFarSides) * body.size());
        side_names_.fill("farfield");
        if (const std::vector<double>& given = options_.tunnel; !given.empty()) {
            box_ = {{given[0], given[1], given[2]}, {given[3], given[4], given[5]}};
            side_names_ = {"inlet", "outlet", "tunnel", "tunnel", "tunnel", "tunnel"};
            if (!(box_.low[0] < body.low[0] && body.high[0] < box_.high[0]))
                throw InputError("--tunnel must start ahead of the body, and end behind it");
        }
        if (const auto& ground = options_.ground) {
            box_.low[ground->axis] = ground->place.value_or(body.low[ground->axis]);
            side_names_[2 * ground->axis] = "ground";
        }
        if (const auto& mirror = options_.symmetry) {
            if (options_.ground && options_.ground->axis == mirror->axis)
                throw InputError("--ground and --symmetry must be normal to different axes");
            const double place = mirror->place.value_or(0);
            const bool keeps_low =
                body.high[mirror->axis] - place < 0.99 * (place - body.low[mirror->axis]);
            (keeps_low ? box_.high : box_.low)[mirror->axis] = place;
            side_names_[2 * mirror->axis + (keeps_low ? 1 : 0)] = "symmetry";
        }
    }

    void find_ends() {
        ends_ = duct_ends(solid_.facets());
        if (ends_.size() < 2) {
            throw InputError(
                "{}: --inside needs the solid that the fluid fills, with two or more flat ends, "
                "and this has {}",
                file_, ends_.size());
        }
        for (size_t end = 0; end < ends_.size(); ++end)
            note("end       {}: at {}, with an area of about {:.2g}", end_name(end),
                 format_position(ends_[end].centre, 3), ends_[end].area);
    }

    std::string end_name(size_t end) const {
        return ends_.size() > 2 ? fmt::format("end-{}", end + 1) : end == 0 ? "inlet" : "outlet";
    }

    SizeField size_field() const {
        const double size = scale_ * length_;
        const double longest = size * (options_.inside ? kLongestDuctFace : kLongestBodyFace);
        const auto clearance = [&](const Vec& point, const Vec& normal) {
            double gap = HUGE_VAL;
            for (int axis = 0; axis < 3; ++axis) {
                if (std::abs(normal[axis]) > 0.7)
                    gap = std::min(
                        {gap, point[axis] - box_.low[axis], box_.high[axis] - point[axis]});
            }
            return scale_ * gap;
        };
        return {
            surface_sources(solid_.facets(),
                            {.longest = longest,
                             .shortest = options_.inside ? longest / 10 : size * kShortestBodyFace,
                             .turn = scale_ * kTurnOfBodyFace,
                             .at_sharp_edge = options_.inside ? longest : size * kFaceAtSharpEdge,
                             .wake_growth = options_.inside ? 0 : scale_ * kVolumeGrowthInWake,
                             .wake_length = 2 * length_,
                             .limit = clearance}),
            scale_ * kVolumeGrowth, options_.inside ? longest : box_.size() / 4};
    }

    WallShape wall_shape(const RemeshedSurface& skin) const {
        const ElementMap map({&Shape::tri(), 1}, PointSet::lattice(Shape::tri(), solid_.order()));
        WallShape shape;
        for (size_t t = 0; t < skin.nodes.size(); ++t) {
            const std::vector<Vec> straight = map.positions(skin.straight.corners_of(t));
            for (size_t i = 0; i < straight.size(); ++i)
                shape.push_back({straight[i], skin.nodes[t][i]});
        }
        return shape;
    }

    std::string name_on_skin(std::span<const Vec> corners) const {
        for (size_t end = 0; end < ends_.size(); ++end) {
            if (ends_[end].holds(corners)) return end_name(end);
        }
        return "wall";
    }

    void add_triangle(const std::array<Vec, 3>& corners, const std::string& name) {
        if (!contains(names_, name)) names_.push_back(name);
        labels_.push_back(static_cast<int>(index_in(names_, name)) + 1);
        corners_.insert(corners_.end(), corners.begin(), corners.end());
    }

    void close_surface(const Triangulation& skin, const SizeField& sizes) {
        for (size_t t = 0; t < skin.triangles.size(); ++t)
            add_triangle(skin.corners_of(t), name_on_skin(skin.corners_of(t)));
        const auto sides = box_sides(box_, skin, options_.inside, sizes, file_);
        for (size_t side = 0; side < sides.size(); ++side) {
            for (const auto& triangle : sides[side]) add_triangle(triangle, side_names_[side]);
        }
    }

    FileCells filled_volume(const SizeField& sizes) const {
        const GmshJob job;
        Triangulation closed = Triangulation::welded(corners_, 0);
        closed.labels = labels_;
        job.add_file("surface.msh", closed.gmsh_text());
        std::string script =
            "Merge \"surface.msh\"; Surface Loop(1) = Surface{:}; Volume(1) = {1};\n"
            "Physical Volume(\"fluid\") = {1};\n";
        for (size_t i = 0; i < names_.size(); ++i)
            script += fmt::format("Physical Surface(\"{}\") = {{{}}};\n", names_[i], i + 1);
        return job.run(script + sizes.gmsh_script(1) +
                           "Mesh.Algorithm3D = 1; Mesh.OptimizeThreshold = 0.4; Mesh 3;\n",
                       file_, "fill the volume, perhaps since two parts of it overlap or touch");
    }

    const BodyOptions& options_;
    std::string file_;
    double scale_;
    Solid solid_;
    double length_ = 0;
    Bounds box_;
    std::array<std::string, 6> side_names_;
    std::vector<DuctEnd> ends_;

    // The fluid's closed surface: each triangle's corners, and its name's number from 1.
    std::vector<Vec> corners_;
    std::vector<int> labels_;
    Names names_;
};

}  // namespace

NodalMesh mesh_body(const BodyOptions& options) {
    return BodyMesher(options).run();
}

}  // namespace hexflux
