"""CGNS, Abaqus and HOPR files give the meshes that they stand for."""

import lzma
import re
import subprocess

import h5py
import numpy as np
import pytest

from mesh_files import boundary_nodes, cgns_coordinates, write_cgns
from support import BAD_INPUT, DATA, sanitized

FORMATS = DATA / "meshers"

CUBIT_STYLE = """*HEADING
two squares
** A comment
*Node, nset=ALL
1, 0, 0
2, 1.D0, 0
3, 2, 0
4, 0, 1
5, 1, 1
6, 2, 1
*Element, type=S4R, elset=EB1
7, 1, 2, 5, 4
8, 2, 3,
6, 5
*Elset, elset=both, generate
7, 8, 1
*Surface, name=Floor
both, E1
*Surface, name=ends
7, S4
8, S2
*Nset, nset=lid
4, 5, 6,
"""


def described(here, mesh):
    """What info says that does not depend on the file's name or its numbering."""
    lines = here.hexflux("info", mesh).splitlines()
    kept = [line for line in lines if line.startswith(("extent", "quality", "bound", "periodic"))]
    return sorted(kept), re.search(r"ratio of Jacobians \S+", "".join(lines))[0]


@pytest.mark.parametrize(
    "name",
    [sanitized("four-shapes-2.cgns"), sanitized("four-shapes-serendipity.inp")]
    + ["tets-4.cgns", "hexes-4.cgns", "hexes-2.inp"],
)
def test_a_curved_mesh_equals_the_gmsh_file_that_was_written_with_it(here, name):
    twin = FORMATS / (name.split(".")[0] + ".msh.xz")
    assert described(here, FORMATS / f"{name}.xz") == described(here, twin)


@pytest.mark.sanitize
def test_abaqus_boundaries_come_from_surfaces_and_node_sets(here):
    (here / "m.inp").write_text(CUBIT_STYLE, encoding="utf-8-sig", newline="\r\n")
    assert described(here, "m.inp")[0][:3] == [
        f"boundary  {name}: 2 faces, length 2" for name in ("ends", "floor", "lid")
    ]


def write_half_ring(path, inner_range=((1, 1), (1, 5))):
    """Two structured quarters of a ring, each of 2 by 4 cells."""
    zones = {}
    for quarter in (0, 1):
        radius, angle = np.meshgrid([1, 1.5, 2], np.pi / 2 * (quarter + np.linspace(0, 1, 5)))
        end = 1 + 4 * quarter
        ranges = {"hub": inner_range, "rim": [[3, 1], [3, 5]], f"end{end}": [[1, end], [3, end]]}
        conditions = {
            name: ("BC_t", "BCWall", {"PointRange": ("IndexRange_t", indices)})
            for name, indices in ranges.items()
        }
        conditions["rim"][2]["FamilyName"] = ("FamilyName_t", "Casing")
        children = cgns_coordinates(radius * np.cos(angle), radius * np.sin(angle))
        children["ZoneType"] = ("ZoneType_t", "Structured")
        children["ZoneBC"] = ("ZoneBC_t", None, conditions)
        zones[f"block{quarter}"] = ("Zone_t", [[3, 5], [2, 4], [0, 0]], children)
    write_cgns(path, zones, 2)


@pytest.mark.sanitize
def test_structured_blocks_are_joined_and_coarsened_from_either_container(here):
    write_half_ring(here / "m.cgns")
    subprocess.run(["cgnsconvert", "-a", here / "m.cgns", here / "adf.cgns"], check=True)
    lines = described(here, "m.cgns")[0]
    assert [line.split(",")[0][10:] for line in lines[:4]] == [
        "casing: 8 faces",
        "end1: 2 faces",
        "end5: 2 faces",
        "hub: 8 faces",
    ]
    assert described(here, "adf.cgns")[0] == lines
    text = here.hexflux("import", "adf.cgns", "m.pyfrm", "--coarsen", 2)
    assert "4 elements of geometric order 2" in text
    assert np.allclose(np.linalg.norm(boundary_nodes(here / "m.pyfrm", "hub"), axis=1), [1] * 9)
    text = here.hexflux("import", "m.cgns", "m.pyfrm", "--coarsen", 4, code=BAD_INPUT)
    assert "3 x 5 points" in text


def test_a_condition_outside_its_zone_takes_the_faces_that_are_left(here):
    write_half_ring(here / "m.cgns", inner_range=[[5, 0], [13, -1]])
    text = here.hexflux("info", "m.cgns")
    assert "the range of 'hub' is outside" in text
    assert "hub: 8 faces" in text


def write_mixed_strip(path):
    """A square and two triangles, periodic in x."""
    x, y = np.meshgrid([0.0, 1, 2], [0.0, 1])
    motion = {"Translation": ("DataArray_t", [2.0, 0]), "RotationAngle": ("DataArray_t", [0.0, 0])}
    connection = {
        "GridConnectivityType": ("GridConnectivityType_t", "Abutting1to1"),
        "PointList": ("IndexArray_t", [[1], [4]]),
        "PointListDonor": ("IndexArray_t", [[3], [6]]),
        "GridConnectivityProperty": (
            "GridConnectivityProperty_t",
            None,
            {"Periodic": ("Periodic_t", None, motion)},
        ),
    }

    def section(kind, first, last, nodes):
        arrays = {"ElementRange": ("IndexRange_t", [first, last])}
        return "Elements_t", [kind, 0], arrays | {"ElementConnectivity": ("DataArray_t", nodes)}

    children = cgns_coordinates(x.ravel(), y.ravel()) | {
        "ZoneType": ("ZoneType_t", "Unstructured"),
        "cells": section(20, 1, 3, [7, 1, 2, 5, 4, 5, 2, 3, 6, 5, 2, 6, 5]),
        "Walls": section(3, 4, 7, [1, 2, 2, 3, 4, 5, 5, 6]),
        "ZoneGridConnectivity": (
            "ZoneGridConnectivity_t",
            None,
            {"across": ("GridConnectivity_t", "strip", connection)},
        ),
    }
    write_cgns(path, {"strip": ("Zone_t", [[6], [3], [0]], children)}, 2)


def test_a_mixed_section_with_a_periodic_connection(here):
    write_mixed_strip(here / "m.cgns")
    text = here.hexflux("info", "m.cgns")
    for words in ("1 quadrilateral and 2 triangles", "translation by (2, 0)", "walls: 4 faces"):
        assert words in text


def write_hopr(path):
    """One element of order 2 whose top bulges, periodic in x."""
    z, y, x = np.mgrid[0:1:3j, 0:1:3j, 0:1:3j].reshape(3, -1)
    with h5py.File(path, "w") as file:
        file["ElemInfo"] = np.int32([[208, 1, 0, 6, 0, 27]])
        file["SideInfo"] = np.int32([[24, 1, 0, 0, bc] for bc in (1, 1, 4, 1, 3, 2)])
        file["NodeCoords"] = np.stack([x, y, z * (1 + y * (1 - y))], axis=1)
        file["GlobalNodeIDs"] = np.arange(1, 28, dtype=np.int32)
        file["BCNames"] = np.array([n.ljust(255) for n in ("Wall", "Top", "a", "b")], "S255")
        file["BCType"] = np.int32([[4, 0, 0, 0], [2, 0, 0, 0], [1, 0, 0, 1], [1, 0, 0, -1]])


@pytest.mark.sanitize
def test_hopr_is_read(here):
    write_hopr(here / "m_mesh.h5")
    text = here.hexflux("info", "m_mesh.h5")
    for words in ("volume 1.16667", "translation by (1, 0, 0)", "top: 1 face", "wall: 3 faces"):
        assert words in text


@pytest.mark.parametrize("name", ["m.cgns", "adf.cgns", "m_mesh.h5", "m.inp"])
def test_a_file_that_is_cut_short_is_refused(here, name):
    write_half_ring(here / "m.cgns")
    subprocess.run(["cgnsconvert", "-a", here / "m.cgns", here / "adf.cgns"], check=True)
    write_hopr(here / "m_mesh.h5")
    (here / "m.inp").write_bytes(lzma.decompress((FORMATS / "hexes-2.inp.xz").read_bytes()))
    whole = (here / name).read_bytes()
    for part in (0.2, 0.45):
        (here / name).write_bytes(whole[: int(part * len(whole))])
        assert re.search(f"{name}.*(damaged|truncated)", here.hexflux("info", name, code=BAD_INPUT))


def test_formats_that_are_not_read_are_named(here):
    for content, words in (
        ('(0 "Fluent")\n(2 3)\n', "Export it as CGNS"),
        ("$NOD\n1\n1 0 0 0\n$ENDNOD\n", "version 1"),
        ("$MeshFormat\n4 0 8\n$EndMeshFormat\n", "version 4"),
    ):
        (here / "m.msh").write_text(content)
        assert words in here.hexflux("info", "m.msh", code=BAD_INPUT)


def mesh_square(here, extra, *flags):
    (here / "m.geo").write_text(
        'SetFactory("OpenCASCADE");\nRectangle(1) = {0, 0, 0, 2, 1};\nMeshSize{:} = 0.4;\n'
        f'Physical Surface("air") = {{1}};\nPhysical Curve("wall") = {{1, 3}};\n{extra}\n'
    )
    subprocess.run(["gmsh", "-2", "-v", "0", here / "m.geo", *flags], check=True)


def test_gmsh_partitions_and_periodic_sections(here):
    copied = "Periodic Curve{2} = {4} Translate{2, 0, 0};"
    mesh_square(here, copied)
    whole = described(here, "m.msh")
    assert "translation by (2, 0)" in whole[0][2]
    ends = 'Physical Curve("ends") = {2, 4};'
    mesh_square(here, ends)
    whole = described(here, "m.msh")
    mesh_square(here, ends, "-part", "3")
    assert described(here, "m.msh") == whole


def test_faces_in_no_group_take_a_section_of_their_own(here):
    mesh_square(here, "")
    wall = {"type": "slp-adia-wall"}
    here.ini({"soln-bcs-wall": wall}, dims=2)
    assert "no physical group" in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
    here.ini({"soln-bcs-wall": wall, "soln-bcs-unnamed": wall}, dims=2)
    assert "unnamed: slp-adia-wall, 6 faces" in here.hexflux("check", "m.msh", "c.ini")
