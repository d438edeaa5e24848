#include "hexflux/studies/series_table.hpp"

#include <algorithm>

#include "hexflux/io/csv_file.hpp"

namespace hexflux {

namespace {

struct FigureColumn {
    std::string figure;
    double EstimatedFigure::* part;

    double of(const SeriesPoint& point) const {
        const auto found = std::ranges::find(point.figures, figure, &EstimatedFigure::name);
        const bool is_sampled = !point.is_steady || part != &EstimatedFigure::noise;
        return found != point.figures.end() && is_sampled ? (*found).*part : NAN;
    }
};

std::string quoted_if_need_be(const std::string& cell) {
    return std::string(trim(csv_header({cell})));
}

}  // namespace

Names figure_names(const std::vector<SeriesPoint>& points) {
    Names names;
    for (const SeriesPoint& point : points) {
        for (const EstimatedFigure& figure : point.figures) {
            if (!contains(names, figure.name)) names.push_back(figure.name);
        }
    }
    return names;
}

std::string series_table(const Names& labels, const std::vector<SeriesPoint>& points,
                         const SeriesOptions& options) {
    Names header = labels;
    std::vector<FigureColumn> columns;
    for (const auto& [suffix, part] : {std::pair("", &EstimatedFigure::value),
                                       {"-error", &EstimatedFigure::error},
                                       {"-sampling", &EstimatedFigure::noise}}) {
        if (part == &EstimatedFigure::noise && options.figures.takes_last_row) continue;
        for (const std::string& name : figure_names(points)) {
            const FigureColumn column{name, part};
            const auto is_known = [&](const SeriesPoint& point) {
                return !std::isnan(column.of(point));
            };
            if (part != &EstimatedFigure::value && std::ranges::none_of(points, is_known)) continue;
            columns.push_back(column);
            header.push_back(name + suffix);
        }
    }
    header.insert(header.end(), {"points", "steps", "seconds", "status", "folder"});
    std::string text = csv_header(header);
    for (const SeriesPoint& point : points) {
        if (!point.record) continue;
        Names cells;
        std::ranges::transform(point.labels, std::back_inserter(cells), quoted_if_need_be);
        for (const FigureColumn& column : columns) {
            const double value = column.of(point);
            cells.push_back(std::isnan(value) ? "nan" : fmt::format("{}", value + 0.0));
        }
        text += fmt::format("{},{},{},{:.2f},{},{}\n", join(cells, ","), point.points,
                            point.record->steps, point.record->seconds, point.record->status,
                            quoted_if_need_be(options.folder().filename() / point.name));
    }
    return text;
}

}  // namespace hexflux
