"""A steady run smooths the square edges that a fast flow turns, and no others."""

import h5py
import numpy as np
import pytest

from mesh_files import write_gmsh
from support import CHECKPOINTED, STEADY, TIME, WRITER, Folder, budget_in

GAP = 0.2


def write_slot(here, lean=0):
    """A duct that steps down to a slot at x = 0. The step's face leans back by this much."""
    xs = np.r_[-np.geomspace(1, 0.02, 6), 0, np.geomspace(0.02, 0.5, 5)]
    ys = np.r_[0, 0.1, 0.15, 0.18, GAP, GAP + np.geomspace(0.02, 0.6, 5)]
    step, lip = 6, 4
    numbers, cells, edges = {}, [], {}
    for i, j in np.ndindex(len(xs) - 1, len(ys) - 1):
        if i >= step and j >= lip:
            continue
        corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
        cell = [numbers.setdefault(corner, len(numbers)) for corner in corners]
        cells.append(cell)
        for k in range(4):
            edge = frozenset((corners[k - 1], corners[k]))
            if edges.pop(edge, None) is None:
                edges[edge] = (cell[k - 1], cell[k])
    groups = {"inlet": [], "outlet": [], "wall": []}
    for edge, nodes in edges.items():
        columns = {i for i, _ in edge}
        name = {0: "inlet", len(xs) - 1: "outlet"}.get(max(columns)) if len(columns) == 1 else None
        groups[name or "wall"].append(nodes)
    points = [(xs[i] - lean * max(ys[j] - GAP, 0), ys[j]) for i, j in numbers]
    write_gmsh(here / "m.msh", points, cells, groups)


def blow(here, back_pressure, lean=0):
    write_slot(here, lean)
    here.ini(
        {
            TIME: STEADY,
            "solver": {"system": "euler", "shock-capturing": "auto"},
            "solver-interfaces": {"riemann-solver": "roe"},
            "soln-ics": {"rho": 1, "u": 0.1, "v": 0, "p": 0.95},
            "soln-bcs-inlet": {"type": "sub-in-ftpttang", "pt": 1, "cpTt": 3.5, "theta": 0},
            "soln-bcs-outlet": {"type": "sub-out-fp", "p": back_pressure},
            "soln-bcs-wall": {"type": "slp-adia-wall"},
            WRITER: {"dt-out": None, "basename": "out"},
        },
        dims=2,
    )


def edge_levels(here, name="out"):
    with h5py.File(here / f"{name}.pyfrs") as file:
        field = file.get("hexflux/fields/edge-levels")
        return np.zeros(1) if field is None else field[...].ravel()


def test_a_slot_with_a_square_lip_chokes(here):
    blow(here, 0.3)
    summary = here.run()
    ideal = GAP * np.sqrt(1.4) / 1.2**3
    # The jet contracts, as it does through a slit, whose coefficient is 0.85 (Frankl, 1947).
    assert budget_in(summary)["outlet"][0] / ideal == pytest.approx(0.85, abs=0.02)
    levels = edge_levels(here)
    assert np.count_nonzero(levels == 0.5) == 2
    assert 2 < np.count_nonzero(levels) < len(levels) / 2
    assert "after 1 step\n" in here.hexflux("restart", "m.msh", "out.pyfrs")


def test_the_same_bits_on_any_ranks_and_across_a_checkpoint(here):
    blow(here, 0.3)
    here.run(ranks=3)
    chain = Folder(here / "chain")
    words = ["run", "../m.msh", "../c.ini", "--resume"]
    for _ in range(12):
        chain.hexflux(*words, "--walltime", "0s", code=CHECKPOINTED)
    assert edge_levels(chain, "c-checkpoint").any()
    chain.hexflux(*words, ranks=2)
    assert chain.snapshot("out").same_bits(here.snapshot("out"))


@pytest.mark.parametrize(("back_pressure", "lean"), [(0.97, 0), (0.3, 1.5)], ids=["slow", "ramp"])
def test_other_edges_are_left_alone(here, back_pressure, lean):
    blow(here, back_pressure, lean)
    here.run()
    assert not edge_levels(here).any()


def test_a_round_of_adaptation_starts_with_its_edges_smoothed(here):
    blow(here, 0.3)
    summary = here.run("--set=solver.order=3", "--set=solver-adapt.tolerance=0.5")
    assert "round 2 " in summary
    assert "does not converge" not in summary.split("round 3 ")[0]


def test_adaptation_meets_its_tolerance_with_the_edges_smoothed(here):
    # Without viscosity the jet's edge gets ever thinner, and a fine mesh finds no steady flow.
    blow(here, 0.3)
    keys = ["solver.system=navier-stokes", "constants.mu=5e-4", "solver.order=3"]
    summary = here.run("--set=solver-adapt.tolerance=0.01", *(f"--set={key}" for key in keys))
    assert "adapted   to within 0.01" in summary
    assert "does not converge" not in summary
    assert edge_levels(here).any()
