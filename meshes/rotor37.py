"""Meshes one passage of NASA's Rotor 37 with its tip gap, as quadratic hexahedra in metres.

It reads Suder's tables of the sections and the annulus. On each surface of constant span an O-grid
fills a box round the blade, strips go on from that to the inlet and the outlet, and an H-grid
crosses the passage. Above the tip, a butterfly fills the blade's own section.
"""

import argparse
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Lengths are in centimetres, as in the tables.
BLADES = 36
INLET, OUTLET = -4.19, 10.67
TURNING_HUB = (-0.264, 4.521)
BOX = 0.15  # From the blade to the edge of its O-grid.
RIM = 0.02  # About the width of the ring of cells inside the tip's edge.
NOSE = 0.0028  # The arc that faces each end of the box, as a fraction of the blade's side.
END = 4  # The steps from node to node along that arc, which are two to a cell.
# The corners of a hexahedron, and those that each of Gmsh's further nodes lies between.
CORNERS = np.array([(x, y, z) for z in (0, 2) for x, y in ((0, 0), (2, 0), (2, 2), (0, 2))])
BETWEEN = "01 03 04 12 15 23 26 37 45 47 56 67 02 05 07 16 27 46 06"
PAIRS = np.array([list(map(int, pair)) for pair in BETWEEN.split()])
NODES = np.vstack([CORNERS, CORNERS[PAIRS].sum(axis=1) // 2])


def smooth(x: Array, known: Array, values: Array) -> Array:
    """Hermite's cubic interpolation."""
    slopes = np.gradient(values, known)
    i = np.clip(np.searchsorted(known, x) - 1, 0, len(known) - 2)
    width = known[i + 1] - known[i]
    t = (x - known[i]) / width
    bulge = (1 - t) * slopes[i] - t * slopes[i + 1]
    ends = values[i] + (values[i + 1] - values[i]) * t * t * (3 - 2 * t)
    return np.asarray(ends + width * t * (1 - t) * bulge)


def graded(first: float, last: float, widest: float, growth: float) -> Array:
    """Nodes from 0 to 1, of cells that grow from both ends. Each cell has one at its middle."""
    x = np.unique(np.r_[np.geomspace(1e-9, 0.5, 4000), 1 - np.geomspace(1e-9, 0.5, 4000), 0, 1])
    rate = np.log(growth)
    start, end = (size * rate / (growth - 1) for size in (first, last))
    density = 1 / np.minimum(np.minimum(start + rate * x, end + rate * (1 - x)), widest)
    count = np.r_[0, np.cumsum(np.diff(x) * (density[1:] + density[:-1]) / 2)]
    edges = np.interp(np.linspace(0, count[-1], max(2, round(count[-1])) + 1), count, x)
    return np.interp(np.arange(2 * len(edges) - 1) / 2, np.arange(len(edges)), edges)


def ruled(start: Array, end: Array, fractions: Array) -> Array:
    return np.asarray(start[:, None] + (end - start)[:, None] * fractions)


class Rotor:
    def __init__(self, folder: Path) -> None:
        annulus = re.split(r"points", (folder / "rotor37hub-shroud.dat").read_text())[1:]
        lists = [np.array(re.findall(r"-?\d+\.\d+", text), float) for text in annulus]
        self.hub, self.casing = lists[:2], lists[2:]
        rows = [line.split() for line in (folder / "rotor37geometry.dat").read_text().splitlines()]
        table = np.array([row[1:] for row in rows if len(row) == 5 and row[0].isdigit()], float)
        self.sections = table.reshape(13, -1, 4)
        z, radius = self.sections[..., 0], self.sections[..., 1]
        self.spans = (radius - self.radius(z, 0)) / (self.radius(z, 1) - self.radius(z, 0))
        self.tip = float(self.spans[-2].mean())

    def radius(self, z: Array, span: float) -> Array:
        return (1 - span) * smooth(z, *self.hub) + span * smooth(z, *self.casing)

    def sides(self, span: float, fractions: Array) -> tuple[Array, Array, float]:
        """The blade's two sides from its nose to its tail, as z + i r theta, and that r."""
        fits = zip(self.spans.T, self.sections.swapaxes(0, 1), strict=True)
        z, radius, upper, lower = np.array(
            [np.polyval(np.polyfit(*fit, 5), span) for fit in fits]
        ).T
        scale = float(radius.mean())
        upper, lower = z + 1j * scale * upper, z + 1j * scale * lower
        outline = np.r_[lower[50:0:-1], upper, lower[-2:50:-1], lower[50]]
        arcs = np.r_[0, np.cumsum(abs(np.diff(outline)))]
        fine = np.linspace(0, arcs[-1], 40001)
        points = smooth(fine, arcs, outline)
        middle = (upper + lower) / 2
        ways = (middle[22] - middle[32], middle[-23] - middle[-33])
        nose, tail = (fine[np.argmax((points / way).real)] for way in ways)
        along = [nose + (end - nose) * fractions for end in (tail, tail - arcs[-1])]
        upper, lower = (smooth(arc % arcs[-1], arcs, outline) for arc in along)
        return upper, lower, scale


def strip(corners: Array, way: complex, end: float, fractions: Array) -> tuple[Array, Array]:
    """The edges of a strip that leaves the box along `way`, and turns to the axis at z = `end`."""
    middle, half = corners.mean(), (corners[0] - corners[1]) / 2
    rise = way.imag / way.real * fractions * (1 - fractions / 2)
    centre = middle + (end - middle.real) * (fractions + 1j * rise)
    across = half + (2j * abs(half) - half) * fractions
    return centre + across, centre - across


def blocks_at(rotor: Rotor, span: float, spacing: dict[str, Array]) -> dict[str, Array]:
    """Each block's nodes on a surface of constant span, as z + i theta."""
    fractions = spacing["blade"]
    upper, lower, scale = rotor.sides(span, fractions)
    camber = (upper + lower) / 2
    way = np.polyval(np.polyder(np.polyfit(fractions, camber, 4)), fractions)
    way /= abs(way)
    side = slice(END, -END)
    beyond = [np.exp(-abs(fractions - fractions[i]) / (3 * NOSE)) for i in (END, -END - 1)]
    pull = ((beyond[1] - beyond[0]) * way)[side]
    half = ((upper - lower) / 2)[side]

    def frame(middle: Array, reach: Array) -> tuple[Array, Array, Array]:
        top, bottom = middle + reach, middle - reach
        front, back = (np.linspace(bottom[i], top[i], 2 * END + 1) for i in (0, -1))
        loop = np.r_[front[END:-1], top, back[-2:0:-1], bottom[::-1], front[1 : END + 1]]
        return top, bottom, loop

    top, bottom, box = frame(camber[side] + BOX * pull, half + 1j * BOX * way[side])
    core_top, core_bottom, core = frame(camber[side] - 0.5 * abs(half[0]) * pull, 0.5 * half)
    wall = np.r_[upper, lower[-2::-1]]
    before = strip(np.array([top[0], bottom[0]]), way[0], INLET, spacing["before"])
    after = strip(np.array([top[-1], bottom[-1]]), way[-1], OUTLET, spacing["after"])
    top, bottom = (
        np.r_[before[i][:0:-1], edge, after[i][1:]] for i, edge in enumerate((top, bottom))
    )
    across = np.linspace(0, 1, 2 * END + 1)
    blocks = {
        "ring": ruled(wall, box, spacing["ring"]),
        "before": ruled(before[1], before[0], across),
        "after": ruled(after[1], after[0], across),
        "passage": ruled(top, bottom + 2j * np.pi * scale / BLADES, spacing["passage"]),
        "rim": ruled(wall, core, spacing["rim"]),
        "core": ruled(core_bottom, core_top, across),
    }
    return {name: block.real + 1j * block.imag / scale for name, block in blocks.items()}


class Mesh:
    def __init__(self) -> None:
        self.numbers: dict[tuple[float, ...], int] = {}
        self.points: list[Array] = []
        self.cells: list[Array] = []
        self.faces: dict[str, list[Array]] = {}

    def add_block(self, points: Array) -> Array:
        """Returns the numbers of its nodes, which it shares with earlier blocks."""
        numbers = np.zeros(points.shape[:-1], int)
        for index in np.ndindex(*numbers.shape):
            numbers[index] = self.numbers.setdefault(
                tuple(points[index].round(10)), len(self.points) + 1
            )
            if numbers[index] > len(self.points):
                self.points.append(points[index])
        for cell in np.ndindex(*(size // 2 for size in numbers.shape)):
            self.cells.append(numbers[tuple((2 * np.array(cell) + NODES).T)])
        return numbers

    def add_faces(self, name: str, numbers: Array) -> None:
        for i, j in np.ndindex(*(size // 2 for size in numbers.shape)):
            corners = numbers[tuple((2 * np.array([i, j]) + CORNERS[:4, :2]).T)]
            z = np.mean([self.points[number - 1][2] for number in corners]) * 100
            is_fixed = name == "hub" and not TURNING_HUB[0] < z < TURNING_HUB[1]
            self.faces.setdefault("fixed-hub" if is_fixed else name, []).append(corners)

    def text(self) -> str:
        lines = [
            "$MeshFormat",
            "2.2 0 8",
            "$EndMeshFormat",
            "$PhysicalNames",
            str(len(self.faces) + 1),
        ]
        lines += ['3 1 "rotor"', *(f'2 {tag} "{name}"' for tag, name in enumerate(self.faces, 2))]
        lines += ["$EndPhysicalNames", "$Nodes", str(len(self.points))]
        lines += [f"{i} {x:.17g} {y:.17g} {z:.17g}" for i, (x, y, z) in enumerate(self.points, 1)]
        rows = [(12, 1, cell) for cell in self.cells]
        rows += [
            (3, tag, face) for tag, faces in enumerate(self.faces.values(), 2) for face in faces
        ]
        lines += ["$EndNodes", "$Elements", str(len(rows))]
        for label, (kind, tag, nodes) in enumerate(rows, 1):
            lines.append(f"{label} {kind} 2 {tag} {tag} {' '.join(map(str, nodes))}")
        return "\n".join([*lines, "$EndElements", ""])


def build(rotor: Rotor, size: float, first: float) -> Mesh:
    """`first` is the height of the cells on the walls."""
    growth, height = 2.2 ** (1 / size), 6.5
    gap = 1 - rotor.tip
    nose = np.linspace(0, NOSE, END, endpoint=False)
    inner = graded(0.8 * NOSE, 1.5 * NOSE, 0.025 / size, 1.6 ** (1 / size))
    spacing = {
        "blade": np.r_[nose, NOSE + (1 - 2 * NOSE) * inner, 1 - nose[::-1]],
        "ring": graded(first / BOX, 1, 0.4, growth),
        "before": graded(0.012, 1, 0.17 / size, 1.7 ** (1 / size)),
        "after": graded(0.01, 1, 0.2 / size, 1.6 ** (1 / size)),
        "passage": graded(0.04, 0.04, 0.06 / size, 1.6 ** (1 / size)),
        "rim": graded(first / RIM, 1, 0.4, growth),
    }
    below = rotor.tip * graded(first / height, 4 * first / height, 0.16 / size, 1.15 * growth)
    above = rotor.tip + gap * graded(
        4 * first / height / gap, first / height / gap, 0.5, 1.15 * growth
    )
    spans, tip = np.r_[below, above[1:]], len(below) - 1
    layers = [blocks_at(rotor, span, spacing) for span in spans]

    mesh = Mesh()
    numbers = {}
    for name in layers[0]:
        start = tip if name in ("rim", "core") else 0
        places = np.stack([layer[name] for layer in layers[start:]], axis=-1)
        radii = np.stack(
            [
                rotor.radius(layer[name].real, span)
                for layer, span in zip(layers[start:], spans[start:], strict=True)
            ],
            axis=-1,
        )
        points = np.stack(
            [radii * np.cos(places.imag), radii * np.sin(places.imag), places.real], -1
        )
        numbers[name] = mesh.add_block(points / 100)
        mesh.add_faces("blade" if start else "hub", numbers[name][..., 0])
        mesh.add_faces("casing", numbers[name][..., -1])
    mesh.add_faces("blade", numbers["ring"][:, 0, : tip + 1])
    for name, block, end in (("inlet", "before", 0), ("outlet", "after", -1)):
        mesh.add_faces(name, numbers[block][-1])
        mesh.add_faces(name, numbers["passage"][end])
        mesh.add_faces("periodic_pitch_l", numbers[block][:, 0])
    mesh.add_faces("periodic_pitch_l", numbers["ring"][len(spacing["blade"]) + END - 1 : -END, -1])
    mesh.add_faces("periodic_pitch_r", numbers["passage"][:, -1])
    return mesh


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", type=Path, help="has rotor37geometry.dat and rotor37hub-shroud.dat"
    )
    parser.add_argument("mesh", type=Path)
    parser.add_argument("--size", type=float, default=1, help="scales the cells along each axis")
    parser.add_argument(
        "--first-height", type=float, default=1e-5, help="of the walls' cells, in metres"
    )
    options = parser.parse_args()
    mesh = build(Rotor(options.tables), options.size, 100 * options.first_height)
    options.mesh.write_text(mesh.text())


if __name__ == "__main__":
    main()
