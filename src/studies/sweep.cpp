#include "hexflux/studies/sweep.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/report/report.hpp"
#include "hexflux/studies/series_table.hpp"
#include "hexflux/studies/value_list.hpp"

namespace hexflux {

namespace {

constexpr size_t kLongestPointName = 100;

struct SweptKey {
    std::string key;
    Names values;
};

// Leaves the overrides of one value.
std::vector<SweptKey> take_swept_keys(Names& overrides) {
    std::vector<SweptKey> swept;
    Names keys;
    for (const std::string& assignment : std::exchange(overrides, {})) {
        const size_t equals = assignment.find('=');
        if (equals == std::string::npos)
            throw InputError("--set {}: expected section.key=values", excerpt(assignment));
        const std::string key(trim(assignment.substr(0, equals)));
        const ValueList list = blaming_flag(
            "--set", assignment, [&] { return parse_value_list(assignment.substr(equals + 1)); });
        keys.push_back(key);
        if (list.is_list) {
            swept.push_back({key, list.values});
        } else {
            overrides.push_back(key + "=" + list.values[0]);
        }
    }
    for (const SweptKey& each : swept) {
        if (std::ranges::count(keys, each.key) > 1)
            throw InputError("--set names {} twice; give all its values in one list", each.key);
    }
    if (swept.empty())
        throw InputError(
            "there is nothing to sweep; give a range or a list, as in --set "
            "free-stream.alpha=0:14:2 or --set solver.order=2,3");
    return swept;
}

// Such as "alpha=2_mach=0.3".
std::string folder_name_for(const Names& overrides) {
    Names parts;
    for (const std::string& assignment : overrides)
        parts.push_back(assignment.substr(assignment.rfind('.', assignment.find('=')) + 1));
    const std::string whole = join(parts, "_");
    std::string name = whole;
    const auto is_awkward = [](unsigned char c) {
        return std::isalnum(c) == 0 &&
               std::string_view("=.+-").find(static_cast<char>(c)) == std::string_view::npos;
    };
    std::ranges::replace_if(name, is_awkward, '_');
    // Values such as 1/3 and 1*3 must not share a folder.
    if (name == whole && name.size() <= kLongestPointName) return name;
    return name.substr(0, kLongestPointName) + "-" + digest(whole).substr(0, 6);
}

// The last key changes fastest.
std::vector<SeriesPoint> all_combinations(const std::vector<SweptKey>& swept,
                                          const RunOptions& run) {
    std::vector<SeriesPoint> points{{"", {}, {}, run.mesh, run.split}};
    for (const auto& [key, values] : swept) {
        if (points.size() * values.size() > kMostPointsInSeries)
            throw InputError("the sweep has over {} points", kMostPointsInSeries);
        for (const SeriesPoint& stem : std::exchange(points, {})) {
            for (int i = 0; i < std::ssize(values); ++i) {
                SeriesPoint& point = points.emplace_back(stem);
                point.labels.push_back(values[i]);
                point.place.push_back(i);
                point.overrides.push_back(key + "=" + values[i]);
            }
        }
    }
    // A loop of hysteresis passes some values twice.
    std::map<std::string, int> visits;
    for (SeriesPoint& point : points) {
        point.name = folder_name_for(point.overrides);
        if (const int earlier = visits[lower(point.name)]++; earlier > 0)
            point.name += fmt::format("+{}", earlier);
    }
    return points;
}

// A fault in the middle and at both ends is the case's, and not one value's.
void check_some_point(const Series& series, const std::vector<SeriesPoint>& points,
                      const Names& keys) {
    std::optional<Error> first;
    for (const size_t i : std::set<size_t>{0, points.size() / 2, points.size() - 1}) {
        try {
            const Case setup = series.read(points[i], keys);
            if (!setup.time.steady && histories_of(setup).empty())
                warn("runs in time take their figures from histories, and this case writes none");
            return print_case(setup);
        } catch (const Error& error) {
            if (error.code() != ExitCode::bad_input) throw;
            if (!first) first = error;
        }
    }
    throw Error(first.value());
}

}  // namespace

ExitCode run_sweep(const Communicator& comm, SeriesOptions options) {
    const std::vector<SweptKey> swept = take_swept_keys(options.run.overrides);
    std::vector<SeriesPoint> points = all_combinations(swept, options.run);
    Names keys;
    for (const SweptKey& each : swept) keys.push_back(each.key);
    Series series(comm, options);
    check_some_point(series, points, keys);
    return series.run(points, Restart::Use::neighbour, [&](const std::vector<SeriesPoint>& all) {
        return series_table(keys, all, options);
    });
}

}  // namespace hexflux
