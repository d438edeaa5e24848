#include "hexflux/post/export.hpp"

#include <algorithm>
#include <fstream>

#include "hexflux/core/log.hpp"
#include "hexflux/io/vtk.hpp"
#include "hexflux/post/curves.hpp"
#include "hexflux/post/homogeneous.hpp"
#include "hexflux/post/spatial_means.hpp"

namespace hexflux {
namespace {

constexpr size_t kPointsInPiece = size_t{1} << 16;

/// Evaluates a lattice of samples on each cell, a batch of cells at a time.
class CellSource {
public:
    CellSource(Quantities& quantities, const ExportOptions& options, Points points)
        : quantities_(quantities),
          means_(quantities),
          points_(std::move(points)),
          patches_(options.on_boundaries ? boundary_patches(quantities.flow(), options.boundaries)
                                         : volume_patches(quantities.flow())),
          lattice_{quantities.flow().mesh().dims() - (options.on_boundaries ? 1 : 0) -
                       static_cast<int>(options.average.size()),
                   static_cast<int>(points_.size())} {
        if (lattice_.dims < 1)
            throw InputError("--average {} would leave only a point", options.average);
        if (options.average.empty()) return;
        averaged_ =
            average_over(options.average, quantities, means_.integrands(), patches_, points_);
        means_.add_scatter(*averaged_);
    }

    int dims() const { return lattice_.dims; }
    size_t cells() const {
        return averaged_ ? averaged_->positions.size() / lattice_.points() : patches_.size();
    }

    /// With `joined`, segments are joined into curves, which come in one piece.
    void each_piece(bool joined, const std::function<void(const Curves&)>& use) {
        const auto finish = [&](Samples samples) {
            Curves piece = joined ? join_segments(samples, points_) : Curves{std::move(samples)};
            means_.finish(piece.samples);
            use(piece);
        };
        if (averaged_) return finish(*averaged_);
        const size_t count = joined ? patches_.size() : 1 + kPointsInPiece / lattice_.points();
        for (size_t first = 0; first < patches_.size(); first += count) {
            const auto piece =
                std::span(patches_).subspan(first, std::min(count, patches_.size() - first));
            finish(quantities_.at(places_on(quantities_.flow().mesh().dims(), piece, points_),
                                  means_.integrands()));
        }
    }

private:
    Quantities& quantities_;
    SpatialMeans means_;
    Points points_;
    std::vector<Patch> patches_;
    Lattice lattice_;
    std::optional<Samples> averaged_;
};

void export_vtu(Quantities& quantities, const ExportOptions& options, int order, const Path& path) {
    const SnapshotHeader& header = quantities.flow().header();
    CellSource source(quantities, options, equispaced(order + 1));
    std::vector<VtuWriter::Array> arrays;
    for (const Quantity& quantity : quantities.list())
        arrays.push_back({quantity.name, static_cast<int>(quantity.components.size())});
    VtuWriter writer(path,
                     {source.dims(), order, options.linear, source.cells(),
                      options.precision.value_or(header.precision)},
                     arrays, header.state.time);
    source.each_piece(false, [&](const Curves& piece) {
        writer.append(piece.samples.positions, piece.samples.columns);
    });
    writer.commit();
}

void export_csv(Quantities& quantities, const ExportOptions& options, int order, const Path& path) {
    const Points points = quadrature(PointFamily::gauss_lobatto, order + 1).points;
    CellSource source(quantities, options, points);
    std::string axes("xyz", quantities.flow().mesh().dims());
    std::erase_if(axes, [&](char axis) { return options.average.find(axis) != std::string::npos; });
    const bool along_walls = source.dims() == 1 && axes.size() > 1;
    const Names columns = quantities.columns();

    PendingFile file(path);
    std::ofstream stream(file.path());
    stream << csv_header_for(quantities, along_walls ? Names{"s", "part"} : Names{}, axes);
    source.each_piece(source.dims() == 1, [&](const Curves& curves) {
        for (size_t i = 0; i < curves.samples.positions.size(); ++i) {
            if (along_walls) stream << fmt::format("{},{},", curves.lengths[i], curves.parts[i]);
            stream << csv_row_for(columns, curves.samples, i, axes);
        }
    });
    file.commit(stream);
}

}  // namespace

void announce(const FreeStream& stream) {
    Names known;
    Names missing;
    for (const auto& [name, value] : {std::pair("density", stream.density),
                                      {"speed", stream.speed},
                                      {"pressure", stream.pressure}})
        value ? known.push_back(fmt::format("--ref-{} {:.9g}", name, *value))
              : missing.push_back(fmt::format("--ref-{}", name));
    if (missing.empty()) {
        note("Cp and Cf are for {}", join(known, " "));
    } else {
        note("the boundaries give no whole free stream, so for Cp and Cf add {}", join(missing));
    }
}

void export_flow(StoredFlow& flow, const ExportOptions& options, const Path& path) {
    const std::string axes("xyz", flow.mesh().dims());
    for (const char axis : options.average) {
        if (axes.find(axis) == std::string::npos || std::ranges::count(options.average, axis) > 1)
            throw InputError("--average takes different letters of {}, not '{}'", axes,
                             excerpt(options.average));
    }
    Quantities quantities(flow, options.on_boundaries
                                    ? std::optional(completed(options.free_stream, flow))
                                    : std::nullopt);
    quantities.add_defaults();
    for (const std::string& request : options.fields) quantities.add(request);
    const int order = options.order > 0 ? options.order
                                        : std::max(flow.problem().order, flow.mesh().lattice.n - 1);
    (extension_of(path) == ".csv" ? export_csv : export_vtu)(quantities, options, order, path);
}

}  // namespace hexflux
