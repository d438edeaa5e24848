"""What must hold in any case, and needs no other solver's answer.

HEXFLUX_DRAWS sets how many cases scripts/test --thorough draws.
"""

import os
import re

import numpy as np
import pytest

from draws import AMPLITUDE, GAMMA, SI, Units, draw
from support import NOT_CONVERGED, TIME, budget_in, integrals, solution_in, thorough

QUICK_DRAWS = 3
DRAWS = int(os.environ.get("HEXFLUX_DRAWS", 40))
# Few draws suit a mixing plane or sliding faces, so their first ones are added.
STAGES = [seed for seed in range(DRAWS, 160) if draw(seed).joined in ("mixing-plane", "sliding")]
# Enough for an instability to grow from round-off, and for the stiffness to be measured twice.
STEPS = 200
UNIT = Units()


class Result:
    """One run of a draw, in the draw's own units."""

    def __init__(self, here, case, units, disturbed, tend, *flags):
        case.make_mesh(here, units)
        totals = integrals(
            1 if case.scheme == "implicit" else 10,
            mass="rho",
            **({"dye": "rho*dye"} if case.scalar else {}),
        )
        here.ini(case.sections(units, disturbed, tend) | totals, dims=case.dims)
        process = here.start("run", "m.msh", "c.ini", "--overwrite", *flags)
        self.text, _ = process.communicate(timeout=400)
        # A steady run may stall, as long as it says so.
        self.stalled = case.steady and process.returncode == NOT_CONVERGED
        assert process.returncode == 0 or self.stalled, self.text
        self.totals = here.rows()[:, 1 : 2 + case.scalar]
        scales = [1, *[units.speed] * case.dims, units.speed**2, *[1] * case.scalar]
        last = max(here.path.glob("out*.pyfrs"), key=lambda path: path.stat().st_mtime_ns)
        # A turbulence model's variables come last, and show in the flow.
        self.flow = solution_in(last)[: len(scales)]
        self.flow = self.flow / (units.density * np.array(scales)[:, None])

    def distance(self, other):
        return abs(self.flow - other.flow).max()


def uniform_flow(case):
    energy = 1 / (GAMMA * (GAMMA - 1)) + case.mach**2 / 2
    return np.array([1, case.mach, *[0] * (case.dims - 1), energy, *[1] * case.scalar])[:, None]


def stable_step(here, case):
    case.make_mesh(here, UNIT)
    here.ini(case.sections(UNIT, True, 1), dims=case.dims)
    return float(re.search(r"up to about (\S+) at", here.hexflux("check", "m.msh", "c.ini"))[1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [*range(QUICK_DRAWS), *map(thorough, [*range(QUICK_DRAWS, DRAWS), *STAGES])]
)
def test_a_drawn_case_is_conservative_stable_and_free_of_units(here, seed):
    case = draw(seed)
    print(case)
    # Of a total, and of the flow at a point, where it adds up over the steps.
    round_off = 100 * np.finfo(case.precision).eps
    gathered = STEPS * round_off / 2
    tend = STEPS * stable_step(here, case)

    # A wall that turns stirs the gas.
    if not (case.closed and case.rotation):
        uniform = Result(here, case, UNIT, False, tend)
        drift = abs(uniform.flow - uniform_flow(case)).max()
        # The watch lets noise grow from round-off to 1e-8.
        assert drift < max(gathered, 1e-8)

    result = Result(here, case, UNIT, True, tend)
    budget = budget_in(result.text)
    imbalance = abs(budget["imbalance"]).max()
    assert result.stalled or imbalance < (1e-4 if case.steady else 20 * round_off)
    if case.closed and case.scheme == "implicit":
        leak = tend * budget["solves' leak"][[0, -1][: 1 + case.scalar]]
        gained = result.totals[-1] - result.totals[0]
        assert gained == pytest.approx(leak, rel=1e-5, abs=20 * round_off)
    elif case.closed:
        assert abs(result.totals / result.totals[0] - 1).max() < 20 * round_off
    for side, kind in case.sides.items():
        if kind.endswith("wall") or kind == "symmetry":
            assert abs(budget[side][0]) < round_off / 10
            assert not case.scalar or abs(budget[side][-1]) < round_off / 10

    if case.stabilisation == "entropy-filter" or case.orders == "adapted":
        # Where these switch depends on the step and on round-off, so the flow is only bounded.
        assert abs(result.flow - uniform_flow(case)).max() < 20 * AMPLITUDE
        return
    # Round-off may end a solve one iteration sooner, which changes what it leaves.
    exactly = [f"--set={TIME}.nonlinear-rtol=1e-6"] * (case.scheme == "implicit")
    in_unit = Result(here, case, UNIT, True, tend, *exactly) if exactly else result
    in_si = Result(here, case, SI, True, tend, *exactly)
    # Other levels would give some faces to their other sides, which changes the scheme in space.
    levels = re.search(r"^levels +(\d+)", result.text, re.M)
    flags = [f"--set={TIME}.max-levels={levels[1]}"] if levels else []
    flags += [
        f"--set={TIME}." + ("step-tolerance=1e-5" if case.scheme == "implicit" else "cfl=0.29")
    ]
    shorter = Result(here, case, UNIT, True, tend, *flags)
    if result.stalled or in_si.stalled or shorter.stalled:
        pytest.xfail("the steady run stalls")
    assert in_unit.distance(in_si) < max(gathered, 1e-6)
    assert result.distance(shorter) < 0.1 * AMPLITUDE + gathered


def test_the_first_smoothing_fades_from_a_flow_that_has_reached_round_off(here):
    """A sponge makes this draw uniform within a few steps."""
    case = draw(120)
    assert (case.steady, case.sponge, case.stabilisation) == (True, True, "auto")
    assert not Result(here, case, UNIT, True, 1).stalled
