"""hexflux mesh, and import --layers: the meshes must have the shapes that they were given."""

import re
import subprocess

import h5py
import numpy as np
import pytest

from mesh_files import boundary_nodes
from support import BAD_INPUT, IO_FAILURE, sanitized, table, thorough

COARSE = ("--reynolds", 1e6, "--fineness", 1)


def measures(report):
    """The volume, and each boundary's area, from what info or mesh has printed."""
    found = re.findall(r"^boundary +(\S+): .* (\S+)$", report, re.M)
    found.append(("volume", re.search(r"^quality +\w+ (\S+);", report, re.M)[1]))
    return {name: float(value) for name, value in found}


def uuid(report):
    return re.search(r"^mesh uuid (\S+)", report, re.M)[1]


def least_ratio(report):
    return float(re.search(r"least ratio of Jacobians (\S+),", report)[1])


def ellipse_with_tail(count=40):
    """The upper side of a section, from its nose, and its half-thickness at any x."""

    def half(x):
        return 0.15 * np.sqrt(np.abs(x)) * (1 - x)

    x = np.round((1 - np.cos(np.linspace(0, np.pi, count))) / 2, 7)
    return np.column_stack([x, np.round(half(x), 7)]), half


def rows(points, form="{:.7f} {:.7f}\n"):
    return "".join(form.format(*point) for point in points)


def selig(upper):
    return np.vstack([upper[::-1], upper[1:] * (1, -1)])


def solid(here, name, shapes):
    """Writes a STEP or an STL file, in millimetres."""
    script = f'SetFactory("OpenCASCADE"); {shapes} Mesh.StlAngularDeflection = 0.1; Save "{name}";'
    (here / "solid.geo").write_text(script + "\n")
    subprocess.run(["gmsh", "solid.geo", "-v", "1", "-"], cwd=here.path, check=True)


@pytest.mark.sanitize
def test_an_aerofoils_wall_is_on_its_curve_under_thin_layers(here):
    upper, half = ellipse_with_tail()
    (here / "a.dat").write_text(rows(selig(upper)))
    report = here.hexflux(
        "mesh", "aerofoil", "a.dat", "a.pyfrm", *COARSE, "--yplus", 1, "--far", 20
    )
    x, y = boundary_nodes(here / "a.pyfrm", "wall").T
    assert np.abs(np.abs(y) - half(x))[x > 0.01].max() < 1e-5
    far = boundary_nodes(here / "a.pyfrm", "farfield")
    assert np.hypot(far[:, 0] - 0.5, far[:, 1]).max() == pytest.approx(20)
    assert not re.search(r"\d\d triangles", report)
    assert least_ratio(report) > 0.02
    (here / "c.ini").write_text("[free-stream]\nmach = 0.2\nreynolds = 1e6\n")
    checked = here.hexflux("check", "a.pyfrm", "c.ini")
    assert 0.5 < float(re.search(r"y\+ +wall: about (\S+)", checked)[1]) < 1.5


def test_every_form_of_the_coordinates_gives_one_mesh(here):
    upper, _ = ellipse_with_tail()
    lower, loop = upper * (1, -1), selig(upper)
    forms = [
        rows(loop),
        "4412 modified, 12% thick\r\n" + rows(loop, " {:.7f}\t{:.7f}\r\n"),
        "Wrong counts\n 38. 42.\n\n" + rows(upper) + "\n" + rows(lower),
        "MSES\n -2.0 3.0 -2.5 3.0\n" + rows(loop) + "Thickness 12%\n",
        "Name,A\nChord,1\nX,Y\n" + rows(loop, "{:.7f},{:.7f}\n") + "Chord line\n0,0\n1,0\n",
        rows(upper[::-1]) + rows(lower[::-1]),
        rows(np.vstack([upper, lower[-2::-1]])),
        "\ufeffx;y;z\n" + rows(loop[::-1], "{:.7f};{:.7f};0\n").replace(".", ","),
    ]
    found = set()
    for form in forms:
        (here / "a.dat").write_text(form)
        found.add(uuid(here.hexflux("mesh", "aerofoil", "a.dat", "a.pyfrm", *COARSE, "--far", 2)))
    assert len(found) == 1


@pytest.mark.parametrize(
    ("name", "camber", "crest"), [("naca4412", 0.04, 0.4), ("NACA 23012", 0.0184, 0.15)]
)
def test_a_named_section_has_its_camber_and_thickness(here, name, camber, crest):
    report = here.hexflux("mesh", "aerofoil", name, "a.pyfrm", "--inviscid", "--far", 2)
    assert "with 2 corners" in report
    wall = boundary_nodes(here / "a.pyfrm", "wall")
    wall = wall[np.argsort(wall[:, 0])]
    sides = [wall[wall[:, 1] > 0.02], wall[wall[:, 1] < 0]]
    top, bottom = (np.interp([crest, 0.3], *side.T) for side in sides)
    assert (top + bottom)[0] / 2 == pytest.approx(camber, abs=2e-4)
    assert (top - bottom)[1] == pytest.approx(0.12, abs=4e-4)


def test_elements_keep_their_corners_and_a_narrow_gap(here):
    plate = np.array([(0, 0), (100, 0), (100, 4), (0, 4)])
    flap = selig(ellipse_with_tail()[0]) * 30 + (90, -2.2)
    (here / "a.dat").write_text(rows([*flap, (999, 999), *plate]))
    report = here.hexflux("mesh", "aerofoil", "a.dat", "a.msh", *COARSE, "--length", 100)
    assert measures(report)["wall-1"] == pytest.approx(208)
    assert least_ratio(report) > 0.02
    here.hexflux("import", "a.msh", "a.pyfrm", "--scale", 0.01)
    (here / "c.ini").write_text("[free-stream]\nmach = 0.2\nreynolds = 100\n")
    for mesh, length in (("a.msh", 100), ("a.pyfrm", 1)):
        assert f"100 on a length of {length};" in here.hexflux("check", mesh, "c.ini")


def test_a_plate_stays_flat_and_brings_its_own_chord(here):
    turns = np.linspace(-np.pi / 2, np.pi / 2, 13)
    tail = 0.01 * np.column_stack([np.cos(turns), np.sin(turns)])
    (here / "a.dat").write_text(rows([*tail + (6.29, 2), *(5.01, 2) - tail, (6.29, 1.99)]))
    report = here.hexflux("mesh", "aerofoil", "a.dat", "a.pyfrm", *COARSE)
    assert np.abs(boundary_nodes(here / "a.pyfrm", "wall")[:, 1] - 2).max() < 0.01001
    assert "length    1.3, with moments about (5.325, 2)" in report


def test_a_tail_whose_sides_are_rounded_together_is_trimmed(here):
    (here / "a.dat").write_text(rows(selig(ellipse_with_tail(150)[0]), "{:.4f} {:.4f}\n"))
    report = here.hexflux("mesh", "aerofoil", "a.dat", "a.pyfrm", "--inviscid", "--fineness", 5)
    assert measures(report)["wall"] == pytest.approx(2.03446, rel=1e-3)


def test_a_cone_keeps_its_tip(here):
    solid(here, "a.step", "Cone(1) = {1, 0, 0, -1, 0, 0, 0.2, 0};")
    flags = ("--units", "m", *COARSE, "--far", 1)
    wall = measures(here.hexflux("mesh", "body", "a.step", "a.pyfrm", *flags))["wall"]
    assert wall == pytest.approx(0.2 * np.pi * (0.2 + np.hypot(1, 0.2)), rel=2e-3)
    assert boundary_nodes(here / "a.pyfrm", "wall")[:, 0].min() < 2e-3


def test_a_closed_cavity_leaves_the_outside_alone(here):
    shapes = """Box(1) = {0, 0, 0, 1000, 100, 100}; Sphere(2) = {500, 50, 50, 45};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}"""
    solid(here, "a.step", shapes)
    flags = ("--inviscid", "--fineness", 1, "--far", 0.5)
    assert measures(here.hexflux("mesh", "body", "a.step", "a.pyfrm", *flags))["wall"] == 0.42


def test_a_cascade_with_a_span_fills_one_period(here):
    (here / "a.dat").write_text(rows([(0, 0), (0.5, 0.4), (1, 0.6), (0.5, 0.3)]))
    flags = ("--pitch", 0.5, "--span", 0.2, "--far", 1)
    report = here.hexflux("mesh", "aerofoil", "a.dat", "a.pyfrm", *COARSE, *flags)
    found = measures(report)
    assert found["volume"] == pytest.approx(0.2 * (3 * 0.5 - 0.05), rel=1e-5)
    assert found["inlet"] == found["outlet"] == 0.1
    assert report.count("\nperiodic ") == 2


def test_a_step_files_curves_are_chained_into_sections(here):
    shapes = """Circle(1) = {0, 0, 0, 0.5, 0, Pi}; Line(2) = {1, 2};
        Circle(3) = {2, 0, 0, 0.25};"""
    solid(here, "a.step", shapes)
    found = measures(here.hexflux("mesh", "aerofoil", "a.step", "a.pyfrm", *COARSE))
    assert [found["wall-1"], found["wall-2"]] == pytest.approx([1 + np.pi / 2, np.pi / 2], rel=2e-5)


@pytest.mark.parametrize(
    ("points", "flags", "cause"),
    [
        ([(0, 0), (1, 0.1), (1, -0.1), (0, 0.1)], (), "crosses itself"),
        ([(0, 0), (0.5, 0.5), (1, 1)], (), "no thickness"),
        (ellipse_with_tail()[0], (), "a part of it is missing"),
        (selig(ellipse_with_tail()[0]), ("a.dat",), "touch or overlap"),
        (selig(ellipse_with_tail()[0]), ("naca2400",), "no NACA section"),
    ],
)
def test_a_faulty_section_is_refused_by_its_cause(here, points, flags, cause):
    (here / "a.dat").write_text(rows(points))
    words = ("mesh", "aerofoil", "a.dat", *flags, "a.pyfrm", *COARSE)
    assert cause in here.hexflux(*words, code=BAD_INPUT)
    assert not here.names("a.pyfrm*")


def test_without_gmsh_the_error_says_how_to_get_it(here):
    words = ("mesh", "aerofoil", "naca0012", "a.pyfrm", "--inviscid")
    assert "apt install gmsh" in here.hexflux(*words, env={"PATH": ""}, code=IO_FAILURE)


def test_half_a_sphere_is_round_and_in_metres(here):
    solid(here, "a.step", "Sphere(1) = {0, 0, 0, 500};")
    flags = ("--symmetry", "y", "--far", 2, "--reynolds", 100, "--fineness", 1)
    report = here.hexflux("mesh", "body", "a.step", "a.pyfrm", *flags)
    assert "\nlength    1," in report
    radii = np.linalg.norm(boundary_nodes(here / "a.pyfrm", "wall"), axis=1)
    assert radii == pytest.approx(0.5, abs=2e-4)
    assert measures(report)["wall"] == pytest.approx(np.pi / 2, rel=1e-4)


@pytest.mark.parametrize("is_binary", [sanitized(False), sanitized(True)])
def test_a_block_is_cut_by_the_ground_and_the_plane_of_symmetry(here, is_binary):
    block = "Box(1) = {0, -100, -50, 1000, 200, 150};"
    solid(here, "a.stl", f"{block} Mesh.Binary = {is_binary:d};")
    flags = ("--units", "mm", "--tunnel=-1,-1,-1,3,1,1", "--ground", "z=0", "--symmetry", "y")
    report = here.hexflux("mesh", "body", "a.stl", "a.pyfrm", *flags, "--inviscid", "--fineness", 1)
    expected = {"volume": 3.99, "wall": 0.22, "ground": 3.9, "symmetry": 3.9, "tunnel": 8}
    assert measures(report) == pytest.approx(expected | {"inlet": 1, "outlet": 1})


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        (
            "Box(1) = {0, 0, 0, 3000, 1000, 500}; Box(2) = {2200, 0, 0, 800, 3000, 500};",
            {"inlet": 0.5, "outlet": 0.4, "volume": 2.3},
        ),
        (
            "Cylinder(1) = {0, 0, 0, 0, 0, 2000, 500};"
            "Cylinder(2) = {0, 0, 2000, 0, 0, 3000, 1000};",
            {"inlet": np.pi / 4, "outlet": np.pi, "volume": 3.5 * np.pi},
        ),
    ],
)
def test_a_ducts_ends_are_told_from_its_flat_sides_and_steps(here, shapes, expected):
    solid(here, "a.step", shapes)
    found = measures(here.hexflux("mesh", "body", "a.step", "a.pyfrm", "--inside", "--inviscid"))
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_a_faulty_solid_is_refused_by_its_cause(here):
    def refusal(name, *flags):
        return here.hexflux("mesh", "body", name, "a.pyfrm", "--inviscid", *flags, code=BAD_INPUT)

    solid(here, "a.stl", "Sphere(1) = {0, 0, 0, 1}; Mesh.StlLinearDeflection = 0.1;")
    assert "just touches" in refusal("a.stl", "--ground", "z")
    assert "flat ends" in refusal("a.stl", "--inside")
    assert "none of it is in the domain" in refusal("a.stl", "--ground", "z=2")
    facets = (here / "a.stl").read_text().split("endfacet")
    (here / "a.stl").write_text("endfacet".join(facets[:100] + facets[101:]))
    assert "is not one closed surface" in refusal("a.stl")
    solid(here, "a.step", "Disk(1) = {0, 0, 0, 1};")
    assert "holds no solid" in refusal("a.step")


@pytest.mark.parametrize("shape", ["quad", sanitized("tri"), "hex", "pyr", sanitized("mixed")])
def test_layers_keep_a_mesh_whole_at_any_thinness(here, shape):
    cells = (4, 4) if shape in ("quad", "tri") else (4, 4, 4)
    here.box(*cells, "--shape", shape, "--periodic", "x", "--perturb", 0.15, "--seed", 3)
    before = measures(here.hexflux("info", "m.msh"))
    here.hexflux("import", "m.msh", "a.pyfrm", "--layers", "ylo,yhi", "--first-height", 1e-8)
    report = here.hexflux("info", "a.pyfrm")
    assert measures(report) == pytest.approx(before)
    assert least_ratio(report) > 0.05
    with h5py.File(here / "a.pyfrm") as file:
        heights = np.pi - np.abs(file["nodes"]["location"][:, 1])
    assert heights[heights > 1e-12].min() == pytest.approx(1e-8, rel=0.02)


def test_layers_grow_in_a_curved_meshs_corners(here):
    here.box(3, 3, 3, "--shape", "tet", "--periodic", "none", "--curve", 0.2, "--order", 2)
    before = measures(here.hexflux("info", "m.msh"))
    walls = ",".join(axis + end for axis in "xyz" for end in ("lo", "hi"))
    here.hexflux("import", "m.msh", "a.pyfrm", "--layers", walls, "--first-height", 1e-5)
    assert measures(here.hexflux("info", "a.pyfrm")) == pytest.approx(before, rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", [thorough("a.step"), thorough("a.stl")])
def test_a_solid_pipe_gives_poiseuilles_flow(here, name):
    solid(here, name, "Cylinder(1) = {0, 0, 0, 5000, 0, 0, 500};")
    flags = ("--inside", "--units", "mm", "--reynolds", 20, "--fineness", 2)
    here.hexflux("mesh", "body", name, "a.pyfrm", *flags)
    inlet = "[soln-bcs-inlet]\ntype = sub-in-ftv\nu = 2*(1 - 4*(y*y + z*z))\n"
    (here / "c.ini").write_text("[free-stream]\nmach = 0.02\nreynolds = 20\n" + inlet)
    here.hexflux("run", "a.pyfrm", "c.ini")
    points = ("--point", "1.5,0,0", "--point", "3.5,0,0")
    here.hexflux("sample", "a.pyfrm", *here.names(), *points, "--out", "axis.csv")
    axis = table(here / "axis.csv")
    assert axis["u"] == pytest.approx(2, rel=0.01)
    assert np.diff(axis["p"]) / 2 == pytest.approx(-32 / 20, rel=0.015)
