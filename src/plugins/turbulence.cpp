#include <algorithm>
#include <cmath>
#include <numbers>

#include "hexflux/io/points.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

// Eddies are numbered modulo this, so that the number fits a kernel's int.
constexpr double kEddyNumbers = 1 << 30;
constexpr double kMostCells = 1e6;

// The stream's direction and the plane's two, by Rodrigues's formula.
std::array<Vec, 3> read_axes(Section& section) {
    Vec axis = read_point(section, "rot-axis", 3).value_or(Vec(0, 0, 1));
    const double angle = section.number("rot-angle") * std::numbers::pi / 180;
    if (norm(axis) > 0) {
        axis = 1 / norm(axis) * axis;
    } else if (angle != 0) {
        section.refuse("rot-axis", "it has no direction");
    }
    std::array axes{Vec(1, 0, 0), Vec(0, 1, 0), Vec(0, 0, 1)};
    for (Vec& e : axes) {
        e = std::cos(angle) * e + std::sin(angle) * cross(axis, e) +
            (1 - std::cos(angle)) * dot(axis, e) * axis;
    }
    return axes;
}

/// See kernels/plugins/eddies.cl.
class Turbulence final : public Plugin, LocalSource {
public:
    Turbulence(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : place_(section.place()),
          points_(problem.rule().points),
          length_(section.number("turbulence-length-scale")),
          speed_(section.number("avg-u")),
          sigma_(section.number("sigma")),
          rms_(0.01 * section.number("turbulence-intensity") * speed_),
          density_per_speed_(section.number("avg-rho") / speed_ * (problem.gas.gamma - 1) *
                             std::pow(section.number("avg-mach"), 2)),
          spans_{section.number("y-dim") / length_, section.number("z-dim") / length_},
          centre_(read_point(section, "centre", 3).value_or(Vec())),
          axes_(read_axes(section)),
          seed_(section.integer("seed")) {
        if (problem.dims != 3) section.refuse_section("needs a 3D mesh");
        if (std::max(spans_[0], spans_[1]) > kMostCells)
            section.refuse("turbulence-length-scale", "it is too small for y-dim and z-dim");
    }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        const ElementMap map(mesh.lattice, points_);
        for (int element = 0; element < mesh.size(); ++element) {
            std::vector<Vec> places = map.positions(mesh.nodes_of(element));
            for (Vec& place : places) place = in_frame(place);
            if (std::ranges::none_of(places, [&](const Vec& place) { return is_forced(place); }))
                continue;
            elements_.push_back(element);
            for (int c = 0; c < 3; ++c) {
                for (const Vec& place : places) places_.push_back(place[c]);
            }
        }
        if (!comm.any(!elements_.empty())) {
            throw InputError(
                "{}: no solution point is within turbulence-length-scale of the plane at centre",
                place_);
        }
    }

    void compile(Solver& solver) override {
        if (elements_.empty()) return;
        Domain& domain = solver.domain();
        const Program program = domain.device.build(source(domain));
        kernels_.emplace(
            Kernels{domain,
                    {domain.device, program, "eddy_sources"},
                    {domain.device, program, "add_sources"},
                    domain.device.upload("forced elements", domain.layout.positions_of(elements_)),
                    domain.device.upload("eddy places", std::exchange(places_, {})),
                    domain.device.reals("eddy sources", elements_.size() * domain.state_width())});
        solver.add_source(*this);
    }

private:
    struct Kernels {
        Domain& domain;
        Kernel evaluate;
        Kernel add;
        Buffer chosen;
        Buffer places;
        Buffer sources;
    };

    Vec in_frame(const Vec& position) const {
        const Vec offset = 1 / length_ * (position - centre_);
        return {dot(axes_[0], offset), dot(axes_[1], offset), dot(axes_[2], offset)};
    }

    bool is_forced(const Vec& place) const {
        return std::abs(place[0]) < 1 && std::abs(place[1]) < spans_[0] / 2 + 1 &&
               std::abs(place[2]) < spans_[1] / 2 + 1;
    }

    ProgramSource source(const Domain& domain) const {
        ProgramSource source = domain.physics_program("turbulence");
        // Gives the eddies' sum the r.m.s. that was asked for.
        double amplitude =
            rms_ * std::pow(sigma_ * std::erf(1 / sigma_) / (2 * std::numbers::inv_sqrtpi), -1.5);
        for (const int i : {0, 1}) {
            const int cells = std::max(1, static_cast<int>(spans_[i] / 2 + 1e-9));
            source.define(i == 0 ? "CELLS_Y" : "CELLS_Z", cells)
                .define(i == 0 ? "CELL_Y" : "CELL_Z", spans_[i] / cells);
            amplitude *= std::sqrt(std::max(1.0, spans_[i] / cells / 2));
        }
        std::vector<double> axes;
        for (const Vec& axis : axes_) axes.insert(axes.end(), {axis[0], axis[1], axis[2]});
        source.define("GROUP_SIZE", domain.plan.small_group)
            .define("WHOLE_RATE", domain.needs.whole_rate())
            .define("SEED", seed_)
            .define("SIGMA", sigma_)
            .define("AMPLITUDE", amplitude)
            .define("CROSSING_RATE", speed_ / length_)
            .define("DENSITY_PER_SPEED", density_per_speed_)
            .table("AXES", axes);
        return source.include("common/hash.cl")
            .include("common/points.cl")
            .include("plugins/eddies.cl");
    }

    void launch(Kernel& kernel) {
        const Domain& domain = kernels_->domain;
        const int group = domain.plan.small_group;
        kernel.input("chosen", kernels_->chosen)
            .bind("count", static_cast<std::int32_t>(elements_.size()))
            .launch(groups_for(elements_.size() * domain.layout.lattice.points(), group), group,
                    2 * static_cast<double>(kernels_->sources.bytes()));
    }

    void evaluate(const Buffer& state, double time) override {
        const double crossings = time * speed_ / (2 * length_);
        const double whole = std::floor(crossings);
        launch(kernels_->evaluate.input("state", state)
                   .input("places", kernels_->places)
                   .output("sources", kernels_->sources)
                   .bind("periods", static_cast<std::int32_t>(std::fmod(whole, kEddyNumbers)))
                   .bind("part", kernels_->domain.device.real(crossings - whole)));
    }

    void add(double weight) override {
        Domain& domain = kernels_->domain;
        launch(kernels_->add.output("work", domain.fields.work)
                   .input("sources", kernels_->sources)
                   .input("geometry", domain.fields.geometry)
                   .bind("curved_start", domain.layout.curved_start())
                   .bind("weight", domain.device.real(weight)));
    }

    std::string place_;
    Points points_;
    double length_;
    double speed_;
    double sigma_;
    double rms_;
    double density_per_speed_;
    std::array<double, 2> spans_;  // In length scales.
    Vec centre_;
    std::array<Vec, 3> axes_;
    int seed_;
    std::vector<int> elements_;
    std::vector<double> places_;
    std::optional<Kernels> kernels_;
};

}  // namespace

const PluginType& turbulence_plugin() {
    static const PluginType type{
        {"solver-plugin-turbulence",
         "Synthetic turbulence, from eddies that cross a plane in a 3D mesh. Before its rotation "
         "the plane faces x, and the stream goes along x.",
         {Key::number("avg-rho", "The stream's density.").above(0),
          Key::number("avg-u", "Its speed.").above(0),
          Key::number("avg-mach", "Its Mach number.").at_least(0),
          Key::number("turbulence-intensity", "Each component's r.m.s., in percent of that speed.")
              .at_least(0),
          Key::number("turbulence-length-scale", "An eddy's half-width.").above(0),
          Key::number("sigma", "The deviation of an eddy's Gaussian, in half-widths; often 0.7.")
              .above(0),
          Key::text("centre", "The plane's centre, such as (0, 0, 0)."),
          Key::number("y-dim", "Its extent along y.").above(0),
          Key::number("z-dim", "Its extent along z.").above(0),
          Key::text("rot-axis", "The axis about which it is turned.").defaults_to("(0, 0, 1)"),
          Key::number("rot-angle", "In degrees.").defaults_to("0"),
          Key::integer("seed", "Another gives other eddies.").defaults_to("0")}},
        read_plugin<Turbulence>};
    return type;
}

}  // namespace hexflux
