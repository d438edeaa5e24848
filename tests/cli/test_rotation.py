"""Sides that are periodic by a rotation: a quarter of a ring or a disc against the whole."""

import shutil

import h5py
import numpy as np
import pytest

from sector_meshes import disc, ring, write_mesh
from support import BAD_INPUT, DATA, TIME, WRITER, sanitized, table

# The columns are the mesh's own axes. It turns about the third, which is (2, 3, 6)/7 here.
OBLIQUE = np.array([[3, -6, 2], [6, 2, -3], [2, 3, 6]]).T / 7
UPRIGHT = np.eye(3)


def write_case(here, frame=None, changes=None):
    """The flow repeats every quarter turn, and varies along each of the mesh's axes."""
    dims, axes = (2, UPRIGHT) if frame is None else (3, frame)
    a, b, c = (
        "(" + " + ".join(f"({axes[i, k]:.17g})*{'xyz'[i]}" for i in range(dims)) + ")"
        for k in range(3)
    )
    wave = f"sin({a}*{b}*({a}^2 - {b}^2)/4 + 2*pi*{c} + 0.3)"
    local = [f"(0.1*{a} - 0.3*{b})*{wave}", f"(0.3*{a} + 0.1*{b})*{wave}", f"0.2*{wave}"]
    flow = {"rho": f"1 + 0.1*{wave}", "p": f"1 - 0.1*{wave}"}
    for i in range(dims):
        flow["uvw"[i]] = " + ".join(f"({axes[i, k]:.17g})*{local[k]}" for k in range(dims))
    sections = {
        "soln-ics": flow,
        "soln-bcs-wall": {"type": "no-slp-adia-wall"},
        "solver-interfaces": {"ldg-beta": 0},
    }
    here.ini(sections | (changes or {}), dims=dims)


def last_snapshot(here, mesh, *flags, **options):
    here.hexflux("run", mesh, "c.ini", "--overwrite", "--no-selftest", *flags, **options)
    return here.snapshot("out-2")


CASES = pytest.mark.parametrize(
    ("shape", "frame"),
    [(ring, None), (disc, None), (ring, OBLIQUE), (disc, OBLIQUE)],
    ids=["ring-2d", "disc-2d", "ring-3d", "disc-3d"],
)


@CASES
def test_a_quarter_equals_the_whole(here, shape, frame):
    write_case(here, frame)
    write_mesh(here / "whole.msh", shape, 4, frame)
    write_mesh(here / "m.msh", shape, 1, frame)
    whole = last_snapshot(here, "whole.msh").values
    assert abs(whole - here.snapshot("out-0").values).max() > 0.01
    quarter = last_snapshot(here, "m.msh").values
    assert abs(quarter - whole[: len(quarter)]).max() < 1e-10


def test_a_half_turn_equals_the_whole(here):
    write_case(here, OBLIQUE)
    write_mesh(here / "whole.msh", disc, 4, OBLIQUE)
    write_mesh(here / "m.msh", disc, 2, OBLIQUE)
    whole, half = (last_snapshot(here, mesh).values for mesh in ("whole.msh", "m.msh"))
    assert abs(half - whole[: len(half)]).max() < 1e-10


@pytest.mark.parametrize(("shape", "frame"), [(disc, None), (ring, OBLIQUE)], ids=["2d", "3d"])
def test_the_same_bits_on_any_ranks_and_from_any_file(here, shape, frame):
    write_case(here, frame, {"solver-interfaces": {"ldg-beta": 0.5}})
    write_mesh(here / "m.msh", shape, 1, frame)
    expected = last_snapshot(here, "m.msh", "--split")
    for name in ("split.pyfrm", "split.msh"):
        assert "sector: a rotation of 90 degrees" in here.hexflux(
            "import", "m.msh", name, "--split"
        )
    assert last_snapshot(here, "split.msh", ranks=2).same_bits(expected)
    assert last_snapshot(here, "split.pyfrm", ranks=3).same_bits(expected)


def test_gradients_in_a_quarter_are_those_in_the_whole(here):
    """Gradients are corrected by the neighbour's trace, in a solution and in a time average."""
    means = {f"avg-{name}": name for name in ("rho", "u", "v", "p")}
    average = {"nsteps": 1, "dt-out": 0.04, "basename": "mean", "avg-uv": "u*v"} | means
    write_case(here, changes={"soln-plugin-tavg": average})
    rows = {}
    for quarters in (4, 1):
        write_mesh(here / "m.msh", disc, quarters)
        last_snapshot(here, "m.msh")
        here.hexflux("export", "m.msh", "out-2.pyfrs", "flow.csv", "-f", "gradients")
        here.hexflux("export", "m.msh", "out-2.pyfrs", "wall.csv", "--boundary", "wall")
        line = ("--line", "(0.1, 0.01), (1.9, 0.01), 9")
        fields = ("-f", "grad_u_y", "-f", "grad_v_y", "-f", "grad_p_y")
        here.hexflux("sample", "m.msh", "mean.pyfrs", *line, *fields, "-o", "mean.csv")
        rows[quarters] = [here.rows(name) for name in ("flow.csv", "mean.csv")]
    for quarter, whole in zip(rows[1], rows[4], strict=True):
        assert abs(quarter - whole[: len(quarter)]).max() < 1e-10
    wall = np.genfromtxt(here / "wall.csv", delimiter=",", names=True)
    assert wall["s"][-1] == pytest.approx(2 * abs(2 - (1.4 + 1.4j)))


def test_an_extruded_sector_continues_the_plane_flow(here):
    write_case(here)
    write_mesh(here / "m.msh", ring)
    last_snapshot(here, "m.msh")
    here.hexflux("export", "m.msh", "out-2.pyfrs", "plane.csv", "-f", "vorticity_z")
    text = here.hexflux("import", "m.msh", "deep.pyfrm", "--extrude", 2, 1)
    assert "sector: a rotation of 90 degrees about the axis (0, 0, 1) through (0, 0, 0)\n" in text
    assert "extruded: a translation by (0, 0, 1)\n" in text
    write_case(here, UPRIGHT, {WRITER: {"basename": "deep"}})
    here.hexflux("restart", "deep.pyfrm", "out-1.pyfrs", "c.ini", "--from-mesh", "m.msh")
    flags = ("--average", "z", "-f", "vorticity_z")
    here.hexflux("export", "deep.pyfrm", "deep.pyfrs", "deep.csv", *flags)
    plane, deep = (
        np.genfromtxt(here / name, delimiter=",", names=True)["vorticity_z"]
        for name in ("plane.csv", "deep.csv")
    )
    assert abs(np.sort(plane) - np.sort(deep)).max() < 1e-10


def test_an_axial_flow_stays_uniform_on_a_mesh_with_few_digits(here):
    uniform = {"rho": 1, "u": 0, "v": 0, "w": 0.5, "p": 1}
    write_case(here, UPRIGHT, {"soln-ics": uniform, "soln-bcs-wall": {"type": "slp-adia-wall"}})
    write_mesh(here / "m.msh", ring, 1, UPRIGHT, digits=5)
    report = here.hexflux("check", "m.msh", "c.ini")
    assert "a rotation of 90 degrees about the axis (0, 0, 1) through (0, 0, 0)\n" in report
    assert abs(last_snapshot(here, "m.msh").values - here.snapshot("out-0").values).max() < 1e-13


def test_a_given_axis_is_taken_and_remembered(here):
    """A square duct fits a translation, and also a quarter turn about its length."""
    twist = "0: a rotation of 90 degrees about the axis (1, 0, 0) through (0, 0, 0), and a transl"
    here.box(1, 2, 2, "--periodic", "x")
    walls = {
        f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi", "zlo", "zhi")
    }
    assert "0: a translation by (6.28319, 0, 0)" in here.hexflux("info", "m.msh")
    here.ini(walls | {"mesh-periodic-0": {"axis": "(2, 0, sin(0))"}, TIME: {"tend": 0.003}})
    assert twist in here.run("--no-selftest").replace("-90", "90")
    here.hexflux("export", "m.msh", "out-0.pyfrs", "given.csv", "-f", "vorticity")
    for name in ("twisted.pyfrm", "twisted.msh"):
        here.hexflux("import", "m.msh", name, "--axis", "0=x")
        assert twist in here.hexflux("info", name).replace("-90", "90")
        here.hexflux("export", name, "out-0.pyfrs", "stored.csv", "-f", "vorticity")
        assert (here / "stored.csv").read_text() == (here / "given.csv").read_text()

    here.hexflux("import", "m.msh", "straight.pyfrm")
    assert "import it again" in here.hexflux("check", "straight.pyfrm", "c.ini", code=BAD_INPUT)
    for name, expected in (("straight.pyfrm", 1), ("twisted.pyfrm", 2)):
        with h5py.File(here / name) as file:
            assert file["hexflux/format"][()] == expected


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        ("sector=x", "they are joined by a rotation of 90 degrees"),
        ("secter=z", "did you mean 'sector'"),
        ("sector=0,0,0", "length above zero"),
        ("sector=1,2", "three numbers"),
        ("z", "NAME=AXIS"),
    ],
)
def test_a_wrong_axis_is_refused(here, axis, message):
    write_mesh(here / "m.msh", ring, 1, UPRIGHT)
    assert message in here.hexflux("import", "m.msh", "m.pyfrm", "--axis", axis, code=BAD_INPUT)


@pytest.mark.sanitize
def test_a_damaged_rotation_is_refused(here):
    shutil.copy(DATA / "formats" / "2" / "m.pyfrm", here.path)
    with h5py.File(here / "m.pyfrm", "r+") as file:
        file["hexflux/periodic/face-rotations"][0, 0] = 2
    assert "unknown rotation" in here.hexflux("info", "m.pyfrm", code=BAD_INPUT)


@pytest.mark.parametrize(("shape", "frame"), [sanitized(ring, None), (disc, OBLIQUE)])
def test_sample_and_a_restart_repeat_the_sector(here, shape, frame):
    write_case(here, frame, {TIME: {"tend": 0}})
    for name, quarters in (("whole", 4), ("m", 1)):
        write_mesh(here / f"{name}.msh", shape, quarters, frame)
        here.hexflux("run", f"{name}.msh", "c.ini", f"--set={WRITER}.basename={name}")
    angles = np.linspace(0.05, 6.2, 23)
    points = np.c_[1.3 * np.cos(angles), 1.3 * np.sin(angles), 2 - angles]
    points = points[:, :2] if frame is None else points @ frame.T
    np.savetxt(here / "p.csv", points, delimiter=",")
    flags = ("--points", "p.csv", "-f", "gradients", "-f", "vorticity", "-f", "swirl=x*v - y*u")
    for name in ("whole", "m"):
        here.hexflux("sample", f"{name}.msh", f"{name}.pyfrs", *flags, "-o", f"{name}.csv")
    np.testing.assert_allclose(here.rows("m.csv")[:, 1 : 1 + points.shape[1]], points, atol=1e-15)
    np.testing.assert_allclose(here.rows("m.csv"), here.rows("whole.csv"), atol=1e-9)
    far = "9,0" if frame is None else "9,0,0"
    assert "is outside" in here.hexflux(
        "sample", "m.msh", "m.pyfrs", "--point", far, code=BAD_INPUT
    )

    words = ["restart", "whole.msh", "m.pyfrs", "--from-mesh", "m.msh"]
    words += [
        f"--set={TIME}.tend=1e-13",
        f"--set={TIME}.dt=1e-13",
        f"--set={WRITER}.basename=wheel",
    ]
    assert "outside" not in here.hexflux(*words, ranks=2)
    np.testing.assert_allclose(
        here.snapshot("wheel").values, here.snapshot("whole").values, atol=1e-9
    )


def test_only_averages_that_can_be_turned_are_repeated(here):
    means = {"avg-u": "u", "avg-v": "v", "avg-p": "p", "avg-pp": "p*p", "avg-uv": "u*v"}
    means |= {"fun-avg-var": "pp - p*p", "fun-avg-stress": "max(uv - u*v, 0)"}
    means |= {"avg-swirl": "r*v_theta", "avg-pt": "pt"}
    average = {"nsteps": 1, "dt-out": 0.04, "basename": "mean", "precision": "double"}
    write_case(here, changes={"soln-plugin-tavg": average | means})
    write_mesh(here / "m.msh", disc)
    last_snapshot(here, "m.msh")
    points = ("--point", "1.2,0.3", "--point", "-0.3,1.2")
    text = here.hexflux("sample", "m.msh", "mean.pyfrs", *points, "-o", "s.csv")
    assert "avg-uv, fun-avg-stress will be nan" in text
    own, turned = table(here / "s.csv")
    expected = [-own["v"], own["u"], own["pp"], own["var"]]
    assert list(turned[["u", "v", "pp", "var"]]) == pytest.approx(expected, abs=1e-12)
    assert list(turned[["swirl", "pt"]]) == pytest.approx(list(own[["swirl", "pt"]]), abs=1e-12)
    assert np.isnan(list(turned[["uv", "stress"]])).all()
