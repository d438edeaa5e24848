"""plot, stats and info."""

import matplotlib
import matplotlib.image
import numpy as np
import pytest

from support import BAD_INPUT, IO_FAILURE, ROOT, TIME
from zone_meshes import boundaries, ring

WALL = {"type": "no-slp-adia-wall"}


def shown_values(path):
    """The picture's pixels as parts of the colour range; NaN where they are not of the map."""
    pixels = matplotlib.image.imread(path)[::4, ::4, :3]
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 1, 128))[:, :3]
    distances = np.abs(pixels[:, :, None] - colours).max(axis=3)
    return np.where(distances.min(axis=2) < 0.02, distances.argmin(axis=2) / 127, np.nan)


@pytest.mark.parametrize("sense", [1, -1])
def test_a_surface_of_constant_span_keeps_angles_and_starts_at_the_inlet(here, sense):
    """At a quarter of the span the radius is 1.25, so the field rises 3 times as fast round it."""
    ring(here, "m", (1, 3, 1), (1, 2), 90, (0, 2), 2)
    sections = boundaries(WALL, "xlo", "xhi") | boundaries({"type": "sub-out-fp", "p": 1}, "zhi")
    sections |= boundaries({"type": "sub-in-ftpttang", "pt": 1, "cpTt": 3.5, "swirl": 0}, "zlo")
    here.ini(sections | {TIME: {"tend": 0}, "solver-frame": {"rotation": f"(0, 0, {sense / 10})"}})
    here.run()
    flags = ["--span", 0.25, "--pixels", 400, "-f", f"z + {3.75 * sense}*atan2(y, x)"]
    here.hexflux("plot", "m.msh", "out-0.pyfrs", "a.png", *flags)
    values = shown_values(here / "a.png")
    row, column = np.array(values.shape) // 2
    across = values[row, column + 20] - values[row, column - 20]
    up = values[row - 20, column] - values[row + 20, column]
    assert across > 0
    assert up == pytest.approx(3 * across, rel=0.1)


def test_planes_and_boundaries_face_the_right_way(here):
    here.box(3, 4, 2, "--periodic", "xz", "--shuffle")
    here.ini({TIME: {"tend": 0}, "soln-bcs-ylo": WALL, "soln-bcs-yhi": WALL})
    here.run()
    for flags, field in [
        ([], "x + 3*y"),
        (["--plane", "x=1"], "$ risen $=z + 3*y"),
        (["--boundary", "ylo"], "3*z - x"),
    ]:
        here.hexflux("plot", "m.msh", "out-0.pyfrs", "a.png", "--pixels", 400, "-f", field, *flags)
        values = shown_values(here / "a.png")
        row, column = np.array(values.shape) // 2
        assert values[row, column + 20] - values[row, column - 20] == pytest.approx(0.11, abs=0.03)
        assert values[row - 20, column] - values[row + 20, column] == pytest.approx(0.33, abs=0.06)
    assert "no part of the flow" in here.hexflux(
        "plot", "m.msh", "out-0.pyfrs", "b.png", "--plane", "z=9", code=BAD_INPUT
    )
    assert "python3-matplotlib" in here.hexflux(
        "plot", "m.msh", "out-0.pyfrs", "b.png", env={"HEXFLUX_PYTHON": "absent"}, code=IO_FAILURE
    )
    assert here.names("b.png*") == []
    assert "order 2 on Gauss points" in here.hexflux("info", "out-0.pyfrs")
    assert "[soln-bcs-ylo]" in here.hexflux("info", "out-0.pyfrs", "--config")


def test_probes_against_a_coordinate_are_one_profile(here):
    rows = "".join(f"1,{x},0,{2 * x}\n" for x in range(11))
    (here / "line.csv").write_text("t,x,y,u\n" + rows)
    text = here.hexflux("stats", "line.csv", "--against", "x", "-f", "u")
    assert "11 rows" in text
    assert "u at t = 1" in text


def test_info_describes_a_mesh(here):
    text = here.hexflux("info", ROOT / "meshes" / "cylinder.msh.gz", ranks=2)
    assert "1024 quadrilaterals of geometric order 3" in text
    assert "wall: 32 faces, length 3.14159" in text


@pytest.mark.sanitize
def test_statistics_of_a_short_uneven_record(here):
    t = np.cumsum(np.random.default_rng(2).uniform(0.02, 0.2, 1100))
    phase = 2 * np.pi * 0.1644 * t
    lift = 0.3 * np.sin(phase) + 0.02 * np.sin(3 * phase + 1) + 5 * np.exp(-t)
    drag = 1.325 + 0.01 * np.cos(2 * phase) + 1e-4 * (t - t[-1])
    rows = np.c_[t, lift, drag, 2 + 0.01 * t, np.ones_like(t)]
    # As PyFR leaves it after a restart, and while it is being written.
    rows = np.r_[rows[:1000] * [1, 2, 2, 2, 2], rows[800:]]
    np.savetxt(here / "f.csv", rows, delimiter=",", header="t,cl,cd,ramp,one", comments="")
    with (here / "f.csv").open("a") as file:
        file.write("999,0.1")
    text = here.hexflux("stats", "f.csv", "--from", t[-1] - 21, "--spectrum", "psd.csv")
    found = {line.split()[0]: line.split()[1:] for line in text.splitlines()}
    assert "time runs back" in text
    assert [float(cell) for cell in found["cl"]] == pytest.approx(
        [0, np.hypot(0.3, 0.02) / 2**0.5, 0, 0.1644, 3], abs=1e-5
    )
    assert [float(cell) for cell in found["cd"][2:]] == pytest.approx([1e-4, 0.3288, 6], rel=1e-3)
    assert (found["ramp"][2:], found["one"]) == (["0.01", "-", "-"], ["1", "0", "0", "-", "-"])
    spectrum = here.rows("psd.csv")
    assert spectrum[:, 1].sum() * spectrum[0, 0] == pytest.approx(0.045, rel=0.03)
    assert "runs from" in here.hexflux("stats", "f.csv", "--from", 500, code=BAD_INPUT)
    chosen = here.hexflux("stats", "f.csv", "-f", "cd, cl", "-f", "one").splitlines()[-3:]
    assert [line.split()[0] for line in chosen] == ["cd", "cl", "one"]


def test_steps_that_a_restart_made_fixed_are_read(here):
    rows = "".join(f"{n},{n},1,accept,{0.5 if n < 20 else None}\n" for n in range(30))
    (here / "steps.csv").write_text("n,t,dt,action,error\n" + rows)
    assert "30 rows" in here.hexflux("stats", "steps.csv")


def test_histories_are_drawn(here):
    (here / "probes.csv").write_text(
        "t,x,y,u\n" + "".join(f"{t},{x},0,{x * t % 3}\n" for t in range(9) for x in (1, 2))
    )
    (here / "steps.csv").write_text(
        "n,t,dt,action,error\n0,0,2,reject,9\n1,0,1,accept,0.1\n2,1,1.5,accept,0.3\n"
    )
    assert "u at (2, 0)" in here.hexflux("stats", "probes.csv")
    here.hexflux("plot", "probes.csv", "probes.svg")
    assert "(2, 0)" in (here / "probes.svg").read_text()
    here.hexflux("plot", "steps.csv", "steps.png")
    assert matplotlib.image.imread(here / "steps.png").shape[1] > 800
    assert "did you mean 'dt'" in here.hexflux(
        "plot", "steps.csv", "a.png", "-f", "Dt", code=BAD_INPUT
    )
