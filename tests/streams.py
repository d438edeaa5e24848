"""Writes cases that have a [free-stream], and reads the answer in a run's summary."""

import re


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


def write_case(here, stream, others=None):
    lines = []
    for name, keys in ({"free-stream": stream} | (others or {})).items():
        lines += [f"[{name}]", *(f"{key} = {value}" for key, value in keys.items())]
    (here / "c.ini").write_text("\n".join(lines) + "\n")


def answer_in(summary, label="answer"):
    line = re.search(rf"^{label} +(.*)", summary, re.M)[1]
    return {figure.split()[0]: float(figure.split()[1]) for figure in line.split(", ")}
