"""Non-reflecting ends let sound and vortices out, and hold their means."""

import re

import numpy as np
import pytest

from support import ADAPTIVE, BAD_INPUT, IMPLICIT, TIME, WRITER, greatest, integrals, thorough

# The speed of sound is 1, so the velocity is the Mach number.
MACH, P = 0.3, 1 / 1.4
STREAM = {"rho": 1, "u": MACH, "v": 0, "p": P}
CP_T_TOTAL = 2.5 + MACH**2 / 2
TOTALS = {"pt": P * (CP_T_TOTAL / 2.5) ** 3.5, "cpTt": CP_T_TOTAL, "theta": 0}
INLET = {"type": "sub-in-nscbc-ftv", "cpT": 2.5, "u": MACH}
TOTAL_INLET = {"type": "sub-in-nscbc-ftpttang"} | TOTALS
OUTLET = {"type": "sub-out-nscbc-fp", "p": P}
FIXED_OUTLET = {"type": "sub-out-fp", "p": P}
EULER = {"solver": {"system": "euler", "order": 3}}


def duct(here, cells, inlet, outlet, start, tend, changes=None, shape="quad"):
    here.box(*cells, "--periodic", "y", "--lower", 0, "--upper", 1, "--shape", shape)
    sections = {
        TIME: {"tend": tend, "controller": "cfl", "dt": None},
        WRITER: {"dt-out": tend},
        "soln-ics": start,
        "soln-bcs-xlo": inlet,
        "soln-bcs-xhi": outlet,
    }
    here.ini(EULER | sections | (changes or {}), dims=2)
    here.run("--overwrite")
    return here.rows()


@pytest.mark.parametrize(
    ("inlet", "outlet", "direction", "bounds"),
    [
        (INLET, OUTLET, 1, (0, 0.05)),
        (INLET, OUTLET, -1, (0, 0.05)),
        (TOTAL_INLET, OUTLET, -1, (0, 0.05)),
        (INLET, FIXED_OUTLET, 1, (0.9, 1.1)),
    ],
    ids=["outlet", "inlet", "total-inlet", "fixed-outlet"],
)
def test_a_plane_pulse_leaves(here, inlet, outlet, direction, bounds):
    pulse = "1e-3*exp(-((x - 0.5)/0.08)^2)"
    start = {"rho": f"1 + {pulse}", "u": f"{MACH} + {direction}*{pulse}", "v": 0}
    start["p"] = f"{P} + {pulse}"
    echo = f"(p - {P} - {direction}*(u - {MACH}))/2e-3"
    rows = duct(here, (20, 1), inlet, outlet, start, 1.2, greatest(echo))
    print(f"greatest echo {rows[:, 1].max()}")
    assert bounds[0] < rows[:, 1].max() < bounds[1]


def vortex(time, across=0):
    """Isentropic, with a radius of 0.1 and a peak swirl of 0.3 times the stream's speed."""
    x, y = f"((x - 0.5 - {MACH}*{time})/0.1)", f"((y - 0.5 - {across}*({time} - 1.67))/0.1)"
    swirl = f"({0.3 * MACH}*exp((1 - {x}^2 - {y}^2)/2))"
    heat = f"(1 - 0.2*{swirl}^2)"
    velocity = {"u": f"{MACH} - {y}*{swirl}", "v": f"{across} + {x}*{swirl}"}
    return velocity | {"rho": f"{heat}^2.5", "p": f"{P}*{heat}^3.5"}


@pytest.mark.parametrize(
    ("outlet", "shape", "across", "bounds"),
    [
        (OUTLET, "quad", 0, (0, 0.1)),
        (OUTLET, "tri", 0, (0, 0.1)),
        (OUTLET, "quad", 0.1, (0, 0.1)),
        (FIXED_OUTLET, "quad", 0, (0.9, 1.1)),
    ],
    ids=["quad", "tri", "at-a-slant", "fixed-outlet"],
)
def test_a_vortex_leaves(here, outlet, shape, across, bounds):
    dip = P * (1 - (1 - 0.2 * (0.3 * MACH) ** 2 * np.e) ** 3.5)
    error = greatest(f"(p - {vortex('t', across)['p']})/{dip}")
    inlet = INLET | {"v": across}
    rows = duct(here, (12, 12), inlet, outlet, vortex(0, across), 4, error, shape)
    print(f"greatest error {rows[:, 1].max()}")
    assert bounds[0] < rows[:, 1].max() < bounds[1]


@pytest.mark.thorough
def test_in_3d_a_vortex_leaves_at_a_slant_and_nothing_grows_after_it(here):
    here.box(12, 12, 1, "--periodic", "yz", "--lower", 0, "--upper", 1)
    dip = P * (1 - (1 - 0.2 * (0.3 * MACH) ** 2 * np.e) ** 3.5)
    here.ini(
        EULER
        | {
            TIME: {"tend": 17, "controller": "cfl", "dt": None},
            WRITER: {"dt-out": 17},
            "soln-ics": vortex(0) | {"w": "0.1 + 1e-4*noise(1)"},
            "soln-bcs-xlo": INLET | {"w": 0.1},
            "soln-bcs-xhi": OUTLET,
        }
        | greatest(f"(p - {vortex('t')['p']})/{dip}")
    )
    here.run()
    time, error = here.rows().T
    print(f"greatest error {error.max()}, and at the end {error[-1]}")
    assert error.max() < 0.1
    peaks = [error[(time > start) & (time < start + 2)].max() for start in range(2, 17, 2)]
    assert peaks == sorted(peaks, reverse=True)
    assert peaks[-1] < 0.1 * error.max()


STEERED = {"type": "char-riem-inv-pressure", "rho": 1, "u": 0.2, "v": 0, "pressure": P}
STEERED |= {"alpha": 0.5, "eta": 0.3, "nsteps": 10, "file": "outlet"}


@pytest.mark.parametrize(
    ("inlet", "outlet", "tend"),
    [
        (INLET, OUTLET, 120),
        (INLET | {"K_p": 1}, OUTLET | {"K_p": 1}, 60),
        (TOTAL_INLET, OUTLET, 400),
        (INLET, STEERED, 100),
    ],
    ids=["velocity", "quickly", "totals", "steered"],
)
def test_the_means_settle_on_their_targets(here, inlet, outlet, tend):
    start = {"rho": 1.2, "u": 0, "v": 0, "p": 1.1 * P}
    means = integrals(50, rho="rho", u="u", p="p")
    rows = duct(here, (2, 1), inlet, outlet, start, tend, means)
    np.testing.assert_allclose(rows[-1, 1:], [1, MACH, P], rtol=1e-4)
    if outlet is STEERED:
        assert (here / "outlet.csv").read_text().startswith("t,p,pbc\n")
        assert here.rows("outlet.csv")[-1, 1] == pytest.approx(P, rel=1e-4)


def test_a_vortex_and_a_pulse_leave_under_implicit_steps(here):
    dip = P * (1 - (1 - 0.2 * (0.3 * MACH) ** 2 * np.e) ** 3.5)
    steps = {TIME: IMPLICIT | {"tend": 4, "dt-max": 0.1}}
    error = greatest(f"(p - {vortex('t')['p']})/{dip}")
    error["soln-plugin-integrate"]["nsteps"] = 1
    rows = duct(here, (12, 12), INLET, OUTLET, vortex(0), 4, error | steps)
    print(f"greatest error {rows[:, 1].max()}")
    assert rows[:, 1].max() < 0.1

    pulse = "1e-3*exp(-((x - 0.5)/0.08)^2)"
    start = {"rho": f"1 + {pulse}", "u": f"{MACH} + {pulse}", "v": 0, "p": f"{P} + {pulse}"}
    steps = {TIME: IMPLICIT | {"tend": 1.2, "dt": 0.02, "dt-max": None}}
    echo = greatest(f"(p - {P} - (u - {MACH}))/2e-3")
    rows = duct(here, (20, 1), INLET, OUTLET, start, 1.2, echo | steps)
    print(f"greatest echo {rows[:, 1].max()}")
    assert rows[:, 1].max() < 0.05


HELD_FLOW = {key: value for key, value in STEERED.items() if key != "pressure"}
HELD_FLOW |= {"type": "char-riem-inv-mass-flow", "p": P, "mass-flow-rate": MACH, "eta": 0.1}


@pytest.mark.parametrize(
    ("inlet", "outlet"),
    [
        (INLET, STEERED),
        ({"type": "sub-in-ftpttang"} | TOTALS, HELD_FLOW),
        thorough(INLET, OUTLET),
        thorough(TOTAL_INLET, OUTLET),
    ],
)
def test_the_means_settle_under_long_implicit_steps(here, inlet, outlet):
    start = {"rho": 1.2, "u": 0, "v": 0, "p": 1.1 * P}
    changes = integrals(1, rho="rho", u="u", p="p") | {TIME: IMPLICIT | {"tend": 400, "dt-max": 10}}
    rows = duct(here, (2, 1), inlet, outlet, start, 400, changes)
    np.testing.assert_allclose(rows[-1, 1:], [1, MACH, P], rtol=1e-4)


@pytest.mark.thorough
def test_a_viscous_channel_has_the_outlets_mean_pressure(here):
    here.box(4, 3, "--periodic", "none", "--lower", 0, "--upper", 1)
    wall = {"type": "no-slp-adia-wall"}
    here.ini(
        {
            TIME: {"tend": 90, "controller": "cfl", "dt": None},
            WRITER: {"dt-out": 90},
            "soln-ics": STREAM,
            "soln-bcs-xlo": INLET | {"u": "1.2*y*(1 - y)", "K_p": 1},
            "soln-bcs-xhi": OUTLET | {"K_p": 1},
            "soln-bcs-ylo": wall,
            "soln-bcs-yhi": wall,
            "soln-plugin-flowrate-xhi": {"nsteps": 100, "file": "out"},
            "soln-plugin-flowrate-xlo": {"nsteps": 100, "file": "in"},
        },
        dims=2,
    )
    here.run()
    assert here.rows("out.csv")[-1, 3] == pytest.approx(P, rel=1e-4)
    assert here.rows("in.csv")[-1, 2] == pytest.approx(-0.2, rel=1e-3)


@pytest.mark.parametrize(
    "stepping",
    [
        {"dt": 0.0002},
        ADAPTIVE | {"dt": 0.1},
        {"scheme": "multirate", "controller": None, "dt": None},
        IMPLICIT | {"dt-max": 0.02},
    ],
    ids=["batches", "rejected-steps", "multirate", "implicit"],
)
def test_ranks_blocks_and_restarts_change_no_bit(here, stepping):
    here.box(24, 32, "--periodic", "y", "--lower", 0, "--upper", 1, "--stretch", "0,2.6")
    here.ini(
        EULER
        | {
            TIME: {"tend": 0.1} | stepping,
            WRITER: {"dt-out": 0.05},
            "soln-ics": vortex(1.5),
            "soln-bcs-xlo": INLET,
            "soln-bcs-xhi": OUTLET,
        },
        dims=2,
    )
    text = here.run()
    assert not stepping.get("scheme") or int(re.search(r"(\d+) levels?\b", text)[1]) > 2
    whole = here.snapshot("out-2")
    assert whole.steps[1] > 0 or "atol" not in stepping
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--set", "backend-opencl.blocks=2", ranks=3)
    assert here.snapshot("out-2").same_bits(whole)


def test_a_negative_rate_and_a_steady_run_are_refused(here):
    here.box(2, 1, "--periodic", "y")
    ends = {"soln-bcs-xlo": INLET | {"K_p": -1}, "soln-bcs-xhi": OUTLET}
    here.ini(ends, dims=2)
    assert "K_p" in here.run(code=BAD_INPUT)
    here.ini(ends | {"soln-bcs-xlo": INLET, TIME: {"formulation": "steady"}}, dims=2)
    assert "sub-out-nscbc-fp is steered in time" in here.run(code=BAD_INPUT)
