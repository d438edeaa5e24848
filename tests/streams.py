"""Writes cases that have a [free-stream], and reads the answer in a run's summary."""

import re

import numpy as np

from mesh_files import cgns_block, cgns_condition, write_cgns


def add_roles(path, roles):
    """Gives the boundaries of a Gmsh file the roles that `hexflux mesh` would."""
    lines = ["$BoundaryRoles", len(roles), *(f'{role} "{name}"' for name, role in roles.items())]
    with open(path, "a") as file:
        file.write("\n".join(map(str, [*lines, "$EndBoundaryRoles", ""])))


def roled_box(here, roles, *flags, cells=None):
    """Writes m.msh, whose sides without a role are periodic."""
    cells = cells or [2] * (3 if "zlo" in roles else 2)
    periodic = "".join(axis for axis in "xyz"[: len(cells)] if axis + "lo" not in roles)
    here.box(*cells, "--periodic", periodic or "none", *flags)
    add_roles(here / "m.msh", roles)


def joukowski(here, far):
    """Writes a symmetric aerofoil of chord 1. Returns its incompressible cl over sin(alpha)."""
    radius = 1.1
    chord = 2 + 1.2 + 1 / 1.2
    rings = radius * (far * chord / radius) ** (np.linspace(0, 1, 17) ** 1.5)
    circle = rings[:, None] * np.exp(2j * np.pi * (np.arange(49) % 48) / 48) - 0.1
    z = (circle + 1 / circle - 2) / chord + 1
    # The map would fold the elements at the cusp.
    z[1::2] = (z[:-1:2] + z[2::2]) / 2
    z[:, [1, 47]] = (z[:, [0, 46]] + z[:, [2, 48]]) / 2
    conditions = {
        "wing": cgns_condition("BCWall", (1, 1), (1, 49)),
        "far": cgns_condition("BCFarfield", (17, 1), (17, 49)),
    }
    write_cgns(here / "m.cgns", {"z": cgns_block([z.real, z.imag], conditions)}, 2)
    here.hexflux("import", "m.cgns", "m.pyfrm", "--coarsen", 2)
    return 8 * np.pi * radius / chord


def write_case(here, stream, others=None):
    lines = []
    for name, keys in ({"free-stream": stream} | (others or {})).items():
        lines += [f"[{name}]", *(f"{key} = {value}" for key, value in keys.items())]
    (here / "c.ini").write_text("\n".join(lines) + "\n")


def answer_in(summary, label="answer"):
    line = re.search(rf"^{label} +(.*)", summary, re.M)[1]
    return {figure.split()[0]: float(figure.split()[1]) for figure in line.split(", ")}
