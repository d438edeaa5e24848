"""sweep and study: their tables, their starts, their failures and their errors."""

import csv
import re

import numpy as np
import pytest
from test_python import _in_folder  # noqa: F401
from test_steady import FAR, FORCES, channel, sets

import hexflux
from support import (
    BAD_INPUT,
    CHECKPOINTED,
    NOT_CONVERGED,
    STEADY,
    TIME,
    WRITER,
    integrals,
    sanitized,
    table,
    thorough,
)

SPEEDS = "--set=constants.speed=0.2:0.4:0.1"


def at_any_speed(here):
    changes = {"constants": {"speed": 0.4}, "soln-ics": {"u": "speed"}}
    changes["soln-bcs-xlo"] = FAR | {"u": "speed*y*(2 - y)"}
    changes["soln-bcs-xhi"] = FAR | {"u": "speed"}
    return channel(here, changes)


def series(here, verb, *flags, mesh="m.msh", **options):
    text = here.hexflux(verb, *mesh.split(), "c.ini", *flags, **options)
    if not (here / f"{verb}.csv").exists():
        return text, {}
    with (here / f"{verb}.csv").open() as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file))}
    return text, columns


def sweep(here, *flags, **options):
    return series(here, "sweep", *flags, **options)


def numbers(cells):
    return np.array(cells, float)


@pytest.mark.parametrize("ranks", [sanitized(0), 2])
def test_a_sweep_gives_what_single_runs_do_in_fewer_steps(here, ranks):
    _, swept = sweep(at_any_speed(here), SPEEDS, "-f", "fx=px+vx", ranks=ranks)
    assert list(swept)[:4] == ["constants.speed", "cl", "cd", "fx"]
    assert swept["constants.speed"] == ["0.2", "0.3", "0.4"]
    assert swept["status"] == ["converged"] * 3
    assert not here.names("*.pyfrs")
    text = here.run()
    forces = table(here / "forces.csv")[-1]
    assert float(swept["fx"][2]) == pytest.approx(forces["px"] + forces["vx"], rel=1e-6)
    assert float(swept["cd"][2]) == pytest.approx(float(re.search(r"cd ([^,\s]+)", text)[1]), 1e-5)
    assert int(swept["steps"][2]) < forces["step"] / 1.5
    for folder, steps in zip(swept["folder"], swept["steps"]):
        assert list(table(here / folder / "forces.csv")["step"]) == list(range(int(steps) + 1))
        assert "converged" in (here / folder / "point.log").read_text()
    own = here.snapshot("sweep/speed=0.4/out")
    np.testing.assert_allclose(own.values, here.snapshot("out").values, atol=1e-6)


def test_points_that_fail_are_marked_and_passed_over(here):
    flags = ("--set=constants.mu=0.02,-1,0.03", "--set=constants.speed=0.3,0.4")
    text, swept = sweep(at_any_speed(here), *flags, code=NOT_CONVERGED)
    assert swept["constants.speed"] == ["0.3", "0.4"] * 3
    assert swept["status"] == ["converged"] * 2 + ["bad-input"] * 2 + ["converged"] * 2
    assert "mu=0.02_speed=0.3/out" in (here / swept["folder"][4] / "point.log").read_text()
    assert np.isnan(numbers(swept["cd"][2:4])).all()
    assert "mu = -1" in text

    flags = ("--set=constants.speed=0.2,0.4", f"--set={TIME}.max-steps=2")
    text, swept = sweep(here, *flags, code=NOT_CONVERGED)
    assert swept["status"] == ["max-steps"] * 2
    assert np.isnan(numbers(swept.get("cd", "nan"))).all()
    _, swept = sweep(here, flags[0], "--resume")
    assert swept["status"] == ["converged"] * 2


def test_a_point_that_its_neighbour_misleads_starts_again(here):
    sweep(at_any_speed(here), "--set=constants.speed=0.2,")
    (here / "sweep/speed=0.2/out.pyfrs").write_text("damaged")
    text, swept = sweep(here, SPEEDS, "--resume")
    assert swept["status"] == ["converged"] * 3
    assert text.count("starts again from the initial conditions") == 1


def test_a_chain_of_jobs_writes_the_table_of_one(here):
    _, whole = sweep(at_any_speed(here), SPEEDS, "--set=solver.order=3")
    assert (numbers(whole["cd-error"]) > 0).all()
    first = (here / "sweep.csv").read_text()
    flags = (SPEEDS, "--set=solver.order=3")
    (here / "hexflux.stop").touch()
    _, begun = sweep(here, *flags, code=CHECKPOINTED)
    assert begun["status"] == ["stopped"]
    assert (here / "previous-1/sweep.csv").read_text() == first
    assert here.names("sweep/speed=0.2/previous-1/*") == ["forces.csv", "out.pyfrs"]
    for _ in range(int(whole["steps"][0]) - 3):
        sweep(here, *flags, "--resume", "--walltime=0", code=CHECKPOINTED)
    _, resumed = sweep(here, *flags, "--resume")
    assert resumed | {"seconds": 0} == whole | {"seconds": 0}

    stamp = (here / "sweep/speed=0.4/out.pyfrs").stat().st_mtime_ns
    assert sweep(here, *flags, "--resume")[1] == resumed
    assert (here / "sweep/speed=0.4/out.pyfrs").stat().st_mtime_ns == stamp
    assert here.names("previous-*") == ["previous-1"]


def test_resuming_runs_again_what_has_changed(here):
    _, before = sweep(at_any_speed(here), SPEEDS)
    text, after = sweep(here, SPEEDS, "--resume", "--set=constants.mu=0.04")
    assert text.count("have changed") == 3
    assert (numbers(after["cd"]) > 1.2 * numbers(before["cd"])).all()
    assert list(table(here / "previous-1/sweep.csv")["cd"]) == list(numbers(before["cd"]))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("verb", "flags", "message"),
    [
        ("sweep", ["--set=constants.speed=1"], "nothing to sweep"),
        ("sweep", ["--set=constants.sped=1,2"], "every point would be the same"),
        ("sweep", ["--set=solver.ordre=1,2"], "every point would be the same"),
        ("sweep", ["--set=constants.speed=1:2"], "FIRST:LAST:STEP"),
        ("sweep", [SPEEDS, "--set=constants.speed=1"], "twice"),
        ("sweep", [SPEEDS, f"--set={FORCES}.file=../f.csv"], "outside its own folder"),
        ("sweep", [SPEEDS, "--out=table"], "must end in .csv"),
        ("study", ["--orders=3,2"], "rising orders"),
        ("study", ["--orders=2:3", "--refine=1"], "only one of"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(here, verb, flags, message):
    text, _ = series(at_any_speed(here), verb, *flags, code=BAD_INPUT)
    assert message in text
    assert here.names("*") == ["c.ini", "m.msh"]


def test_runs_in_time_start_from_their_own_initial_state(here):
    here.box(3, 3)
    changes = {"constants": {"a": 1}, "soln-ics": {"rho": "a"}, TIME: {"tend": 0.15}}
    here.ini(changes | integrals(mass="rho", time="t"), dims=2)
    text, swept = sweep(here, "--set=constants.a=1,2")
    area = 4 * np.pi**2
    assert swept["status"] == ["finished"] * 2
    assert numbers(swept["int-mass"]) == pytest.approx([area, 2 * area])
    assert (numbers(swept["int-mass-sampling"]) < 1e-9).all()
    assert np.isnan(numbers(swept["int-time"])).all()
    assert "time has no mean" in text
    _, swept = sweep(here, "--set=constants.a=1,2", "--resume", "--last-row", *sets(TIME, tend=0.3))
    assert numbers(swept["int-time"]) == pytest.approx([0.3 * area] * 2)
    assert "sampling alone" in here.hexflux("stats", "sweep/a=1/integral.csv")
    _, swept = sweep(
        here, *sets(TIME, dt="5,0.01", tend=10), *sets(WRITER, dt_out=10), code=NOT_CONVERGED
    )
    assert swept["status"] == ["blew-up", "finished"]

    here.ini(dims=2)
    assert "writes none" in series(here, "study", code=BAD_INPUT)[0]


def forced_channel(here, mesh="m.msh", cells=3):
    """A force that grows as exp(3y) drives a flow whose integral is known."""
    here.hexflux("box", 1, cells, mesh, "--lower", 0, "--upper", 1, "--periodic", "x")
    wall = {"type": "no-slp-isot-wall", "cpTw": 3.5}
    sections = {TIME: STEADY | {"tolerance": 1e-11}, WRITER: {"dt-out": None, "basename": "out"}}
    sections |= {"soln-ics": {"rho": 1, "u": 0, "v": 0, "p": 1}}
    sections |= {"soln-bcs-ylo": wall, "soln-bcs-yhi": wall}
    sections |= {"solver-plugin-source": {"rhou": "0.1*mu*exp(3*y)"}}
    here.ini(sections | integrals(flow="u"), dims=2)
    return 0.1 / 9 * ((1 + np.e**3) / 2 - (np.e**3 - 1) / 3)


@pytest.mark.parametrize(
    ("mesh", "flags", "column", "expected"),
    [
        ("m.msh", ["--refine=2"], "elements", ["3", "12", "48"]),
        sanitized("m.pyfrm", ["--refine=2"], "elements", ["3", "12", "48"]),
        thorough("m.msh", [], "order", ["2", "3", "4"]),
    ],
)
def test_a_studys_bars_hold_the_exact_flow(here, mesh, flags, column, expected):
    exact = forced_channel(here, mesh)
    text, study = series(here, "study", "-f", "int-flow", *flags, mesh=mesh)
    assert study[column] == expected
    errors, bars = abs(numbers(study["int-flow"]) - exact), numbers(study["int-flow-error"])
    assert (errors <= bars).all()
    assert (bars[:-1] <= 5 * errors[:-1]).all()
    assert bars[-1] < errors[-2]
    assert re.search(r"^answer .*flow \S+ \+- ", text, re.M)


def test_a_study_carries_each_solution_to_the_next_mesh(here):
    at_any_speed(here)
    here.hexflux("import", "m.msh", "fine.pyfrm", "--refine", 1)
    text, study = series(here, "study", mesh="m.msh fine.pyfrm", ranks=2)
    assert int(study["steps"][1]) < int(study["steps"][0])
    change = abs(np.diff(numbers(study["cd"])))
    assert float(study["cd-error"][1]) == pytest.approx(change, rel=0.01)
    assert "from two values" in text
    text, _ = series(here, "study", mesh="fine.pyfrm m.msh", code=BAD_INPUT)
    assert "from the coarsest" in text


def test_a_runs_summary_estimates_its_error_from_order_two(here):
    def drag(line):
        return float(re.search(rf"^{line} .*cd (?:\+- )?([^,\s]+)", text, re.M)[1])

    text = at_any_speed(here).run()
    assert "estimate  of the discretisation's error is not known" in text
    lower = drag("answer")
    text = here.run("--set=solver.order=3")
    assert drag("estimate") == pytest.approx(9 / 7 * abs(drag("answer") - lower), rel=0.1)


@pytest.mark.usefixtures("_in_folder")
def test_python_gives_the_tables(here):
    at_any_speed(here)
    keys = {"constants.speed": np.array([0.2, 0.4]), f"{FORCES}.morigin": ["(0, 1)"]}
    polar = hexflux.sweep("m.msh", "c.ini", keys | {"constants.mu": 0.03}, fields=["mvz"])
    assert list(polar["status"]) == ["converged"] * 2
    assert list(polar["constants.speed"]) == [0.2, 0.4]
    assert list(polar[f"{FORCES}.morigin"]) == ["(0, 1)"] * 2
    assert polar["mvz"][1] == hexflux.history(f"{polar['folder'][1]}/forces.csv")["mvz"][-1]
    study = hexflux.study("m.msh", "c.ini", orders=[2, 3], out="a b/orders.csv")
    assert list(study["order"]) == [2, 3]
    assert study["cd-error"][0] > study["cd-error"][1] > 0
