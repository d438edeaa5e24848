"""Writes small meshes in other programs' formats, and reads the nodes of ours."""

from itertools import product

import h5py
import numpy as np

GMSH_TYPES = {(1, 2): 1, (2, 3): 2, (2, 4): 3, (3, 4): 4, (3, 8): 5, (3, 6): 6}


def write_gmsh(path, points, cells, groups):
    """`groups` has the faces of each boundary. Nodes count from 0."""
    dims = len(points[0])
    rows = [(dims, 99, cell) for cell in cells]
    rows += [(dims - 1, i + 1, face) for i, faces in enumerate(groups.values()) for face in faces]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$PhysicalNames", len(groups)]
    lines += [f'{dims - 1} {i + 1} "{name}"' for i, name in enumerate(groups)]
    lines += ["$EndPhysicalNames", "$Nodes", len(points)]
    lines += [" ".join(map(str, [i + 1, *x, 0][:4])) for i, x in enumerate(points)]
    lines += ["$EndNodes", "$Elements", len(rows)]
    for i, (dim, tag, nodes) in enumerate(rows):
        numbers = " ".join(str(node + 1) for node in nodes)
        lines.append(f"{i + 1} {GMSH_TYPES[dim, len(nodes)]} 2 {tag} {tag} {numbers}")
    path.write_text("\n".join(map(str, [*lines, "$EndElements", ""])))


def write_hanging_gmsh(path, dims, periodic="xyz", parts=None, move=lambda x: x):
    """Three cells each way from -pi to pi, with sides named as `box` names them. `parts` says into
    how many parts some cells are divided along each axis. By default the first is halved along all,
    so periodic faces hang too, and the middle one along x. `move` maps each node's position."""
    parts = parts or {(0,) * dims: (2,) * dims, (1,) * dims: (2, 1, 1)[:dims]}
    corners = np.array([(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))])
    corners = corners[: 2**dims, :dims]
    steps = 12  # In a cell, so that halves, thirds and quarters have whole numbers.
    numbers, cells, groups = {}, [], {}

    def nodes(places):
        return [numbers.setdefault(tuple(place), len(numbers)) for place in places]

    for cell in product(range(3), repeat=dims):
        counts = parts.get(cell, (1,) * dims)
        for part in product(*map(range, counts)):
            places = steps * np.array(cell) + steps * (corners + part) // counts
            cells.append(nodes(places))
            for (axis, letter), end in product(enumerate("xyz"[:dims]), (0, 1)):
                face = places[places[:, axis] == 3 * steps * end]
                if len(face) == 0:
                    continue
                name = letter + ("lo", "hi")[end]
                name = f"periodic_{letter}_{'lr'[end]}" if letter in periodic else name
                groups.setdefault(name, []).append(nodes(face))
    points = [move(np.pi * (np.array(place) / (1.5 * steps) - 1)) for place in numbers]
    write_gmsh(path, points, cells, groups)


def write_layers(path, outline, scales, triangles=False):
    """Rings round a closed outline that goes anticlockwise, with the groups wall and far."""
    count = len(outline)
    points = [scale * np.array(x) for scale in scales for x in outline]
    ring = [(i, (i + 1) % count) for i in range(count)]
    cells = []
    for low in range(0, len(points) - count, count):
        for a, b in ring:
            quad = (low + a, low + count + a, low + count + b, low + b)
            cells += [quad[:3], (quad[0], *quad[2:])] if triangles else [quad]
    last = len(points) - count
    write_gmsh(path, points, cells, {"wall": ring, "far": [(last + a, last + b) for a, b in ring]})


def write_cgns(path, zones, dims, version=3.2):
    """A node is (label, data, children), and `zones` has one for each name."""

    def add(parent, name, label, data=None, children=None):
        node = parent.create_group(name)
        if isinstance(data, str):
            data = np.frombuffer(data.encode(), np.int8)
        elif data is not None:
            data = np.array(data)
            data = data.astype(np.int32) if data.dtype.kind == "i" else data
        kinds = {"int8": "C1", "int32": "I4", "float32": "R4", "float64": "R8"}
        describe(node, name, label, "MT" if data is None else kinds[data.dtype.name])
        if data is not None:
            node[" data"] = data
        for child, parts in (children or {}).items():
            add(node, child, *parts)

    def describe(node, name, label, kind):
        for key, text, size in (("name", name, 33), ("label", label, 33), ("type", kind, 3)):
            node.attrs.create(key, text.encode(), dtype=f"S{size}")
        node.attrs["flags"] = np.array([1], np.int32)

    with h5py.File(path, "w", track_order=True) as file:
        h5py.get_config().track_order = True
        describe(file, "HDF5 MotherNode", "Root Node of HDF5 File", "MT")
        file[" format"] = np.frombuffer(b"IEEE_LITTLE_32\0", np.int8)
        add(file, "CGNSLibraryVersion", "CGNSLibraryVersion_t", np.array([version], np.float32))
        add(file, "Base", "CGNSBase_t", [dims, dims], zones)
        h5py.get_config().track_order = False


def cgns_coordinates(*axes):
    arrays = {f"Coordinate{n}": ("DataArray_t", x) for n, x in zip("XYZ", axes, strict=False)}
    return {"GridCoordinates": ("GridCoordinates_t", None, arrays)}


def cgns_grid(*axes):
    return np.meshgrid(*(np.array(axis, float) for axis in axes), indexing="ij")


def cgns_block(axes, conditions=None, connections=None):
    """A structured zone, whose coordinates are indexed by i, j and k."""
    sizes = np.array(axes[0].shape)
    children = cgns_coordinates(*(axis.T for axis in axes)) | {
        "ZoneType": ("ZoneType_t", "Structured"),
        "ZoneBC": ("ZoneBC_t", None, conditions),
        "ZoneGridConnectivity": ("ZoneGridConnectivity_t", None, connections),
    }
    return "Zone_t", [sizes, sizes - 1, 0 * sizes], children


def cgns_zone(points, sections, conditions=None):
    """An unstructured zone. Each section is a type and its elements, which are numbered in turn."""
    children = cgns_coordinates(*np.array(points, float).T) | {
        "ZoneType": ("ZoneType_t", "Unstructured"),
        "ZoneBC": ("ZoneBC_t", None, conditions),
    }
    first = 1
    for name, (kind, elements) in sections.items():
        arrays = {
            "ElementRange": ("IndexRange_t", [first, first + len(elements) - 1]),
            "ElementConnectivity": ("DataArray_t", np.concatenate(elements)),
        }
        children[name] = ("Elements_t", [kind, 0], arrays)
        first += len(elements)
    return "Zone_t", [[len(points)], [0], [0]], children


def cgns_condition(kind, low=None, high=None, *, points=None, location="Vertex", family=None):
    children = {"GridLocation": ("GridLocation_t", location)}
    if points is None:
        children["PointRange"] = ("IndexRange_t", [low, high])
    else:
        children["PointList"] = ("IndexArray_t", points)
    if family:
        children["FamilyName"] = ("FamilyName_t", family)
    return "BC_t", kind, children


def cgns_connection(donor, own, theirs, angles=None, translation=(0, 0, 0)):
    children = {"PointRange": ("IndexRange_t", own), "PointRangeDonor": ("IndexRange_t", theirs)}
    if angles is not None:
        motion = {"RotationCenter": (0, 0, 0), "RotationAngle": angles, "Translation": translation}
        arrays = {name: ("DataArray_t", np.float32(values)) for name, values in motion.items()}
        periodic = {"Periodic": ("Periodic_t", None, arrays)}
        children["GridConnectivityProperty"] = ("GridConnectivityProperty_t", None, periodic)
    return "GridConnectivity1to1_t", donor, children


def boundary_nodes(path, boundary):
    """The positions of the nodes on a boundary of a .pyfrm."""
    planes = {
        "tri": [(0, -1, 1), (1, 1, 0), (-1, 0, 1)],
        "quad": [(0, -1, 1), (1, 0, 1), (0, 1, 1), (-1, 0, 1)],
        "tet": [(0, 0, -1, 1), (0, -1, 0, 1), (-1, 0, 0, 1), (1, 1, 1, -1)],
        "pri": [(0, 0, -1, 1), (0, 0, 1, 1), (0, -1, 0, 1), (1, 1, 0, 0), (-1, 0, 0, 1)],
        "hex": [(0, 0, -1, 1), (0, -1, 0, 1), (1, 0, 0, 1), (0, 1, 0, 1), (-1, 0, 0, 1)]
        + [(0, 0, 1, 1)],
    }
    found = []
    with h5py.File(path) as file:
        code = list(file["codec"]).index(f"bc/{boundary}".encode())
        for shape, elements in file["eles"].items():
            for face, (*normal, height) in enumerate(planes[shape]):
                on_face = np.isclose(elements.attrs["pts"] @ normal, height)
                chosen = elements["faces"]["cidx"][:, face] == code
                found += list(elements["nodes"][chosen][:, on_face].flat)
        return file["nodes"]["location"][np.unique(found)]
