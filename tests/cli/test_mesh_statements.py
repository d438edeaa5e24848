"""A reader obeys what a mesh's file states, or refuses it by name."""

import itertools
import re
import subprocess

import h5py
import numpy as np
import pytest

from mesh_files import (
    cgns_block,
    cgns_condition,
    cgns_connection,
    cgns_grid,
    cgns_zone,
    write_cgns,
    write_gmsh,
)
from support import BAD_INPUT, TIME, sanitized

BAR, QUAD, TET, HEX, POLYGONS, POLYHEDRA = 3, 7, 10, 17, 22, 23
CUBE = [(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
SLIP = {"type": "slp-adia-wall"}


def info(here, zones, dims, code=0, **options):
    write_cgns(here / "m.cgns", zones, dims, **options)
    return here.hexflux("info", "m.cgns", code=code)


def faces_in(text):
    return {name: int(n) for name, n in re.findall(r"^boundary  (\S+): (\d+) face", text, re.M)}


def sector(radii, degrees, *stated, dtype=float):
    r, angle, z = cgns_grid(radii, np.radians(degrees) + 0.3, [0, 1, 2])
    axes = [x.astype(dtype) for x in (r * np.cos(angle), r * np.sin(angle), z)]
    sides = [[[1, j, 1], [len(radii), j, 3]] for j in (1, len(degrees))]
    return {"z": cgns_block(axes, None, {"across": cgns_connection("z", *sides, *stated)})}


@pytest.mark.parametrize("angle", [np.radians(0.5), -np.radians(0.5), 0.5, None])
def test_a_thin_wedge_is_joined_by_its_rotation_in_any_convention(here, angle):
    zones = sector([1, 1.5, 2], [0, 0.5], angle and [0, 0, angle])
    assert "a rotation of 0.5 degrees about the axis (0, 0, 1)" in info(here, zones, 3)


@pytest.mark.parametrize("stated", [([0, 0, np.radians(0.3)],), ([0, 0, 0], [0, 0.01, 0])])
def test_a_motion_that_the_nodes_belie_is_refused(here, stated):
    text = info(here, sector([1, 1.5, 2], [0, 0.5], *stated), 3, BAD_INPUT)
    assert re.search("the file states that .* but their nodes fit a rotation of 0.5", text)


@pytest.mark.sanitize
def test_a_sector_in_single_precision_is_made_to_match(here):
    radii = 1 + np.r_[0, np.geomspace(1e-6, 1, 12)]
    zones = sector(radii, [0, 10, 20], [0, 0, np.radians(20)], dtype="f4")
    assert "a rotation of 20 degrees" in info(here, zones, 3)


@pytest.mark.parametrize("degrees", [sanitized(90), -90])
def test_a_stated_twist_survives_import(here, degrees):
    x, y, along = cgns_grid([-1, 0, 1], [-1, 0, 1], np.linspace(0, 1, 5))
    twisted = (x + 1j * y) * np.exp(1j * np.radians(degrees) * along)
    ends = [[[1, 1, k], [3, 3, k]] for k in (1, 5)]
    link = cgns_connection("z", *ends, [0, 0, np.radians(degrees)], [0, 0, 8])
    zone = cgns_block([twisted.real, twisted.imag, 8 * along], None, {"ends": link})
    assert f"a rotation of {degrees} degrees" in info(here, {"z": zone}, 3)
    names = [f"--rename=periodic_1_{side}=periodic_duct_{side}" for side in "lr"]
    here.hexflux("import", "m.cgns", "m.msh", "--scale", 0.5, "--refine", 1, *names)
    assert re.search(rf"duct: a rotation of {degrees} .*\(0, 0, 4\)", here.hexflux("info", "m.msh"))


def gmsh(here, script, *flags):
    (here / "m.geo").write_text(script)
    subprocess.run(["gmsh", "-3", "-v", "0", here / "m.geo", *flags], check=True)


@pytest.mark.parametrize("flags", [sanitized(["-format", "msh22"]), ["-format", "msh41", "-bin"]])
def test_gmsh_states_a_twist_where_a_translation_fits_too(here, flags):
    # Gmsh scales the nodes, but not the matrix.
    duct = """SetFactory("OpenCASCADE"); Box(1) = {-1, -1, 0, 2, 2, 3}; Transfinite Curve{:} = 2;
    Periodic Surface{6} = {5} Affine{0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 3, 0, 0, 0, 1};
    Physical Volume("air") = {1}; Physical Surface("wall") = {1:4};
    Physical Surface("a") = {5}; Physical Surface("b") = {6}; Mesh.ScalingFactor = 2;
    """
    gmsh(here, duct, *flags)
    text = here.hexflux("import", "m.msh", "m.pyfrm", "--periodic", "b,a")
    assert re.search(r"a rotation of -90 degrees .* translation by \(0, 0, -6\)", text)
    here.ini({"soln-bcs-wall": SLIP})
    assert "copy-1: a rotation of 90 degrees" in here.hexflux("check", "m.msh", "c.ini")


@pytest.mark.parametrize("names", [sanitized(()), ("periodic_z_l", "periodic_z_r")])
def test_gmsh_may_state_a_motion_and_list_no_nodes(here, names):
    ends = dict(zip(names, ([(0, 1, 2, 3)], [(4, 5, 6, 7)]), strict=False))
    write_gmsh(here / "m.msh", CUBE, [range(8)], ends)
    with (here / "m.msh").open("a") as file:
        file.write(
            "$Periodic\n1\n2 2 1\nAffine 0 -1 0 1 1 0 0 0 0 0 1 1 0 0 0 1\n0\n$EndPeriodic\n"
        )
    text = here.hexflux("info", "m.msh")
    assert "a rotation of 90 degrees about the axis (0, 0, 1) through (0.5, 0.5, 0)" in text
    assert faces_in(text) == {"unnamed": 4}


def test_a_mirrored_copy_is_not_joined(here):
    square = """SetFactory("OpenCASCADE"); Rectangle(1) = {-1, 0, 0, 2, 1}; MeshSize{:} = 0.5;
    Periodic Curve{2} = {4} Affine{-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    """
    gmsh(here, square)
    assert "mirrored" in here.hexflux("info", "m.msh", code=BAD_INPUT)


def strip(sections=None, conditions=None, opening=None):
    """Two rows of four squares. With an opening, the upper row has its own copy of node 8."""
    points = [(x, y) for y in (-1, 0, 1) for x in range(5)] + [(2, opening or 0)]
    quads = [[i, i + 1, i + 6, i + 5] for i in (1, 2, 3, 4, 6, 7, 8, 9)]
    if opening is not None:
        quads[4:] = [[16 if node == 8 else node for node in quad] for quad in quads[4:]]
    return {"z": cgns_zone(points, {"fluid": (QUAD, quads)} | (sections or {}), conditions)}


BAFFLE = {"edges": (BAR, [[7, 8], [8, 9]])}
SQUARE = cgns_grid(range(5), range(3))


@pytest.mark.parametrize(
    "zones",
    [
        sanitized(strip(BAFFLE, {"w": cgns_condition("BCWall", [9], [10], location="EdgeCenter")})),
        sanitized(strip(None, {"w": cgns_condition("BCWall", points=[[7], [8], [9]])})),
        {"z": cgns_block(SQUARE, {"w": cgns_condition("BCWall", [2, 2], [4, 2])})},
    ],
)
def test_an_inner_wall_has_two_sides_in_every_format(here, zones):
    assert faces_in(info(here, zones, 2)) == {"w": 4, "unnamed": 12}
    for name in ("m.msh", "m.pyfrm"):
        here.hexflux("import", "m.cgns", name, "--refine", 1)
        assert faces_in(here.hexflux("info", name)) == {"w": 8, "unnamed": 24}
    here.hexflux("import", "m.cgns", "m.msh", "--rename", "w=interior")
    assert faces_in(here.hexflux("info", "m.msh")) == {"unnamed": 12}


@pytest.mark.parametrize("vertices", [(7, 8, 12, 13, 2), (7, 8, 10)])
def test_vertices_that_form_no_surface_make_no_wall(here, vertices):
    conditions = {"w": cgns_condition("BCWall", points=[[vertex] for vertex in vertices])}
    assert "form no surface" in info(here, strip(None, conditions), 2, BAD_INPUT)


def test_an_inner_wall_holds_back_the_pressure(here):
    conditions = {"w": cgns_condition("BCWall", [3, 1], [3, 3])}
    write_cgns(here / "m.cgns", {"z": cgns_block(SQUARE, conditions)}, 2)
    state = {"rho": 1, "u": 0, "v": 0, "p": "1.5 + 0.5*tanh(1000*(x - 2))"}
    walls = {"soln-bcs-w": SLIP, "soln-bcs-unnamed": SLIP}
    here.ini(walls | {"soln-ics": state, TIME: {"tend": 0.02}}, dims=2)
    here.hexflux("run", "m.cgns", "c.ini", "--no-selftest")
    assert abs(here.snapshot("out-1").values - here.snapshot("out-0").values).max() < 1e-13


def test_inner_faces_of_no_type_stay_open_and_take_no_condition(here):
    assert faces_in(info(here, strip(BAFFLE), 2)) == {"unnamed": 12}
    assert "edges have elements on both sides" in here.hexflux("import", "m.cgns", "m.pyfrm")
    here.ini({"soln-bcs-edges": SLIP, "soln-bcs-unnamed": SLIP}, dims=2)
    assert "both sides" in here.hexflux("check", "m.cgns", "c.ini", code=BAD_INPUT)


def test_import_does_not_drop_the_inner_part_of_a_wall(here):
    points = [(x, y) for y in (0, 1) for x in range(3)]
    write_gmsh(here / "m.msh", points, [(0, 1, 4, 3), (1, 2, 5, 4)], {"wall": [(0, 1), (1, 4)]})
    assert "both sides" in here.hexflux("import", "m.msh", "m.pyfrm", code=BAD_INPUT)


@pytest.mark.parametrize("opening", [0, 0.04])
def test_a_thin_body_in_one_zone_is_not_welded(here, opening):
    plate = {"plate": (BAR, [[7, 8], [8, 9], [7, 16], [16, 9]])}
    assert faces_in(info(here, strip(plate, None, opening), 2))["plate"] == 4


def test_the_two_sides_of_a_slab_are_not_welded(here):
    slab = cgns_block(cgns_grid([0, 1, 3000], [0, 1, 3000], [0, 1e-3]))
    assert faces_in(info(here, {"z": slab}, 3)) == {"unnamed": 16}


def stacked(lower=None, upper=None, connections=None, x=(0, 1, 2, 3), gap=0):
    return {
        "a": cgns_block(cgns_grid(range(4), [-1, 0]), lower, connections),
        "b": cgns_block(cgns_grid(x, [gap, 1]), upper),
    }


@pytest.mark.sanitize
def test_blocks_are_joined_unless_both_have_a_condition_or_there_is_a_gap(here):
    top, bottom = (cgns_condition("BCWall", [2, j], [3, j]) for j in (2, 1))
    assert faces_in(info(here, stacked({"w": top}), 2)) == {"unnamed": 10}
    assert faces_in(info(here, stacked({"w": top}, {"w": bottom}), 2)) == {"w": 2, "unnamed": 10}
    assert "one name" in info(here, stacked({"v": top}, {"w": bottom}), 2, BAD_INPUT)
    assert faces_in(info(here, stacked(gap=0.02), 2)) == {"unnamed": 16}
    link = {"c": cgns_connection("b", [[1, 2], [4, 2]], [[1, 1], [4, 1]])}
    assert faces_in(info(here, stacked(connections=link, gap=0.02), 2)) == {"unnamed": 10}
    text = info(here, stacked(connections=link, x=(0, 1, 2.3, 3)), 2, BAD_INPUT)
    assert "the connection 'c' of the zone 'a' has 2 faces that no other face matches" in text


def test_a_thin_wall_may_have_other_faces_on_each_side(here):
    top, bottom = (cgns_condition("BCWall", [1, j], [4, j]) for j in (2, 1))
    zones = stacked({"w": top}, {"w": bottom}, x=(0, 0.5, 1, 3))
    assert faces_in(info(here, zones, 2))["w"] == 6


@pytest.mark.parametrize("x", [(0, 0.3, 1, 2, 3), (0, 0.7, 1.9, 3), (0.2, 1.5, 2.7)])
def test_blocks_that_do_not_match_are_refused(here, x):
    assert "equal halves or quarters" in info(here, stacked(x=x), 2, BAD_INPUT)


@pytest.mark.parametrize("x", [(0, 0.5, 1, 2, 3), (0, 0.48, 1, 2, 3)])
def test_blocks_may_meet_one_to_two_unless_they_are_walls_or_apart(here, x):
    text = info(here, stacked(x=x), 2)
    assert "hanging   1 face in halves" in text
    assert faces_in(text) == {"unnamed": 11}
    top, bottom = (cgns_condition("BCWall", [1, j], [i, j]) for i, j in ((2, 2), (3, 1)))
    assert faces_in(info(here, stacked({"w": top}, {"w": bottom}, x=x), 2))["w"] == 3
    assert faces_in(info(here, stacked(x=x, gap=0.02), 2)) == {"unnamed": 18}


@pytest.mark.sanitize
def test_an_abutting_connection_may_have_hanging_nodes_but_no_gap(here):
    patch = {
        "GridConnectivityType": ("GridConnectivityType_t", "Abutting"),
        "PointRange": ("IndexRange_t", [[1, 2], [4, 2]]),
    }
    link = {"c": ("GridConnectivity_t", "b", patch)}
    x = np.linspace(0, 3, 7)
    assert "3 faces in halves" in info(here, stacked(connections=link, x=x), 2)
    assert "warning: m.cgns: the faces of" not in here.hexflux("import", "m.cgns", "m.pyfrm")
    text = info(here, stacked(connections=link, x=x, gap=0.2), 2, BAD_INPUT)
    assert "is in the connection 'c' of the zone 'a', but no other face matches it" in text


def test_hanging_nodes_are_put_on_a_curved_face(here):
    zones = {}
    for name, radii, count in (("a", [1, 1.5, 2], 3), ("b", [2, 2.5, 3], 5)):
        r, angle = cgns_grid(radii, np.linspace(0, 0.5, count))
        zones[name] = cgns_block([r * np.cos(angle), r * np.sin(angle)])
    write_cgns(here / "m.cgns", zones, 2)
    here.hexflux("import", "m.cgns", "m.pyfrm", "--coarsen", 2)
    with h5py.File(here / "m.pyfrm") as file:
        points = file["nodes"]["location"] @ [1, 1j]
    on_parabola = 2 * np.exp([0, 0.25j, 0.5j]) @ [3 / 8, 3 / 4, -1 / 8]
    assert abs(points - on_parabola).min() < 1e-14


@pytest.mark.sanitize
def test_hopr_keeps_a_thin_wall_whose_nodes_it_has_merged(here):
    z, y, x = np.mgrid[0:2, 0:2, 0:2].reshape(3, -1)
    with h5py.File(here / "m_mesh.h5", "w") as file:
        file["ElemInfo"] = np.int32([[108, 1, 0, 6, 0, 8], [108, 1, 6, 12, 8, 16]])
        boundaries = (1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 2, 1)
        file["SideInfo"] = np.int32([[4, 1, 0, 0, boundary] for boundary in boundaries])
        nodes = np.concatenate([np.stack([x + i, y, z], axis=1) for i in (0, 1)])
        file["NodeCoords"] = nodes.astype(float)
        file["GlobalNodeIDs"] = np.int32(1 + nodes @ [1, 3, 6])
        file["BCNames"] = np.array(["box", "plate"], "S255")
        file["BCType"] = np.int32([[9, 0, 0, 0], [4, 0, 0, 0]])
    assert faces_in(here.hexflux("info", "m_mesh.h5")) == {"box": 10, "plate": 2}


def tetrahedra(*cells):
    points = list(itertools.product(*(range(count + 1) for count in cells)))
    steps = [np.cumsum([(0, 0, 0), *axes], axis=0) for axes in itertools.permutations(np.eye(3))]
    corners = itertools.product(*map(range, cells))
    tets = [[1 + points.index(tuple(p)) for p in at + path] for at in corners for path in steps]
    return points, tets


@pytest.mark.parametrize("layers", [sanitized(2), 1])
def test_a_list_of_vertices_takes_no_corner_of_its_neighbour(here, layers):
    points, tets = tetrahedra(8, 8, layers)
    sets = {
        "floor": [[i + 1] for i, p in enumerate(points) if p[2] == 0],
        "top": [[i + 1] for i, p in enumerate(points) if p[2] == layers],
        "sides": [[i + 1] for i, p in enumerate(points) if {0, 8} & set(p[:2])],
    }

    def faces(**lists):
        conditions = {name: cgns_condition("BCWall", points=lists[name]) for name in lists}
        return faces_in(info(here, {"z": cgns_zone(points, {"t": (TET, tets)}, conditions)}, 3))

    sides = {"sides": 64 * layers}
    assert faces(**sets) == sides | {"floor": 128, "top": 128}
    assert faces(sides=sets["sides"]) == sides | {"unnamed": 256}
    assert faces(sides=sets["sides"], ends=sets["floor"] + sets["top"]) == sides | {"ends": 256}
    rows = ["*Node", *(f"{i + 1},{x},{y},{z}" for i, (x, y, z) in enumerate(points))]
    rows += ["*Element,type=C3D4", *(str([i + 1, *tet])[1:-1] for i, tet in enumerate(tets))]
    for name, nodes in sets.items():
        rows += [f"*Nset,nset={name}", *(str(node) for (node,) in nodes)]
    (here / "m.inp").write_text("\n".join(rows))
    assert faces_in(here.hexflux("info", "m.inp")) == sides | {"floor": 128, "top": 128}


@pytest.mark.sanitize
def test_boundaries_are_not_merged_by_a_parent_family_or_a_shared_name(here):
    def family(kind):
        parent = ("FamilyName_t", "Duct")
        return "Family_t", None, {"FamilyBC": ("FamilyBC_t", kind), "FamilyParent": parent}

    def ends(left, right):
        return {
            "BC1": cgns_condition(left, [1, 1], [1, 2]),
            "BC2": cgns_condition("FamilySpecified", [4, 1], [4, 2], family=right),
        }

    nodes = stacked(ends("BCInflow", "Exit"), ends("BCWall", "Step"))
    nodes |= {"Duct": ("Family_t",), "Exit": family("BCOutflow"), "Step": family("BCWall")}
    assert set(faces_in(info(here, nodes, 2))) == {
        "bc1-inflow",
        "bc1-wall",
        "exit",
        "step",
        "unnamed",
    }


@pytest.mark.parametrize(
    ("where", "count"),
    [
        sanitized({"low": [1, 1, 1], "high": [4, 2, 1], "location": "FaceCenter"}, 8),
        ({"low": [1, 1, 1], "high": [4, 1, 1], "location": "FaceCenter"}, 4),
        ({"low": [1, 1, 1], "high": [4, 1, 1], "location": "KFaceCenter"}, 4),
        ({"low": [4, 1, 1], "high": [4, 2, 1], "location": "CellCenter"}, 2),
        ({"points": [[1, 1, 1], [3, 1, 1]], "location": "FaceCenter"}, 2),
    ],
)
def test_faces_of_a_block_one_cell_thick_go_by_their_centres(here, where, count):
    block = cgns_block(
        cgns_grid(range(5), range(3), [0, 1]), {"w": cgns_condition("BCWall", **where)}
    )
    assert faces_in(info(here, {"z": block}, 3))["w"] == count


@pytest.mark.sanitize
def test_rind_planes_other_planes_and_scales_are_obeyed(here):
    label, sizes, children = cgns_block(cgns_grid(range(-1, 3), range(5)))
    grid = children["GridCoordinates"][2]
    grid["Rind"] = ("Rind_t", [1, 0, 0, 2])
    grid["CoordinateZ"] = (
        *grid.pop("CoordinateY"),
        {"DataConversion": ("DataConversion_t", [3.0, 1])},
    )
    text = info(here, {"z": (label, [[3, 3], [2, 2], [0, 0]], children)}, 2)
    assert "x-z plane" in text
    assert "4 quadrilaterals" in text
    assert "(0, 1) to (2, 7)" in text


def test_a_curved_surface_gets_no_advice_on_gmsh(here):
    text = info(here, {"z": cgns_block([*SQUARE, SQUARE[0] ** 2])}, 2, BAD_INPUT)
    assert "must lie in the x-y plane" in text
    assert "Gmsh" not in text


@pytest.mark.sanitize
def test_cells_of_release_3_0_and_cells_given_by_their_sides_are_read(here):
    cube = cgns_zone(CUBE, {"e": (HEX + 1, [range(1, 9)])})
    assert "1 hexahedron" in info(here, {"z": cube}, 3, version=3.0)
    faces = [[3, *face] for face in itertools.combinations([1, 2, 4, 5], 3)]
    tet = cgns_zone(CUBE, {"f": (POLYGONS, faces)})
    tet[2]["f"][2]["ParentElements"] = ("DataArray_t", [[1] * 4, [0] * 4])
    assert "1 tetrahedron" in info(here, {"z": tet}, 3)
    edges = [[2, 1, 2], [2, 3, 4], [2, 3, 2], [2, 4, 1]]
    square = cgns_zone(CUBE, {"f": (POLYGONS, edges), "c": (POLYHEDRA, [[4, 1, 2, -3, 4]])})
    assert "1 quadrilateral" in info(here, {"z": square}, 2)


@pytest.mark.parametrize("is_adf", [sanitized(False), True])
def test_a_link_is_followed_from_another_folder_or_named(here, is_adf):
    folder = here / "meshes"
    folder.mkdir()
    for name in ("grid.cgns", "m.cgns"):
        write_cgns(folder / name, {"z": cgns_block(SQUARE)}, 2)
    with h5py.File(folder / "m.cgns", "r+") as file:
        node = file["Base/z/GridCoordinates"]
        node.clear()
        node.attrs.create("type", b"LK", dtype="S3")
        node.attrs.create("label", b"", dtype="S33")
        node[" file"] = np.frombuffer(b"grid.cgns\0", np.int8)
        node[" path"] = np.frombuffer(node.name.encode() + b"\0", np.int8)
        node[" link"] = h5py.ExternalLink("grid.cgns", node.name)
    for name in ("m.cgns", "grid.cgns") if is_adf else ():
        subprocess.run(["cgnsconvert", "-a", name], cwd=folder, check=True)
    assert "8 quadrilaterals" in here.hexflux("info", "meshes/m.cgns")
    (folder / "grid.cgns").unlink()
    text = here.hexflux("info", "meshes/m.cgns", code=BAD_INPUT)
    assert "in the file 'grid.cgns', which cannot be found" in text


def volume_in(text):
    return float(re.search(r"(?:volume|area) ([\d.e-]+)", text)[1])


@pytest.mark.parametrize("inner", [sanitized(0), 1e-5])
def test_cells_on_an_axis_become_prisms(here, inner):
    r, angle, z = cgns_grid([inner, 0.5, 1], np.linspace(0, np.pi / 2, 5), [0, 1, 2])
    axis = {"axis": cgns_condition("BCDegenerateLine", [1, 1, 1], [1, 5, 3])} if inner else {}
    sides = [[[1, j, 1], [3, j, 3]] for j in (1, 5)]
    link = {"c": cgns_connection("z", *sides, [0, 0, np.pi / 2])}
    text = info(here, {"z": cgns_block([r * np.cos(angle), r * np.sin(angle), z], axis, link)}, 3)
    assert "8 hexahedra and 8 prisms" in text
    assert "a rotation of 90 degrees" in text
    assert faces_in(text) == {"unnamed": 24}


@pytest.mark.parametrize("degrees", [0.1, 5])
def test_a_wedge_one_cell_thick_may_reach_its_axis(here, degrees):
    text = info(here, sector([0, 0.5, 1], [0, degrees]), 3)
    assert "2 hexahedra and 2 prisms" in text
    assert f"a rotation of {degrees} degrees" in text


@pytest.mark.sanitize
def test_a_curved_ball_keeps_its_volume_as_its_cells_collapse(here):
    r, polar, around = cgns_grid(*(np.linspace(0, end, 13) for end in (1, np.pi, 2 * np.pi)))
    ring = r * np.sin(polar) * np.exp(1j * around)
    write_cgns(here / "m.cgns", {"z": cgns_block([ring.real, ring.imag, r * np.cos(polar)])}, 3)
    here.hexflux("import", "m.cgns", "m.pyfrm", "--coarsen", 3)
    text = here.hexflux("info", "m.pyfrm")
    assert "24 hexahedra, 24 prisms, 8 pyramids and 8 tetrahedra" in text
    assert faces_in(text) == {"unnamed": 16}
    assert volume_in(text) == pytest.approx(4 / 3 * np.pi, rel=0.01)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        sanitized((0, 1, 2, 2, 4, 5, 6, 6), "1 prism"),
        ((0, 1, 2, 3, 4, 4, 4, 4), "1 pyramid"),
        ((0, 1, 2, 2, 4, 4, 4, 4), "1 tetrahedron"),
        ((0, 1, 2, 3, 4, 5, 6, 6), "is a collapsed hexahedron"),
    ],
)
def test_a_cell_that_repeats_a_node_takes_its_true_shape(here, cell, words):
    write_gmsh(here / "m.msh", CUBE, [cell], {"floor": [cell[:4]]})
    is_refused = "collapsed" in words
    text = here.hexflux("info", "m.msh", code=BAD_INPUT if is_refused else 0)
    assert words in text
    assert is_refused or faces_in(text)["floor"] == 1
