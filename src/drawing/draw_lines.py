"""Draws panels of lines. The program embeds this file, and line_plot.cpp gives it its input."""

import sys

NO_MATPLOTLIB = 77

# The working folder holds the user's files, which must not pass for modules.
sys.path = [folder for folder in sys.path if folder]

import argparse  # noqa: E402

try:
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


def spans_decades(values: Numbers) -> bool:
    """Whether values that are never negative are mostly tiny, or fall as a residual does."""
    positive = values[values > 0]
    if values.min() < 0 or len(positive) < 0.9 * len(values) - 1:
        return False
    last_tenth = positive[-(1 + len(positive) // 10) :]
    return bool(min(np.median(positive), last_tenth.max()) < 1e-3 * positive.max())


def draw_lines(numbers: Numbers, options: argparse.Namespace) -> Figure:
    """For each line, the numbers are its panel, its counts of points and errors, x, y and those."""
    panels = len(options.label) - 1
    columns = 1 + (panels - 1) // 5
    rows = -(-panels // columns)
    figure = Figure(figsize=(3 + 5 * columns, 2.6 + 1.5 * rows), dpi=130, constrained_layout=True)
    grid = figure.subplots(rows, columns, sharex=True, squeeze=False).T.ravel()
    for name in options.line:
        panel, count, extra = numbers[:3].astype(int)
        x, y, errors, numbers = np.split(numbers[3:], np.cumsum([count, count, extra]))
        marker = "o" if options.marks else "." if count < 30 else ""
        (line,) = grid[panel].plot(x, y, linewidth=1, label=name, marker=marker)
        if options.marks:
            line.set_markersize(4)
        if np.isfinite(errors).any():
            across, up = np.nan_to_num(errors).reshape(-1, 2).T
            grid[panel].hlines(y, x - across, x + across, line.get_color(), linewidth=1)
            grid[panel].vlines(x, y - up, y + up, line.get_color(), linewidth=1)
    for index, axes in enumerate(grid[:panels]):
        axes.set_ylabel(options.label[index + 1])
        axes.grid(alpha=0.3)
        if options.word:
            axes.set_xticks(range(len(options.word)), options.word)
        if options.log_x:
            axes.set_xscale("log")
        values = np.concatenate([line.get_ydata() for line in axes.lines])
        values = values[np.isfinite(values)]
        allows_log = np.any(values > 0) and not (options.range and options.range[0] <= 0)
        if allows_log and (options.log_y or spans_decades(values)):
            axes.set_yscale("log", nonpositive="mask")
        if options.range:
            axes.set_ylim(*options.range)
        # By convention, suction is upward.
        if options.label[index + 1].lower() == "cp":
            axes.invert_yaxis()
        if index % rows == rows - 1 or index == panels - 1:
            axes.set_xlabel(options.label[0])
            axes.tick_params(labelbottom=True)
    for axes in grid[panels:]:
        axes.remove()
    # Panels share a legend unless their lines' names differ.
    names = [[str(line.get_label()) for line in axes.lines] for axes in grid[:panels]]
    for index, own in enumerate(names):
        is_new = index == 0 or own != names[0]
        if is_new and any(options.line) and len(own) <= MOST_IN_LEGEND:
            grid[index].legend(fontsize="small", ncol=2)
    figure.suptitle(options.title)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("data", "picture", "format"):
        parser.add_argument(name)
    parser.add_argument("--title", type=plain, default="")
    parser.add_argument("--label", type=plain, action="append")
    parser.add_argument("--line", type=plain, action="append")
    parser.add_argument("--range", type=lambda text: [float(end) for end in text.split(",")])
    parser.add_argument("--word", type=plain, action="append")
    parser.add_argument("--marks", action="store_true")
    parser.add_argument("--log-x", action="store_true")
    parser.add_argument("--log-y", action="store_true")
    options = parser.parse_args()
    figure = draw_lines(np.fromfile(options.data), options)
    figure.savefig(options.picture, format=options.format, bbox_inches="tight")


main()
