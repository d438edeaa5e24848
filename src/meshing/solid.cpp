#include "solid.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/formats/readers.hpp"
#include "step_file.hpp"

namespace hexflux {
namespace {

constexpr const char* kFacetSolids = R"(
    solids() = Volume{:};
    If (#solids() == 0)
        Error("it holds no solid");
        Abort;
    ElseIf (#solids() > 1)
        BooleanUnion{Volume{solids(0)}; Delete;}{Volume{solids({1 : #solids() - 1})}; Delete;}
    EndIf
    faces() = Abs(CombinedBoundary{Volume{:};});
    For i In {0 : #faces() - 1}
        Physical Surface(i + 1) = {faces(i)};
    EndFor
    size = General.BoundingBoxSize;
    Mesh.MeshSizeMin = size / 3000; Mesh.MeshSizeMax = size / 60;
    Mesh.MeshSizeFromCurvature = 48; Mesh.MeshSizeExtendFromBoundary = 0;
    Mesh.LcIntegrationPrecision = 1e-4; Mesh 2;
)";

// Two triangles on the same corners enclose nothing. Gmsh leaves some at the tip of a cone.
Triangulation without_flaps(const Triangulation& facets) {
    const auto sorted = [](Triangulation::Triangle corners) {
        std::ranges::sort(corners);
        return corners;
    };
    std::map<Triangulation::Triangle, int> counts;
    for (const Triangulation::Triangle& corners : facets.triangles) ++counts[sorted(corners)];
    Triangulation kept{facets.points};
    for (size_t t = 0; t < facets.triangles.size(); ++t) {
        if (counts[sorted(facets.triangles[t])] > 1) continue;
        kept.triangles.push_back(facets.triangles[t]);
        kept.labels.push_back(facets.labels[t]);
    }
    return kept;
}

// Gmsh's second method may take many minutes, so it is allowed only if the first leaves a gap.
Triangulation facets_of(const StepFile& model, double unit) {
    const auto attempt = [&](bool may_switch) {
        return without_flaps(Triangulation::of(model.mesh(
            unit, fmt::format("Mesh.AlgorithmSwitchOnFailure = {:d};{}", may_switch, kFacetSolids),
            "read it")));
    };
    Triangulation facets = attempt(false);
    const auto is_shared = [](const auto& edge) { return edge.second.size() == 2; };
    return std::ranges::all_of(facets.edges(), is_shared) ? facets : attempt(true);
}

// How far each edge's middle is from the smooth surface. Gmsh could give that, but takes a minute.
std::map<Triangulation::Edge, Vec> edge_bulges(const Triangulation& facets) {
    const auto normals = facets.smooth_normals(kSharpTurn);
    std::map<Triangulation::Edge, Vec> bulges;
    for (const auto& [edge, sides] : facets.edges()) {
        const Vec along = facets.points[edge[1]] - facets.points[edge[0]];
        // At a sharp edge, each side gives the part that is normal to it.
        const bool is_sharp = facets.meet_sharply(sides[0], sides.back());
        Vec& bulge = bulges[edge];
        for (const size_t t : sides) {
            for (int end = 0; end < 2; ++end) {
                const Vec& normal = normals[t][std::ranges::find(facets.triangles[t], edge[end]) -
                                               facets.triangles[t].begin()];
                bulge += (end == 0 ? -1 : 1) * dot(along, normal) / (is_sharp ? 8 : 16) * normal;
            }
        }
    }
    return bulges;
}

}  // namespace

Solid::Solid(const Path& path, std::optional<double> unit) : file_(path.string()) {
    const std::string content = read_unpacked(path);
    if (StepFile::is_step(content)) {
        const StepFile model(content, file_);
        facets_ = facets_of(model, unit ? model.metres_per_unit() / *unit : 1);
        facets_.orient();
        bulges_ = edge_bulges(facets_);
        whole_.emplace(facets_);
    } else {
        facets_ = parse_stl(content, file_);
        for (Vec& point : facets_.points) point = unit.value_or(1) * point;
        facets_.orient();
    }
    if (facets_.triangles.empty()) throw InputError("{} has no surface", file_);
    tolerance_ = 1e-5 * facets_.bounds().size();
}

void Solid::cut_to(const Bounds& box) {
    box_ = box;
    const Bounds whole = facets_.bounds();
    for (int axis = 0; axis < 3; ++axis) {
        facets_.clip(axis, box.low[axis], 1, tolerance_);
        facets_.clip(axis, box.high[axis], -1, tolerance_);
    }
    if (facets_.triangles.empty()) {
        throw InputError("{} reaches from {} to {}, so none of it is in the domain", file_,
                         format_position(whole.low, 3), format_position(whole.high, 3));
    }
    require_closed();
}

void Solid::require_closed() const {
    const auto on_box = [&](std::int64_t point) {
        return !box_.holds(facets_.points[point], -tolerance_ / 2);
    };
    std::set<std::int64_t> touching;
    std::set<std::int64_t> on_rims;
    for (const auto& [edge, triangles] : facets_.edges()) {
        std::ranges::copy_if(edge, std::inserter(touching, touching.end()), on_box);
        if (triangles.size() == 1 && std::ranges::all_of(edge, on_box)) {
            on_rims.insert(edge.begin(), edge.end());
        } else if (triangles.size() != 2) {
            throw InputError(
                "{} is not one closed surface: the edge from {} to {} has {}, and needs two", file_,
                format_position(facets_.points[edge[0]], 3),
                format_position(facets_.points[edge[1]], 3),
                counted(std::ssize(triangles), "facet"));
        }
    }
    for (const std::int64_t point : touching) {
        if (on_rims.contains(point)) continue;
        throw InputError(
            "{} just touches a side of the domain at {}, which leaves no room for elements. Move "
            "that side so that it cuts the body, as the road flattens a tyre",
            file_, format_position(facets_.points[point], 3));
    }
}

Vec Solid::on_true_shape(const Vec& on_facets) const {
    const NearestFacet::Hit hit = whole_->find(on_facets, [](size_t) { return true; }).value();
    const Triangulation::Triangle& corners = whole_->surface().triangles[hit.triangle];
    Vec point = on_facets;
    for (int i = 0; i < 3; ++i) {
        const auto [low, high] = std::minmax(corners[i], corners[(i + 1) % 3]);
        point += 4 * hit.weights[i] * hit.weights[(i + 1) % 3] * bulges_.at({low, high});
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (on_facets[axis] == box_.low[axis] || on_facets[axis] == box_.high[axis])
            point[axis] = on_facets[axis];
    }
    return point;
}

RemeshedSurface Solid::meshed_surface(const SizeField& sizes) const {
    RemeshedSurface surface = remeshed(facets_, sizes, order());
    if (!whole_) return surface;
    const std::vector<int> corner_nodes = Shape::tri().corner_nodes(order());
    for (size_t t = 0; t < surface.nodes.size(); ++t) {
        for (Vec& node : surface.nodes[t]) node = on_true_shape(node);
        for (int i = 0; i < 3; ++i)
            surface.straight.points[surface.straight.triangles[t][i]] =
                surface.nodes[t][corner_nodes[i]];
    }
    return surface;
}

}  // namespace hexflux
