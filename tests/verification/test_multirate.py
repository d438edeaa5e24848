"""Elements that take different steps."""

import re

import h5py
import numpy as np
import pytest

from support import BLOW_UP, CHECKPOINTED, MULTIRATE, TIME, WRITER, integrals

EULER = {
    "solver": {"system": "euler"},
    "solver-interfaces": {"ldg-beta": None, "ldg-tau": None},
}
TOTALS = integrals(mass="rho", momentum="rho*u", energy="2.5*p + rho*(u*u + v*v)/2")
WALLS = {f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi")}


def graded(here, *flags):
    """Large enough that levels pay for their launches on a CPU."""
    here.box(48, 32, "--stretch", "0,2.3", *flags)


def levels_in(text):
    return [int(count) for count in re.findall(r"^levels .*?(\d+) levels?\b", text, re.M)]


def test_a_uniform_flow_stays_uniform_on_a_curved_mesh(here):
    graded(here, "--curve", 0.2)
    uniform = {"rho": 1, "u": 0.5, "v": -0.25, "p": 1}
    here.ini({"soln-ics": uniform, TIME: MULTIRATE | {"tend": 0.05}, WRITER: {"dt-out": 1}}, dims=2)
    assert levels_in(here.run())[0] > 3
    assert abs(here.snapshot("out-1").values - here.snapshot("out-0").values).max() < 1e-12


@pytest.mark.quick
@pytest.mark.parametrize("changes", [{}, EULER], ids=["viscous", "euler"])
def test_levels_conserve_and_agree_with_one_step_for_all(here, changes):
    graded(here)
    case = changes | TOTALS | {WRITER: {"dt-out": 9}}
    here.ini(case | {TIME: MULTIRATE | {"tend": 0.12}}, dims=2)
    text = here.run()
    assert levels_in(text)[0] > 2
    found, totals = here.snapshot("out-1"), here.rows()[:, 1:]
    np.testing.assert_allclose(totals, np.broadcast_to(totals[0], totals.shape), rtol=2e-14)
    assert found.time == 0.12

    single = here.run("--set", f"{TIME}.scheme=rk45")
    assert abs(found.values - here.snapshot("out-1").values).max() < 5e-4
    work = [int(re.search(r"(\d+) right-hand", log)[1]) for log in (text, single)]
    assert work[0] < work[1]


def test_a_wave_keeps_its_order_in_space_across_levels(here):
    wave = {"rho": "1 + 0.2*sin(x + 2*y)", "u": 0.5, "v": 0.75, "p": 1}
    error = integrals(10**6, error="(rho - 1 - 0.2*sin(x + 2*y - 2*t))^2")
    error["soln-plugin-integrate"] |= {"nsteps": 1, "quad-deg": 9}
    time = MULTIRATE | {"tend": 0.5, "cfl": 0.3}
    here.ini(EULER | error | {"soln-ics": wave, TIME: time, WRITER: None}, dims=2)
    errors = []
    for cells in (32, 64):
        here.box(cells, cells, "--stretch", "0,2")
        assert levels_in(here.run("--overwrite"))[0] > 1
        errors.append(np.sqrt(here.rows()[-1, 1]))
    assert np.log2(errors[0] / errors[1]) > 2.7


def test_sound_converges_in_time_across_levels(here):
    graded(here)
    pressure = "(1 + 0.01*sin(x + 2*y))"
    sound = {"rho": f"{pressure}^(1/1.4)", "u": 0.3, "v": 0.2, "p": pressure}
    time = {"scheme": "multirate", "tend": 0.256, "max-levels": 3}
    here.ini(EULER | {"soln-ics": sound, TIME: time, WRITER: {"dt-out": 9}}, dims=2)
    flows = []
    for step in (2e-3, 1e-3, 5e-4):
        assert levels_in(here.run("--overwrite", f"--set={TIME}.dt={step}")) == [3]
        flows.append(here.snapshot("out-1").values)
    changes = abs(np.diff(flows, axis=0)).max(axis=(1, 2, 3))
    # The traces between levels are interpolated linearly, which is of second order.
    assert changes[1] < changes[0] / 3.8
    assert changes[0] < 0.01 * 1e-5


def test_a_shock_keeps_its_speed_and_stays_positive(here):
    # It runs at Mach 3 from coarse cells into fine ones, so the levels have to follow it.
    here.box(64, 16, "--periodic", "y", "--stretch", "2.3,0", "--lower", "-1,0", "--upper", "1,4")
    behind = {"rho": 27 / 7 * 1.4, "u": 20 / 9, "v": 0, "p": 31 / 3}
    start = {
        key: f"{ahead} + ({behind[key]} - {ahead})*(1 - tanh(200*(x + 0.5)))/2"
        for key, ahead in {"rho": 1.4, "u": 0, "v": 0, "p": 1}.items()
    }
    here.ini(
        EULER
        | integrals(mass="rho")
        | {
            "solver": {"system": "euler", "shock-capturing": "entropy-filter"},
            "soln-ics": start,
            "soln-bcs-xlo": {"type": "sup-in-fa"} | behind,
            "soln-bcs-xhi": {"type": "sup-out-fn"},
            TIME: MULTIRATE | {"tend": 0.48},
            WRITER: {"dt-out": 1},
        },
        dims=2,
    )
    assert levels_in(here.run())[0] > 2
    text = here.hexflux("sample", "m.msh", "out-1.pyfrs", "--line", "(0, 1), (1, 1), 1001")
    _, x, _, rho, _, _, p = np.loadtxt(text.splitlines()[1:], delimiter=",").T
    assert x[np.argmin(abs(rho - 3.4))] == pytest.approx(-0.5 + 3 * 0.48, abs=0.005)
    assert min(rho.min(), p.min()) > 0


@pytest.mark.slow
def test_the_same_bits_on_any_ranks_and_across_restarts_as_the_levels_change(here):
    # The sponge comes to be stiff in the coarsest cells, so that the first levels no longer serve.
    graded(here, "--periodic", "x")
    sponge = {"strength": "3000*max(0, min(1, 1000*t - 1))*exp(-9*(x*x + y*y))"}
    mean = {"nsteps": 1, "dt-out": 0.04, "basename": "mean", "avg-s": "grad_u_y"}
    here.ini(
        WALLS
        | integrals(20, mass="rho")
        | {
            "solver-plugin-sponge": sponge | {"rho": 1, "u": 0.5, "v": 0, "p": 1},
            "solver-plugin-forcing": {"mass-flux": 0.5, "file": "forcing"},
            "soln-plugin-fluidforce-ylo": {"nsteps": 20, "file": "force"},
            "soln-plugin-sampler": {"nsteps": 20, "file": "probes", "samp-pts": "(1, 3.1)"},
            "soln-plugin-tavg": mean,
            TIME: MULTIRATE | {"tend": 0.04},
            WRITER: {"dt-out": 0.03},
        },
        dims=2,
    )

    def results():
        with h5py.File(here / "mean.pyfrs") as file:
            found = [file["tavg/p2-quad"][...].tobytes(), here.snapshot("out-2").values.tobytes()]
        return found + [(here / name).read_text() for name in here.names("*.csv")]

    assert len(levels_in(here.run())) > 1
    unbroken = results()
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=2)
    assert results() == unbroken
    here.run("--overwrite", "--walltime", "0s", code=CHECKPOINTED)
    here.run("--resume", "--set", "backend-opencl.blocks=2", ranks=3)
    assert results() == unbroken


def test_every_level_is_balanced_over_the_ranks(here):
    graded(here)
    here.ini({TIME: MULTIRATE | {"tend": 0.01}, WRITER: {"dt-out": 1}}, dims=2)
    here.run(ranks=3)
    with h5py.File(here / "out-0.pyfrs") as file:
        levels = file["hexflux/fields/levels"][:, 0]
    parts = here.snapshot("out-0").parts
    assert levels.max() > 2
    for level in np.unique(levels):
        assert np.ptp(np.bincount(parts[levels == level], minlength=3)) <= 1


@pytest.mark.parametrize(
    "changes",
    [
        {"solver": {"subgrid-model": "vreman", "anti-alias": "flux, surf-flux"}},
        {
            "solver": {"split-form": "ranocha", "shock-capturing": "artificial-viscosity"},
            "solver-artificial-viscosity": {"max-artvisc": 0.001, "s0": 0.01, "kappa": 5},
            "soln-filter": {"nsteps": 8, "alpha": 0.1, "order": 8, "cutoff": 2},
            "backend": {"precision": "single"},
            "backend-opencl": {"loops": "groups"},
        },
    ],
    ids=["lanes", "groups"],
)
def test_stabilisation_agrees_with_one_step_for_all(here, changes):
    graded(here, "--periodic", "x")
    slip = {name: {"type": "symmetry"} for name in WALLS}
    smooth = {"soln-ics": {"v": "0.3*cos(x)*sin(y)", "u": "0.5 + 0.4*sin(x)*cos(y)", "p": 1}}
    time = {TIME: MULTIRATE | {"tend": 0.05}, WRITER: {"dt-out": 1}}
    here.ini(slip | smooth | changes | time, dims=2)
    assert levels_in(here.run("--no-selftest"))[0] > 2
    found = here.snapshot("out-1").values
    here.run("--no-selftest", "--set", f"{TIME}.max-levels=1")
    assert abs(found - here.snapshot("out-1").values).max() < 1e-3


def test_a_small_or_uniform_mesh_takes_rk45s_steps(here):
    here.box(4, 4, "--stretch", "0,1")
    here.ini({TIME: MULTIRATE | {"tend": 1}, WRITER: {"dt-out": 1}}, dims=2)
    assert "1 level" in here.run()
    merged = here.snapshot("out-1")
    here.run("--set", f"{TIME}.scheme=rk45")
    assert here.snapshot("out-1").same_bits(merged)


def test_outputs_and_max_levels_limit_the_cycle(here):
    graded(here)

    def levels(changes):
        here.ini({TIME: MULTIRATE | changes.pop(TIME, {}), WRITER: {"dt-out": 1}} | changes, dims=2)
        return levels_in(here.run("--overwrite", "--set", f"{TIME}.tend=0"))[0]

    free = levels({})
    assert 1 < levels({TIME: {"max-levels": free - 1}}) < free
    assert levels({WRITER: {"dt-out": 0.01}}) < free


def test_a_failed_cycle_is_taken_again_shorter(here):
    graded(here)
    here.ini({TIME: MULTIRATE | {"tend": 0.3, "cfl": 4}, WRITER: {"dt-out": 9}}, dims=2)
    assert " 0 rejected" not in here.run()
    fixed = {"scheme": "multirate", "controller": None, "dt": 0.01, "tend": 9}
    here.ini({TIME: fixed, WRITER: {"dt-out": 9}}, dims=2)
    assert "The step is too long" in here.run(code=BLOW_UP)


def test_check_gives_the_levels_and_the_steps(here):
    here.box(300, 300, "--stretch", "0,2.3")
    here.ini({TIME: MULTIRATE, WRITER: {"dt-out": 1}}, dims=2)
    text = here.hexflux("check", "m.msh", "c.ini", ranks=2, env={"HEXFLUX_CACHE": str(here / "c")})
    assert re.search(r"on a GPU, \d levels of .* times sooner than rk45", text)
    assert re.search(r"steps +about \d+ of the finest level", text)
    assert "unknown until hexflux devices --benchmark" in text


def test_another_scheme_is_told_what_multirate_would_gain(here):
    here.box(96, 96, "--stretch", "2,2")
    here.ini({TIME: {"tend": 0}, WRITER: None}, dims=2)
    assert "scheme = multirate, with no dt, would have" in here.run()
    here.box(96, 96)
    assert "multirate" not in here.run()
