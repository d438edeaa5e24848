"""Meshes of triangles, tetrahedra, prisms and pyramids: from Gmsh, from `box`, and in files."""

import re
import subprocess

import h5py
import numpy as np
import pytest

from support import BAD_INPUT, DATA

pytestmark = pytest.mark.quick


def corner_weights(shape, points):
    """Of a straight element's corners, x fastest, at these reference points."""
    x, y, z = (points.T + 1) / 2
    if shape == "tet":
        return [1 - x - y - z, x, y, z]
    if shape == "pyr":
        width = np.maximum(1 - z, 1e-30)
        a, b = (x - z / 2) / width, (y - z / 2) / width
        return [*(width * w for w in ((1 - a) * (1 - b), a * (1 - b), (1 - a) * b, a * b)), z]
    base = (
        [1 - x - y, x, y]
        if shape == "pri"
        else [(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y]
    )
    return [w * level for level in (1 - z, z) for w in base]


@pytest.mark.parametrize(
    ("order", "incomplete"), [(1, 0), *((order, i) for order in range(2, 6) for i in (0, 1))]
)
def test_gmsh_nodes_of_every_shape_go_to_their_places(here, order, incomplete):
    form = ["-format", "msh22" if (order + incomplete) % 2 else "msh41"]
    flags = ["-order", str(order), "-setnumber", "Mesh.SecondOrderIncomplete", str(incomplete)]
    # Gmsh 4.8 may give an incomplete element a stray node, which depends on its input's path. So
    # take a file that has all of its nodes, and that two paths give alike.
    written = set()
    for attempt in range(12):
        source = here / f"{'shapes' * (1 + 3 * attempt)}.geo"
        source.write_bytes((DATA / "four-shapes.geo").read_bytes())
        command = ["gmsh", source.name, "-3", "-v", "1", *form, *flags, "-o", "m.msh"]
        subprocess.run(command, check=True, cwd=here.path)
        text = (here / "m.msh").read_bytes()
        if text in written and "$Nodes" not in here.start("info", "m.msh").communicate()[0]:
            break
        written.add(text)
    here.hexflux("import", "m.msh", "m.pyfrm")
    with h5py.File(here / "m.pyfrm") as file:
        assert list(file["eles"]) == ["hex", "pri", "pyr", "tet"]
        for shape, elements in file["eles"].items():
            weights = np.array(corner_weights(shape, elements.attrs["pts"]))
            nodes = file["nodes"]["location"][elements["nodes"]]
            straight = np.einsum("cn,ecx->enx", weights, nodes[:, weights.argmax(axis=1)])
            assert abs(nodes - straight).max() < 1e-9, shape


def description(here, mesh, **options):
    text = here.hexflux("info", mesh, **options)
    return [line.replace(mesh, "") for line in text.splitlines()]


@pytest.mark.parametrize(
    ("cells", "elements"),
    [
        ((2, 3), "3 quadrilaterals and 6 triangles"),
        ((2, 2, 2), "2 hexahedra, 4 prisms, 14 pyramids and 14 tetrahedra"),
    ],
)
def test_a_mixed_box_is_the_same_in_either_format(here, cells, elements):
    flags = ("--shape", "mixed", "--periodic", "x", "--curve", 0.1, "--order", 2, "--shuffle")
    here.box(*cells, *flags)
    here.hexflux("import", "m.msh", "m.pyfrm")
    expected = description(here, "m.msh")
    assert description(here, "m.pyfrm") == expected
    assert f"{elements} of geometric order 2" in "".join(expected)
    size = float(re.search(r"quality +\w+ ([\d.]+)", "".join(expected))[1])
    assert size == pytest.approx((2 * np.pi) ** len(cells), rel=1e-5)


def test_a_box_refuses_shapes_that_it_cannot_have(here):
    assert "tetrahedra is 3D" in here.hexflux(
        "box", 2, 2, "m.msh", "--shape", "tet", code=BAD_INPUT
    )
    assert "2 cells" in here.hexflux("box", 2, 1, "m.msh", "--shape", "mixed", code=BAD_INPUT)


def point_past_the_prisms(file):
    tets = file["eles/tet"][...]
    tets["faces"][0, 0] = (list(file["codec"]).index(b"eles/pri/0"), len(file["eles/pri"]))
    file["eles/tet"][...] = tets


def join_a_triangle_to_a_quadrilateral(file):
    codec = list(file["codec"])
    for shape, other in (("hex", b"eles/tet/0"), ("tet", b"eles/hex/0")):
        elements = file["eles"][shape][...]
        elements["faces"][0, 0] = (codec.index(other), 0)
        file["eles"][shape][...] = elements


def reverse_the_nodes(file):
    file["eles/pyr"].attrs["pts"] = file["eles/pyr"].attrs["pts"][::-1]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (point_past_the_prisms, "leads nowhere"),
        (join_a_triangle_to_a_quadrilateral, "join a triangle to a quadrilateral"),
        (reverse_the_nodes, "pyramids are not equispaced"),
        (lambda file: file.move("eles/tet", "eles/tri"), "'tri', which is no shape of a 3D mesh"),
    ],
    ids=["neighbour", "face", "points", "shape"],
)
def test_a_damaged_mixed_mesh_is_refused_by_name(here, damage, words):
    here.hexflux("box", 2, 2, 2, "m.pyfrm", "--shape", "mixed")
    with h5py.File(here / "m.pyfrm", "r+") as file:
        damage(file)
    assert words in here.hexflux("info", "m.pyfrm", code=BAD_INPUT)
