"""Draws what hexflux has sampled. The program embeds this file; drawing.cpp runs it."""

import sys

NO_MATPLOTLIB, BAD_ARGUMENT = 77, 78

# The working folder holds the user's files, which must not pass for modules.
sys.path = [folder for folder in sys.path if folder]

import argparse  # noqa: E402

try:
    import matplotlib
    import numpy as np
    from matplotlib.figure import Figure
    from numpy.typing import NDArray
except ImportError:
    sys.exit(NO_MATPLOTLIB)

Numbers = NDArray[np.float64]
MOST_IN_LEGEND = 10


def plain(text: str) -> str:
    """A name that stays text, and is not read as mathematics."""
    return text.replace("$", r"\$")


def colour_range(values: Numbers) -> tuple[float, float]:
    """Leaves out a few extreme pixels, where they would flatten the rest."""
    least, low, high, most = np.percentile(values, [0, 0.5, 99.5, 100])
    if high - low > 0.5 * (most - least) or high == low:
        low, high = least, most
    return float(low), float(high)


def draw_field(numbers: Numbers, options: argparse.Namespace) -> Figure:
    """The numbers are the window's four edges, the pixels in a row, and then the rows."""
    left, right, bottom, top, width = numbers[:5]
    image = np.ma.masked_invalid(numbers[5:].reshape(-1, int(width)))  # type: ignore[no-untyped-call]
    values = image.compressed()
    low, high = options.range or colour_range(values)
    extend = ["neither", "min", "max", "both"][
        int(values.min() < low) + 2 * int(values.max() > high)
    ]
    shape = image.shape[0] / image.shape[1]
    wide = shape < 0.5
    size = (
        (9.0, 8.2 * shape + 1.7) if wide else (min(7.0, 6.5 / shape) + 2, min(7 * shape, 6.5) + 0.9)
    )
    figure = Figure(figsize=size, dpi=max(image.shape) / 7.5, constrained_layout=True)
    axes = figure.subplots()
    axes.set_facecolor("0.85")
    shown = axes.imshow(
        image,
        origin="lower",
        extent=(left, right, bottom, top),
        vmin=low,
        vmax=high,
        cmap=options.colours,
    )
    axes.set(xlabel=options.label[0], ylabel=options.label[1], title=options.title)
    beside = axes.inset_axes(
        (0.2, -0.75 / (8.2 * shape), 0.6, 0.15 / (8.2 * shape))
        if wide
        else (1.03, 0, 0.25 / size[0], 1)
    )
    figure.colorbar(
        shown,
        cax=beside,
        label=options.label[2],
        extend=extend,
        orientation="horizontal" if wide else "vertical",
    )
    if options.mirror:
        axes.invert_xaxis()
    return figure


def spans_decades(values: Numbers) -> bool:
    """Whether values that are never negative are mostly tiny, or fall as a residual does."""
    positive = values[values > 0]
    if values.min() < 0 or len(positive) < 0.9 * len(values) - 1:
        return False
    last_tenth = positive[-(1 + len(positive) // 10) :]
    return bool(min(np.median(positive), last_tenth.max()) < 1e-3 * positive.max())


def draw_lines(numbers: Numbers, options: argparse.Namespace) -> Figure:
    """For each line, the numbers are its panel, its length, and then its x and y values."""
    panels = len(options.label) - 1
    columns = 1 + (panels - 1) // 5
    rows = -(-panels // columns)
    figure = Figure(figsize=(3 + 5 * columns, 2.6 + 1.5 * rows), dpi=130, constrained_layout=True)
    grid = figure.subplots(rows, columns, sharex=True, squeeze=False).T.ravel()
    for name in options.line:
        panel, count = int(numbers[0]), int(numbers[1])
        x, y, numbers = np.split(numbers[2:], [count, 2 * count])
        grid[panel].plot(x, y, linewidth=1, label=name, marker="." if count < 30 else "")
    for index, axes in enumerate(grid[:panels]):
        axes.set_ylabel(options.label[index + 1])
        axes.grid(alpha=0.3)
        if options.log_x:
            axes.set_xscale("log")
        values = np.concatenate([line.get_ydata() for line in axes.lines])
        allows_log = values.max() > 0 and not (options.range and options.range[0] <= 0)
        if allows_log and (options.log_y or spans_decades(values)):
            axes.set_yscale("log", nonpositive="mask")
        if options.range:
            axes.set_ylim(*options.range)
        if index % rows == rows - 1 or index == panels - 1:
            axes.set_xlabel(options.label[0])
            axes.tick_params(labelbottom=True)
    for axes in grid[panels:]:
        axes.remove()
    if 1 < len(grid[0].lines) <= MOST_IN_LEGEND and any(options.line):
        grid[0].legend(fontsize="small", ncol=2)
    figure.suptitle(options.title)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("data", "picture", "format", "kind"):
        parser.add_argument(name)
    parser.add_argument("--title", type=plain, default="")
    parser.add_argument("--label", type=plain, action="append")
    parser.add_argument("--line", type=plain, action="append")
    parser.add_argument("--range", type=lambda text: [float(end) for end in text.split(",")])
    parser.add_argument("--colours", default="viridis")
    parser.add_argument("--mirror", action="store_true")
    parser.add_argument("--log-x", action="store_true")
    parser.add_argument("--log-y", action="store_true")
    options = parser.parse_args()
    if options.colours not in matplotlib.colormaps:
        print(f"error: matplotlib has no colour map '{options.colours}'", file=sys.stderr)
        sys.exit(BAD_ARGUMENT)
    draw = draw_field if options.kind == "field" else draw_lines
    figure = draw(np.fromfile(options.data), options)
    figure.savefig(options.picture, format=options.format, bbox_inches="tight")


main()
