"""SU2, Plot3D and OpenFOAM meshes, and structured grids that --coarsen would fold."""

import gzip
import lzma
import re
import subprocess

import numpy as np
import pytest

from mesh_files import boundary_nodes, cgns_block, write_cgns
from support import BAD_INPUT, DATA, ROOT, sanitized


def facts(here, mesh):
    """What info says that does not depend on the file's name or its numbering."""
    text = here.hexflux("info", mesh)
    lines = [line for line in text.splitlines() if line.startswith(("extent", "quality", "bound"))]
    return sorted(lines), re.search(r": (\d+ .*)", text)[1], re.search(r"Jacobians \S+", text)[0]


def boundaries(here, mesh):
    found = re.findall(r"boundary +(\S+): (\d+) face", here.hexflux("info", mesh))
    return {name: int(count) for name, count in found}


SQUARE = """% A comment
NDIME= 2
NELEM= 3
9 0 1 4 3 0
5 1 2 5 1
5 1 5 4 2
NPOIN= 6 6
0 0 0
1 0 1
2 0 2
0 1 3
1 1 4
2 1 5
NMARK= 2
MARKER_TAG= Wall
MARKER_ELEMS= 2
3 0 1
3 1 2
MARKER_TAG= far
MARKER_ELEMS= 4
3 2 5
3 5 4
3 4 3
3 3 0
FFD_NBOX= 1
FFD_CORNER_POINTS= 1
0.5 0.5
"""


@pytest.mark.parametrize(("order", "incomplete"), [(1, 0), sanitized(2, 0), (2, 1)])
def test_su2_from_gmsh_equals_its_msh(here, order, incomplete):
    flags = f"-3 -v 0 -order {order} -setnumber Mesh.SecondOrderIncomplete {incomplete}".split()
    for name in ("m.su2", "m.msh"):
        subprocess.run(["gmsh", DATA / "four-shapes.geo", *flags, "-o", here / name], check=True)
    assert facts(here, "m.su2") == facts(here, "m.msh")


@pytest.mark.sanitize
def test_su2_as_people_save_it_and_its_faults(here):
    (here / "m.su2").write_text(SQUARE)
    assert boundaries(here, "m.su2") == {"wall": 2, "far": 4}
    typed = "\ufeff" + SQUARE.replace(" ", "\t").replace("\n", " \r\n\r\n")
    (here / "m.su2.gz").write_bytes(gzip.compress(typed.encode()))
    assert facts(here, "m.su2.gz") == facts(here, "m.su2")
    for text, words in [
        (SQUARE[: SQUARE.index("3 4 3")], "truncated"),
        (SQUARE[: SQUARE.index("MARKER_TAG= far")], "truncated"),
        (SQUARE.replace("NELEM= 3", "NELEM= 2"), "m.su2:6: this row is beyond"),
        (SQUARE.replace("NELEM= 3", "NELEM= 4"), "fewer elements"),
        (SQUARE.replace("5 1 5 4", "5 1 6 4"), "m.su2:6: point 6 is missing"),
        (SQUARE.replace("2 1 5\n", "2 nan 5\n"), "expected a coordinate"),
        ("NZONE= 2\n" + SQUARE, "several zones"),
    ]:
        (here / "m.su2").write_text(text)
        assert words in here.hexflux("info", "m.su2", code=BAD_INPUT)


def plot3d(blocks, real=None, order="<", marker=None, counted=True, blank=None):
    """Each block is an array of the axis, k, j and i. Without `real`, the file is text."""
    records = [[np.array([len(blocks)])]] if counted else []
    records.append([np.array([block.shape[:0:-1] for block in blocks])])
    for block in blocks:
        records.append([block] + ([] if blank is None else [np.resize(blank, block[0].shape)]))
    if real is None:
        rows = (" ".join(map(repr, part.ravel().tolist())) for row in records for part in row)
        return ("\n".join(rows) + "\n").encode()
    data = b""
    for record in records:
        body = b"".join(
            part.astype(order + (real if part.dtype == float else "i4")).tobytes()
            for part in record
        )
        length = np.array(len(body), order + marker).tobytes() if marker else b""
        data += length + body + length
    return data


def two_blocks(dims):
    """Their coordinates are exact in single precision, and the second is left-handed."""
    grid = np.mgrid[(slice(3), slice(5), slice(9))[-dims:]][::-1].astype(float)
    grid[1] += grid[0] ** 2 / 64
    return [grid[..., :5], grid[..., :3:-1]]


@pytest.mark.parametrize("dims", [sanitized(2), 3])
def test_every_form_of_plot3d_gives_one_mesh(here, dims):
    blocks = two_blocks(dims)
    (here / "m.x").write_bytes(plot3d(blocks))
    sides = {
        f"block{block}-{index}{end}"
        for block in (1, 2)
        for index in "ijk"[:dims]
        for end in ("min", "max")
    }
    assert set(boundaries(here, "m.x")) == sides - {"block1-imax", "block2-imax"}
    expected = facts(here, "m.x")
    assert f"{'area 32' if dims == 2 else 'volume 64'};" in "".join(expected[0])
    fortran = plot3d(blocks).replace(b".0 ", b".0D+00,\r\n").replace(b"\n", b"\n ")
    for content in [
        b"\xef\xbb\xbf" + fortran,
        plot3d(blocks, blank=[1, -2]),
        plot3d(blocks, "f8", marker="i4"),
        plot3d(blocks, "f4", ">", "i4", blank=1),
        plot3d(blocks, "f8", ">", "i8"),
        lzma.compress(plot3d(blocks, "f4")),
        plot3d(blocks, "f8", ">", blank=1),
    ]:
        (here / "m.x").write_bytes(content)
        assert facts(here, "m.x") == expected
    for real, marker in [(None, None), ("f4", "i4"), ("f8", None)]:
        (here / "m.x").write_bytes(plot3d(blocks[:1], real, marker=marker, counted=False))
        assert len(boundaries(here, "m.x")) == 2 * dims
    for content, words in [
        (plot3d(blocks)[:-40], "truncated"),
        (plot3d(blocks, "f8", marker="i4")[:-40], "truncated"),
        (plot3d(blocks, blank=[1, 0]), "overset"),
        (plot3d(blocks).replace(b"3.0", b"3.o"), "m.x:3: in this Plot3D grid, '3.o'"),
    ]:
        (here / "m.x").write_bytes(content)
        assert words in here.hexflux("info", "m.x", code=BAD_INPUT)


# As NASA gives it: for the grid extruded by one cell along a new first index.
C_GRID_MAP = """# Block#   IDIM   JDIM   KDIM \\
      1 \\
 \\
      1      2   17     5 \\
'symmetry_y_strong'  1   3   1  17   1   5 \\
'symmetry_y_strong'  1   4   1  17   1   5 \\
'back_pressure'      1   5   1   5   1   2 \\
'back_pressure'      1   6   1   5   1   2 \\
'viscous_solid'      1   1   1   2   5  13 \\
farfield_riem        1   2   1   2   1  17 \\
'one-to-one'         1   1   1   2   1   5  1   1   1   2  17   13  false
"""


@pytest.mark.sanitize
def test_a_c_grid_is_joined_and_takes_its_names_from_a_map(here):
    along, out = np.meshgrid(np.linspace(-2, 2, 17), np.linspace(0, 1, 5))
    z = (along + 1j * (out + 0.1 * np.maximum(0, 1 - along**2))) ** 2
    (here / "c.p2dfmt.xz").write_bytes(lzma.compress(plot3d([np.array([z.real, z.imag])])))
    assert boundaries(here, "c.p2dfmt.xz")["block1-jmin"] == 8
    (here / "c.nmf").write_text(C_GRID_MAP)
    here.hexflux("import", "c.p2dfmt.xz", "m.pyfrm", "--coarsen", 2)
    named = {"back_pressure": 4, "viscous_solid": 4, "farfield_riem": 8}
    assert boundaries(here, "m.pyfrm") == named
    (here / "c.ini").write_text(
        "[free-stream]\nmach=0.2\nreynolds=100\n[solver-time-integrator]\nformulation = steady\n"
    )
    assert re.search(r"viscous_solid]\s+type = no-slp", here.hexflux("check", "m.pyfrm", "c.ini"))
    for old, new, words in [
        ("2   17     5", "2   33     5", "c.nmf:4: block 1 has 2 x 33 x 5 points here"),
        ("5  13", "5  18", "c.nmf:9: j = 18 is outside"),
        ("5  13", "6  13", "which --coarsen 2 would lose"),
    ]:
        (here / "c.nmf").write_text(C_GRID_MAP.replace(old, new))
        text = here.hexflux("import", "c.p2dfmt.xz", "m.pyfrm", "--coarsen", 2, code=BAD_INPUT)
        assert words in text


def test_a_wedge_on_its_axis_is_periodic_by_its_map(here):
    r, x, angle = np.meshgrid([0, 1, 2.0], [0, 1, 2, 3.0], np.radians([0, 10]), indexing="ij")
    (here / "w.p3d").write_bytes(plot3d([np.array([x, r * np.cos(angle), r * np.sin(angle)])]))
    (here / "w.nmf").write_text(
        "1\n1 2 4 3\nperiodic_10deg 1 3 1 4 1 3\nperiodic_10deg 1 4 1 4 1 3\n"
        "pole 1 1 1 2 1 4 1\nwall 1 2 1 2 2 4\n"
    )
    assert "rotation of 10 degrees" in here.hexflux("import", "w.p3d", "m.pyfrm")
    named = {"wall": 2, "block1-kmax": 1, "block1-jmin": 2, "block1-jmax": 2}
    assert boundaries(here, "m.pyfrm") == named


@pytest.mark.parametrize(("dims", "merged"), [sanitized(2, 2), (2, 4), (3, 4)])
def test_a_jump_in_spacing_does_not_fold_thin_curved_elements(here, dims, merged):
    angles = np.cumsum([0] + [0.01] * 5 + [0.06] * 3)
    radii = 1 + np.cumsum([0, *(1e-6 * 4.0 ** np.arange(8))])
    spans = [np.cumsum([0, 1, 1, 1, 5.0])] * (dims - 2)
    *z, radius, angle = np.meshgrid(*spans, radii, angles, indexing="ij")
    grid = np.array([radius * np.cos(angle), radius * np.sin(angle), *z])
    (here / "m.x").write_bytes(plot3d([grid]))
    write_cgns(here / "m.cgns", {"zone": cgns_block([axis.T for axis in grid])}, dims)
    for name in ("m.cgns", "m.x"):
        assert "spaced more evenly" in here.hexflux("import", name, "m.pyfrm", "--coarsen", merged)
        assert float(facts(here, "m.pyfrm")[2].split()[1].strip(",")) > 0.05
    wall = boundary_nodes(here / "m.pyfrm", "block1-jmin")
    assert np.allclose(np.hypot(wall[:, 0], wall[:, 1]), 1, rtol=0, atol=5e-6)


def test_openfoam_is_named_and_its_converter_keeps_the_patches(here):
    folder = here / "case/constant/polyMesh"
    folder.mkdir(parents=True)
    corners = " ".join(f"({x} {y} {z})" for z in (0, 3) for y in (0, 1) for x in (0, 2))
    patches = "2(sides {type wall; nFaces 4; startFace 0;} ends {type %s; nFaces 2; startFace 4;})"
    for kind, size, named in [("patch", "volume 6", {"ends": 2}), ("empty", "area 2", {})]:
        for name, text in {
            "points": f"8({corners})",
            "faces": "6(4(0 4 6 2) 4(1 3 7 5) 4(0 1 5 4) 4(2 6 7 3) 4(0 2 3 1) 4(4 5 7 6))",
            "owner": "6{0}",
            "neighbour": "0()",
            "boundary": patches % kind,
        }.items():
            (folder / name).write_text(f"FoamFile\n{{ format ascii; }}\n// 1 * 2\n{text}\n")
        subprocess.run([ROOT / "scripts/hexflux-from-foam", here / "case", here / "m.su2"])
        assert boundaries(here, "m.su2") == {"sides": 4} | named
        assert size + ";" in here.hexflux("info", "m.su2")
    for name in ("case", folder, folder / "points"):
        text = here.hexflux("import", name, "m.pyfrm", code=BAD_INPUT)
        assert re.search("OpenFOAM.*hexflux-from-foam", text)
