"""Streamlines, friction lines, lit colours, repeated sectors and polars."""

import re

import matplotlib
import matplotlib.image
import numpy as np
import pytest

from support import BAD_INPUT, TIME

WALL = {"type": "no-slp-adia-wall"}
VIRIDIS = matplotlib.colormaps["viridis"](np.linspace(0, 1, 128))[:, :3]


def start(here, mesh, walls, dims=3, **state):
    here.ini(
        {TIME: {"tend": 0}, "soln-ics": state} | {f"soln-bcs-{name}": WALL for name in walls}, dims
    )
    here.hexflux("run", mesh, "c.ini")


def strokes(here, mesh, *flags):
    """The points of each line of a picture, from -1 to 1 across its image, and its arrowheads."""
    here.hexflux("plot", mesh, "out-0.pyfrs", "a.svg", "--pixels", 300, *flags)
    svg = (here / "a.svg").read_text()
    frame = re.search(r'<clipPath.*?x="(.*?)" y="(.*?)" width="(.*?)" height="(.*?)"', svg, re.S)
    corner, size = np.array(frame.groups(), float).reshape(2, 2)
    path = re.search(r'<path d="([^"]*)"[^>]*stroke: #ffffff; stroke-width: 0.6', svg)[1]
    lines = [np.array(part.replace("L", "").split(), float) for part in path.split("M")[1:]]
    lines = [((line.reshape(-1, 2) - corner) / size * 2 - 1) @ [1, -1j] for line in lines]
    is_arrow = [len(line) < 5 and abs(line[0] - line[1]) < 0.03 for line in lines]
    arrows = [(z[1], 2 * z[1] - z[0] - z[2]) for z, kind in zip(lines, is_arrow) if kind]
    return [z for z, kind in zip(lines, is_arrow) if not kind], np.array(arrows).T


def painted(path):
    """The pixels' nearest places on the bar, in the box round the largest coloured area."""
    pixels = matplotlib.image.imread(path)[..., :3]
    is_coloured = np.ptp(pixels, axis=2) > 0.15
    spans = []
    for axis in (1, 0):
        used = np.flatnonzero(is_coloured.any(axis=axis))
        spans.append(max(np.split(used, 1 + np.flatnonzero(np.diff(used) > 1)), key=len))
        is_coloured = is_coloured[spans[0]] if axis else is_coloured[:, spans[1]]
    distances = np.linalg.norm(pixels[np.ix_(*spans)][:, :, None] - VIRIDIS, axis=3)
    return np.where(is_coloured, distances.argmin(axis=2) / 127, np.nan)[::-1]


def test_streamlines_of_a_vortex_are_circles(here):
    here.box(3, 3)
    start(here, "m.msh", [], 2, rho=1, u="-0.1*y", v="0.1*x")
    lines, (tips, heads) = strokes(here, "m.msh", "--streamlines", 10)
    assert len(lines) >= 6
    assert max(np.ptp(abs(line)) for line in lines) < 0.005
    assert np.allclose(np.angle(heads / tips), np.pi / 2, atol=0.15)
    (line,), _ = strokes(here, "m.msh", "--through", "(0, pi/2)")
    assert np.allclose(abs(line), 0.5, atol=0.003)
    assert abs(line[0] - line[-1]) < 1e-6
    for flags, words in [
        (["--friction-lines"], "need a 3D mesh"),
        (["--through", "9,9"], "none of those points"),
        (["--repeat"], "give the number of copies"),
    ]:
        text = here.hexflux("plot", "m.msh", "out-0.pyfrs", "b.png", *flags, code=BAD_INPUT)
        assert words in text


def test_lines_on_a_wall_and_in_space_and_lit_colours(here):
    here.box(3, 4, 2, "--periodic", "xy")
    swirl = {"u": "-0.01*y*(z + pi)", "v": "0.01*x*(z + pi)", "w": 0}
    start(here, "m.msh", ["zlo", "zhi"], rho=1, **swirl)
    flags = ["--boundary", "zlo", "--friction-lines", 8, "--window", "-1,1,-1,1"]
    lines, (tips, heads) = strokes(here, "m.msh", *flags)
    assert len(lines) >= 4
    assert max(np.ptp(abs(line)) for line in lines) < 0.01
    assert np.allclose(np.angle(heads / tips), np.pi / 2, atol=0.15)

    plot = ["plot", "m.msh", "out-0.pyfrs", "a.png", "--pixels", 300, "--range"]
    here.hexflux(*plot, "0,4", "-f", "sqrt(x*x + y*y)", "--through", "(2, 0, 1)", "--view", "z")
    values = painted(here / "a.png")
    rows, columns = np.nonzero(np.isfinite(values))
    radii = abs(rows - rows.mean() + 1j * (columns - columns.mean()))
    assert np.allclose(radii, 2 / np.pi * 150 / 1.04, atol=2.5)
    assert np.nanmedian(values) == pytest.approx(0.5, abs=0.03)

    # A sphere faces every way.
    for value in (0.3, 0.95):
        here.hexflux(*plot, "0,1", "--iso", "x*x + y*y + z*z = 6", "-f", f"{value} + 0*x")
        assert np.nanpercentile(abs(painted(here / "a.png") - value), 95) < 0.06


@pytest.mark.sanitize
def test_a_cut_is_framed_and_a_sector_fills_its_circle(here):
    # The prisms on the axis are kept thin: under the sanitizers, their pixels take minutes.
    here.box(2, 8, "--lower", 0, "--upper", 1, "--periodic", "none")
    here.hexflux("import", "m.msh", "m.pyfrm", "--revolve", 30)
    start(here, "m.pyfrm", ["xlo", "xhi", "yhi"], rho=1, u=0, v="0.1*y", w="0.1*z")
    plot = ["plot", "m.pyfrm", "out-0.pyfrs", "a.png", "--pixels", 200]
    here.hexflux(*plot, "--plane", "y=0.2", "-f", "x")
    height, width = painted(here / "a.png").shape
    assert height / width == pytest.approx(0.4 * np.tan(np.pi / 12), abs=0.015)
    assert np.isfinite(painted(here / "a.png")).all()
    assert width > 190
    here.hexflux(*plot, "--plane", "x", "--repeat", "-f", "v", "--range", "-0.1,0.1")
    values = painted(here / "a.png")
    assert np.isfinite(values).mean() == pytest.approx(np.pi / 4, abs=0.03)
    assert np.nanmax(abs(values - np.linspace(0, 1, len(values))[:, None])[1:-1, 1:-1]) < 0.03


def test_a_polar_joins_the_points_that_converged_in_their_order(here):
    (here / "sweep.csv").write_text(
        "free-stream.alpha,cl,cd,cd-error,status\n-4,-0.4,0.012,nan,converged\n"
        "0,0,0.008,0.001,converged\n2,,,,blew up\n3,nan,nan,nan,not converged\n"
        "4,0.4,0.010,0.001,converged\n12,1.2,0.016,0.002,converged\n"
    )

    def drawn(*flags):
        text = here.hexflux("plot", "sweep.csv", "a.svg", *flags)
        assert "leaves out free-stream.alpha = 2 (blew up), 3 (not converged)" in text
        svg = (here / "a.svg").read_text()
        marks = np.array(re.findall(r'x="(\S+)" y="(\S+)" style="fill: #1f77b4', svg), float)
        return (marks - marks[0]) / (marks[3] - marks[0])

    polar = drawn("-f", "cl", "--against", "cd")
    assert np.allclose(polar, [(0, 0), (-1, 0.25), (-0.5, 0.5), (1, 1)], atol=1e-4)
    both = drawn()
    assert np.allclose(both[:, 0], [0, 0.25, 0.5, 1] * 2, atol=1e-4)
