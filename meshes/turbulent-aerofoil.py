"""Writes a C-mesh of quartic quads round NASA's NACA 0012 of chord 1, in Gmsh's format.

The far field is 500 chords away. The lines are parabolas, sheared to fit the wall.
"""

import argparse
import cmath
import math
from pathlib import Path

ORDER = 4
FOCUS = 0.0079  # Half the nose's radius.
FAR = 22.4  # The square root of the far field's distance.


def position(along: float, out: float) -> complex:
    """On the wall and the wake, where `out` is 0, x is the square of `along`."""
    x = along * along
    powers = x * (0.127125232 + x * (0.357907906 - x * (0.291984971 - 0.105174606 * x)))
    y = abs(0.594689181 * (0.298222773 * abs(along) - powers)) if x < 1 else 0.0
    root = cmath.sqrt(complex(x - FOCUS, y))
    return FOCUS + complex(math.copysign(root.real, along), root.imag + out) ** 2


def stretched(cells: int, rate: float, easing: float) -> list[float]:
    fractions = (i / cells for i in range(cells + 1))
    return [math.expm1(rate * x + easing * x**3) / math.expm1(rate + easing) for x in fractions]


def with_inner_nodes(edges: list[float]) -> list[float]:
    cells = zip(edges, edges[1:])
    return [a + (b - a) * k / ORDER for a, b in cells for k in range(ORDER)] + edges[-1:]


def gmsh_order(low: int, high: int) -> list[tuple[int, int]]:
    """The corners, the sides, and then the inside in the same way."""
    if low == high:
        return [(low, low)]
    inner = range(low + 1, high)
    nodes = [(low, low), (high, low), (high, high), (low, high)]
    nodes += [(k, low) for k in inner] + [(high, k) for k in inner]
    nodes += [(k, high) for k in inner[::-1]] + [(low, k) for k in inner[::-1]]
    return nodes + gmsh_order(low + 1, high - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path)
    parser.add_argument("--size", type=float, default=1, help="scales the cells along each axis")
    options = parser.parse_args()
    body, wake, rings = (round(cells * options.size) for cells in (13, 9, 20))

    spread = [math.tanh(4.1 * i / body - 1.6) + math.tanh(1.6) for i in range(body + 1)]
    half = [s / spread[-1] for s in spread[:-1]]
    half += [1 + (FAR - 1) * s for s in stretched(wake, 8.5, -1.4)]
    alongs = with_inner_nodes([-s for s in half[:0:-1]] + half)
    outs = with_inner_nodes([FAR * s for s in stretched(rings, 14.5, -1.2)])
    last, top, tail = len(alongs) - 1, len(outs) - 1, wake * ORDER

    def node(i: int, j: int) -> int:
        return 1 + (last - i if j == 0 and i >= last - tail else i) * len(outs) + j

    steps = [0, ORDER, *range(1, ORDER)]
    columns, rows = range(0, last, ORDER), range(0, top, ORDER)
    wall = [[node(i + k, 0) for k in steps] for i in range(tail, last - tail, ORDER)]
    far = [[node(i + k, top) for k in steps] for i in columns]
    far += [[node(i, j + k) for k in steps] for i in (0, last) for j in rows]
    quads = [[node(i + a, j + b) for a, b in gmsh_order(0, ORDER)] for i in columns for j in rows]
    points = {node(i, j): position(s, t) for i, s in enumerate(alongs) for j, t in enumerate(outs)}
    elements = [
        f"{kind} 2 {group} {group} {' '.join(map(str, nodes))}"
        for kind, group, members in ((27, 1, wall), (27, 2, far), (37, 3, quads))
        for nodes in members
    ]
    sections = {
        "PhysicalNames": ['1 1 "wall"', '1 2 "far"', '2 3 "fluid"'],
        "Nodes": [f"{number} {z.real!r} {z.imag!r} 0" for number, z in points.items()],
        "Elements": [f"{number} {text}" for number, text in enumerate(elements, 1)],
    }
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
    for name, entries in sections.items():
        lines += [f"${name}", str(len(entries)), *entries, f"$End{name}"]
    options.mesh.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
