"""turbulence-model = sa-ddes."""

import re

import numpy as np
import pytest

from support import BAD_INPUT, IMPLICIT, MULTIRATE, TIME, WRITER, integrals, table
from test_turbulence import STREAM, plate, sample

DDES = {"solver": {"turbulence-model": "sa-ddes"}, "solver-interfaces": {"riemann-solver": "roe"}}


@pytest.mark.parametrize(
    ("velocity", "across"),
    [({"u": "0.2*y"}, "xy"), ({"v": "0.2*z"}, "yz")],
    ids=["about-z", "about-x"],
)
def test_in_a_uniform_shear_it_is_smagorinskys_model_on_the_spacing_across_the_vorticity(
    here, velocity, across
):
    """Production balances destruction where nu_t = (0.196 width)^2 times the shear."""
    lengths = {"x": 1, "y": 0.5, "z": 2}
    here.box(1, 1, 1, "--periodic", "none", "--lower", 0, "--upper", "1,0.5,2")
    width_squared = sum((lengths[axis] / 3) ** 2 for axis in across) / 2
    cb1, kappa = 0.1355, 0.41
    cw1 = cb1 / kappa**2 + 1.622 * 1.5
    r = np.linspace(0.1, 1, 10000)
    g = r + 0.3 * (r**6 - r)
    balanced = np.interp(cb1 / (cw1 * kappa**2), r * g * (65 / (g**6 + 64)) ** (1 / 6), r)
    nu_t = balanced * (kappa * 0.65) ** 2 * width_squared * 0.2
    flow = STREAM | {"u": 0, "w": 0} | velocity | {"viscosity-ratio": nu_t / 1e-9}
    ends = {
        f"soln-bcs-{axis}{end}": {"type": "sup-in-fa"} | flow
        for axis in "xyz"
        for end in ("lo", "hi")
    }
    steps = {TIME: {"dt": 1e-3, "tend": 0.05}, WRITER: None, "constants": {"mu": 1e-9}}
    case = DDES | ends | steps | integrals(nu="nu_tilde", shielded="shielding")
    here.ini(case | {"soln-ics": flow})
    here.run()
    stirring = here.rows()[0, 1] / nu_t
    here.ini(case | {"soln-ics": flow | {"viscosity-ratio": nu_t / 1e-9 / stirring}})
    here.run("--overwrite")
    _, nu, shielded = here.rows().T
    # Production alone would have added 0.14%.
    assert nu[-1] / nu[0] == pytest.approx(1, abs=1e-4)
    assert shielded.max() < 1e-12


@pytest.mark.thorough
def test_a_flat_plate_is_shielded_from_a_filter_of_a_tenth_of_its_layer(here):
    """The layer is 0.016 thick at x = 0.97, where the points are 0.0022 apart along the wall."""

    def friction(snapshot):
        here.hexflux("export", "boundary", "m.msh", snapshot, "wall.csv")
        wall = table(here / "wall.csv")
        return wall["Cf"][abs(wall["x"] - 0.97) < 0.05].mean()

    plate(here, "sa", cells=(180, 28), stretch="0,6.3").run(f"--set={TIME}.tolerance=1e-6")
    changes = {"solver.turbulence-model": "sa-ddes", f"{WRITER}.basename": "ddes"}
    changes |= {f"{TIME}.formulation": "implicit", f"{TIME}.dt-max": 0.5, f"{TIME}.tend": 2}
    changes |= {f"{WRITER}.dt-out": 2}
    flags = [f"--set={key}={value}" for key, value in changes.items()]
    here.hexflux("restart", "m.msh", "out.pyfrs", "c.ini", *flags)
    assert friction("ddes.pyfrs") == pytest.approx(friction("out.pyfrs"), rel=0.02)
    line = sample(here, "(0.97, 0.001), (0.97, 0.012), 8", "shielding", snapshot="ddes")
    assert line["shielding"].min() > 0.99


def test_the_summary_has_the_resolved_share_on_any_ranks_and_across_a_restart(here):
    """A shear wave passes each point four times in the second half of the run."""
    here.box(8, 2)
    flow = STREAM | {"v": "0.1*sin(x)", "viscosity-ratio": 300}
    steps = {TIME: MULTIRATE | {"tend": 16 * np.pi}, WRITER: {"dt-out": 4 * np.pi}}
    here.ini(
        DDES
        | steps
        | {"constants": {"mu": 1e-5}, "soln-ics": flow}
        | integrals(50, k="k_modelled"),
        dims=2,
    )

    def summary(text):
        return re.search(r"^eddies +(\d+)% .* and (\d+)% in all.*", text, re.M)

    whole = summary(here.run())
    time, modelled = here.rows().T
    v = np.hypot.reduce(here.snapshot("out-3").values[:, 2].ravel())
    resolved = 0.5 * v**2 / here.snapshot("out-3").values[:, 2].size * (2 * np.pi) ** 2
    share = 100 * resolved / (resolved + modelled[time > 8 * np.pi].mean())
    assert 20 < share < 90
    assert [int(whole[1]), int(whole[2])] == pytest.approx([share] * 2, abs=2)
    last = here.snapshot("out-4")
    assert summary(here.hexflux("restart", "m.msh", "out-3.pyfrs", ranks=2))[0] == whole[0]
    assert here.snapshot("out-4").same_bits(last)


def test_a_start_from_rans_varies_along_the_span_and_keeps_the_flow(here):
    here.box(2, 2, 3)
    flow = STREAM | {"w": 0, "viscosity-ratio": 100}
    steps = {TIME: {"dt": 1e-6, "tend": 1e-6}, WRITER: {"dt-out": 1e-6}}
    here.ini(DDES | steps | {"soln-ics": flow})
    here.run("--set=solver.turbulence-model=sa")
    here.hexflux("restart", "m.msh", "out-1.pyfrs", "c.ini", f"--set={TIME}.tend=2e-6")
    before, after = here.snapshot("out-1").values, here.snapshot("out-2").values
    np.testing.assert_allclose(after[:, :5], before[:, :5], atol=1e-12)
    assert 0.1 < np.ptp(after[:, 5] / before[:, 5]) < 0.41


@pytest.mark.quick
def test_a_steady_run_is_refused_and_so_is_its_field_with_another_model(here):
    plate(here, "sa-ddes", cells=(2, 2))
    assert "resolves eddies in time" in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
    here.box(2, 2)
    here.ini({"solver": {"turbulence-model": "sa"}, TIME: IMPLICIT} | integrals(s="shielding"), 2)
    assert "needs turbulence-model = sa-ddes" in here.run(code=BAD_INPUT)
