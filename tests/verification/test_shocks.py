"""The entropy filter, on shocks whose answers are known and on ones that strain it."""

import numpy as np
import pytest

from gallery_figures import sod_density
from shu_osher import shu_osher
from support import BLOW_UP, TIME, WRITER, integrals

FILTERED = {"system": "euler", "order": 3, "shock-capturing": "entropy-filter"}
HLLC = {"solver-interfaces": {"riemann-solver": "hllc"}}


def step(left, right, at):
    return f"({left}) + (({right}) - ({left}))*(0.5 + 0.5*tanh(1e9*({at})))"


def until(end, **keys):
    time = {"controller": "cfl", "dt": None, "tend": end} | keys
    return {TIME: time, WRITER: {"dt-out": end}}


def density_error(here, cells, half_length, exact):
    """The mean error in a tube, one element wide, from -half_length to half_length."""
    h = 2 * half_length / cells
    corners = ("--lower", f"{-half_length},0", "--upper", f"{half_length},{10 * h}")
    here.box(cells, 1, "--periodic", "y", *corners)
    here.run("--overwrite")
    snapshot = here.snapshot("out-1")
    x = -half_length + h * (np.arange(cells)[:, None] + (snapshot.points[:, 0] + 1) / 2)
    return abs(snapshot.values[:, 0] - exact(x)).mean()


@pytest.mark.quick
@pytest.mark.parametrize("scheme", ["tvd-rk3", "rk4"])
def test_sods_problem_converges(here, scheme):
    state = {"rho": step(1, 0.125, "x"), "u": 0, "v": 0, "p": step(1, 0.1, "x")}
    walls = {f"soln-bcs-{side}": {"type": "slp-adia-wall"} for side in ("xlo", "xhi")}
    here.ini(
        {"solver": FILTERED, "soln-ics": state} | HLLC | walls | until(0.2, scheme=scheme), dims=2
    )
    errors = [density_error(here, n, 0.5, lambda x: sod_density(x / 0.2)) for n in (50, 200)]
    # PyFR's is about 0.01 on the coarser mesh. A smeared contact keeps the order below 1.
    assert errors[0] < 0.011
    assert errors[0] / errors[1] > 4**0.8


def test_sods_problem_along_any_axis_in_3d(here):
    cells, densities = 50, []
    for axis, name in enumerate("xyz"):
        counts = np.roll([cells, 1, 1], axis).tolist()
        across = "xyz".replace(name, "")
        here.box(*counts, "--periodic", across, "--lower", -0.5, "--upper", 0.5)
        state = {"rho": step(1, 0.125, name), "u": 0, "v": 0, "w": 0, "p": step(1, 0.1, name)}
        walls = {f"soln-bcs-{name}{side}": {"type": "slp-adia-wall"} for side in ("lo", "hi")}
        here.ini({"solver": FILTERED, "soln-ics": state} | HLLC | walls | until(0.2))
        here.run("--overwrite", ranks=2 if name == "z" else 0)
        snapshot = here.snapshot("out-1")
        along = -0.5 + (np.arange(cells)[:, None] + (snapshot.points[:, axis] + 1) / 2) / cells
        assert abs(snapshot.values[:, 0] - sod_density(along / 0.2)).mean() < 0.011
        densities.append(np.sort(snapshot.values[:, 0]))
    np.testing.assert_allclose(densities[1:], [densities[0]] * 2, rtol=1e-9)


def test_shu_and_oshers_problem_converges(here):
    inflow = {"rho": 3.857143, "u": 2.629369, "v": 0, "p": 10.33333}
    still = {"rho": "1 + 0.2*sin(5*x)", "u": 0, "v": 0, "p": 1}
    here.ini(
        {
            "solver": FILTERED,
            "soln-ics": {name: step(inflow[name], still[name], "x + 4") for name in inflow},
            "soln-bcs-xlo": {"type": "sup-in-fa"} | inflow,
            "soln-bcs-xhi": {"type": "slp-adia-wall"},
        }
        | HLLC
        | until(1.8, scheme="tvd-rk3"),
        dims=2,
    )
    reference = shu_osher()
    errors = [density_error(here, n, 5, lambda x: np.interp(x, *reference)) for n in (100, 400)]
    assert errors[1] < 0.025  # The density swings by 1.5 behind the shock.
    assert errors[0] / errors[1] > 4


def blast(here, solver, peak, end, **changes):
    state = {"rho": 1, "u": 0, "v": 0, "p": f"1e-5 + {peak}*exp(-10*(x^2 + y^2))"}
    here.ini({"solver": solver, "soln-ics": state} | HLLC | until(end) | changes, dims=2)


def test_a_sedov_blast_stays_positive_in_single_precision(here):
    here.box(24, 24)
    blast(here, FILTERED, 100, 0.8, backend={"precision": "single"})
    here.run()
    rho, *momentum, energy = here.snapshot("out-1").values.astype(float).swapaxes(0, 1)
    assert rho.min() > 0
    assert (energy - np.square(momentum).sum(axis=0) / (2 * rho)).min() > 0
    assert rho.min() < 0.05
    assert 3 < rho.max() < 6.5  # A strong shock compresses sixfold.


@pytest.mark.parametrize(
    ("formulation", "loops"), [("nonlinear", "lanes"), ("linearised", "groups")]
)
def test_the_filter_conserves_and_ignores_ranks_and_restarts(here, formulation, loops):
    here.box(9, 9, "--curve", 0.2, "--perturb", 0.15, "--order", 3, "--shuffle")
    changes = integrals(1, m="rho", x="rho*u", y="rho*v", e="2.5*p + rho*(u*u + v*v)/2") | {
        "solver-entropy-filter": {"formulation": formulation},
        "backend-opencl": {"loops": loops},
        WRITER: {"dt-out": 0.2},
    }
    blast(here, FILTERED, 10, 0.4, **changes)
    here.run()
    totals, alone = here.rows()[:, 1:], here.snapshot("out-2")
    np.testing.assert_allclose(totals - totals[0], 0, atol=1e-14 * totals[0, 0])
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=3)
    assert here.snapshot("out-2").same_bits(alone)


def test_a_shock_without_capturing_is_told_the_remedy(here):
    here.box(24, 24)
    blast(here, FILTERED | {"shock-capturing": "none"}, 100, 0.8)
    remedies = here.run(code=BLOW_UP).split("Likely remedies:")[1]
    assert "[solver]\n      shock-capturing = entropy-filter" in remedies.split("\n  - ")[1]
