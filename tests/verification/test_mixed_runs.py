"""Plugins, sources, controllers and stabilisation, on meshes of several shapes."""

import re

import numpy as np
import pytest

from gallery_figures import sod_density
from support import ADAPTIVE, BLOW_UP, TIME, WRITER, integrals, solution_in

MIXED = ("--shape", "mixed")
AUTOMATIC = {"controller": None, "dt": None}
MULTIRATE = AUTOMATIC | {"scheme": None}
TOTALS = {"mass": "rho", "momentum": "rho*u", "energy": "2.5*p + rho*(u*u + v*v)/2"}
WALLS = {f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi")}


def values(here, name, group="soln"):
    return solution_in(here / f"{name}.pyfrs", group)


def steps_in(text):
    return int(re.search(r"(\d+) accepted", text)[1])


def histories(here):
    return [(here / name).read_text() for name in here.names("*.csv")]


def assert_conserved(here):
    totals = here.rows()[:, 1:]
    assert len(totals) > 2
    np.testing.assert_allclose(totals - totals[0], 0, atol=2e-14 * abs(totals[0]).max())


def test_probes_forces_and_integrals_are_exact_for_a_polynomial_flow(here):
    here.box(2, 2, *MIXED, "--periodic", "x", "--lower", 0, "--upper", 1, "--shuffle")
    points = np.random.default_rng(1).random((40, 2))
    flow = {"rho": 1, "u": "0.5 + 0.3*y", "v": 0, "p": "1 + y*y"}
    integrands = {"int-pressure": "p", "int-slope": "x*grad_p_y", "nsteps": 1}
    here.ini(
        {f"soln-bcs-{side}": {"type": "sup-out-fn"} for side in ("ylo", "yhi")}
        | {
            "soln-ics": flow,
            TIME: {"tend": 0},
            "soln-plugin-sampler": {
                "nsteps": 1,
                "file": "probes",
                "samp-pts": [tuple(point) for point in points.tolist()],
                "sample-gradients": True,
            },
            "soln-plugin-fluidforce-yhi": {"nsteps": 1, "file": "force"},
            "soln-plugin-flowrate-ylo": {"nsteps": 1, "file": "flow", "quad-deg": 4},
            "soln-plugin-integrate": integrands | {"file": "whole"},
            "soln-plugin-integrate-half": integrands
            | {"file": "half", "quad-deg": 4, "region": "box((-1, -1), (0.5, 2))"},
        },
        dims=2,
    )
    here.run()
    probes = np.genfromtxt(here / "probes.csv", delimiter=",", names=True)
    y = points[:, 1]
    exact = {"u": 0.5 + 0.3 * y, "p": 1 + y * y, "grad_p_y": 2 * y, "grad_u_y": 0.3}
    for name, expected in exact.items():
        np.testing.assert_allclose(probes[name], expected, atol=1e-11)
    np.testing.assert_allclose(here.rows("force.csv")[0, 1:], [0, 2, -0.02 * 0.3, 0], atol=1e-12)
    np.testing.assert_allclose(here.rows("flow.csv")[0, [1, 3, 5]], [0, 1, 1], atol=1e-12)
    np.testing.assert_allclose(here.rows("whole.csv")[0, 1:], [4 / 3, 1 / 2], rtol=1e-12)
    np.testing.assert_allclose(here.rows("half.csv")[0, 1:], [2 / 3, 1 / 8], rtol=1e-12)


def test_every_plugin_has_the_same_bits_on_any_ranks_and_across_a_restart(here):
    here.box(5, 4, *MIXED, "--periodic", "x", "--perturb", 0.15, "--shuffle")
    every = {"nsteps": 2}
    here.ini(
        WALLS
        | {
            "soln-plugin-integrate": every
            | {"file": "layers", "int-u": "u", "norm": 2, "region": "ylo", "region-expand": 1},
            "soln-plugin-sampler": every | {"file": "probes", "samp-line": "(-3, -3), (3, 2), 9"},
            "soln-plugin-fluidforce-ylo": every | {"file": "force"},
            "soln-plugin-residual": every | {"file": "residual"},
            "soln-plugin-tavg": every
            | {"dt-out": 0.04, "basename": "mean", "precision": "double", "avg-a": "t + 0*rho"},
        },
        dims=2,
    )

    def results():
        fields = values(here, "out-2"), values(here, "mean", "tavg")
        return [field.tobytes() for field in fields] + histories(here)

    here.run()
    np.testing.assert_allclose(values(here, "mean", "tavg"), 0.02, rtol=1e-13)
    alone = results()
    flags = ("--overwrite", "--set", "backend-opencl.blocks=2")
    here.hexflux("restart", "m.msh", "out-1.pyfrs", *flags, ranks=3)
    assert results() == alone


def test_the_controllers_find_the_answer_of_a_short_fixed_step(here):
    here.box(4, 4, *MIXED, "--perturb", 0.15)
    here.ini({TIME: {"tend": 1}, WRITER: {"dt-out": 1}}, dims=2)
    steps, fixed = steps_in(here.run()), values(here, "out-1")
    for control, tolerance in ((AUTOMATIC, 1e-4), (ADAPTIVE, 1e-5)):
        here.ini({TIME: control | {"tend": 1}, WRITER: {"dt-out": 1}}, dims=2)
        assert steps_in(here.run("--overwrite")) < steps / 2
        np.testing.assert_allclose(values(here, "out-1"), fixed, atol=tolerance)


@pytest.mark.slow
def test_levels_conserve_agree_with_one_step_for_all_and_ignore_the_ranks(here):
    here.box(48, 32, *MIXED, "--stretch", "0,2.3")
    time = {TIME: MULTIRATE | {"tend": 0.02}, WRITER: {"dt-out": 9}}
    here.ini(integrals(**TOTALS) | time, dims=2)
    assert int(re.search(r"^levels +(\d+) levels", here.run(), re.M)[1]) > 2
    assert_conserved(here)
    alone = values(here, "out-1")
    here.run("--overwrite", ranks=3)
    assert values(here, "out-1").tobytes() == alone.tobytes()
    here.run("--overwrite", "--set", f"{TIME}.scheme=rk45")
    np.testing.assert_allclose(values(here, "out-1"), alone, atol=5e-4)


def test_steps_in_time_leave_a_steady_state_alone(here):
    here.box(4, 4, *MIXED, "--periodic", "none", "--lower", 0, "--upper", 1, "--stretch", 1.2)
    stream = {"rho": 1, "u": 0.4, "v": 0, "p": 1}
    far = {"type": "char-riem-inv"} | stream
    case = {
        "soln-ics": stream,
        "soln-bcs-xlo": far | {"u": "0.4*y*(2 - y)"},
        "soln-bcs-xhi": far,
        "soln-bcs-yhi": {"type": "symmetry"},
        "soln-bcs-ylo": {"type": "no-slp-adia-wall"},
    }
    steady = MULTIRATE | {"formulation": "steady", "tend": None}
    here.ini(case | {TIME: steady, WRITER: {"dt-out": None, "basename": "out"}}, dims=2)
    assert "converged: the residual" in here.run()
    here.ini(case | {TIME: AUTOMATIC | {"tend": 1}, WRITER: {"dt-out": 1, "basename": "t"}}, dims=2)
    here.hexflux("restart", "m.msh", "out.pyfrs", "c.ini")
    assert np.ptp(values(here, "out")[1]) > 0.3
    np.testing.assert_allclose(values(here, "t"), values(here, "out"), atol=1e-7)


def test_a_sponge_a_source_and_the_forcing_act_on_triangles(here):
    here.box(2, 2, "--shape", "tri", "--perturb", 0.15)
    here.ini(
        {
            "soln-ics": {"rho": 1, "u": 0, "v": 0, "p": 10},
            "solver-plugin-sponge": {"strength": 3, "rho": 2, "u": 0, "v": -1, "p": 10},
            "solver-plugin-source": {"rho": 3},
            "solver-plugin-forcing": {"mass-flux": 0.2, "nsteps": 2},
            TIME: {"tend": 1},
            WRITER: {"dt-out": 1},
        },
        dims=2,
    )
    here.run()
    rho, rhou, rhov, _ = values(here, "out-1")
    np.testing.assert_allclose(rho, 3 - 2 * np.exp(-3), rtol=1e-8)
    np.testing.assert_allclose(rhou, 0.2, rtol=1e-8)
    np.testing.assert_allclose(rhov, -2 + 2 * np.exp(-3), rtol=1e-8)


def test_an_outlet_on_several_shapes_is_steered_to_its_mass_flow(here):
    here.box(2, 2, *MIXED, "--periodic", "y", "--lower", 0, "--upper", 1)
    stream = {"rho": 1, "u": 0.2, "v": 0, "p": 1}
    steering = {"mass-flow-rate": 0.25, "alpha": 0.5, "eta": 0.5, "nsteps": 20}
    here.ini(
        {
            "soln-ics": stream,
            "soln-bcs-xlo": {"type": "char-riem-inv"} | stream,
            "soln-bcs-xhi": {"type": "char-riem-inv-mass-flow"} | stream | steering,
            "soln-plugin-flowrate-xhi": {"nsteps": 100, "file": "flow"},
            TIME: {"tend": 5, "dt": 0.01},
            WRITER: None,
        },
        dims=2,
    )
    here.run()
    assert here.rows("flow.csv")[-1, 1] == pytest.approx(0.25, rel=1e-3)


def test_the_entropy_filter_holds_sods_shock_as_on_quads_and_conserves(here):
    side = "(0.5 + 0.5*tanh(1e9*x))"
    here.ini(
        {f"soln-bcs-{side}": {"type": "slp-adia-wall"} for side in ("xlo", "xhi")}
        | integrals(mass="rho", energy=TOTALS["energy"])
        | {
            "solver": {"system": "euler", "order": 3, "shock-capturing": "entropy-filter"},
            "solver-interfaces": {"riemann-solver": "hllc"},
            "soln-ics": {"rho": f"1 - 0.875*{side}", "u": 0, "v": 0, "p": f"1 - 0.9*{side}"},
            TIME: AUTOMATIC | {"scheme": "tvd-rk3", "tend": 0.2},
            WRITER: {"dt-out": 0.2},
        },
        dims=2,
    )

    def error_on(*shape):
        here.box(50, 2, *shape, "--periodic", "y", "--lower", "-0.5,0", "--upper", "0.5,0.04")
        here.run("--overwrite")
        assert_conserved(here)
        line = "(-0.5, 0.01), (0.5, 0.03), 400"
        text = here.hexflux("sample", "m.msh", "out-1.pyfrs", "--line", line)
        _, x, _, rho, _, _, p = np.loadtxt(text.splitlines()[1:], delimiter=",").T
        assert p.min() > 0
        return abs(rho - sod_density(x / 0.2)).mean()

    # Quads that line up with the shock have an advantage that no triangle can.
    errors = error_on(*MIXED), error_on("--perturb", 0.1)
    assert errors[0] < 1.2 * errors[1]


def test_viscous_closures_and_the_modal_filter_conserve_and_dissipate(here):
    here.box(4, 4, "--shape", "tri", "--perturb", 0.1)
    case = integrals(**TOTALS) | {
        "soln-ics": {"u": "0.5*tanh(4*sin(y))", "v": "0.2*sin(2*x)"},
        TIME: {"tend": 0.3, "dt": 0.01},
        WRITER: {"dt-out": 0.3},
    }

    def speed_after(changes):
        here.ini(case | changes, dims=2)
        here.run("--overwrite")
        assert_conserved(here)
        return np.square(values(here, "out-1")[1:3]).mean()

    closures = {
        "solver": {"subgrid-model": "vreman", "shock-capturing": "artificial-viscosity"},
        "solver-artificial-viscosity": {"max-artvisc": 0.05, "s0": 0.01, "kappa": 5},
    }
    modal = {"soln-filter": {"nsteps": 8, "alpha": 1, "order": 8, "cutoff": 1}}
    plain = speed_after({})
    assert speed_after(closures) < 0.995 * plain
    assert speed_after(modal) < 0.995 * plain


def test_a_blow_up_in_a_triangle_is_given_remedies_that_apply_to_it(here):
    here.box(4, 4, "--shape", "tri")
    here.ini({TIME: {"dt": 1, "tend": 100}, WRITER: None}, dims=2)
    text = here.run(code=BLOW_UP)
    assert re.search(r"element +\d+ of m.msh, at position", text)
    assert "The step is too long" in text
    assert "split-form" not in text
