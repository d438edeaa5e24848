"""Elements of unlike orders and sizes, which mortars join."""

import re

import numpy as np
import pytest

from support import (
    BAD_INPUT,
    MULTIRATE,
    STEADY,
    TIME,
    WRITER,
    greatest,
    integrals,
    solution_in,
    thorough,
)

WALLS = {f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi")}
HALVED_AT_RANDOM = {"refinement": "0.5 + 0.5*noise(2)"}


def at_random(lowest, highest):
    return {"order": f"{(lowest + highest) / 2} + {(highest - lowest + 0.99) / 2}*noise(1)"}


@pytest.mark.parametrize(
    ("lowest", "shape", "sizes"),
    [(2, "quad", (24, 48)), thorough(1, "quad", (32, 64)), thorough(3, "mixed", (24, 48))],
)
def test_a_vortex_converges_at_the_lowest_orders_rate(here, lowest, shape, sizes):
    swirl = "(5/(2*pi)*exp((1 - (x - t)^2 - y^2)/2))"
    temperature = f"(1 - {swirl}^2/7)"
    vortex = {"rho": f"{temperature}^2.5", "u": f"1 - y*{swirl}", "v": f"x*{swirl}"}
    error = integrals(200, error=f"(rho - {temperature}^2.5)^2")
    case = {
        "solver": {"system": "euler"} | at_random(lowest, lowest + 2) | HALVED_AT_RANDOM,
        "solver-interfaces": {"riemann-solver": "roe"},
        TIME: {"tend": 0.5, "dt": 0.0025},
        WRITER: None,
        "soln-ics": vortex | {"p": f"{temperature}^3.5"},
    }
    error["soln-plugin-integrate"]["quad-deg"] = 2 * lowest + 5
    here.ini(case | error, dims=2)
    errors = []
    for cells in sizes:
        here.box(cells, cells, "--lower", -8, "--upper", 8, "--curve", 0.2, "--shape", shape)
        assert f"orders {lowest} to {lowest + 2}" in here.run("--overwrite")
        errors.append(np.sqrt(here.rows()[-1, 1]))
    assert np.log2(errors[0] / errors[1]) > lowest + 0.6


@pytest.mark.parametrize(
    ("cells", "shape"),
    [((5, 4), "quad"), ((3, 3, 2), "hex"), thorough((3, 3, 3), "mixed"), thorough((4, 4), "mixed")],
)
def test_a_uniform_flow_crosses_curved_mortars_and_any_flow_is_conserved(here, cells, shape):
    dims = len(cells)
    here.box(*cells, "--shape", shape, "--curve", 0.15, "--order", 2, "--shuffle")
    speeds = dict(zip("uvw"[:dims], (0.5, -0.3, 0.2)))
    case = {"solver": at_random(2, 3) | HALVED_AT_RANDOM, TIME: MULTIRATE}
    here.ini(case | {"soln-ics": {"rho": 1, "p": 1} | speeds}, dims)
    here.run()
    flow = solution_in(here / "out-2.pyfrs")
    assert abs(flow[: dims + 1].T - [1, *speeds.values()]).max() < 1e-13

    energy = "2.5*p + rho*(" + " + ".join(f"{name}^2" for name in speeds) + ")/2"
    here.ini(case | integrals(mass="rho", momentum="rho*u", energy=energy), dims)
    here.run("--overwrite")
    totals = here.rows()[:, 1:]
    assert abs(totals - totals[0]).max() < 2e-14 * abs(totals).max()


def test_noise_dies_at_a_split_forms_mortars(here):
    """The lumped mass overweighs a face's highest modes, which stand out in thin elements."""
    here.box(6, 1, 1, "--lower", 0, "--upper", "1,20,20")
    solver = {"system": "euler", "split-form": "kennedy-gruber", "order": "2.5 + 0.4*sin(2*pi*x)"}
    noisy = {"rho": 1, "u": 0.2, "v": 0, "w": 0, "p": "1 + 1e-6*noise(1)"}
    case = {"solver": solver, TIME: {"tend": 3, "dt": 0.01}, WRITER: None, "soln-ics": noisy}
    here.ini(case | greatest("p - 1"))
    here.run()
    noise = here.rows()[:, 1]
    assert noise[-1] < noise[0]


@pytest.mark.parametrize("cells", [(6, 5), thorough((3, 8, 2))])
def test_the_bits_are_the_same_on_any_ranks_and_across_a_restart(here, cells):
    dims = len(cells)
    stretch = ",".join(["0", "2.6", "0"][:dims])
    here.box(*cells, "--periodic", "xz", "--stretch", stretch, "--shuffle")
    solver = at_random(2, 3) | HALVED_AT_RANDOM
    steps = {TIME: MULTIRATE | {"tend": 0.4}, WRITER: {"dt-out": 0.2}}
    here.ini(WALLS | {"solver": solver} | steps, dims)
    assert re.search(r"^levels +[2-9] levels", here.run(), re.M)
    whole = solution_in(here / "out-2.pyfrs")
    here.run("--overwrite", ranks=3)
    assert np.array_equal(solution_in(here / "out-2.pyfrs"), whole)
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "--overwrite", ranks=2)
    assert np.array_equal(solution_in(here / "out-2.pyfrs"), whole)


def test_taylor_couette_flow_crosses_mortars_on_rotated_periodic_sides(here):
    here.hexflux("init", "taylor-couette")
    case = [f"taylor-couette/taylor-couette.{end}" for end in ("msh.gz", "ini")]
    flags = ["--overwrite", f"--set={TIME}.tend=2", "--set=soln-plugin-integrate.nsteps=20"]

    def error(**solver):
        keys = [f"--set=solver.{key}={value}" for key, value in solver.items()]
        here.hexflux("run", *case, *flags, *keys)
        return here.rows("error.csv")[-1, 1:]

    # One periodic side has the higher order, and the other has the halved elements.
    across = {"order": "3.5 + 0.9*tanh(1.5 - x - 3*y)", "refinement": "max(0, tanh(x + 9*y - 8))"}
    np.testing.assert_allclose(error(**across), error(order=3), rtol=0.2)


@pytest.mark.quick
def test_a_hanging_face_in_a_rotating_frame_is_not_taken_for_a_periodic_one(here):
    here.box(4, 4, "--periodic", "none")
    walls = {f"soln-bcs-{side}": {"type": "slp-adia-wall"} for side in ("xlo", "xhi", "ylo", "yhi")}
    here.ini(walls | {"solver": HALVED_AT_RANDOM, "solver-frame": {"rotation": 0.01}}, dims=2)
    assert "periodic face" not in here.hexflux("check", "m.msh", "c.ini")


@pytest.mark.parametrize(("cells", "shape"), [((3, 4), "quad"), thorough((2, 4, 2), "tet")])
def test_newtons_method_finds_couettes_flow_as_soon_across_mortars(here, cells, shape):
    periodic = "x" if len(cells) == 2 else "x,z"
    size = ("--lower", 0, "--upper", 1, "--perturb", 0.1, "--shuffle")
    here.box(*cells, "--shape", shape, "--periodic", periodic, *size)
    walls = {"type": "no-slp-isot-wall", "cpTw": 2500}
    at_rest = {"rho": 1, "p": 2500 / 3.5} | dict.fromkeys("uvw"[: len(cells)], 0)

    def steps(solver):
        case = {
            "solver": solver,
            TIME: STEADY | {"tolerance": 1e-11},
            WRITER: {"dt-out": None},
            "soln-ics": at_rest,
            "soln-bcs-ylo": walls,
            "soln-bcs-yhi": walls | {"u": 1},
        }
        here.ini(case | integrals(error="(u - y)^2"), dims=len(cells))
        text = here.run("--overwrite", ranks=2)
        assert "converged" in text
        assert np.sqrt(here.rows()[-1, 1]) < 1e-7
        return int(re.search(r"^steps +(\d+)", text, re.M)[1])

    mixed = at_random(2, 3) | (HALVED_AT_RANDOM if shape == "quad" else {})
    assert steps(mixed) <= 1.5 * steps({"order": 3})


@pytest.mark.quick
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"order": "x - 9"}, "must be from 1 to"),
        ({"order": "2 + (x > 0)"}, "expected ')'"),
        ({"refinement": "-1"}, "must be from 0 to 12"),
    ],
)
def test_orders_and_refinement_out_of_range_are_refused(here, keys, message):
    here.box(2, 2)
    here.ini({"solver": keys}, dims=2)
    assert message in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
