"""Meshes whose faces meet one to two or one to four."""

import h5py
import numpy as np
import pytest

from mesh_files import write_gmsh, write_hanging_gmsh
from support import BAD_INPUT, greatest, sanitized

COUNTS = {2: "hanging   6 faces in halves", 3: "hanging   4 faces in halves, 6 faces in quarters"}
STEP = [(0, 0), (1, 0), (1, 1), (0, 1), (1, 0.5), (2, 0), (2, 0.5), (2, 1)]
STEP_CELLS = [(0, 1, 2, 3), (1, 5, 6, 4), (4, 6, 7, 2)]
INTERFACE = [(1, 2), (1, 4), (4, 2)]


def warped(x):
    return x + 0.03 * np.sin(np.roll(x, 1) + 0.4)


@pytest.mark.parametrize("dims", [sanitized(2), 3])
def test_they_are_written_in_both_formats(here, dims):
    write_hanging_gmsh(here / "m.msh", dims, move=warped)
    for name in ("n.pyfrm", "n.msh"):
        here.hexflux("import", "m.msh", name)
    for name in ("m.msh", "n.pyfrm", "n.msh"):
        text = here.hexflux("info", name)
        assert COUNTS[dims] in text
        assert f" {(2 * np.pi) ** dims:.6g};" in text
        assert "boundary" not in text
    with h5py.File(here / "n.pyfrm") as file:
        assert file["hexflux/format"][()] == 4
        assert "partitionings" not in file


@pytest.mark.parametrize("dims", [2, 3])
def test_a_uniform_flow_stays_so(here, dims):
    write_hanging_gmsh(here / "m.msh", dims, move=warped)
    flow = {"rho": 1, "u": 0.3, "v": 0.2, "w": 0.1 if dims == 3 else None, "p": 1}
    here.ini({"soln-ics": flow} | greatest("abs(rho - 1) + abs(p - 1)"), dims)
    here.run()
    assert here.rows()[:, -1].max() < 1e-13


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("--extrude", "2,1"), "12 faces in halves"),
        (("--refine", 1), "12 faces in halves"),
        (("--split",), "12 faces in halves"),
        (("--order", 3), "6 faces in halves"),
    ],
)
def test_edits_keep_them(here, flags, expected):
    write_hanging_gmsh(here / "m.msh", 2)
    here.hexflux("import", "m.msh", "m.pyfrm", *flags)
    assert expected in here.hexflux("info", "m.pyfrm")


@pytest.mark.parametrize("flags", [("--curve", "ylo"), ("--layers", "ylo", "--first-height", 0.01)])
def test_edits_that_would_part_them_are_refused(here, flags):
    write_hanging_gmsh(here / "m.msh", 2, periodic="")
    text = here.hexflux("import", "m.msh", "m.pyfrm", *flags, code=BAD_INPUT)
    assert f"{flags[0]} cannot be used on a mesh with hanging nodes" in text


def test_they_are_revolved_unless_they_touch_the_axis(here):
    write_hanging_gmsh(here / "m.msh", 2, "", move=lambda x: x + 4)
    here.hexflux("import", "m.msh", "m.pyfrm", "--revolve")
    assert "4 faces in halves" in here.hexflux("info", "m.pyfrm")
    write_hanging_gmsh(here / "m.msh", 2, "", move=lambda x: x + np.pi)
    text = here.hexflux("import", "m.msh", "n.pyfrm", "--revolve", code=BAD_INPUT)
    assert "equal halves or quarters" in text


@pytest.mark.parametrize(
    "parts",
    [
        sanitized({(1, 1): (3, 1)}),
        {(1, 1): (4, 1)},
        {(1, 1, 1): (2, 3, 1)},
        {(1, 1, 1): (2, 1, 1), (1, 1, 2): (1, 2, 1)},
    ],
)
def test_other_divisions_are_refused(here, parts):
    write_hanging_gmsh(here / "m.msh", len(next(iter(parts))), "", parts)
    assert "equal halves or quarters" in here.hexflux("info", "m.msh", code=BAD_INPUT)


def test_other_divisions_of_a_periodic_side_are_refused(here):
    write_hanging_gmsh(here / "m.msh", 2, parts={(0, 1): (1, 4), (1, 1): (1, 2)})
    assert "has no periodic match" in here.hexflux("info", "m.msh", code=BAD_INPUT)


def test_a_group_of_them_is_open_unless_its_sides_have_their_own_nodes(here):
    write_gmsh(here / "m.msh", STEP, STEP_CELLS, {"plate": INTERFACE})
    assert "stay open" in here.hexflux("import", "m.msh", "m.pyfrm")
    here.hexflux("import", "m.msh", "n.pyfrm", "--refine", 1)
    assert "2 faces in halves" in here.hexflux("info", "n.pyfrm")
    wall = {"type": "slp-adia-wall"}
    here.ini({"soln-bcs-plate": wall, "soln-bcs-unnamed": wall}, dims=2)
    assert "both sides" in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)

    cells = [(0, 8, 9, 3), *STEP_CELLS[1:]]
    write_gmsh(here / "m.msh", STEP + STEP[1:3], cells, {"plate": [(8, 9), *INTERFACE[1:]]})
    assert "plate: 3 faces" in here.hexflux("info", "m.msh")


def write_hopr_step(path, boundary=0, gap=0):
    """A cube with two half cubes beyond it. `boundary` is that of the faces between them."""
    cube = np.mgrid[0:2, 0:2, 0:2].reshape(3, -1)[::-1].T
    nodes = np.concatenate([cube, *(cube * [1, 0.5, 1] + [1 + gap, y, 0] for y in (0, 0.5))])
    outer, inner = [4, 1, 0, 0, 1], [4, 1, 0, 0, 0]
    small = [-104, 1, 1, 0, boundary]
    large = [[4, 1, -2, 0, boundary], [104, 1, 2, 0, 0], [104, 1, 3, 0, 0]]
    sides = [outer, outer, *(large if boundary == 0 else [[4, 1, 0, 0, boundary]]), *[outer] * 3]
    first = len(sides)
    sides += [outer, outer, outer, inner, small, outer, outer, inner, outer, outer, small, outer]
    starts = [0, first, first + 6, first + 12]
    with h5py.File(path, "w") as file:
        rows = [[108, 1, starts[i], starts[i + 1], 8 * i, 8 * i + 8] for i in range(3)]
        file["ElemInfo"] = np.int32(rows)
        file["SideInfo"] = np.int32(sides)
        file["NodeCoords"] = nodes
        file["GlobalNodeIDs"] = np.int32(
            1 + np.unique(nodes, axis=0, return_inverse=True)[1].ravel()
        )
        file["BCNames"] = np.array(["box", "plate"], "S255")
        file["BCType"] = np.int32([[9, 0, 0, 0], [4, 0, 0, 0]])


@pytest.mark.sanitize
def test_hopr_joins_its_mortars_and_keeps_its_walls(here):
    write_hopr_step(here / "m_mesh.h5")
    text = here.hexflux("info", "m_mesh.h5")
    assert "1 face in halves" in text
    assert "box: 13 faces" in text
    write_hopr_step(here / "m_mesh.h5", gap=0.2)
    assert "is in a mortar, but" in here.hexflux("info", "m_mesh.h5", code=BAD_INPUT)
    write_hopr_step(here / "m_mesh.h5", boundary=2)
    here.hexflux("import", "m_mesh.h5", "m.msh")
    for name in ("m_mesh.h5", "m.msh"):
        assert "plate: 3 faces" in here.hexflux("info", name)


@pytest.mark.sanitize
@pytest.mark.parametrize("halves", [(0, 0), (2, 0), (1, 1), (0, 1), (1, 0)])
def test_damaged_halves_are_refused(here, halves):
    write_hanging_gmsh(here / "m.msh", 2, periodic="")
    here.hexflux("import", "m.msh", "m.pyfrm")
    with h5py.File(here / "m.pyfrm", "r+") as file:
        table = file["hexflux/face-halves"][...]
        table[tuple(np.argwhere(table[..., 0] == -1)[0])] = halves
        file["hexflux/face-halves"][...] = table
    text = here.hexflux("info", "m.pyfrm", code=BAD_INPUT)
    assert "is damaged" in text or "disagree" in text
