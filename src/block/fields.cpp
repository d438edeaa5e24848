#include "hexflux/block/fields.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/core/cores.hpp"
#include "hexflux/reference/reference.hpp"

namespace hexflux {

namespace {

// Positions copied at a time, to bound the host's memory. A multiple of any number of lanes.
int batch_for(size_t width) {
    constexpr size_t kValues = size_t{1} << 21;
    constexpr size_t kMostLanes = 32;
    return static_cast<int>(kMostLanes * std::max<size_t>(1, kValues / kMostLanes / width));
}

// Takes one lane's values out of an interleaved block.
void extract(const double* batch, int position, int lanes, std::span<double> values) {
    const double* lane =
        batch + static_cast<size_t>(position / lanes) * lanes * values.size() + position % lanes;
    for (size_t i = 0; i < values.size(); ++i) values[i] = lane[i * lanes];
}

void store_metrics(std::span<const Metric> metrics, const Problem& problem,
                   std::span<double> values) {
    const int size = problem.area_size();
    const int rows = problem.dims * size;
    for (size_t point = 0; point < metrics.size(); ++point) {
        for (int axis = 0; axis < problem.dims; ++axis) {
            const Area area = metrics[point].area(axis);
            for (int c = 0; c < size; ++c)
                values[(axis * size + c) * metrics.size() + point] = area.entry(c, problem.dims);
        }
        values[rows * metrics.size() + point] = 1 / metrics[point].jacobian;
    }
}

// An extruded element repeats its first section's metrics exactly. So its bits are the same whether
// or not its block stores only that section, which depends on the partition.
std::vector<Metric> stored_metrics(const std::vector<Metric>& metrics, const Lattice& lattice,
                                   unsigned extruded, int omitted_axis) {
    std::vector<Metric> stored;
    for (int point = 0; point < lattice.points(); ++point) {
        if (omitted_axis >= 0 && lattice.coordinate(point, omitted_axis) > 0) continue;
        int first = point;
        for (int axis = 0; axis < lattice.dims; ++axis) {
            if ((extruded >> axis & 1) != 0)
                first -= lattice.coordinate(point, axis) * lattice.stride(axis);
        }
        stored.push_back(metrics[first]);
    }
    return stored;
}

size_t local_step_values(const Layout& layout) {
    const size_t dims = layout.shape.dims;
    return (2 + dims * (dims + 1) / 2) * layout.positions() * layout.points;
}

}  // namespace

MemoryNeed memory_needed(const Layout& layout, const Problem& problem, const RegisterNeeds& needs) {
    const size_t registers = 2 + (needs.sum ? 1 : 0) + (needs.error ? 1 : 0);
    const size_t real = bytes_of(problem.precision);
    return {(registers * layout.register_size() + layout.geometry_size()) * real +
                layout.links.size() * sizeof(std::int32_t),
            std::max(layout.register_size(), layout.geometry_size()) * real};
}

Fields::Fields(Device& device, const Mesh& mesh, const Problem& problem, const Layout& layout,
               const RegisterNeeds& needs, std::span<const double> tables, const Buffer& slots)
    : old(device.reals("state A", layout.register_size())),
      work(device.reals("state B", layout.register_size())),
      sum(device.reals("sum", needs.sum ? layout.register_size() : 0)),
      error(device.reals("error", needs.error ? layout.register_size() : 0)),
      faces(slots.alias()),
      links(device.upload("links", layout.links)),
      geometry(device.reals("geometry", tables.size() + layout.geometry_size())),
      local_steps(device.reals("local steps", needs.local_steps ? local_step_values(layout) : 0)),
      failed(device.upload("failed", std::vector<std::int32_t>{0})),
      device_(device),
      mesh_(mesh),
      problem_(problem),
      layout_(layout) {
    fill_geometry(tables);
    if (problem.has_closure()) fill_closures();
    if (mesh.level_count == 1) return;
    std::vector<std::int32_t> level_at(layout.positions());
    for (int position = 0; position < layout.positions(); ++position)
        level_at[position] = mesh.level_of(layout.last_element_up_to(position));
    levels = device.upload("levels", level_at);
}

void Fields::fill_run(Buffer& field, size_t offset, Run run, size_t width,
                      const ElementValues& values) {
    if (device_.options().dry) return;
    const int lanes = layout_.lanes;
    const int most = batch_for(width);
    std::vector<double> batch;
    for (int done = 0; done < run.count; done += most) {
        batch.resize(std::min(most, run.count - done) * width);
        in_parallel(batch.size() / width, [&](size_t begin, size_t end) {
            std::vector<double> one(width);
            for (size_t i = begin; i < end; ++i) {
                values(run.first + done + static_cast<int>(i), one);
                double* lane = batch.data() + i / lanes * lanes * width + i % lanes;
                for (size_t k = 0; k < width; ++k) lane[k * lanes] = one[k];
            }
        });
        device_.write(field, offset + done * width, batch);
    }
}

void Fields::fill(Buffer& field, size_t width, const ElementValues& values, size_t offset) {
    fill_run(field, offset, {0, layout_.positions()}, width,
             [&](int position, std::span<double> one) {
                 values(layout_.last_element_up_to(position), one);
             });
}

Buffer Fields::of_curved_elements(const std::string& name, size_t width,
                                  const ElementValues& values) {
    const Run curved{layout_.curved_start(), layout_.positions() - layout_.curved_start()};
    Buffer field = device_.reals(name, curved.count * width);
    fill_run(field, 0, curved, width, [&](int position, std::span<double> one) {
        std::ranges::fill(one, 0);
        if (layout_.element_at[position] != Layout::kPadding)
            values(layout_.element_at[position], one);
    });
    return field;
}

void Fields::fill_geometry(std::span<const double> tables) {
    const Shape& shape = layout_.shape;
    const ElementGeometry evaluate(mesh_.part(shape), problem_, ElementOperators(problem_, shape));
    const int start = layout_.curved_start();
    const auto metrics_of = [&](int position, std::span<double> values) {
        const int element = layout_.element_at[position];
        // Padding has no area, so never changes.
        std::vector<Metric> metrics(values.size() / layout_.metrics(), Metric{.jacobian = 1});
        std::ranges::fill(values, 1);
        if (element != Layout::kPadding) {
            const bool affine = position < start;
            metrics = affine
                          ? std::vector{affine_metric(
                                affine_tangents(mesh_, element, problem_.precision, problem_.frame)
                                    .value())}
                          : evaluate.at_points(mesh_.nodes_of(element));
            require_positive_jacobian(mesh_, element, metrics);
            if (!affine && shape.is_tensor)
                metrics = stored_metrics(
                    metrics, {shape.dims, problem_.order + 1},
                    extruded_axes(mesh_, element, problem_.precision, problem_.frame),
                    layout_.extruded_axis);
            if (!affine && shape.is_rational)
                std::ranges::copy(evaluate.volumes(mesh_.nodes_of(element)),
                                  values.last(metrics.size()).begin());
        }
        store_metrics(metrics, problem_, values);
    };
    const size_t rows = layout_.metrics();
    device_.write(geometry, 0, tables);
    fill_run(geometry, tables.size(), {0, start}, rows, metrics_of);
    fill_run(geometry, tables.size() + start * rows, {start, layout_.positions() - start},
             rows * layout_.metric_points(), metrics_of);
}

void Fields::fill_closures() {
    const Shape& shape = layout_.shape;
    const MetricEvaluator evaluate(mesh_.part(shape), problem_.order,
                                   problem_.solution_points(shape));
    const SiteClosures sites(mesh_, problem_, shape);
    const ClosureRows rows(problem_, shape);
    closures = device_.reals("closures", static_cast<size_t>(rows.count) * layout_.positions());
    fill(closures, rows.count, [&](int element, std::span<double> values) {
        values[0] = 0;
        values[1] = problem_.stabilisation.vreman
                        ? subgrid_coefficient(problem_, shape, evaluate(mesh_.nodes_of(element)))
                        : 0;
        if (problem_.resolves_eddies())
            std::copy_n(
                cell_tensor(shape, problem_.order, evaluate(mesh_.nodes_of(element))).begin(),
                rows.element_rows - 2, &values[2]);
        sites.fill(element, values);
    });
}

const Buffer& Fields::positions() {
    if (positions_.memory() != nullptr) return positions_;
    const ElementMap map(mesh_.part(layout_.shape), problem_.solution_points(layout_.shape));
    const size_t width = static_cast<size_t>(mesh_.dims()) * layout_.points;
    positions_ = device_.reals("positions", width * layout_.positions());
    fill(positions_, width, [&](int element, std::span<double> values) {
        const std::vector<Vec> points = map.positions(mesh_.nodes_of(element));
        for (size_t i = 0; i < width; ++i) values[i] = points[i % points.size()][i / points.size()];
    });
    return positions_;
}

void Fields::read_into(std::span<double> all, const ElementOffsets& places, const Buffer& field,
                       size_t offset) {
    if (layout_.elements.empty()) return;
    const size_t width = places.width(layout_.elements.front());
    const int most = batch_for(width);
    for (int first = 0; first < layout_.positions(); first += most) {
        const int count = std::min(most, layout_.positions() - first);
        const std::vector<double> batch =
            device_.read(field, offset + first * width, count * width);
        in_parallel(count, [&](size_t begin, size_t end) {
            for (auto i = static_cast<int>(begin); i < static_cast<int>(end); ++i) {
                const int element = layout_.element_at[first + i];
                if (element != Layout::kPadding)
                    extract(batch.data(), i, layout_.lanes, places.of(all, element));
            }
        });
    }
}

std::vector<double> Fields::read(const Buffer& field, size_t width, int element) {
    const int lane = layout_.position_of[element] % layout_.lanes;
    const std::vector<double> block =
        device_.read(field, (layout_.position_of[element] - lane) * width, layout_.lanes * width);
    std::vector<double> values(width);
    extract(block.data(), lane, layout_.lanes, values);
    return values;
}

}  // namespace hexflux
