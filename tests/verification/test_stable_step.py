"""The estimate of the stable step, and the controller that follows it."""

import numpy as np
import pytest

from support import BLOW_UP, TIME, WRITER

AUTOMATIC = {"controller": None, "dt": None}
STEPS = {"soln-plugin-dtstats": {"file": "steps.csv"}}


def estimate(here):
    return float(here.hexflux("check", "m.msh", "c.ini").split("up to about ")[1].split()[0])


def steps_taken(here):
    return np.loadtxt(here / "steps.csv", delimiter=",", skiprows=1, usecols=2)


@pytest.mark.parametrize(
    ("scheme", "size"), [("rk45", 3), ("rk4", 0.003)], ids=["waves", "viscous"]
)
def test_the_chosen_step_is_stable_and_twice_it_is_not(here, scheme, size):
    here.box(4, 4, "--lower", f"{-size},{-size}", "--upper", f"{size},{size}")
    noise = {"rho": "1 + 0.01*noise(1)", "u": 0.5, "v": "0.01*noise(2)", "p": 1}
    common = STEPS | {"soln-ics": noise, WRITER: None}
    here.ini(common | {TIME: AUTOMATIC | {"scheme": scheme}}, dims=2)
    stable = estimate(here)
    assert "0 rejected" in here.run("--set", f"{TIME}.tend={300 * stable}")
    chosen = steps_taken(here)[0]
    assert chosen == pytest.approx(0.8 * stable, rel=0.005)

    here.ini(common | {TIME: {"scheme": scheme, "dt": 2 * chosen, "tend": 300 * stable}}, dims=2)
    assert "controller = cfl" in here.run("--overwrite", code=BLOW_UP)


def test_without_a_dt_the_answer_is_the_fixed_steps_on_any_ranks(here):
    here.box(6, 6, "--perturb", 0.2)
    here.ini({TIME: {"tend": 1}, WRITER: {"dt-out": 0.5}}, dims=2)
    here.run()
    fixed = here.snapshot("out-2")
    here.ini({TIME: AUTOMATIC | {"tend": 1}, WRITER: {"dt-out": 0.5}}, dims=2)
    here.run("--overwrite")
    automatic = here.snapshot("out-2")
    assert automatic.steps[0] < fixed.steps[0] / 5
    np.testing.assert_allclose(automatic.values, fixed.values, atol=1e-4)
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=3)
    assert here.snapshot("out-2").same_bits(automatic)


def test_a_measurement_finds_the_longer_step_that_a_wall_allows(here):
    here.box(3, 8, "--periodic", "x", "--stretch", "0,2.5")
    walls = {f"soln-bcs-{side}": {"type": "slp-adia-wall"} for side in ("ylo", "yhi")}
    case = STEPS | walls | {"solver": {"system": "euler"}, "soln-ics": {"v": 0}}
    case["solver-interfaces"] = {"riemann-solver": "roe", "ldg-beta": None, "ldg-tau": None}
    here.ini(case | {TIME: AUTOMATIC | {"tend": 4}, WRITER: {"dt-out": 2}}, dims=2)
    assert " 0 rejected" in here.run()
    unbroken, steps = here.snapshot("out-2"), steps_taken(here)
    assert steps[20] > 1.2 * steps[19]

    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=3)
    assert here.snapshot("out-2").same_bits(unbroken)
    here.run("--overwrite", ranks=2)
    assert here.snapshot("out-2").same_bits(unbroken)

    # Other equations may be stiffer, so the measurement does not hold for them.
    before = here.snapshot("out-1").steps[0]
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--set", "constants.gamma=1.4001")
    assert steps_taken(here)[before] < steps[before] / 1.2

    here.run("--set", f"{TIME}.dt={2 * steps[20]}", code=BLOW_UP)
