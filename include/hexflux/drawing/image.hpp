#pragma once

#include <array>
#include <optional>
#include <vector>

#include "hexflux/core/vec.hpp"
#include "hexflux/drawing/drawing.hpp"

namespace hexflux {

/// What a user chooses of any picture of a flow or a mesh.
struct PictureOptions {
    std::string plane;  ///< Such as "z=0.5"; by default across the middle of z.
    std::string view;   ///< The side from which a surface is seen, such as "-x" or "1,1,2".
    std::string up;
    /// Left, right, bottom and top; or for a shaded view, a low and a high x, y and z.
    std::vector<double> window;
    std::vector<double> range;
    std::string colours = "viridis";
    int pixels = 1200;  ///< Along the longer side.
    bool shows_mesh = false;
    double frame_rate = 10;
    /// The number of copies of a periodic mesh, or 0 for all that fill a sector's circle.
    std::optional<int> repeat = {};
    std::optional<double> span = {};  ///< Of a surface of revolution, from 0 at the hub to 1.
};

/// A rectangle of pixels, in the coordinates of a view.
struct PixelGrid {
    /// With `pixels` along the longer side. `edges` are its left, right, bottom and top.
    PixelGrid(const std::array<double, 4>& edges, int pixels);

    int size() const { return width * height; }

    std::array<double, 4> edges;
    int width;
    int height;
};

/// Values at pixels, by rows from the bottom, and how they are to be shown.
struct Image {
    PixelGrid grid;
    std::vector<double> values = {};  ///< NaN where there is no flow.
    std::string caption = {};         ///< Follows the title.
    /// For lines on a plane or a wall: the flow's direction across and up, and then the depth.
    std::vector<Vec> directions = {};
    /// The lines' points, as fractions of the width and the height. Two NaNs end each line.
    std::vector<float> strokes = {};

    // For a view along an axis:
    std::string axes = {};  ///< The letters of the horizontal and vertical axes.
    bool is_mirrored = false;
    /// Each line's two ends, and its group or -1.
    std::vector<std::array<double, 5>> lines = {};

    // For a shaded view:
    int samples = 1;                 ///< Values along each side of a pixel, to smooth the edges.
    std::vector<float> shades = {};  ///< NaN for the background.
    std::vector<double> triad = {};  ///< Where x, y and z point, across and up.
};

/// Draws one image, or a movie of several that have the same grid, in one range of colours.
class ImageWriter {
public:
    /// `label` names the values. Without one, they are numbers of the `groups`.
    ImageWriter(const Path& picture, const PictureOptions& options, const std::string& label,
                const Names& groups = {});

    void add(const Image& image, const std::string& title);
    /// During a run, the script must keep off the rank's core.
    void draw(bool is_beside_run = false);

private:
    Drawing drawing_;
    Names words_;
    std::vector<float> strokes_;  // Every frame's, which follow all the values in the file.
    std::vector<std::array<double, 5>> lines_;  // Likewise.
    size_t first_line_ = 0;                     // Of the last frame.
    std::optional<double> offset_;  // Taken from the values, which then fit in single precision.
};

/// Makes a movie of finished pictures.
void join_pictures(const Names& pictures, double frame_rate, const Path& movie);

}  // namespace hexflux
