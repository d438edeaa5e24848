"""[solver-adapt], in time and in steady runs."""

import re
import subprocess

import numpy as np
import pytest

from streams import answer_in, joukowski, write_case
from support import (
    BAD_INPUT,
    CHECKPOINTED,
    MULTIRATE,
    STEADY,
    TIME,
    WRITER,
    integrals,
    solution_in,
    table,
    wait_for,
)

ADAPT = "solver-adapt"
TOLERANCE = 1e-4
SPOT = "1 + 0.2*exp(8*(cos(x + 1.5 - 0.5*t) - 1) - 4*y^2)"


def spot_case(here, adapt, others=None, end=4):
    """A dense spot drifts through a curved box."""
    here.box(20, 20, "--curve", 0.05, "--order", 2, "--shuffle")
    case = {
        "solver": {"system": "euler", "order": 3},
        TIME: MULTIRATE | {"tend": end},
        WRITER: {"dt-out": end / 2},
        "soln-ics": {"rho": SPOT.replace("*t", "*0"), "u": 0.5, "v": 0, "p": 1},
        ADAPT: adapt,
    }
    here.ini(case | (others or {}), dims=2)


def points_in(text):
    return [int(count) for count in re.findall(r"^orders .* (\d+) points", text, re.M)]


def test_orders_follow_a_drifting_spot_and_conserve(here):
    totals = integrals(20, error=f"(rho - ({SPOT}))^2", mass="rho", momentum="rho*u")
    mean = {"soln-plugin-tavg": {"nsteps": 1, "dt-out": 8, "basename": "mean", "avg-rho": "rho"}}

    def run(adapt):
        spot_case(here, adapt, totals | mean, end=8)
        text = here.run("--overwrite")
        here.hexflux(
            "sample", "m.msh", "mean.pyfrs", "--line", "(-3, 0), (3, 0), 99", "-o", "s.csv"
        )
        return text, here.rows(), table(here / "s.csv")["rho"]

    _, uniform, uniform_mean = run(None)
    for tolerance, share in ((TOLERANCE, 0.7), (TOLERANCE / 10, 0.8)):
        text, adapted, adapted_mean = run({"tolerance": tolerance})
        assert len(points_in(text)) > 1
        assert max(points_in(text)) < share * 400 * 16
        assert abs(adapted[:, 2:] / adapted[0, 2:] - 1).max() < 1e-13
        # Elements are raised only beyond twice the tolerance, and the spot keeps each one's error.
        added = np.sqrt(adapted[-1, 1]) - np.sqrt(uniform[-1, 1])
        assert added / (2 * np.pi) < 3 * tolerance
        assert np.sqrt(np.mean((adapted_mean - uniform_mean) ** 2)) < 3 * TOLERANCE


def test_the_choices_are_the_same_on_any_ranks_and_across_a_restart(here):
    mean = {"soln-plugin-tavg": {"nsteps": 3, "dt-out": 4, "basename": "mean", "avg-rho": "rho"}}
    spot_case(here, {"tolerance": TOLERANCE, "start-until": 0.2}, mean)

    def results():
        return np.hstack(
            [solution_in(here / "out-2.pyfrs")[0], *solution_in(here / "mean.pyfrs", "tavg")]
        )

    text = here.run()
    assert "with rusanov, order 2" in text
    assert "from t = 0.2: order 3" in text
    whole = results()
    assert points_in(here.run("--overwrite", ranks=3)) == points_in(text)
    assert np.array_equal(results(), whole)
    assert points_in(here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=2))
    assert np.array_equal(results(), whole)


def test_max_points_caps_every_choice(here):
    spot_case(here, {"tolerance": 1e-6, "max-points": 2500})
    counts = points_in(here.run())
    assert counts
    assert 2000 < counts[-1] <= max(counts) <= 2500


def test_sound_that_starts_in_a_quiet_gas_is_not_cut_off(here):
    source = {"solver-plugin-source": {"E": "0.02*exp(-8*(x^2 + y^2))*sin(6*max(0, t - 2))"}}
    probe = {"soln-plugin-sampler": {"dt-out": 0.05, "samp-pts": "[(2.2, 1)]", "file": "probe.csv"}}
    at_rest = {"soln-ics": {"rho": 1, "u": 0.5, "v": 0, "p": 1}}

    def sound(adapt):
        spot_case(here, adapt, source | probe | at_rest, end=5)
        return here.run("--overwrite"), table(here / "probe.csv")["p"] - 1

    text, adapted = sound({"tolerance": 1e-6})
    assert points_in(text)[0] < 0.5 * 400 * 16
    uniform = sound(None)[1]
    assert abs(adapted - uniform).max() < 0.02 * abs(uniform).max()


def aerofoil_case(here, **adapt):
    joukowski(here, far=5)
    stream = {"mach": 0.2, "alpha": 6, "reynolds": 500}
    write_case(
        here, stream, {"solver": {"order": 3}, ADAPT: adapt, WRITER: {"basename": "c-steady"}}
    )
    return "run", "m.pyfrm", "c.ini", "--overwrite"


def estimates_in(text):
    line = re.search(r"^estimate +(.*)", text, re.M)[1]
    return {figure.split()[0]: float(figure.split()[3]) for figure in line.split(", ")}


@pytest.mark.slow
def test_a_steady_run_meets_its_tolerance_and_bounds_its_error(here):
    closer = answer_in(here.hexflux(*aerofoil_case(here, tolerance=0.003)))
    run = aerofoil_case(here, tolerance=0.01)
    text = here.hexflux(*run)
    answer, estimates = answer_in(text), estimates_in(text)
    for name in ("cl", "cd"):
        assert abs(answer[name] - closer[name]) < estimates[name] < 0.01 * answer[name]
    assert "halvings" in here.hexflux("info", "c-steady.pyfrs")
    assert "nothing to do" in here.hexflux(*run[:-1], "--resume")

    whole = solution_in(here / "c-steady.pyfrs")
    here.hexflux(*run, ranks=2)
    assert np.array_equal(solution_in(here / "c-steady.pyfrs"), whole)


@pytest.mark.thorough
def test_a_steady_run_returns_to_its_last_round_when_halves_of_a_cusp_fail(here):
    text = here.hexflux(*aerofoil_case(here, tolerance=0.001), ranks=2)
    assert "not met for cl, since the flow does not converge on the next round's mesh" in text
    points, lift = re.findall(r"^round \d+ +(\d+) points, .* cl (\S+)", text, re.M)[-1]
    assert answer_in(text)["cl"] == pytest.approx(float(lift), rel=1e-5)
    assert solution_in(here / "c-steady.pyfrs")[0].size == int(points)


@pytest.mark.thorough
def test_a_passage_adapts_at_its_ends_too(here):
    here.hexflux("init", "impeller", ".")
    subprocess.run(["gmsh", "-2", "-order", "3", "impeller.geo"], cwd=here.path, check=True)
    run = ("run", "impeller.msh", "impeller.ini", "--overwrite", "--set")
    closer = answer_in(here.hexflux(*run, "solver.order=4"))["loss"]
    text = here.hexflux(*run, f"{ADAPT}.tolerance=0.005")
    assert abs(answer_in(text)["loss"] - closer) < estimates_in(text)["loss"] < 0.005 * closer
    assert answer_in(text, "estimate") == answer_in(text)


def test_a_steady_run_resumes_its_rounds(here):
    run = aerofoil_case(here, tolerance=0.003)
    with open(here / "log", "w") as log:
        process = here.start(*run, stdout=log)
        wait_for(lambda: "\nround 1" in (here / "log").read_text(), process)
        (here / "hexflux.stop").touch()
        here.finish(process, CHECKPOINTED)
    text = here.hexflux(*run[:-1], "--resume")
    assert "\nround 1" not in text
    assert "adapted   to within 0.003" in text


def test_a_steady_run_says_when_max_points_keeps_it_from_its_tolerance(here):
    text = here.hexflux(*aerofoil_case(here, tolerance=1e-5, **{"max-points": 2400}))
    assert "the tolerance 1e-05 is not met for cl, cd, since max-points" in text
    assert max(map(int, re.findall(r"^round \d+ +(\d+) points", text, re.M))) <= 2400


@pytest.mark.quick
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({ADAPT: {"max-points": 1e6}}, "tolerance"),
        ({ADAPT: {"tolerance": 0.01, "max-points": 10}}, "at the lowest orders that it can take"),
        ({ADAPT: {"tolerance": 0.01, "start-order": 1}}, "needs start-until too"),
        ({ADAPT: {"tolerance": 0.01}, "solver": {"order": 1}}, "nothing to choose at order 1"),
        ({ADAPT: {"tolerance": 0.01}, "solver": {"order": "2.5 + x/9"}}, "must be a number"),
        ({ADAPT: {"tolerance": 0.01}, TIME: STEADY, WRITER: None}, "needs a force coefficient"),
    ],
)
def test_what_cannot_adapt_is_refused(here, changes, message):
    here.box(2, 2)
    here.ini(changes, dims=2)
    assert message in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
