"""Everything that reads results, on snapshots with mixed orders, refinement and hanging faces."""

import re

import h5py
import numpy as np
import pytest
from PIL import Image
from test_export import WALL, array, read_grid
from test_pictures import shown_values
from test_shape_results import assert_close, datasets, positions, sizes

import hexflux
from mesh_files import write_hanging_gmsh
from support import (
    BAD_INPUT,
    DATA,
    ENVIRONMENT,
    PROGRAM,
    TIME,
    WRITER,
    Folder,
    integrals,
    table,
    thorough,
)

PI = np.pi
WALLS = {"soln-bcs-ylo": WALL, "soln-bcs-yhi": WALL}
# On a box of three cells each way, the first along x are of order 3, and the lowest corner is
# refined: twice in 2D, and once in 3D.
ORDER = "2 + max(0, min(1, -1e6*(x + pi/3)))"
REFINEMENT = {
    2: "max(0, min(2, -1e6*(max(x, y) + pi/3)))",
    3: "max(0, min(1, -1e6*(max(max(x, y), z) + pi/3)))",
}
INSTANT = {"tend": 2e-14, "dt": 1e-14}
RANDOM = {"order": "2.5 + 0.9*noise(1)", "refinement": "0.3 + 0.4*noise(2)"}


def quadratic_flow(dims):
    """Every element holds density(), and the other variables are in proportion to it."""
    rho = "2 + 0.1*x + 0.03*x*y + 0.02*y*y" + (" - 0.01*x*z" if dims == 3 else "")
    flow = {"rho": rho, "u": 0.5, "v": 0, "w": 0 if dims == 3 else None, "p": 1}
    return {TIME: {"tend": 0}, "soln-ics": flow} | WALLS


def density(x, y, z=0):
    return 2 + 0.1 * x + 0.03 * x * y + 0.02 * y * y - 0.01 * x * z


def coordinates(rows):
    return [rows[axis] for axis in "xyz" if axis in rows.dtype.names]


def agree(found, expected, atol=1e-11):
    assert np.size(found) > 0
    np.testing.assert_allclose(found, expected, rtol=0, atol=atol)


def adapted(dims):
    return {"solver": {"order": ORDER, "refinement": REFINEMENT[dims]}}


def box(here, dims, *flags):
    here.box(*[3] * dims, "--periodic", "xz"[: dims - 1], "--shuffle", *flags)


def exported(here, snapshot, *flags, what="volume", **options):
    here.hexflux("export", what, "m.msh", snapshot, "e.csv", *flags, **options)
    return table(here / "e.csv")


def sampled(here, *snapshots, dims, flags=(), mesh="m.msh"):
    points = np.random.default_rng(5).uniform(-3, 3, (400, dims))
    np.savetxt(here / "at.csv", points, delimiter=",")
    here.hexflux("sample", mesh, *snapshots, "--points", "at.csv", "-o", "s.csv", *flags)
    return table(here / "s.csv")


@pytest.fixture(scope="module", params=[2, 3])
def quadratic(request, tmp_path_factory):
    """A folder with adapted.pyfrs, and its number of dimensions."""
    here, dims = Folder(tmp_path_factory.mktemp("quadratic")), request.param
    box(here, dims)
    region = "box((-4, -4, -4), (-0.5, 0.5, 4))" if dims == 3 else "box((-4, -4), (-0.5, 0.5))"
    part = {"dt-out": 1, "basename": "part", "region": region}
    writers = {WRITER: {"basename": "adapted"}, f"{WRITER}-part": part}
    here.ini(quadratic_flow(dims) | adapted(dims) | writers, dims)
    here.run()
    return here, dims


def test_every_extract_has_the_polynomial(quadratic):
    here, dims = quadratic
    for snapshot, *flags in [
        ["adapted.pyfrs"],
        ["adapted.pyfrs", "--plane", "x + 2*y = -6"],
        ["part.pyfrs"],
    ]:
        rows = exported(here, snapshot, *flags)
        agree(rows["rho"], density(*coordinates(rows)))
    agree(exported(here, "adapted.pyfrs", what="boundary")["p"], 1)
    agree(density(*coordinates(exported(here, "adapted.pyfrs", "--iso", "rho=2"))), 2, 1e-5)
    here.hexflux("export", "m.msh", "adapted.pyfrs", "e.vtu")
    grid = read_grid(here / "e.vtu")
    agree(array(grid, "Density"), density(*positions(grid).T))
    agree(sizes(grid, "Area" if dims == 2 else "Volume").sum(), (2 * PI) ** dims, 1e-9)


def test_order_and_refinement_are_fields(quadratic):
    here, dims = quadratic
    rows = sampled(here, "adapted.pyfrs", dims=dims, flags=["-f", "order", "-f", "n=refinement"])
    agree(rows["order"], 2 + (rows["x"] < -PI / 3))
    is_in_corner = np.max(coordinates(rows), axis=0) < -PI / 3
    agree(rows["n"][is_in_corner], 4 - dims)
    agree(rows["n"][np.min(coordinates(rows), axis=0) > -PI / 3], 0)


def test_info_counts_them(quadratic):
    here, dims = quadratic
    text = here.hexflux("info", "adapted.pyfrs")
    assert "at orders 2 to 3 on Gauss points" in text
    if dims == 2:
        assert "halvings  0 in 5 elements, 1 in 6 elements, 2 in 16 elements" in text
    else:
        assert "orders    2 in 18 elements, 3 in 16 elements" in text
        assert "the mesh's 27 elements into 34" in text
        assert "halvings  0 in 26 elements, 1 in 8 elements" in text


def test_averages_along_an_axis_join_unlike_sections(quadratic):
    here, dims = quadratic
    rows = exported(here, "adapted.pyfrs", "--average", "xz"[: dims - 1], "-f", "xx=x*x")
    assert (np.diff(rows["y"]) > 0).all()
    agree(rows["rho"], density(0, rows["y"]))
    agree(rows["xx"], PI**2 / 3)
    if dims == 2:
        return
    for what in ("volume", "boundary"):
        rows = exported(here, "adapted.pyfrs", "--average", "z", "-f", "f=x*y+z*z+z", what=what)
        agree(rows["f"], rows["x"] * rows["y"] + PI**2 / 3)
    here.hexflux("export", "m.msh", "adapted.pyfrs", "e.vtu", "--average", "z")
    agree(sizes(read_grid(here / "e.vtu"), "Area").sum(), 4 * PI**2, 1e-9)


def test_a_uniform_export_keeps_the_polynomial_and_restarts(quadratic):
    here, dims = quadratic
    shape = "quad" if dims == 2 else "hex"
    for name, flags, order in [("adapted", [], 3), ("adapted", ["--order", 2], 2), ("part", [], 3)]:
        here.hexflux("export", "uniform", "m.msh", f"{name}.pyfrs", f"{name}-{order}.pyfrs", *flags)
        with h5py.File(here / f"{name}-{order}.pyfrs") as file:
            assert file["hexflux/format"][()] == 1
            assert len(file[f"soln/p{order}-{shape}"]) == (9 if name == "adapted" else 4) * 3 ** (
                dims - 2
            )
            config = file["config"][()].decode()
        assert f"order = {order}\n" in config
        assert "refinement" not in config
        rows = exported(here, f"{name}-{order}.pyfrs")
        agree(rows["rho"], density(*coordinates(rows)))
    if dims == 2:
        flags = ["--set", f"{TIME}.tend=0.003", "--set", f"{WRITER}.basedir=on"]
        flags += ["--set", f"{WRITER}-part.basedir=on"]
        assert "order 2" in here.hexflux("restart", "m.msh", "adapted-2.pyfrs", *flags)
        assert list(datasets(here / "on/adapted.pyfrs")) == ["p2-quad"]


def test_a_uniform_export_refuses_what_it_cannot_do(quadratic):
    here, _ = quadratic
    for words, message in [
        (["part.pyfrs"], "is an adapted snapshot, so it is not replaced"),
        (["u.vtu"], "needs MESH SNAPSHOT OUT.pyfrs"),
        (["u.pyfrs", "-f", "mach"], "--field is not for export uniform"),
        (["u.pyfrs", "--order", 15], "the highest on m.msh is"),
    ]:
        text = here.hexflux("export", "uniform", "m.msh", "adapted.pyfrs", *words, code=BAD_INPUT)
        assert message in text


def test_a_run_on_another_mesh_starts_from_it(quadratic, here):
    source, dims = quadratic
    here.box(*[2] * dims, "--periodic", "xz"[: dims - 1])
    here.ini({TIME: INSTANT, "solver": RANDOM} | WALLS, dims)
    flags = ["--from-mesh", source / "m.msh"]
    here.hexflux("restart", "m.msh", source / "adapted.pyfrs", "c.ini", *flags)
    rows = exported(here, here.names()[-1], "-f", "order")
    assert set(rows["order"]) == {2, 3}
    agree(rows["rho"], density(*coordinates(rows)))


def test_python_reads_it(quadratic, tmp_path, monkeypatch):
    here, dims = quadratic
    for name, value in (ENVIRONMENT | {"HEXFLUX": PROGRAM}).items():
        monkeypatch.setenv(name, value)
    flow = hexflux.open(here / "m.msh", here / "adapted.pyfrs")
    assert set(flow["order"]) == {2, 3}
    uniform = flow.uniform(tmp_path / "uniform.pyfrs", order=4)
    assert set(uniform["order"]) == {4}
    agree(uniform["rho"], density(*(uniform[axis] for axis in "xyz"[:dims])))


@pytest.mark.parametrize(
    ("dims", "mesh"), [(2, "mixed"), (2, "hanging"), (3, "curved"), thorough(3, "mixed")]
)
def test_gradients_are_the_solvers(here, dims, mesh):
    if mesh == "hanging":
        write_hanging_gmsh(here / "m.msh", dims, "x")
    else:
        box(here, dims, *(["--shape", "mixed"] if mesh == "mixed" else ["--curve", 0.2]))
    slopes = {"dt-out": 1, "basename": "slopes", "write-gradients": "true"}
    solver = {} if mesh == "hanging" else RANDOM
    here.ini({TIME: {"tend": 0}, "solver": solver, f"{WRITER}-slopes": slopes} | WALLS, dims)
    here.run()
    flags = ["-f", "gradients", "-f", "order"]
    stored = exported(here, "slopes.pyfrs", *flags)
    assert set(stored["order"]) == ({2} if mesh == "hanging" else {2, 3})
    for ranks in (0, 2):
        found = exported(here, "out-0.pyfrs", *flags, ranks=ranks)
        agree(found.tolist(), stored.tolist())


def test_wall_values_are_those_of_each_elements_order(here):
    box(here, 2)
    flow = {"rho": 1, "u": "0.05*(pi*pi - y*y)", "v": 0, "p": 1}
    means = {"nsteps": 1, "file": "wall", "int-tau": "tau_x", "area-mean-yplus": "yplus"}
    here.ini(
        {TIME: {"tend": 0}, "soln-ics": flow, "soln-plugin-surface-yhi": means}
        | {f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi")}
        | {"solver": {"order": ORDER}},
        dims=2,
    )
    here.run()
    stress = 0.02 * 0.1 * PI
    heights = {p: PI / 3 * (1 + np.polynomial.legendre.leggauss(p + 1)[0][0]) for p in (2, 3)}
    yplus = {order: height * np.sqrt(stress) / 0.02 for order, height in heights.items()}
    rows = exported(here, "out-0.pyfrs", "-f", "order", what="boundary")
    agree(rows["tau_x"], stress)
    for order, expected in yplus.items():
        agree(rows["yplus"][rows["order"] == order], expected, 1e-9)
    row = table(here / "wall.csv")[0]
    agree(row["int-tau"], 2 * PI * stress)
    agree(row["area-mean-yplus"], (2 * yplus[2] + yplus[3]) / 3, 1e-9)


def test_a_modelled_wall_has_the_runs_stress(here):
    box(here, 2)
    wall = WALL | {"wall-model": "equilibrium"}
    flow = {"rho": 1, "u": "0.5 + 0.1*y", "v": 0, "p": 1}
    stress = {"nsteps": 1, "file": "wall", "area-mean-tau": "tau_x*order"}
    here.ini(
        {TIME: {"tend": 0}, "soln-ics": flow, "soln-plugin-surface-ylo": stress}
        | {"soln-bcs-ylo": wall, "soln-bcs-yhi": wall}
        | adapted(2),
        dims=2,
    )
    here.run()
    rows = exported(
        here, "out-0.pyfrs", "--boundary", "ylo", "-f", "f=tau_x*order", what="boundary"
    )
    # Each third of the wall has elements of one size and order, and so one stress.
    thirds = np.interp([-2.3, 0, 2.3], rows["x"], rows["f"])
    assert thirds.min() > 0
    agree(table(here / "wall.csv")["area-mean-tau"][0], thirds.mean())


def test_a_refined_run_on_a_split_mesh_opens_with_the_whole_one(here):
    box(here, 2, "--shape", "tri")
    here.ini(quadratic_flow(2) | {"solver": {"refinement": RANDOM["refinement"]}}, dims=2)
    here.run("--split")
    rows = exported(here, "out-0.pyfrs", "-f", "refinement")
    assert set(rows["refinement"]) == {0, 1}
    agree(rows["rho"], density(*coordinates(rows)))
    here.box(2, 2)
    text = here.hexflux("export", "m.msh", "out-0.pyfrs", "e.vtu", code=BAD_INPUT)
    assert "belongs to another mesh" in text
    assert "m.msh has 4 with" in text


def test_plugins_know_orders_and_follow_hanging_faces(here):
    box(here, 2)
    every_step = {"nsteps": 1}
    both = "order + 10*refinement"
    # It takes nine of the corner's sixteen parts, and so half of a face of the cell above them.
    shape = "box((-2.2, -2.2), (-1.2, -0.9))"
    here.ini(
        quadratic_flow(2)
        | adapted(2)
        | integrals(order="order", refinement="refinement")
        | {
            TIME: {"tend": 0.003},
            WRITER: {"dt-out": 0.003},
            "soln-plugin-sampler": every_step
            | {"file": "probes", "samp-pts": "(-3, -3), (2, 0)", "field-both": both},
            "soln-plugin-tavg": every_step
            | {"dt-out": 0.003, "basename": "mean", "precision": "double"}
            | {"avg-rho": "rho", "avg-both": both, "fun-avg-twice": "2*rho"},
            "soln-plugin-surface-round": every_step
            | {"file": "round", "surface": shape, "int-x": "nx", "int-y": "ny"}
            | {"int-area": "x*nx", "int-same": "y*ny"},
            "soln-plugin-flowrate-yhi": every_step | {"file": "flow", "mean-order": "order"},
            f"{WRITER}-rim": {"dt-out": 1, "basename": "rim", "region-type": "surface"}
            | {"region": "box((-4, -4), (4, 4))"},
            "soln-plugin-picture": {"dt-out": 1, "basename": "orders", "field": "order"},
        },
        dims=2,
    )
    here.run()
    cell = (2 * PI / 3) ** 2
    # Three more cells are halved once, to meet the corner.
    agree(here.rows()[0, 1:], [(6 * 2 + 3 * 3) * cell, (2 + 3) * cell])
    agree(table(here / "probes.csv")["field-both"][:2], [23, 2])
    row = table(here / "round.csv")[0]
    agree([row["int-x"], row["int-y"]], 0)
    agree([row["int-area"], row["int-same"]], (1 + 9 / 16) * cell)
    assert 2 < table(here / "flow.csv")["mean-order"][-1] < 3
    agree(abs(exported(here, "rim.pyfrs")["y"]).min(), PI / 3)
    shown = shown_values(here / "orders.png")
    assert np.sum(shown < 0.45) == pytest.approx(2 * np.sum(shown > 0.95), rel=0.1)

    ends = sampled(here, "out-0.pyfrs", "out-1.pyfrs", dims=2, flags=["-f", f"both={both}"])
    mean = sampled(here, "mean.pyfrs", dims=2)
    agree(mean["rho"], ends["rho"].reshape(2, -1).mean(axis=0))
    agree(mean["twice"], 2 * mean["rho"])
    agree(mean["both"], ends["both"][: len(mean)])
    here.hexflux("export", "uniform", "m.msh", "mean.pyfrs", "plain.pyfrs")
    assert "over [(0, 0.003)]" in here.hexflux("info", "plain.pyfrs")
    is_whole = mean["both"] < 10
    agree(sampled(here, "plain.pyfrs", dims=2)["twice"][is_whole], mean["twice"][is_whole])


def test_a_uniform_export_conserves_and_stays_physical(here):
    box(here, 2, "--perturb", 0.3)
    totals = integrals(mass="rho", momentum="rho*u")
    here.ini({TIME: {"tend": 0}, "solver": RANDOM} | WALLS | totals, dims=2)
    here.run()
    before = here.rows()[0, 1:]
    here.hexflux("export", "uniform", "m.msh", "out-0.pyfrs", "u.pyfrs", "--order", 2)
    (here / "integral.csv").unlink()
    flags = (f"--set={TIME}.{key}={value}" for key, value in INSTANT.items())
    assert "9 quad" in here.hexflux("restart", "m.msh", "u.pyfrs", *flags)
    agree(here.rows()[-1, 1:], before)

    box(here, 2)
    step = {"rho": 1, "u": 0, "v": 0, "p": "0.001 + max(0, min(1, 1e6*x))"}
    here.ini({TIME: {"tend": 0}, "solver": {"refinement": 1}, "soln-ics": step} | WALLS, dims=2)
    here.run("--overwrite")
    here.hexflux("export", "uniform", "m.msh", "out-0.pyfrs", "u.pyfrs")
    assert here.snapshot("u").values[:, -1].min() > 0


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    """Three snapshots of one case, each with its own elements."""
    here = Folder(tmp_path_factory.mktemp("series"))
    box(here, 2)
    for time, solver in enumerate([{}, {"order": ORDER}, adapted(2)["solver"]]):
        times = {TIME: {"tstart": time, "tend": time}, WRITER: {"basename": f"s{time}"}}
        here.ini(quadratic_flow(2) | {"solver": solver} | times, dims=2)
        here.run()
    return here


SERIES = ["s0.pyfrs", "s1.pyfrs", "s2.pyfrs"]


@pytest.mark.sanitize
def test_a_series_follows_its_mesh(series):
    rows = sampled(series, *SERIES, dims=2, flags=["-f", "order", "-f", "refinement"])
    agree(rows["rho"], density(rows["x"], rows["y"]))
    agree(rows["order"].reshape(3, -1).max(axis=1), [2, 3, 3])
    agree(rows["refinement"].reshape(3, -1).max(axis=1), [0, 0, 2])
    for ranks in (0, 4):
        series.hexflux("export", "m.msh", *SERIES, f"{ranks}/s.pvd", ranks=ranks)
        grids = [read_grid(series / f"{ranks}/s-{n:04}.vtu") for n in range(3)]
        assert [grid.GetNumberOfCells() for grid in grids] == [9, 9, 27]
        for grid in grids:
            agree(array(grid, "Density"), density(*positions(grid).T))


def test_pictures_show_the_orders_and_each_frames_edges(series):
    series.hexflux("plot", "m.msh", "s2.pyfrs", "a.png", "--mesh", "--pixels", 600)
    shown = shown_values(series / "a.png")
    left, right = (shown[:, int(part * shown.shape[1])] for part in (0.25, 0.6))
    assert np.nanmedian(right) == pytest.approx(0.4, abs=0.02)
    assert np.nanmedian(left) == pytest.approx(1, abs=0.02)

    flags = ["--mesh", "-f", "p", "--range", "0,1.1", "--pixels", 1500]
    series.hexflux("plot", "m.msh", *SERIES, "a.gif", *flags)
    with Image.open(series / "a.gif") as movie:
        edges = []
        for frame in range(3):
            movie.seek(frame)
            pixels = np.asarray(movie.convert("L"))
            row = pixels[int(0.85 * len(pixels)), int(0.12 * movie.width) : int(0.8 * movie.width)]
            edges.append(len(re.findall(b"\0\1", (row < 0.85 * np.median(row)).tobytes())))
    assert edges[0] == edges[1] < edges[2]


@pytest.mark.sanitize
def test_format_4_opens_whole(here):
    fixture = DATA / "formats" / "4"
    text = here.hexflux("info", fixture / "out-1.pyfrs")
    assert "orders 2 to 3" in text
    assert "halvings" in text
    assert "hanging" in here.hexflux("info", fixture / "m.pyfrm")
    here.hexflux("restart", fixture / "m.pyfrm", fixture / "out-1.pyfrs")
    assert_close(here / "out-2.pyfrs", fixture / "out-2.pyfrs", 1e-12)
    assert_close(here / "mean.pyfrs", fixture / "mean.pyfrs", 1e-12, "tavg")
