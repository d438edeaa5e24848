"""Frames and colours images, and makes movies of them.

The program embeds this file, and image.cpp gives it its input.
"""

import sys

NO_MATPLOTLIB, BAD_ARGUMENT = 77, 78

# The working folder holds the user's files, which must not pass for modules.
sys.path = [folder for folder in sys.path if folder]

import argparse  # noqa: E402
import itertools  # noqa: E402
import os  # noqa: E402
import subprocess  # noqa: E402
from collections.abc import Callable  # noqa: E402

try:
    import numpy as np
    from matplotlib import colormaps
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.cm import ScalarMappable
    from matplotlib.collections import LineCollection
    from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator
    from numpy.typing import NDArray
    from PIL import Image, UnidentifiedImageError
except ImportError:
    sys.exit(NO_MATPLOTLIB)

Numbers = NDArray[np.float64]
SOLID_GREY, WALL_GREY = 0.85, 0.8
COLOUR_LEVELS, MOST_COUNTS = 2048, 32
# Pillow has moved the name of this way to choose a palette, but kept its number.
MAXIMUM_COVERAGE = 1
# In inches.
LONGER_SIDE, MARGIN, BAR_WIDTH, SHORTEST_BAR = 7.5, 2.2, 0.17, 3.0


def plain(text: str) -> str:
    """A name that stays text, and is not read as mathematics."""
    return text.replace("$", r"\$")


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def colour_range(values: Numbers) -> tuple[float, float]:
    """Leaves out a few extreme pixels, where they would flatten the rest."""
    least, low, high, most = np.percentile(values, [0, 0.5, 99.5, 100])
    if high - low > 0.5 * (most - least) or high == low:
        low, high = least, most
    return float(low), float(high)


def counts_among(values: Numbers, options: argparse.Namespace) -> Numbers:
    """The whole numbers in range, if the field is one that counts, and so has a colour for each."""
    is_whole = values.size > 0 and np.abs(values - np.rint(values)).max() < 1e-3
    if options.label not in ("order", "refinement") or not is_whole:
        return np.zeros(0)
    low, high = np.rint(options.range or [values.min(), values.max()])
    return np.arange(low, high + 1) if high - low < MOST_COUNTS else np.zeros(0)


def tick_labels(ticks: Numbers) -> list[str]:
    """With the fewest digits that tell them apart."""
    step = ticks[1] - ticks[0] if len(ticks) > 1 else 1
    ticks = np.where(np.abs(ticks) < 1e-6 * step, 0, ticks)
    for digits in range(6, 18):
        labels = [f"{tick:.{digits}g}" for tick in ticks]
        if np.abs(np.array(labels, float) - ticks).max(initial=0) < 1e-3 * step:
            break
    return [label.replace("-", "\N{MINUS SIGN}") for label in labels]


def group_colours(groups: Numbers) -> Numbers:
    palette = np.asarray(colormaps["tab20"](np.r_[0:20:2, 1:20:2]))[:, :3]
    colours: Numbers = palette[groups.astype(int) % len(palette)]
    return colours


class Picture:
    """A figure whose image has one pixel for each of the program's.

    In floats, the data has each frame's values, less the offset, and then any shades. Every frame's
    strokes follow. Last come five doubles for each line: its ends and its group.
    """

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        width, height = (int(size) for size in options.size)
        data = np.memmap(options.data, np.uint8, "r")
        first_line = len(data) - 5 * 8 * int(options.lines[-1][1])
        self.lines = np.frombuffer(data[first_line:].tobytes()).reshape(-1, 5)
        layers = (2 if options.triad else 1, height * options.samples, width * options.samples)
        floats = data[:first_line].view(np.float32)
        ends = len(floats) - sum(options.strokes) + np.cumsum([0, *options.strokes[:-1]])
        values, *self.strokes = np.split(floats, ends)
        self.frames = values.reshape(-1, *layers)
        self.dpi = max(width, height) / LONGER_SIDE
        self.size = np.array([width, height]) / self.dpi
        self.margin = round(MARGIN * self.dpi) / self.dpi
        self.figure = Figure(figsize=tuple(self.size + 2 * self.margin), dpi=self.dpi)
        self.canvas = FigureCanvasAgg(self.figure)
        # Matplotlib 3.5 measures text only when it is given this.
        self.renderer = self.canvas.get_renderer()  # type: ignore[no-untyped-call]
        self.axes = self.figure.add_axes(self.box(0, 0, *self.size))
        self.shown = self.axes.imshow(
            np.ones((1, 1, 3)),
            origin="lower",
            extent=options.edges,
            aspect="auto",
            interpolation="nearest",
        )
        self.edges = LineCollection([], colors="0.15", linewidths=0.3, alpha=0.7)
        self.boundaries = LineCollection([], linewidths=3, zorder=3)
        self.shown_lines: list[float] = []
        for collection in (self.edges, self.boundaries):
            self.axes.add_collection(collection, autolim=False)
        # A white line with dark edges shows on any colour.
        self.pens = [
            self.axes.add_line(Line2D([], [], color=colour, linewidth=width, alpha=alpha))
            for colour, width, alpha in (("black", 1.3, 0.65), ("white", 0.6, 1))
        ]
        if options.triad:
            self.add_triad()
        else:
            self.axes.set(xlabel=options.axes[0], ylabel=options.axes[1])
        if options.mirror:
            self.axes.invert_xaxis()
        self.scale = self.add_colour_bar() if options.label else None
        if options.group:
            self.add_legend()

    def box(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float]:
        """From inches beside the image's corner, to fractions of the figure."""
        inches = np.array([[self.margin + x, self.margin + y], [width, height]])
        return tuple((inches / (self.size + 2 * self.margin)).ravel())

    def show_lines(self, span: list[float]) -> None:
        if span == self.shown_lines:
            return
        self.shown_lines = span
        lines = self.lines[int(span[0]) : int(span[1])]
        ends, groups = lines[:, :4].reshape(-1, 2, 2), lines[:, 4]
        inner = groups < 0
        self.edges.set_segments(list(ends[inner]))
        self.boundaries.set_segments(list(ends[~inner]))
        self.boundaries.set_color(list(group_colours(groups[~inner])))

    def add_triad(self) -> None:
        self.axes.set_axis_off()
        corner = self.figure.add_axes(
            self.box(-0.8, 0, 0.8, 0.8), xlim=(-1.5, 1.5), ylim=(-1.5, 1.5)
        )
        corner.set_axis_off()
        for name, tip in zip("xyz", np.reshape(self.options.triad, (3, 2))):
            if np.hypot(*tip) > 0.2:
                corner.plot([0, tip[0]], [0, tip[1]], color="0.2", linewidth=1)
                x, y = tip * (1 + 0.35 / np.hypot(*tip))
                corner.text(x, y, name, ha="center", va="center")

    def add_legend(self) -> None:
        names = self.options.group[:20]
        colours = group_colours(np.arange(len(names), dtype=float))
        handles = [Patch(color=colour, label=name) for name, colour in zip(names, colours)]
        self.axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)

    def add_colour_bar(self) -> ScalarMappable:
        every = 1 + self.frames[:, 0].size // 4_000_000
        values = np.concatenate([frame[0].ravel()[::every] for frame in self.frames])
        values = values[np.isfinite(values)].astype(float) + self.options.offset
        low, high = self.options.range or colour_range(values if values.size else np.zeros(1))
        colours = colormaps[self.options.colours]
        counts = counts_among(values, self.options)
        if counts.size:
            low, high = counts[0] - 0.5, counts[-1] + 0.5
            # The map's darkest colours would hide the elements' edges.
            colours = ListedColormap(colours(np.linspace(0.4, 1, counts.size)))
        if low == high:
            low, high = low - 1e-3 * (abs(low) or 1), high + 1e-3 * (abs(high) or 1)
        # A map of a few colours is meant to have steps.
        if colours.N >= 256:
            anchors = colours(np.arange(colours.N))
            colours = LinearSegmentedColormap.from_list("", anchors, COLOUR_LEVELS)
        scale = ScalarMappable(Normalize(low, high), colours)
        is_wide = self.size[1] < 0.5 * self.size[0]
        width, height = self.size
        length = 0.6 * width if is_wide else max(SHORTEST_BAR, min(height, 5.5))
        place = (
            self.box((width - length) / 2, -0.85, length, BAR_WIDTH)
            if is_wide
            else self.box(width + 0.2, (height - length) / 2, BAR_WIDTH, length)
        )
        beyond = int(np.any(values < low)) + 2 * int(np.any(values > high))
        bar = self.figure.colorbar(
            scale,
            cax=self.figure.add_axes(place),
            label=self.options.label,
            extend=["neither", "min", "max", "both"][beyond],
            orientation="horizontal" if is_wide else "vertical",
        )
        if counts.size:
            bar.set_ticks(list(counts))
            return scale
        for most in range(7, 0, -1):
            ticks = np.asarray(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high))
            ticks = ticks[np.abs(ticks - (low + high) / 2) <= 0.500001 * (high - low)]
            bar.set_ticks(list(ticks), labels=tick_labels(ticks))
            labels = bar.ax.get_xticklabels() if is_wide else bar.ax.get_yticklabels()
            boxes = [
                label.get_window_extent(self.renderer).padded(0.04 * self.dpi) for label in labels
            ]
            if not any(a.overlaps(b) for a, b in zip(boxes, boxes[1:])):
                break
        return scale

    def show(self, frame: int) -> None:
        layers = np.asarray(self.frames[frame])
        known = np.isfinite(layers[0])
        values = layers[0][known].astype(float) + self.options.offset
        colours = np.full((*known.shape, 3), WALL_GREY if len(layers) > 1 else SOLID_GREY, "f4")
        if self.scale:
            colours[known] = self.scale.to_rgba(values)[:, :3]
        elif len(layers) > 1:
            colours[known] = 0.3 + 0.7 * group_colours(values)
        else:
            colours[:] = 1
        if len(layers) > 1:
            # A shade above 1 is a highlight.
            shades = layers[1][..., None]
            colours = colours * np.minimum(shades, 1) + np.maximum(shades - 1, 0)
            colours = np.nan_to_num(colours, nan=1).clip(0, 1)
        n = self.options.samples
        colours = sum(colours[i::n, j::n] for i, j in itertools.product(range(n), repeat=2)) / n**2
        self.shown.set_data(np.rint(255 * colours).astype(np.uint8))
        corners = np.reshape(self.options.edges, (2, 2))
        points = corners[:, 0] + self.strokes[frame].reshape(-1, 2) * np.diff(corners).T
        for pen in self.pens:
            pen.set_data(*points.T)
        self.show_lines(self.options.lines[frame])
        self.axes.set_title(self.options.title[frame])

    def render(self, frame: int) -> Image.Image:
        """Every frame is cropped as the first that was asked for is."""
        self.show(frame)
        self.canvas.draw()  # type: ignore[no-untyped-call]
        whole = Image.fromarray(np.asarray(self.canvas.buffer_rgba())[..., :3])  # type: ignore[no-untyped-call]
        if not hasattr(self, "crop"):
            x0, y0, x1, y1 = np.rint(
                np.multiply(self.figure.get_tightbbox(self.renderer).padded(0.1).extents, self.dpi)
            )
            x0, y0, x1, y1 = np.clip([x0, y0, x1, y1], 0, 2 * whole.size).astype(int)
            self.crop = (x0, whole.height - y1, x1, whole.height - y0)
        return whole.crop(self.crop)


def write_movie(
    frame: Callable[[int], Image.Image], count: int, options: argparse.Namespace
) -> None:
    last = frame(count - 1)
    frames = (frame(number).resize(last.size) for number in range(count))
    if options.format == "gif":
        # One palette keeps the colours from flickering, and dithering hides its steps.
        palette = last.quantize(method=MAXIMUM_COVERAGE)
        colours = np.reshape(palette.getpalette() or [], (-1, 3))
        colours[colours.sum(axis=1).argmax()] = 255
        palette.putpalette(colours.astype(np.uint8).tobytes())
        indexed = (one.quantize(palette=palette) for one in frames)
        timing = {"duration": 1000 / options.fps, "loop": 0}
        next(indexed).save(options.picture, "gif", save_all=True, append_images=indexed, **timing)
        return
    # Players need 4:2:0 colour, and that needs even sizes.
    command = (
        f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {last.width}x{last.height} "
        f"-r {options.fps} -i - -vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white "
        "-pix_fmt yuv420p -q:v 2 -f mp4"
    )
    with subprocess.Popen([*command.split(), options.picture], stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for one in frames:
            encoder.stdin.write(one.tobytes())
    sys.exit(encoder.returncode)


def refuse(reason: object) -> None:
    print(f"error: {reason}", file=sys.stderr)
    sys.exit(BAD_ARGUMENT)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    for name in ("data", "picture", "format"):
        parser.add_argument(name)
    for name in ("--size", "--edges", "--range", "--triad"):
        parser.add_argument(name, type=numbers_in)
    for name in ("--title", "--group"):
        parser.add_argument(name, type=plain, action="append")
    parser.add_argument("--lines", type=numbers_in, action="append")
    parser.add_argument("--samples", type=int)
    for name in ("--offset", "--fps"):
        parser.add_argument(name, type=float)
    for name in ("--mirror", "--beside-run", "--join"):
        parser.add_argument(name, action="store_true")
    parser.add_argument("--label", type=plain)
    parser.add_argument("--strokes", type=int, action="append")
    parser.add_argument("--axes")
    parser.add_argument("--colours", default="viridis")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    if options.beside_run:
        # The launcher may have bound the rank, and so this process, to one core.
        os.sched_setaffinity(0, range(os.cpu_count() or 1))
        os.nice(10)
    if options.colours not in colormaps:
        refuse(f"matplotlib has no colour map '{options.colours}'")
    if options.join:
        with open(options.data, "rb") as file:
            names = file.read().split(b"\0")[:-1]
        try:
            write_movie(
                lambda number: Image.open(names[number]).convert("RGB"), len(names), options
            )
        except UnidentifiedImageError as error:
            refuse(error)
        return
    picture = Picture(options)
    if options.format in ("gif", "mp4"):
        write_movie(picture.render, len(picture.frames), options)
    elif options.format == "png":
        picture.render(0).save(options.picture, "png", compress_level=3)
    else:
        picture.show(0)
        picture.figure.savefig(options.picture, format=options.format, bbox_inches="tight")


main()
