#pragma once

#include <fstream>
#include <span>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// A picture that one of the Python scripts in src/drawing draws, with matplotlib, from a file of
/// data.
class Drawing {
public:
    enum class Script { lines, images };

    explicit Drawing(const Path& picture);

    template <class Values>
    void add_data(const Values& values) {
        const auto bytes = std::as_bytes(std::span(values));
        stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }

    /// `words` are the script's arguments after the two files and the format.
    void draw(Script script, const Names& words);

private:
    Path picture_;
    PendingFile data_;
    std::ofstream stream_;
};

/// Panels of lines over one horizontal axis.
struct LinePlot {
    struct Line {
        std::string quantity;  ///< Lines of one quantity share a panel.
        std::string name;
        std::vector<double> x;
        std::vector<double> y;
        std::vector<double> errors = {};  ///< If any: those of x and y at each point, or NaN.
    };

    std::string title;
    std::string x_label;
    std::vector<Line> lines = {};
    std::vector<double> range = {};  ///< The limits of the vertical axes, if given.
    bool logarithmic_x = false;
    bool logarithmic_y = false;  ///< If false, it is chosen for values that span many decades.
    bool marks_points = false;
    Names x_words = {};  ///< If any, they stand for x = 0, 1 and so on.

    void draw_to(const Path& picture) const;
};

bool is_movie_name(const Path& picture);
/// Throws an InputError unless the name ends in the extension of a picture or a movie, and an
/// IoError if that needs ffmpeg and there is none.
void require_picture_name(const Path& picture);

}  // namespace hexflux
