"""Wedges from import --revolve, against exact flows and bodies of revolution."""

import re

import numpy as np
import pytest

from mesh_files import write_gmsh
from support import BAD_INPUT, STEADY, TIME, WRITER, table

HISTORIES = {
    "soln-plugin-flowrate-xhi": {"nsteps": 1, "file": "flow.csv"},
    "soln-plugin-fluidforce-yhi": {"nsteps": 1, "file": "force.csv", "morigin": "(0, 0, 0)"},
}


@pytest.mark.sanitize
@pytest.mark.parametrize("degrees", [[], [30]])
def test_elements_that_meet_the_axis_in_any_way_fill_the_body(here, degrees):
    points = [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1), (3, 1), (4, 1), (3, 0.5), (0, 2)]
    points += [(1, 2), (2, 2)]
    cells = [(0, 1, 4, 3), (2, 4, 1), (4, 2, 5), (6, 5, 2, 8), (8, 7, 6), (3, 4, 10, 9), (4, 5, 11)]
    write_gmsh(here / "m.msh", points, cells, {"axis": [(0, 1), (1, 2)], "end": [(0, 3), (3, 9)]})
    here.hexflux("import", "m.msh", "m.pyfrm", "--rename", "unnamed=wall", "--revolve", *degrees)
    text = here.hexflux("info", "m.pyfrm")
    assert "1 hexahedron, 3 prisms, 3 pyramids and 1 tetrahedron" in text
    assert re.findall(r"boundary +(\w+)", text) == ["end", "wall"]
    angle = np.radians(degrees[0] if degrees else 5)
    # Pappus: the area times the path of its centroid. The tip of a cone is no polynomial.
    moment = 0
    for cell in cells:
        x, y = np.array(points)[list(cell)].T
        moment += abs(np.sum((x * np.roll(y, -1) - np.roll(x, -1) * y) * (y + np.roll(y, -1)))) / 6
    assert float(re.search(r"volume ([\d.]+)", text)[1]) == pytest.approx(angle * moment, 1e-4)
    assert float(re.search(r"end: .* area (\S+)", text)[1]) == pytest.approx(2 * angle, 1e-5)
    here.box(2, 2)
    text = here.hexflux("import", "m.msh", "m.pyfrm", "--revolve", code=BAD_INPUT)
    assert "y must not be negative" in text


@pytest.mark.parametrize("shape", ["quad", pytest.param("tri", marks=pytest.mark.thorough)])
def test_a_pipe_has_poiseuilles_flow_and_the_loads_of_the_full_circle(here, shape):
    here.box(8, 3, "--lower", 0, "--upper", "16,1", "--periodic", "none", "--shape", shape)
    here.hexflux("import", "m.msh", "m.pyfrm", "--revolve")
    speed, mu = 0.5, 0.02
    profile = f"{speed}*(1 - y*y - z*z)"
    here.ini(
        {
            TIME: STEADY,
            "solver-interfaces": None,
            WRITER: {"dt-out": None, "basename": "out"},
            "soln-ics": {"rho": 1, "u": 0, "v": 0, "w": 0, "p": 200},
            "soln-bcs-xlo": {"type": "sub-in-frv", "rho": 1, "u": profile, "v": 0, "w": 0},
            "soln-bcs-xhi": {"type": "sub-out-fp", "p": 200},
            "soln-bcs-yhi": {"type": "no-slp-isot-wall", "cpTw": 700},
        }
        | HISTORIES
    )
    assert "Newton" in here.hexflux("run", "m.pyfrm", "c.ini")
    flow, force = table(here / "flow.csv")[-1], table(here / "force.csv")[-1]
    assert flow["area"] == pytest.approx(np.pi, 1e-6)
    assert flow["mass-flow"] == pytest.approx(np.pi * speed / 2, 1e-3)
    # An outlet bears no shear, so the flow departs from Poiseuille's beside it.
    assert force["vx"] == pytest.approx(4 * np.pi * mu * speed * 16, 0.015)
    assert [force[name] for name in ("py", "pz", "vy", "mpy", "mpz")] == [0] * 5
    line = ["--line", "(5, 0, 0), (11, 0.6, -0.6), 7", "-o", "line.csv"]
    here.hexflux("sample", "m.pyfrm", "out.pyfrs", *line)
    at = table(here / "line.csv")
    exact = speed * (1 - at["y"] ** 2 - at["z"] ** 2)
    assert np.allclose(at["u"], exact, rtol=0, atol=3e-3 * speed)
    assert np.polyfit(at["x"], at["p"], 1)[0] == pytest.approx(-4 * mu * speed, 5e-3)


@pytest.mark.thorough
def test_a_nozzle_chokes_at_its_mass_flow(here):
    x, y = np.meshgrid(np.linspace(-4, 4, 17), np.linspace(0, 1, 4), indexing="ij")
    curvature = 1 / 20
    points = np.c_[x.ravel(), (y * (1 + curvature / 2 * x**2)).ravel()]
    n = np.arange(x.size).reshape(x.shape)
    cells = np.stack([n[:-1, :-1], n[1:, :-1], n[1:, 1:], n[:-1, 1:]], -1).reshape(-1, 4)
    lines = {"xlo": n[0], "xhi": n[-1], "yhi": n[:, -1]}
    write_gmsh(here / "m.msh", points, cells, {k: np.c_[v[:-1], v[1:]] for k, v in lines.items()})
    here.hexflux("import", "m.msh", "m.pyfrm", "--curve", "yhi", "--revolve")
    here.ini(
        {
            "solver": {"system": "euler"},
            TIME: STEADY,
            "solver-interfaces": None,
            WRITER: None,
            "soln-ics": {"rho": "0.6 - x/10", "u": "1 + x/5", "v": 0, "w": 0, "p": "0.5 - x/10"},
            "soln-bcs-xlo": {
                "type": "sub-in-ftpttang",
                "pt": 1,
                "cpTt": 3.5,
                "theta": 0,
                "phi": 90,
            },
            "soln-bcs-xhi": {"type": "sup-out-fn"},
            "soln-bcs-yhi": {"type": "slp-adia-wall"},
        }
        | HISTORIES
    )
    assert "Newton" in here.hexflux("run", "m.pyfrm", "c.ini")
    # Sauer's correction for the throat's curvature is 6e-5.
    choked = np.pi * 1.4**0.5 / 1.2**3 * (1 - 2.4 / 96 * curvature**2)
    assert table(here / "flow.csv")["mass-flow"][-1] == pytest.approx(choked, 1e-3)
