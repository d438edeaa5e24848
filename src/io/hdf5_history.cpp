#include "hexflux/io/hdf5_history.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"

namespace hexflux {
namespace {

constexpr size_t kRowsInFlush = 128;

}  // namespace

Hdf5History::Hdf5History(HistorySettings settings, HistoryShape shape,
                         const std::optional<Continuation>& continuation, Backups& backups,
                         const Background& background)
    : settings_(std::move(settings)),
      shape_(std::move(shape)),
      background_(background),
      times_name_(settings_.dataset + "_t"),
      points_name_(settings_.dataset + "_p") {
    // Nothing is made yet: another section may share the file, and would move it aside.
    try {
        if (continuation && is_regular_file(settings_.path)) cut(*continuation, backups);
    } catch (const InputError& error) {
        warn("starting afresh: {}", error.what());
        backups.move_aside(settings_.path);
    }
    if (!continuation) backups.move_aside(settings_.path);
}

h5::Shape Hdf5History::row_shape() const {
    return shape_.points.empty() ? h5::Shape{shape_.columns.size()}
                                 : h5::Shape{shape_.points.size(), shape_.values_in_row()};
}

std::vector<double> Hdf5History::coordinates() const {
    std::vector<double> all;
    for (const Vec& point : shape_.points)
        all.insert(all.end(), point.begin(), point.begin() + shape_.dims);
    return all;
}

hsize_t Hdf5History::rows_to_keep(const h5::File& file, const Continuation& continuation) const {
    const h5::Shape stored = file.shape(settings_.dataset);
    const auto is_close = [](double a, double b) {
        return std::abs(a - b) <= 1e-8 * (1 + std::abs(a));
    };
    const bool sampled = !shape_.points.empty();
    if (stored.empty() || h5::Shape(stored.begin() + 1, stored.end()) != row_shape() ||
        (sampled && !std::ranges::equal(file.read_numbers(points_name_), coordinates(), is_close)))
        return 0;
    const std::vector<double> times = file.read_numbers(sampled ? times_name_ : settings_.dataset);
    const size_t stride = sampled ? 1 : stored[1];
    hsize_t kept = 0;
    while (kept < stored[0] && kept * stride < times.size() &&
           !continuation.is_future(times[kept * stride]))
        ++kept;
    return kept;
}

void Hdf5History::cut(const Continuation& continuation, Backups& backups) {
    hsize_t kept = 0;
    {
        const h5::File file = h5::File::read(settings_.path);
        if (!file.has(settings_.dataset)) return;
        kept = rows_to_keep(file, continuation);
        if (kept > 0 && kept == file.shape(settings_.dataset)[0]) return;
    }
    backups.keep_copy(settings_.path);
    h5::File file = h5::File::update(settings_.path);
    for (const std::string& name : {settings_.dataset, times_name_, points_name_}) {
        if (!file.has(name)) continue;
        if (kept == 0) {
            file.remove(name);
        } else if (name != points_name_) {
            file.resize(name, kept);
        }
    }
    file.close();
}

void Hdf5History::create(h5::File& file) const {
    file.allocate_growing(settings_.dataset, row_shape());
    if (shape_.points.empty())
        return file.label_axis(settings_.dataset, 1, join(shape_.columns, ","));
    file.allocate_growing(times_name_, {});
    file.write(points_name_, h5::Type::of<double>(), {shape_.points.size(), shape_.dims},
               coordinates().data());
    file.attach_scale(settings_.dataset, 0, times_name_, "t");
    file.attach_scale(settings_.dataset, 1, points_name_, "pts");
    file.label_axis(
        settings_.dataset, 2,
        join(Names(shape_.columns.end() - shape_.values_in_row(), shape_.columns.end()), ","));
}

void Hdf5History::append(double time, const std::vector<double>& values) {
    times_.push_back(time);
    if (shape_.points.empty()) values_.push_back(time);
    values_.insert(values_.end(), values.begin(), values.end());
    if (times_.size() >= kRowsInFlush) flush();
}

void Hdf5History::flush() {
    if (times_.empty() || background_.busy()) return;
    h5::File file = exists(settings_.path) ? h5::File::update(settings_.path)
                                           : h5::File::create(settings_.path, settings_.path);
    if (!file.has(settings_.dataset)) create(file);
    const hsize_t first = file.shape(settings_.dataset)[0];
    const auto extend = [&](const std::string& name, const std::vector<double>& rows) {
        file.resize(name, first + times_.size());
        file.write_rows(name, h5::Type::of<double>(), first, times_.size(), rows.data());
    };
    if (!shape_.points.empty()) extend(times_name_, times_);
    extend(settings_.dataset, values_);
    file.close();
    times_.clear();
    values_.clear();
}

}  // namespace hexflux
