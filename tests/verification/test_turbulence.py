"""The turbulence models, against exact solutions and NASA's converged values."""

import re

import numpy as np
import pytest

from support import (
    BAD_INPUT,
    CHECKPOINTED,
    NOT_CONVERGED,
    STEADY,
    TIME,
    WRITER,
    Folder,
    budget_in,
    integrals,
    table,
    thorough,
)

PRESSURE = 1 / (1.4 * 0.2**2)
STREAM = {"rho": 1, "u": 1, "v": 0, "p": PRESSURE}
COMMON = {
    TIME: STEADY,
    "solver-interfaces": {"riemann-solver": "roe", "ldg-tau": None},
    WRITER: {"dt-out": None, "basename": "out"},
}


def plate(here, model, speed=1, density=1, cells=(10, 20), stretch="3,6.3"):
    """At Mach 0.2, and a Reynolds number of 5 million on unit length."""
    here.box(*cells, "--periodic", "none", "--lower", 0, "--upper", "1.2,2", "--stretch", stretch)
    stream = {"rho": density, "u": speed, "v": 0, "p": PRESSURE * density * speed**2}
    totals = {"pt": stream["p"] * 1.008**3.5, "cpTt": 3.5 * stream["p"] / density * 1.008}
    far = {"type": "far-field"} | stream
    here.ini(
        COMMON
        | {
            "constants": {"mu": density * speed / 5e6},
            "solver": {"turbulence-model": model},
            "soln-ics": stream,
            "soln-bcs-xlo": {"type": "sub-in-ftpttang", "theta": 0} | totals,
            "soln-bcs-yhi": far,
            "soln-bcs-xhi": {"type": "sub-out-fp", "p": stream["p"]},
            "soln-bcs-ylo": {"type": "no-slp-adia-wall"},
        },
        dims=2,
    )
    return here


def sample(here, line, *fields, snapshot="out"):
    flags = [word for field in fields for word in ("-f", field)]
    text = here.hexflux("sample", "m.msh", f"{snapshot}.pyfrs", "--line", line, *flags)
    (here / "line.csv").write_text(text)
    return table(here / "line.csv")


@pytest.mark.parametrize(
    ("model", "friction", "tolerance"), [("sa", 0.002705, 0.01), thorough("sst", 0.002697, 0.03)]
)
def test_a_flat_plate_has_nasas_skin_friction(here, model, friction, tolerance):
    text = plate(here, model, cells=(14, 28)).run("--set=solver.order=3")
    assert "warning" not in text
    here.hexflux("export", "boundary", "m.msh", "out.pyfrs", "wall.csv", "--divide", 8)
    wall = np.sort(table(here / "wall.csv"), order="x")
    assert np.interp(0.97, wall["x"], wall["Cf"]) == pytest.approx(friction, rel=tolerance)


def test_units_do_not_change_a_turbulent_flow_or_its_steps(here):
    drag = budget_in(plate(here, "sa").run())["ylo"][2]
    steps = here.snapshot("out").steps[0]
    in_si = budget_in(plate(here, "sa", speed=68, density=1.2).run())["ylo"][2]
    assert in_si / (1.2 * 68**2) == pytest.approx(drag, rel=1e-4)
    assert abs(here.snapshot("out").steps[0] - steps) <= 3


def test_same_bits_on_any_ranks_and_across_checkpoints_at_both_orders(here):
    flags = ["--set=solver.order=3", "--set=solver.shock-capturing=auto"]
    flags += [f"--set={TIME}.tolerance=1e-6"]
    plate(here, "sa").run(*flags)
    chain = Folder(here / "chain")
    words = ["run", "../m.msh", "../c.ini", "--resume", *flags]
    for ranks in (0, 3):
        chain.hexflux(*words, "--walltime", "0s", code=CHECKPOINTED, ranks=ranks)
    chain.hexflux(*words, ranks=2)
    assert chain.snapshot("out").same_bits(here.snapshot("out"))


def test_a_restart_may_add_change_or_drop_the_model(here):
    plate(here, "none").run(f"--set={TIME}.max-steps=8", code=NOT_CONVERGED)
    start = "out"
    for model, variables in [("sa", 5), ("sst", 6), ("none", 4)]:
        flags = [f"--set=solver.turbulence-model={model}", f"--set={WRITER}.basename={model}"]
        flags += [f"--set={TIME}.max-steps=1", f"--set={TIME}.cfl=1e-3"]
        here.hexflux("restart", "m.msh", f"{start}.pyfrs", *flags, code=NOT_CONVERGED)
        before, after = here.snapshot(start).values, here.snapshot(model).values
        assert after.shape[1] == variables
        np.testing.assert_allclose(after[:, :4], before[:, :4], atol=0.02)
        start = model
    np.testing.assert_allclose(here.snapshot("sa").values[:, 4, -1], 3 / 5e6, rtol=0.05)


def test_turbulence_decays_in_time_as_the_sst_model_says(here):
    here.box(2, 2)
    k, omega = 1.5 * 0.05**2, 1.5 * 0.05**2 / (1e4 / 5e6)
    here.ini(
        {
            "constants": {"mu": 1 / 5e6},
            "solver": {"turbulence-model": "sst"},
            TIME: {"scheme": None, "controller": None, "dt": None, "tend": 2},
            "soln-ics": STREAM | {"turbulence-intensity": 5, "viscosity-ratio": 1e4},
        }
        | integrals(k="k", omega="omega", ratio="viscosity_ratio"),
        dims=2,
    )
    here.run()
    rows = here.rows()
    decay = 1 + 0.0828 * omega * rows[:, :1]
    exact = np.array([k, omega, 1e4]) * decay ** (np.array([-0.09, -0.0828, -0.0072]) / 0.0828)
    np.testing.assert_allclose(rows[:, 1:] / (2 * np.pi) ** 2, exact, rtol=1e-5)


@pytest.mark.parametrize(
    ("model", "shape", "modelled"),
    [
        ("sa", "quad", False),
        ("sa", "tri", True),
        thorough("sst", "quad", False),
        thorough("sst", "quad", True),
        thorough("sa", "pri", True),
        thorough("sa", "mixed", True),
    ],
)
def test_a_channel_keeps_its_mass_and_has_the_log_law(here, model, shape, modelled):
    """The friction velocity is 0.04, and its Reynolds number 5,000."""
    dims = 2 if shape in ("quad", "tri") else 3
    cells = [3, 12 if modelled else 24, 3][:dims]
    stretch = ",".join(["0", "0.5" if modelled else "4.5", "0"][:dims])
    box = ["--lower", 0, "--upper", 2, "--stretch", stretch, "--shape", shape]
    here.box(*cells, "--periodic", "xz"[: dims - 1], *box)
    wall = {"type": "no-slp-isot-wall", "cpTw": 3.5 * PRESSURE}
    wall |= {"wall-model": "equilibrium"} if modelled else {}
    here.ini(
        COMMON
        | {
            "constants": {"mu": 0.04 / 5000},
            "solver": {"turbulence-model": model},
            "solver-plugin-source": {"rhou": 0.04**2, "E": f"{0.04**2}*rhou/rho"},
            "soln-ics": STREAM
            | {"viscosity-ratio": 100, "turbulence-intensity": 3}
            | ({"w": 0} if dims == 3 else {}),
            "soln-bcs-ylo": wall,
            "soln-bcs-yhi": wall,
        }
        | integrals(mass="rho", distance="wall_distance"),
        dims=dims,
    )
    budget = budget_in(here.run())
    volume = 2**dims
    assert budget["ylo"][2] + budget["yhi"][2] == pytest.approx(volume * 0.04**2, rel=1e-3)
    np.testing.assert_allclose(here.rows()[:, 1], volume, rtol=1e-12)
    assert here.rows()[-1, 2] == pytest.approx(volume / 2, rel=1e-5)
    z = ", 1" * (dims - 2)
    line = sample(here, f"(1, 0.15{z}), (1, 0.2{z}), 2", "wall_distance", "mu_t")
    np.testing.assert_allclose(line["wall_distance"], line["y"])
    np.testing.assert_allclose(line["u"] / 0.04, np.log(5000 * line["y"]) / 0.41 + 5.2, rtol=0.05)
    np.testing.assert_allclose(line["mu_t"], 0.41 * 0.04 * line["y"] * (1 - line["y"]), rtol=0.2)


def test_a_wall_that_is_too_coarse_for_its_treatment_is_named(here):
    plate(here, "sa", cells=(4, 2), stretch="0")
    assert "too coarse for its friction" in here.hexflux("check", "m.msh", "c.ini")
    text = here.hexflux("check", "m.msh", "c.ini", "--set=soln-bcs-ylo.wall-model=equilibrium")
    assert "too coarse for its wall function" in text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("solver.system=euler", "it needs system = navier-stokes"),
        ("solver.subgrid-model=vreman", "leave out subgrid-model"),
        ("solver.scalars=nu_tilde", "taken by the turbulence model"),
        ("soln-bcs-xlo.viscosity-ratio=-1", "at least 0"),
    ],
)
def test_what_a_model_cannot_serve_is_refused_by_name(here, change, cause):
    plate(here, "sa", cells=(2, 2))
    assert cause in here.hexflux("check", "m.msh", "c.ini", f"--set={change}", code=BAD_INPUT)


@pytest.mark.slow
@pytest.mark.thorough
def test_the_wake_of_a_thick_base_converges(here):
    x = (1 - np.cos(np.linspace(-np.pi, np.pi, 101))) / 2
    y = np.sign(np.linspace(1, -1, 101)) * (0.15 * np.sqrt(x) * (1 - x) + 0.02 * x)
    np.savetxt(here / "a.dat", np.column_stack([x, y]))
    here.hexflux("mesh", "aerofoil", "a.dat", "a.pyfrm", "--reynolds", 3e6, "--fineness", 1)
    (here / "c.ini").write_text("[free-stream]\nmach = 0.15\nreynolds = 3e6\nalpha = 4\n")
    text = here.hexflux("run", "a.pyfrm", "c.ini", f"--set={TIME}.max-steps=200")
    # Thin-aerofoil theory gives 0.44, and thickness adds to that.
    assert 0.44 < float(re.search(r"^answer +cl (\S+),", text, re.M)[1]) < 0.56
