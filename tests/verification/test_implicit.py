"""formulation = implicit."""

import re

import numpy as np
import pytest

from support import (
    BAD_INPUT,
    BLOW_UP,
    IMPLICIT,
    TIME,
    WRITER,
    budget_in,
    integrals,
    solution_in,
    table,
    thorough,
)

WALLS = {f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi")}


def vortex(time):
    swirl = f"(5/(2*pi)*exp((1 - (x - {time})^2 - y^2)/2))"
    heat = f"(1 - {swirl}^2/7)"
    velocity = {"u": f"1 - y*{swirl}", "v": f"(x - {time})*{swirl}"}
    return velocity | {"rho": f"{heat}^2.5", "p": f"{heat}^3.5"}


@pytest.mark.parametrize(
    ("scheme", "order", "dt"),
    [("trbdf2", 2, 1 / 32), ("kvaerno43", 3, 1 / 32), ("esdirk4", 4, 1 / 16)],
)
def test_each_scheme_has_its_order_as_a_vortex_leaves(here, scheme, order, dt):
    here.box(8, 8, "--lower", -2, "--upper", 2, "--periodic", "none")
    sides = ("xlo", "xhi", "ylo", "yhi")
    case = {f"soln-bcs-{side}": {"type": "sup-in-fa"} | vortex("t") for side in sides}
    case |= {"solver": {"system": "euler"}, "soln-ics": vortex(0), WRITER: {"dt-out": 1}}

    def flow(steps):
        here.ini(case | {TIME: steps | {"tend": 1}}, dims=2)
        here.run("--overwrite")
        return solution_in(here / "out-1.pyfrs")

    exact = flow({"dt": 0.002})
    fixed = {"formulation": "implicit", "scheme": scheme}
    errors = [np.linalg.norm(flow(fixed | {"dt": step}) - exact) for step in (dt, dt / 2)]
    assert np.log2(errors[0] / errors[1]) > order - 0.3


@pytest.mark.parametrize("norm", ["default", thorough("pyfr")])
def test_the_error_follows_the_tolerance(here, norm):
    here.box(6, 6)

    def flow(steps):
        here.ini({TIME: steps | {"tend": 2}, WRITER: {"dt-out": 2}}, dims=2)
        here.run("--overwrite")
        return solution_in(here / "out-1.pyfrs")

    exact = flow({"dt": 0.005})
    for tolerance in (1e-3, 1e-5):
        keys = ("step-tolerance",) if norm == "default" else ("atol", "rtol")
        error = flow(IMPLICIT | dict.fromkeys(keys, tolerance)) - exact
        assert np.sqrt(np.mean(error**2)) < 10 * tolerance


def test_the_budget_shows_what_the_solves_leak(here):
    here.box(6, 6, "--curve", 0.1, "--order", 2)
    totals = integrals(mass="rho", momentum="rho*u")

    def leak(keys):
        here.ini({TIME: IMPLICIT | {"tend": 2} | keys, WRITER: None} | totals, dims=2)
        shown = 2 * budget_in(here.run("--overwrite"))["solves' leak"][[0, 2]]
        rows = here.rows()
        assert rows[-1, 1:] - rows[0, 1:] == pytest.approx(shown, rel=1e-4, abs=1e-12)
        return abs(shown / rows[0, 1:]).max()

    assert leak({}) < 1e-5
    assert leak({"nonlinear-rtol": 1e-10}) < 1e-11


def test_the_bits_are_the_same_on_any_ranks_and_across_a_restart(here):
    here.box(4, 6, "--periodic", "x", "--perturb", 0.1, "--shuffle")
    plugins = {
        "solver-plugin-forcing": {"mass-flux": 0.5, "nsteps": 2},
        "soln-plugin-fluidforce-ylo": {"nsteps": 1, "file": "force.csv"},
        "soln-plugin-tavg": {"nsteps": 1, "dt-out": 2, "basename": "mean", "avg-u": "u"},
    }
    here.ini(WALLS | plugins | {TIME: IMPLICIT | {"tend": 2}, WRITER: {"dt-out": 1}}, dims=2)

    def results():
        mean = solution_in(here / "mean.pyfrs", "tavg")
        return (
            solution_in(here / "out-2.pyfrs").tobytes(),
            mean.tobytes(),
            table(here / "force.csv").tobytes(),
        )

    here.run()
    whole = results()
    here.run("--overwrite", ranks=3)
    assert results() == whole
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=2)
    assert results() == whole


def test_a_fixed_step_that_fails_is_shortened_for_a_while(here):
    here.box(6, 6)
    steps = {"formulation": "implicit", "scheme": "trbdf2", "dt": 4, "tend": 40}
    logged = {"soln-plugin-dtstats": {"file": "steps.csv"}}
    here.ini({TIME: steps | {"nonlinear-max-iter": 3}, WRITER: None} | logged, dims=2)
    assert int(re.search(r"(\d+) rejected", here.run())[1]) > 0
    assert table(here / "steps.csv")["dt"][-2] == 4


def test_a_vacuum_ends_the_run_and_keeps_the_last_good_state(here):
    here.box(6, 6)
    apart = {"rho": 1, "u": "20*sin(x)", "v": 0, "p": 1}
    case = {"solver": {"system": "euler"}, "soln-ics": apart, TIME: IMPLICIT | {"tend": 1}}
    here.ini(case, dims=2)
    text = here.run(code=BLOW_UP)
    assert "the implicit step collapsed" in text
    assert "greatest in element" in text
    assert solution_in(here / "c-last-good.pyfrs")[0].min() > 0


@pytest.mark.quick
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({TIME: {"scheme": "trbdf2"}}, "it needs formulation = implicit"),
        ({TIME: IMPLICIT | {"scheme": "rk45"}}, "takes trbdf2, kvaerno43 or esdirk4"),
        ({TIME: IMPLICIT | {"controller": "cfl"}}, "no stability limit"),
        ({TIME: IMPLICIT | {"dt-max": None}}, "it needs dt-max"),
        ({TIME: IMPLICIT | {"atol": 1e-3}}, "rtol"),
        ({TIME: IMPLICIT, "solver-adapt": {"tolerance": 0.01}}, "orders do not adapt"),
        ({TIME: IMPLICIT, "solver": {"shock-capturing": "entropy-filter"}}, "has no derivative"),
        ({TIME: IMPLICIT, "solver-interfaces": {"riemann-solver": "central"}}, "an upwind flux"),
    ],
)
def test_what_cannot_step_implicitly_is_refused(here, changes, message):
    here.box(2, 2, "--periodic", "x")
    here.ini(WALLS | changes, dims=2)
    assert message in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
