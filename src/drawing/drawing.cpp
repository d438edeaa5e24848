#include "hexflux/drawing/drawing.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"
#include "hexflux/core/python.hpp"

namespace hexflux {
namespace {

constexpr int kBadArgument = 78;

constexpr std::string_view kLinesScript =
#include "draw_lines.inc"
    ;
constexpr std::string_view kImagesScript =
#include "draw_images.inc"
    ;

Path data_name(const Path& picture) {
    require_writable_folder(folder_of(picture));
    return picture.string() + ".data";
}

bool has_ffmpeg() {
    return std::ranges::any_of(split(environment("PATH").value_or(""), ':'),
                               [](const Path& folder) {
                                   std::error_code absent;
                                   return exists(folder / "ffmpeg", absent);
                               });
}

}  // namespace

bool is_movie_name(const Path& picture) {
    return contains({".gif", ".mp4"}, extension_of(picture));
}

void require_picture_name(const Path& picture) {
    if (!contains({".png", ".pdf", ".svg"}, extension_of(picture)) && !is_movie_name(picture))
        throw InputError(
            "{}: the name of a picture must end in .png, .pdf or .svg, and that of a movie in .gif "
            "or .mp4",
            picture.string());
    if (extension_of(picture) == ".mp4" && !has_ffmpeg())
        throw IoError("cannot make {}: ffmpeg is not on the PATH. Install it, or make a .gif",
                      picture.string());
}

Drawing::Drawing(const Path& picture)
    : picture_(picture), data_(data_name(picture)), stream_(data_.path(), std::ios::binary) {}

void Drawing::draw(Script script, const Names& words) {
    stream_.close();
    if (stream_.fail())
        throw IoError("cannot write the data for {}: {}", picture_.string(), system_reason());
    PendingFile drawn(picture_);
    Names arguments{absolute(data_.path()), absolute(drawn.path()),
                    extension_of(picture_).substr(1)};
    arguments.insert(arguments.end(), words.begin(), words.end());
    const std::optional<ScriptEnd> end =
        run_python(script == Script::lines ? kLinesScript : kImagesScript, arguments);
    if (!end) {
        throw IoError(
            "cannot draw {}: found no matplotlib 3.5 or later with {}. Install it, as the "
            "package python3-matplotlib or with pip, or set HEXFLUX_PYTHON to a Python that has it",
            picture_.string(), join(python_candidates(), " or "));
    }
    if (end->code == kBadArgument) throw InputError("{} was not drawn", picture_.string());
    if (end->code != 0)
        throw IoError("cannot draw {}: {} ended with the exit code {}", picture_.string(),
                      end->python, end->code);
    drawn.commit();
}

void LinePlot::draw_to(const Path& picture) const {
    constexpr size_t kMostPanels = 20;
    if (is_movie_name(picture))
        throw InputError("{}: a plot of lines cannot be a movie", picture.string());
    Names words{"--title=" + title, "--label=" + x_label};
    if (!range.empty()) words.push_back(fmt::format("--range={}", fmt::join(range, ",")));
    if (logarithmic_x) words.emplace_back("--log-x");
    if (logarithmic_y) words.emplace_back("--log-y");
    if (marks_points) words.emplace_back("--marks");
    for (const std::string& word : x_words) words.push_back("--word=" + word);
    std::set<std::string> quantities;
    for (const Line& line : lines) quantities.insert(line.quantity);
    if (quantities.size() > kMostPanels)
        throw InputError("a picture has room for {} quantities, not {}; choose some with --field",
                         kMostPanels, quantities.size());
    Names panels;
    std::vector<double> numbers;
    for (const Line& line : lines) {
        if (!contains(panels, line.quantity))
            words.push_back("--label=" + panels.emplace_back(line.quantity));
        words.push_back("--line=" + line.name);
        numbers.push_back(static_cast<double>(index_in(panels, line.quantity)));
        numbers.push_back(static_cast<double>(line.x.size()));
        numbers.push_back(static_cast<double>(line.errors.size()));
        numbers.insert(numbers.end(), line.x.begin(), line.x.end());
        numbers.insert(numbers.end(), line.y.begin(), line.y.end());
        numbers.insert(numbers.end(), line.errors.begin(), line.errors.end());
    }
    Drawing drawing(picture);
    drawing.add_data(numbers);
    drawing.draw(Drawing::Script::lines, words);
}

}  // namespace hexflux
