"""Bends the meshes of `hexflux box` into rings and ducts, and joins them as zones."""

import numpy as np


def bend(here, name, cells, position, *flags, closed=False):
    """Writes NAME.msh: the unit box with its nodes at `position`. If y is `closed` round a whole
    circle, its two sides become one."""
    path = here / f"{name}.msh"
    here.hexflux("box", *cells, path.name, "--lower", 0, "--upper", 1, *flags)
    lines = path.read_text().splitlines()
    first, last = lines.index("$Nodes") + 2, lines.index("$EndNodes")
    nodes = np.array([line.split()[1:] for line in lines[first:last]], float)
    moved = np.column_stack(np.broadcast_arrays(*position(*nodes.T)))
    lines[first:last] = [f"{i} {x!r} {y!r} {z!r}" for i, (x, y, z) in enumerate(moved.tolist(), 1)]
    if closed:
        same = {}
        wrapped = np.round(nodes, 9) % [2, 1, 2]
        numbers = [same.setdefault(tuple(node), i) for i, node in enumerate(wrapped, 1)]
        seam = {line.split()[1] for line in lines[:first] if "periodic_1" in line}
        first, last = lines.index("$Elements") + 2, lines.index("$EndElements")
        rows = [row for row in map(str.split, lines[first:last]) if row[3] not in seam]
        cells = [" ".join(row[:5] + [str(numbers[int(n) - 1]) for n in row[5:]]) for row in rows]
        lines[first - 1 : last] = [str(len(cells)), *cells]
    path.write_text("\n".join(lines) + "\n")


def ring(here, name, cells, radii, degrees=360, ends=(0, 1), order=3, shape=None, periodic=""):
    """x is the radius, y the angle and z the axis, along which the ring has these `ends`."""

    def position(x, y, z):
        radius, angle = np.interp(x, (0, 1), radii), np.radians(degrees) * y
        height = np.interp(z, (0, 1), ends) * (len(cells) - 2)
        return radius * np.cos(angle), radius * np.sin(angle), height

    flags = ["--order", order, "--periodic", "y" + periodic, "--turn"]
    bend(
        here,
        name,
        cells,
        position,
        *flags,
        *["--shape", shape] * bool(shape),
        closed=degrees == 360,
    )


def join(here, *names):
    """Writes m.msh. The boundary xlo of the zone a is then a-xlo."""
    return here.hexflux("import", *(f"{name}.msh" for name in names), "m.msh")


def interface(kind, first, second, name="gap"):
    return {f"mesh-interface-{name}": {"type": kind, "boundaries": f"{first}, {second}"}}


def boundaries(keys, *names):
    return {f"soln-bcs-{name}": keys for name in names}
