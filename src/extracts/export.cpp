#include "hexflux/extracts/export.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/extracts/curves.hpp"
#include "hexflux/extracts/iso_surface.hpp"
#include "hexflux/extracts/rings.hpp"
#include "hexflux/extracts/spatial_means.hpp"
#include "hexflux/io/table_file.hpp"
#include "hexflux/io/vtk.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {
namespace {

constexpr int kRefinements = 4;

/// A rank's cells of one shape, each with the same number of points, to be sampled on demand.
struct SampledCells {
    const Shape* shape;
    size_t count;
    size_t points_in_cell;
    /// Samples `count` cells from `first`, without communicating.
    std::function<Samples(size_t first, size_t count)> sample;
};

enum class Arrival { in_order, in_any_order };

/// The positions and the columns at some of the points.
Samples points_of(const Samples& samples, size_t first, size_t count) {
    const auto part = [&](const auto& values) {
        const auto chosen = std::span(values).subspan(first, count);
        return std::vector(chosen.begin(), chosen.end());
    };
    Samples piece{.positions = part(samples.positions)};
    std::ranges::transform(samples.columns, std::back_inserter(piece.columns), part);
    return piece;
}

/// Gives the first rank every rank's samples, a piece at a time, with the number of cells that
/// precede each piece. The ranks sample side by side only if the order is free. Collective.
void collect(const Communicator& comm, const SampledCells& cells, Arrival arrival,
             const std::function<void(size_t preceding, Samples piece)>& use) {
    constexpr size_t kPointsInPiece = size_t{1} << 16;
    const size_t cells_in_piece = 1 + kPointsInPiece / cells.points_in_cell;
    const std::vector<size_t> counts = comm.gather(cells.count);
    for (std::vector<size_t> done(counts.size()); done != counts;) {
        std::vector<size_t> sizes(counts.size());
        for (size_t rank = 0; rank < counts.size(); ++rank) {
            sizes[rank] = std::min(cells_in_piece, counts[rank] - done[rank]);
            if (arrival == Arrival::in_order && sizes[rank] > 0) break;
        }
        Samples all;
        comm.together([&] { all = cells.sample(done[comm.rank()], sizes[comm.rank()]); });
        const Route to_first_rank(comm, std::vector<int>(all.positions.size()));
        all.positions = to_first_rank.forward(all.positions);
        for (std::vector<double>& column : all.columns) column = to_first_rank.forward(column);
        comm.on_root([&] {
            size_t on_lower_ranks = 0;
            size_t next_point = 0;
            for (size_t rank = 0; rank < counts.size(); ++rank) {
                const size_t points = sizes[rank] * cells.points_in_cell;
                if (points > 0)
                    use(on_lower_ranks + done[rank], points_of(all, next_point, points));
                on_lower_ranks += counts[rank];
                next_point += points;
            }
        });
        std::ranges::transform(done, sizes, done.begin(), std::plus{});
    }
}

void append(Samples& samples, const Samples& more) {
    std::ranges::copy(more.positions, std::back_inserter(samples.positions));
    samples.columns.resize(more.columns.size());
    for (size_t c = 0; c < more.columns.size(); ++c)
        std::ranges::copy(more.columns[c], std::back_inserter(samples.columns[c]));
}

/// Writes one file. Every method is collective.
class Exporter {
public:
    Exporter(const Communicator& comm, Quantities& quantities, const ExportOptions& options,
             Path path)
        : comm_(comm),
          quantities_(quantities),
          flow_(quantities.flow()),
          mesh_(flow_.mesh()),
          options_(options),
          path_(std::move(path)),
          is_table_(extension_of(path_) != ".vtu"),
          order_(options.order > 0 ? options.order
                                   : std::max(flow_.problem().order, mesh_.parts[0].order)),
          means_(quantities) {
        comm_.together([&] {
            if (!options.iso.empty()) iso_ = quantities.parse_iso(options.iso);
            flow_.require_tables_kept(path_);
        });
    }

    void write_patches() {
        const std::vector<Patch> patches = options_.on_boundaries
                                               ? boundary_patches(flow_, options_.boundaries, comm_)
                                               : volume_patches(flow_);
        const int kept_axes = mesh_.dims() - static_cast<int>(options_.average.size());
        const int dims = kept_axes - (options_.on_boundaries ? 1 : 0);
        if (dims < 1) throw InputError("--average {} would leave only a point", options_.average);
        const std::vector<SampledCells> cells =
            options_.average.empty() ? cells_on(patches, dims) : cross_sections_of(patches);
        const auto finish = [&](Samples& piece) { means_.finish(piece); };
        if (!is_table_) return write_vtu(cells, {{}, order_, options_.linear}, finish);
        if (dims > 1) return write_table(cells, finish);
        write_curves(cells.at(0), kept_axes > 1);
    }

    void write_ring_means() {
        if (!is_table_)
            throw InputError("--average theta writes a table, so {} must end in .csv or .npy",
                             path_.string());
        std::vector<Vec> points;
        const auto add = [&](const ReferencePoint& place) {
            points.push_back(
                map_at(flow_.node_basis(place.element), mesh_.nodes_of(place.element), place.at)
                    .position);
        };
        if (!options_.plane.empty()) std::ranges::for_each(plane_facets({order_, 0}).corners, add);
        for (const Patch& patch : options_.on_boundaries
                                      ? boundary_patches(flow_, options_.boundaries, comm_)
                                      : std::vector<Patch>{})
            std::ranges::for_each(
                places_on(mesh_, {&patch, 1},
                          PointSet::collapsed_gauss(patch.shape_in(mesh_), 2 * order_)),
                add);
        Samples means = average_round_axis(flow_, quantities_, means_.integrands(), points);
        means_.add_scatter(means);
        write_table({{nullptr, means.positions.size(), 1,
                      [&](size_t first, size_t count) { return points_of(means, first, count); }}},
                    [&](Samples& piece) { means_.finish(piece); });
    }

    // Each triangle or segment has its own corners, as each element of a volume has its own points.
    void write_facets() {
        const IsoSearch search{order_ + (options_.order > 0 ? 0 : 1), kRefinements};
        const Facets facets = iso_ ? iso_facets(search) : plane_facets(search);
        Samples corners;
        comm_.together([&] { corners = quantities_.at(facets.corners); });
        const auto dims = static_cast<size_t>(mesh_.dims());
        const auto sample = [&](size_t first, size_t count) {
            Samples piece{.columns = std::vector<std::vector<double>>(corners.columns.size())};
            for (const int corner : std::span(facets.cells).subspan(dims * first, dims * count)) {
                piece.positions.push_back(corners.positions[corner]);
                for (size_t c = 0; c < piece.columns.size(); ++c)
                    piece.columns[c].push_back(corners.columns[c][corner]);
            }
            return piece;
        };
        const std::vector<SampledCells> cells{
            {&Shape::simplex(mesh_.dims() - 1), facets.cells.size() / dims, dims, sample}};
        const auto as_sampled = [](Samples& /*piece*/) {};
        is_table_ ? write_table(cells, as_sampled) : write_vtu(cells, {.linear = true}, as_sampled);
    }

private:
    using Finish = std::function<void(Samples& piece)>;

    PointSet points_on(const Shape& shape) const {
        return is_table_ ? PointSet::closed(shape, order_) : PointSet::lattice(shape, order_);
    }

    std::vector<SampledCells> cells_on(const std::vector<Patch>& patches, int dims) {
        std::vector<SampledCells> cells;
        for (const Shape* shape : Shape::with_dims(dims)) {
            std::vector<Patch> own;
            std::ranges::copy_if(patches, std::back_inserter(own), [&](const Patch& patch) {
                return patch.shape_in(mesh_) == *shape;
            });
            if (!comm_.any(!own.empty())) continue;
            const PointSet points = points_on(*shape);
            cells.push_back({shape, own.size(), static_cast<size_t>(points.size()),
                             [this, own, points](size_t first, size_t count) {
                                 return quantities_.at(
                                     places_on(mesh_, std::span(own).subspan(first, count), points),
                                     means_.integrands());
                             }});
        }
        return cells;
    }

    std::vector<SampledCells> cross_sections_of(const std::vector<Patch>& patches) {
        averaged_ = average_over(options_.average, quantities_, means_.integrands(), patches,
                                 [this](const Shape& shape) { return points_on(shape); });
        std::vector<SampledCells> cells;
        for (const Shape* shape : averaged_.shapes()) {
            Samples& means = averaged_[*shape];
            means_.add_scatter(means);
            const size_t points = points_on(*shape).size();
            cells.push_back({shape, means.positions.size() / points, points,
                             [&means, points](size_t first, size_t count) {
                                 return points_of(means, first * points, count * points);
                             }});
        }
        return cells;
    }

    Facets iso_facets(const IsoSearch& search) {
        Facets facets;
        comm_.together([&] {
            facets = iso_surface(mesh_, flow_.elements(), quantities_.values_of(*iso_), search);
        });
        // An empty surface is no error, since the first snapshots of a series may have none.
        if (!comm_.any(!facets.cells.empty()))
            warn("--iso {}: there is no such surface at t = {}; {}", excerpt(options_.iso),
                 flow_.header().state.time, quantities_.span_of_iso(options_.iso, comm_));
        return facets;
    }

    Facets plane_facets(const IsoSearch& search) const {
        const MeshCut cut(comm_, mesh_, blaming_flag("--plane", options_.plane, [&] {
                              return parse_plane(options_.plane, mesh_.dims(), flow_.scope({}));
                          }));
        Facets facets = cut.facets(flow_.held_among(cut.elements()), search);
        if (!comm_.any(!facets.cells.empty()))
            throw InputError("--plane {}: it misses the flow", excerpt(options_.plane));
        return facets;
    }

    void write_vtu(const std::vector<SampledCells>& all, VtuWriter::Contents contents,
                   const Finish& finish) const {
        for (const SampledCells& cells : all)
            contents.patches.emplace(*cells.shape, comm_.sum(std::uint64_t{cells.count}));
        contents.precision = options_.precision.value_or(flow_.header().precision);
        std::vector<VtuWriter::Array> arrays;
        for (const Quantity& quantity : quantities_.list())
            arrays.push_back({quantity.name, static_cast<int>(quantity.components.size())});
        std::optional<VtuWriter> writer;
        comm_.on_root([&] { writer.emplace(path_, contents, arrays, flow_.header().state.time); });
        for (const SampledCells& cells : all) {
            collect(comm_, cells, Arrival::in_any_order, [&](size_t preceding, Samples piece) {
                finish(piece);
                writer->seek(*cells.shape, preceding);
                writer->append(*cells.shape, piece.positions, piece.columns);
            });
        }
        comm_.on_root([&] { writer->commit(); });
    }

    std::string table_axes() const {
        std::string axes("xyz", mesh_.dims());
        std::erase_if(axes,
                      [&](char axis) { return options_.average.find(axis) != std::string::npos; });
        return axes;
    }

    void write_table(const std::vector<SampledCells>& all, const Finish& finish) const {
        const std::string axes = table_axes();
        const Names columns = quantities_.columns();
        std::optional<TableFile> file;
        comm_.on_root([&] { file.emplace(path_, table_columns(quantities_, {}, axes)); });
        for (const SampledCells& cells : all) {
            collect(comm_, cells, Arrival::in_order, [&](size_t /*preceding*/, Samples piece) {
                finish(piece);
                for (size_t i = 0; i < piece.positions.size(); ++i)
                    file->append(table_row({}, columns, piece, i, axes));
            });
        }
        comm_.on_root([&] { file->commit(); });
    }

    void write_curves(const SampledCells& segments, bool with_arc_length) const {
        Samples all;
        collect(comm_, segments, Arrival::in_order,
                [&](size_t /*preceding*/, const Samples& piece) { append(all, piece); });
        comm_.on_root([&] {
            Curves curves = join_segments(all, points_on(*segments.shape).line.points);
            means_.finish(curves.samples);
            const std::string axes = table_axes();
            const Names columns = quantities_.columns();
            TableFile file(
                path_,
                table_columns(quantities_, with_arc_length ? Names{"s", "part"} : Names{}, axes));
            for (size_t i = 0; i < curves.samples.positions.size(); ++i)
                file.append(table_row(with_arc_length
                                          ? std::vector{curves.lengths[i], 1.0 * curves.parts[i]}
                                          : std::vector<double>{},
                                      columns, curves.samples, i, axes));
            file.commit();
        });
    }

    const Communicator& comm_;
    Quantities& quantities_;
    const StoredFlow& flow_;
    const Mesh& mesh_;
    const ExportOptions& options_;
    Path path_;
    bool is_table_;
    int order_;
    SpatialMeans means_;
    std::optional<Expression> iso_;  // Zero on the surface that --iso asks for.
    PerShape<Samples> averaged_;
};

}  // namespace

void report_free_stream(const FreeStream& stream) {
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

bool needs_whole_mesh(const StoredFlow& flow, const ExportOptions& options) {
    const auto samples_above_it = [](const BoundaryCondition& boundary) {
        return boundary.wall_model.has_value();
    };
    return !options.average.empty() ||
           (options.on_boundaries &&
            std::ranges::any_of(flow.problem().boundaries, samples_above_it));
}

void export_flow(const Communicator& comm, StoredFlow& flow, const ExportOptions& options,
                 const Path& path) {
    const std::string axes("xyz", flow.mesh().dims());
    const bool is_round_axis = options.average == "theta";
    for (const char axis : is_round_axis ? "" : options.average) {
        if (axes.find(axis) == std::string::npos || std::ranges::count(options.average, axis) > 1)
            throw InputError("--average takes theta or different letters of {}, not '{}'", axes,
                             excerpt(options.average));
    }
    Quantities quantities(flow, options.on_boundaries && !is_round_axis
                                    ? std::optional(completed(options.free_stream, flow.problem()))
                                    : std::nullopt);
    quantities.add_defaults();
    for (const char* name : {"r", "v_r", "v_theta"}) {
        if (is_round_axis && !contains(options.fields, name)) quantities.add_named(name, {name});
    }
    for (const std::string& request : options.fields) quantities.add(request);
    Exporter exporter(comm, quantities, options, path);
    if (is_round_axis) return exporter.write_ring_means();
    options.plane.empty() && options.iso.empty() ? exporter.write_patches()
                                                 : exporter.write_facets();
}

}  // namespace hexflux
