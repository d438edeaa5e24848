#include "step_file.hpp"

#include "hexflux/core/error.hpp"

namespace hexflux {

bool StepFile::is_step(std::string_view content) {
    return content.substr(0, 100).find("ISO-10303-21") != std::string_view::npos;
}

StepFile::StepFile(std::string content, std::string file)
    : content_(std::move(content)), file_(std::move(file)) {}

double StepFile::metres_per_unit() const {
    // A converted unit comes first, since its definition names a metric one.
    static const std::vector<std::pair<std::string, double>> units{
        {"('inch',", 0.0254},        {"('foot',", 0.3048},        {"(.milli.,.metre.)", 1e-3},
        {"(.centi.,.metre.)", 0.01}, {"(.micro.,.metre.)", 1e-6}, {"($,.metre.)", 1}};
    std::string text = lower(content_);
    std::erase_if(text, [](char c) { return c == ' ' || c == '\r' || c == '\n'; });
    for (const auto& [words, metres] : units) {
        if (text.find("_unit" + words) != std::string::npos) return metres;
    }
    throw InputError("{} states no unit of length that is known here", file_);
}

FileCells StepFile::mesh(double unit, const std::string& script, std::string_view task) const {
    const GmshJob job;
    job.add_file("model.step", content_);
    // OpenCASCADE converts to millimetres, and its tolerances suit those.
    FileCells cells =
        job.run("SetFactory(\"OpenCASCADE\"); Merge \"model.step\";\n" + script, file_, task);
    for (Vec& point : cells.points) point = 1e-3 / unit * point;
    return cells;
}

}  // namespace hexflux
