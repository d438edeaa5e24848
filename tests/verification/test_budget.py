"""No wall passes mass, and the budget at the end of a run shows what crosses each boundary."""

import numpy as np
import pytest

from sector_meshes import ring, write_mesh
from support import STEADY, TIME, WRITER, budget_in, integrals, sanitized, thorough

UNIT = ("--lower", 0, "--upper", 1)
REST = {"rho": 1, "u": 0, "v": 0, "p": 1}


def couette(here, flux, changes):
    here.box(2, 4, "--periodic", "x", *UNIT)
    walls = {"soln-bcs-ylo": {"type": "no-slp-isot-wall", "cpTw": 3.5}}
    walls["soln-bcs-yhi"] = {"type": "no-slp-isot-wall", "cpTw": 4.2, "u": 0.2}
    common = {"soln-ics": REST, "solver-interfaces": {"riemann-solver": flux}}
    here.ini(common | walls | integrals(10, mass="rho") | changes, dims=2)
    return budget_in(here.run())


@pytest.mark.parametrize("flux", ["roe", *map(thorough, ["hll", "hllc", "roem", "exact"])])
def test_a_sealed_box_with_a_warm_wall_keeps_its_mass(here, flux):
    budget = couette(here, flux, {TIME: {"tend": 1}, WRITER: None})
    assert abs(here.rows()[:, 1] - 1).max() < 1e-13
    assert abs(budget["ylo"][0]) + abs(budget["yhi"][0]) < 1e-17
    assert budget["gained inside"][1] > 0.01
    assert abs(budget["imbalance"]).max() < 1e-13


def test_steady_couette_flow_keeps_its_mass_and_has_its_exact_budget(here):
    budget = couette(here, "roe", {TIME: STEADY})
    assert here.rows()[-1, 1] == pytest.approx(1, rel=1e-12)
    stress, conducted = 0.02 * 0.2, 0.02 / 0.71 * 0.7
    np.testing.assert_allclose(budget["ylo"][1:3], [conducted + stress * 0.1, stress], rtol=1e-3)
    np.testing.assert_allclose(budget["yhi"], -budget["ylo"], atol=1e-5)
    assert abs(budget["imbalance"]).max() < 1e-6


def test_a_faceted_wall_in_the_fixed_frame_passes_no_mass(here):
    write_mesh(here / "m.msh", ring, quarters=4)
    swirl = {"rho": "1 + 0.1*sin(x + 2*y)", "u": "-0.1*y", "v": "0.1*x", "p": "1 + 0.1*sin(3*x)"}
    case = {"solver-frame": {"rotation": 0.1}, "soln-ics": swirl, TIME: {"tend": 0.3}}
    case["soln-bcs-wall"] = {"type": "no-slp-adia-wall", "frame": "fixed"}
    here.ini(case | integrals(10, mass="rho"), dims=2)
    here.run()
    assert np.ptp(here.rows()[:, 1]) < 1e-13


def test_a_velocity_through_a_wall_is_reported_and_carries_its_mass(here):
    budget = couette(
        here, "roe", {"soln-bcs-ylo": {"type": "no-slp-isot-wall", "cpTw": 3.5, "v": 0.01}}
    )
    assert budget["ylo"][0] == pytest.approx(-0.01, rel=0.02)
    crossed = [
        line
        for line in here.hexflux("check", "m.msh", "c.ini", ranks=2).splitlines()
        if "crossed" in line
    ]
    assert len(crossed) == 1
    assert "ylo: the velocity given to this wall has a normal part of up to 0.01," in crossed[0]


@pytest.mark.parametrize("ranks", [sanitized(0), 3])
def test_a_streams_budget_is_its_flux_and_a_source_has_its_own_row(here, ranks):
    here.box(4, 3, "--periodic", "y", "--shape", "mixed", *UNIT)
    stream = REST | {"u": 0.5}
    ends = {f"soln-bcs-{side}": {"type": "far-field"} | stream for side in ("xlo", "xhi")}
    case = {"soln-ics": stream, TIME: {"tend": 1e-9}, "solver-plugin-source": {"E": "2*x"}}
    here.ini(case | ends, dims=2)
    budget = budget_in(here.run(ranks=ranks))
    np.testing.assert_allclose(budget["xhi"], [0.5, 1.8125, 1.25, 0], atol=1e-7)
    np.testing.assert_allclose(budget["xlo"], -budget["xhi"], atol=1e-7)
    np.testing.assert_allclose(budget["gained inside"], [0, 1, 0, 0], atol=1e-7)
    np.testing.assert_allclose(budget["from sources"], [0, 1, 0, 0], atol=1e-7)
    assert abs(budget["imbalance"]).max() < 1e-13
