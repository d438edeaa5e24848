"""Faults in the keys of the stabilisation, the sources and the step's controller."""

import pytest

from support import BAD_INPUT, TIME

EDDIES = {
    "avg-rho": 1,
    "avg-u": 1,
    "avg-mach": 0.2,
    "turbulence-intensity": 2,
    "turbulence-length-scale": 0.1,
    "sigma": 0.7,
    "centre": "(0, 0, 0)",
    "y-dim": 1,
    "z-dim": 1,
}
TURBULENCE = "solver-plugin-turbulence"
HEX = "solver-elements-hex"
FLUX = {"anti-alias": "flux"}

FAULTS = {
    "did you mean 'surf-flux'": {"solver": {"anti-alias": "flux, surf_flux"}},
    "needs a degree from 4 to 27": {"solver": FLUX, HEX: {"quad-deg": 3}},
    "whole number to the power 3": {"solver": FLUX, HEX: {"quad-npts": 70}},
    "must be gauss-legendre or": {"solver": FLUX, HEX: {"quad-pts": "witherden-vincent"}},
    "use split-form with it": {"solver": FLUX | {"shock-capturing": "entropy-filter"}},
    "choose one of the two": {"solver": FLUX | {"split-form": "ranocha"}},
    "needs gauss-legendre-lobatto": {
        "solver": {"split-form": "ranocha"},
        HEX: {"soln-pts": "gauss-legendre"},
    },
    "[solver-artificial-viscosity]": {"solver": {"shock-capturing": "artificial-viscosity"}},
    "needs system = navier-stokes": {"solver": {"system": "euler", "subgrid-model": "vreman"}},
    "'cutoff'": {"soln-filter": {"nsteps": 2, "alpha": 1, "order": 4}},
    "'strength'": {"solver-plugin-sponge-out": {"rho": 1, "u": 0, "v": 0, "w": 0, "p": 1}},
    "'mass-flux'": {"solver-plugin-forcing": {"direction": "y"}},
    "no stable step for waves": {TIME: {"scheme": "euler", "controller": None, "dt": None}},
    "'dt'": {TIME: {"dt": None}},
    "no solution point is within": {TURBULENCE: EDDIES | {"centre": "(9, 0, 0)"}},
    "has no direction": {TURBULENCE: EDDIES | {"rot-axis": "(0, 0, 0)", "rot-angle": 5}},
    "centre = (0, 0)": {TURBULENCE: EDDIES | {"centre": "(0, 0)"}},
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(here, message):
    here.box(1, 1, 1)
    here.ini(FAULTS[message])
    assert message in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)


def test_settings_that_are_switched_off_pass_in_silence(here):
    here.box(1, 1, 1)
    here.ini(
        {
            "solver": {"anti-alias": "None"},
            HEX: {"quad-deg": 2, "quad-pts": "witherden-vincent"},
            "soln-filter": {"nsteps": 0, "alpha": 36, "order": 16, "cutoff": 1},
            "solver-entropy-filter": {"e-tol": 1e-3},
        }
    )
    assert "warning" not in here.hexflux("check", "m.msh", "c.ini")
