"""formulation = steady: its answers, its endings and its files."""

import re

import numpy as np
import pytest

from support import (
    BAD_INPUT,
    BLOW_UP,
    CHECKPOINTED,
    NOT_CONVERGED,
    STEADY,
    TIME,
    WRITER,
    Folder,
    budget_in,
    greatest,
    integrals,
    sanitized,
)

STREAM = {"rho": 1, "u": 0.4, "v": 0, "p": 1}
FAR = {"type": "far-field"} | STREAM
# With this flux, shear and entropy take longer steps than sound.
ROE = {"solver-interfaces": {"riemann-solver": "roe"}}
EXPLICIT = {TIME: {"method": "explicit"}}
METHODS = pytest.mark.parametrize("method", ["newton", "explicit"])
FORCES = "soln-plugin-fluidforce-ylo"


def channel(here, changes=None):
    """Half of a channel, on a graded mesh."""
    here.box(6, 6, "--periodic", "none", "--lower", 0, "--upper", 1, "--stretch", 1.5)
    sections = {
        TIME: STEADY,
        WRITER: {"dt-out": None, "basename": "out"},
        "soln-ics": STREAM,
        "soln-bcs-xlo": FAR | {"u": "0.4*y*(2 - y)"},
        "soln-bcs-xhi": FAR,
        "soln-bcs-yhi": {"type": "symmetry"},
        "soln-bcs-ylo": {"type": "no-slp-adia-wall"},
        FORCES: {"nsteps": 100, "file": "forces.csv"},
    }
    for name, keys in (changes or {}).items():
        sections[name] = None if keys is None else sections.get(name, {}) | keys
    here.ini(sections, dims=2)
    return here


def sets(section, **keys):
    return [f"--set={section}.{key.replace('_', '-')}={value}" for key, value in keys.items()]


def steps_of(text):
    return int(re.search(r"after (\d+) steps", text)[1])


def march(here, tend, *flags):
    """Steps in time from out.pyfrs, to later.pyfrs."""
    flags = (*flags, *sets(TIME, formulation="std", scheme="rk45", tend=tend))
    flags += (*sets(WRITER, basename="later", dt_out=tend), *sets(FORCES, file="later.csv"))
    here.hexflux("restart", "m.msh", "out.pyfrs", *flags)
    return here.snapshot("later")


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"backend-opencl": {"loops": "groups"}} | ROE,
        {"solver-plugin-source": {"rhou": "0.1*(y - rhou)"}, "solver": {"subgrid-model": "vreman"}}
        | ROE,
    ],
    ids=["lanes", "groups", "sources"],
)
@METHODS
def test_steps_in_time_leave_the_steady_state_alone(here, changes, method):
    text = channel(here, changes | {TIME: {"tstart": 2, "method": method}}).run()
    assert "warning" not in text
    assert float(re.search(r"converged: the residual is (\S+)", text)[1]) <= 1e-8
    steady = here.snapshot("out")
    assert steady.time == 2
    assert here.rows("forces.csv")[-1, 3] > 0.01
    later = march(here, 3)
    assert later.time == 3
    np.testing.assert_allclose(later.values, steady.values, atol=1e-7)


def test_anderson_saves_most_steps_and_finds_the_same_flow(here):
    fast = steps_of(channel(here, EXPLICIT).run())
    values = here.snapshot("out").values
    assert steps_of(here.run(*sets(TIME, history=1))) > 2 * fast
    np.testing.assert_allclose(here.snapshot("out").values, values, atol=1e-6)


def test_steps_that_are_too_long_are_shortened(here):
    channel(here, EXPLICIT).run()
    values = here.snapshot("out").values
    for cfl in (1.1, 3):
        here.run(*sets(TIME, cfl=cfl))
        np.testing.assert_allclose(here.snapshot("out").values, values, atol=1e-6)
    assert here.snapshot("out").steps[1] > 0


@METHODS
def test_units_do_not_change_the_residuals(here, method):
    def residuals(text):
        return [float(value) for value in re.findall(r"^residual +(\S+)", text, re.M)]

    limit = sets(TIME, max_steps=5 if method == "newton" else 40, method=method)
    first = residuals(channel(here).run(*limit, code=NOT_CONVERGED))
    dense = STREAM | {"rho": 1e-3, "u": 400, "p": 1e3}
    inlet = dense | {"u": "400*y*(2 - y)"}
    others = {"soln-bcs-xlo": inlet, "solver-interfaces": {"ldg-tau": 100}}
    channel(here, dict.fromkeys(["soln-ics", "soln-bcs-xhi"], dense) | others)
    assert residuals(here.run(*limit, code=NOT_CONVERGED))[-1] == pytest.approx(first[-1], rel=0.01)


@METHODS
def test_a_closed_domain_keeps_its_mass(here, method):
    here.box(1, 6, "--periodic", "x", "--lower", 0, "--upper", 1, "--stretch", "0,1.5")
    wall = {"type": "no-slp-isot-wall", "cpTw": 3.5}
    here.ini(
        {
            TIME: STEADY,
            "soln-ics": {"rho": "1 + y", "u": 0, "v": 0, "p": 1},
            "soln-bcs-ylo": wall,
            "soln-bcs-yhi": wall | {"u": 0.5},
        }
        | integrals(10**6, mass="rho", error="(u - 0.5*y)^2"),
        dims=2,
    )
    here.run(*sets(TIME, method=method))
    first, last = here.rows()[[0, -1]]
    assert last[1] == pytest.approx(first[1], rel=1e-10)
    assert np.sqrt(last[2]) < 1e-5


def test_newtons_method_takes_double_precision(here):
    channel(here).run()
    double = here.snapshot("out")
    assert "which Newton's method needs" in here.run("--set=backend.precision=single")
    assert here.snapshot("out").same_bits(double)


def test_newtons_method_gives_way_where_it_cannot_serve(here):
    walls = {f"soln-bcs-{side}": None for side in ("xlo", "xhi")}
    channel(here, walls).box(2, 2, "--periodic", "x")
    assert "the domain is closed" in here.hexflux("check", "m.msh", "c.ini")
    assert "needs an isothermal wall" in here.run(*sets(TIME, method="newton"), code=BAD_INPUT)


def test_each_step_of_newtons_method_has_its_row_and_shows_the_force(here):
    text = channel(here).run()
    rows = here.rows("forces.csv")
    assert list(rows[:, -1]) == list(range(steps_of(text) + 1))
    assert float(
        re.findall(r" force (\S+) \S+$", text.split("\ny+")[0], re.M)[-1]
    ) == pytest.approx(budget_in(text)["ylo"][2], rel=1e-4)


def test_single_precision_stops_at_its_round_off(here):
    channel(here, EXPLICIT).run()
    double = here.snapshot("out").values
    assert "as far as single precision allows" in here.run("--set=backend.precision=single")
    np.testing.assert_allclose(here.snapshot("out").values, double, atol=1e-4)


@METHODS
def test_same_bits_on_any_ranks_and_blocks_and_across_checkpoints(here, method):
    channel(here, {TIME: {"tolerance": 1e-3, "method": method}}).run()
    unbroken, rows = here.snapshot("out"), (here / "forces.csv").read_text()
    chain = Folder(here / "chain")
    words = ["run", "../m.msh", "../c.ini", "--resume"]
    for ranks in (0, 0, 3):
        chain.hexflux(*words, "--walltime", "0s", code=CHECKPOINTED, ranks=ranks)
    chain.hexflux(*words, "--set=backend-opencl.blocks=2", ranks=2)
    assert chain.snapshot("out").same_bits(unbroken)
    assert (chain / "forces.csv").read_text() == rows
    assert "nothing to do" in chain.hexflux(*words)
    assert "converged:" in chain.hexflux(*words, *sets(TIME, tolerance=1e-5))
    assert chain.snapshot("out+1").steps > unbroken.steps


def test_a_polar_is_a_loop_of_restarts_that_replace_nothing(here):
    channel(here).run()
    start = (here / "out.pyfrs").read_bytes()
    faster = sets("soln-bcs-xlo", u="0.45*y*(2 - y)")
    here.hexflux("restart", "m.msh", "out.pyfrs", *faster, *sets(WRITER, basename="next"))
    text = here.hexflux("restart", "m.msh", "out.pyfrs", *faster, "--overwrite")
    assert "its result goes to out+1.pyfrs" in text
    assert (here / "out.pyfrs").read_bytes() == start
    assert here.snapshot("out+1").same_bits(here.snapshot("next"))
    here.run(*faster, *sets(WRITER, basename="afresh"))
    afresh = here.snapshot("afresh").values
    np.testing.assert_allclose(here.snapshot("next").values, afresh, atol=1e-6)


def test_a_steady_run_may_start_from_steps_in_time_at_another_order(here):
    channel(here).run()
    steady = here.snapshot("out")
    march(here, 0.1, "--set=solver.order=3")
    here.hexflux("restart", "m.msh", "later.pyfrs", "c.ini", *sets(WRITER, basename="again"))
    assert here.snapshot("again").time == 0
    np.testing.assert_allclose(here.snapshot("again").values, steady.values, atol=1e-6)


def test_max_steps_ends_a_run_that_writes_its_state_even_without_a_writer(here):
    text = channel(here, {WRITER: None, TIME: {"max-steps": 33, "method": "explicit"}}).run(
        code=NOT_CONVERGED
    )
    assert "reached max-steps" in text
    assert "may be unsteady" in text
    assert here.snapshot("c-steady").steps == (33, 0)
    assert len(here.rows("forces.csv")) == 2


def test_newtons_method_says_when_a_flow_has_no_steady_state(here):
    """Mass is added, and nothing lets it out."""
    closed = {f"soln-bcs-{side}": None for side in ("xlo", "xhi")}
    wall = {"type": "no-slp-isot-wall", "cpTw": 3.5}
    changes = closed | {"soln-bcs-ylo": wall, "solver-plugin-source": {"rho": 1e-2}}
    channel(here, changes).box(2, 4, "--periodic", "x", "--lower", 0, "--upper", 1)
    text = here.run(code=NOT_CONVERGED)
    assert "has stalled" in text
    assert "may be unsteady" in text


def test_a_flow_without_a_steady_state_stalls(here):
    here.box(2, 2)
    here.ini({TIME: STEADY, "solver-plugin-source": {"E": 1e-4}}, dims=2)
    text = here.run(code=NOT_CONVERGED)
    assert "has stalled" in text
    assert "may be unsteady" in text


def test_a_blow_up_keeps_the_last_good_state(here):
    text = channel(here, {"soln-bcs-xlo": {"type": "sup-in-fa", "u": 300}}).run(code=BLOW_UP)
    assert "shock-capturing" in text
    assert np.isfinite(here.snapshot("c-last-good").values).all()


def reflect_a_shock(here, capturing, time):
    """Mach 2.9, and a shock at 29 degrees (Yee, Warming and Harten, 1985). Returns the summary."""
    here.box(24, 6, "--periodic", "none", "--lower", 0, "--upper", "4,1")
    stream = {"rho": 1, "u": 2.9, "v": 0, "p": 1 / 1.4}
    turned = {"rho": 1.69997, "u": 2.61934, "v": -0.50632, "p": 1.52819}
    here.ini(
        {
            TIME: STEADY | time,
            "solver": {"system": "euler", "shock-capturing": capturing},
            "soln-ics": stream,
            "soln-bcs-xlo": {"type": "sup-in-fa"} | stream,
            "soln-bcs-yhi": {"type": "sup-in-fa"} | turned,
            "soln-bcs-xhi": {"type": "sup-out-fn"},
            "soln-bcs-ylo": {"type": "slp-adia-wall"},
            FORCES: {"nsteps": 100, "file": "forces.csv"},
        }
        | greatest("cpTt/(2.5 + 2.9^2/2) - 1"),
        dims=2,
    )
    text = here.run()
    foot = 1 / np.tan(np.radians(29))
    exact = foot / 1.4 + (4 - foot) * 2.93398
    assert -here.rows("forces.csv")[-1, 2] == pytest.approx(exact, rel=0.01)
    return text


def test_a_shock_reflects_under_the_entropy_filter(here):
    text = reflect_a_shock(here, "entropy-filter", {"force-tolerance": 0.02})
    assert "the forces have settled" in text


def test_automatic_shock_capturing_converges_and_keeps_the_total_enthalpy(here):
    assert "converged: the residual" in reflect_a_shock(here, "auto", {})
    assert here.rows()[-1, 1] < 0.01
    assert "needs Newton's method" in here.run(*sets(TIME, method="explicit"), code=BAD_INPUT)
    in_time = sets(TIME, formulation="std", tend=1)
    assert "auto needs formulation = steady" in here.run(*in_time, code=BAD_INPUT)


def test_automatic_shock_capturing_leaves_a_smooth_flow_alone(here):
    channel(here).run()
    plain = here.snapshot("out").values
    here.run("--set=solver.shock-capturing=auto")
    np.testing.assert_allclose(here.snapshot("out").values, plain, atol=1e-6)


def test_the_ambient_pressure_does_not_count_as_a_force_that_has_settled(here):
    here.box(6, 10, "--periodic", "none", "--lower", 0, "--upper", "1,0.5", "--stretch", "0,4")
    stream = STREAM | {"u": 0.2}
    case = {f"soln-bcs-{side}": FAR | stream for side in ("xlo", "xhi", "yhi")}
    case |= {
        "soln-bcs-ylo": {"type": "no-slp-adia-wall"},
        FORCES: {"nsteps": 10**6, "file": "f.csv"},
    }
    case |= {"constants": {"mu": 2e-6}, "solver": {"shock-capturing": "artificial-viscosity"}}
    case["solver-artificial-viscosity"] = {"max-artvisc": 1e-12, "s0": 1, "kappa": 1}
    here.ini(case | ROE | {TIME: STEADY, WRITER: {"basename": "out"}, "soln-ics": stream}, dims=2)
    # Plain steps converge slowly enough for the forces to end the run.
    plain = sets(TIME, method="explicit", history=1, force_tolerance=0.003)
    assert "the forces have settled to within 0.003" in here.run(*plain)
    drag = here.rows("f.csv")[-1, 3]
    assert "nothing to do" in here.run(*plain, "--resume")
    assert "converged: the residual" in here.run(
        "--resume", *sets(TIME, method="explicit", force_tolerance=0)
    )
    assert drag == pytest.approx(here.rows("f.csv")[-1, 3], rel=0.01)


def test_round_off_is_not_convergence_while_the_budget_is_open(here):
    """The sliding wall has not yet moved the gas at the other."""
    here.box(1, 16, "--periodic", "x", "--lower", 0, "--upper", "0.25,1", "--stretch", "0,2")
    wall = {"type": "no-slp-isot-wall", "cpTw": 250}
    case = {"backend": {"precision": "single"}, "constants": {"mu": 1e-3}} | ROE
    case |= {
        TIME: STEADY | {"max-steps": 20000, "method": "explicit"},
        "soln-ics": STREAM | {"u": 0, "p": 250 / 3.5},
    }
    here.ini(case | {"soln-bcs-ylo": wall, "soln-bcs-yhi": wall | {"u": 1}}, dims=2)
    assert "The budget is out by" in here.run(code=NOT_CONVERGED)


def test_a_first_state_that_is_steady_already_is_called_so(here):
    still = {"soln-bcs-xlo": {"u": 0.4}, "soln-bcs-ylo": {"type": "symmetry"}}
    assert "converged: the first state was steady already" in channel(here, still).run()


def test_what_needs_time_is_refused_by_name(here):
    average = {"nsteps": 1, "dt-out": 1, "basename": "mean", "avg-U": "u"}
    refused = {
        "soln-plugin-tavg": average,
        "soln-plugin-dtstats": {"file": "dt.csv"},
        "soln-filter": {"nsteps": 1, "alpha": 1, "order": 2, "cutoff": 1},
        "solver-plugin-forcing": {"mass-flux": 1},
        "soln-bcs-xlo": {"u": "0.4*tanh(t)"},
        "soln-bcs-xhi": {"type": "char-riem-inv-mass-flow", "mass-flow-rate": 1},
    }
    others = {
        "solver-plugin-source": {"rhou": "sin(t)"},
        "soln-plugin-sampler": {"dt-out": 1, "samp-pts": "[(0.5, 0.5)]", "file": "probe.csv"},
    }
    text = channel(here, refused | others).run(code=BAD_INPUT)
    for section in refused:
        assert f"[{section}] cannot be used with formulation = steady" in text
    assert "a source term or a sponge that depends on t" in text
    assert "give nsteps" in text


@pytest.mark.parametrize(("method", "states"), [("newton", 0.5), ("explicit", 2)])
def test_check_counts_the_historys_memory(here, method, states):
    def kibibytes(history):
        text = here.hexflux("check", "m.msh", "c.ini", *sets(TIME, history=history, method=method))
        assert "steady, to a residual of 1e-08" in text
        assert "no faults found" in text
        return float(re.search(r"memory +(\S+) KiB", text)[1])

    channel(here)
    assert kibibytes(9) - kibibytes(1) >= 8 * states * (36 * 9 * 4 * 8) / 1024 - 1


@pytest.mark.parametrize("is_hdf5", [False, sanitized(True)])
def test_histories_have_the_step_by_which_they_are_drawn_and_cut(here, is_hdf5):
    name = "p.h5" if is_hdf5 else "p.csv"
    probes = {"nsteps": 10, "samp-pts": "[(0.5, 0.5), (0.2, 0.1)]", "file": name}
    probes |= {"file-format": "hdf5", "file-dataset": "probes"} if is_hdf5 else {}
    channel(here, EXPLICIT | {"soln-plugin-sampler": probes})
    here.run(*sets(TIME, max_steps=30), code=NOT_CONVERGED)
    assert (here / "forces.csv").read_text().startswith("t,px,py,vx,vy,step\n")
    text = here.hexflux("stats", "forces.csv", "-f", "vx")
    assert "2 rows, from step = 0 to 30" in text
    assert float(text.split("last")[1].split()[1][:-1]) == pytest.approx(
        here.rows("forces.csv")[1, 3]
    )

    found = []
    for _ in range(2):
        here.hexflux("restart", "m.msh", "out.pyfrs", *sets(TIME, max_steps=100000, tolerance=1e-3))
        here.hexflux("export", "history", name, "p.npy")
        found.append(np.load(here / "p.npy"))
    np.testing.assert_array_equal(*found)
    assert found[0].dtype.names == ("t", "x", "y", "rho", "u", "v", "p", "step")
    last = here.snapshot("out+1").steps[0]
    assert list(found[0]["step"][[0, 1, 2, 3, -1]]) == [0, 0, 10, 10, last]
    assert f"{len(found[0]) // 2} rows, from step = 0 to {last}" in here.hexflux("stats", name)
    here.hexflux("plot", name, "p.svg")
    assert "step" in (here / "p.svg").read_text()


def test_an_outlet_holds_its_pressure_under_the_first_smoothing(here):
    """At a high Reynolds number, where only that smoothing diffuses."""
    here.box(12, 2, "--periodic", "y", "--lower", 0, "--upper", "1,0.1")
    inlet = {"type": "sub-in-ftpttang", "pt": 1, "cpTt": 3.5, "theta": 0}
    case = {"soln-bcs-xlo": inlet, "soln-bcs-xhi": {"type": "sub-out-fp", "p": 0.7}}
    case |= {"constants": {"mu": 1e-7}, "solver": {"shock-capturing": "auto"}, TIME: STEADY}
    case |= {"soln-ics": STREAM | {"u": 1, "p": 0.5}, WRITER: {"dt-out": None, "basename": "out"}}
    case["soln-plugin-flowrate-xhi"] = {"nsteps": 1, "file": "outlet.csv"}
    here.ini(case | ROE, dims=2)
    here.run()
    pressures = here.rows("outlet.csv")[:, 3]
    assert pressures.min() > 0.49
    assert pressures[-1] == pytest.approx(0.7, rel=1e-6)
