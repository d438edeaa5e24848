"""A quick form of each example, as `hexflux init` gives it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from gallery_figures import FIGURES, compare_wakes
from gallery_wake import STATIONS
from support import DATA, ENVIRONMENT, PROGRAM, ROOT, TIME, WRITER

PINNED = json.loads((DATA / "gallery.json").read_text())
LOW = {"solver.order": 1}
EVERY_STEP = {"soln-plugin-integrate.nsteps": 1}

# The environment of its script, and changes to its INI file.
QUICK = {
    "isentropic-vortex": ({"ORDERS": "2", "CELLS": "20 30"}, {}),
    "couette": ({"ORDERS": "2"}, {}),
    "taylor-couette": ({"ORDERS": "1"}, {f"{TIME}.tend": 5} | EVERY_STEP),
    "channel": ({}, LOW | {f"{TIME}.tend": 0.5} | EVERY_STEP),
    "taylor-green": ({"CELLS": "6"}, {"solver.order": 2, f"{TIME}.tend": 3} | EVERY_STEP),
    "cylinder": (
        {"FROM": "1"},
        LOW | {f"{TIME}.tend": 2, "soln-plugin-fluidforce-wall.nsteps": 1},
    ),
    "cylinder-3900": (
        {"LAYERS": "2", "SPIN_UP": "0.1", "FROM": "0.1", "PIXELS": "400"},
        {"solver.order": 2, f"{TIME}.tend": 0.6, "soln-plugin-fluidforce-wall.nsteps": 1}
        | {"soln-plugin-tavg.tstart": 0.4, "soln-plugin-tavg.dt-out": 0.2},
    ),
    "flat-plate": ({}, LOW),
    "sphere": ({}, LOW),
    "sphere-tets": ({"SIZE": "0.4", "PIXELS": "400"}, LOW),
    "naca0012": ({"ANGLES": "2 4"}, LOW),
    "turbulent-aerofoil": ({"SIZE": "0.7"}, {"solver.order": 2}),
    "turbulent-channel": (
        {"CELLS": "3 4 3", "SPIN_UP": "0.5"},
        LOW | {f"{TIME}.tend": 2, "soln-plugin-tavg.tstart": 1, "soln-plugin-tavg.dt-out": 1},
    ),
    "modelled-channel": (
        {"CELLS": "3 4 3", "REYNOLDS": "43478"},
        LOW | {f"{TIME}.tend": 2, "soln-plugin-tavg.tstart": 1, "soln-plugin-tavg.dt-out": 1},
    ),
    "backward-step": (
        {"LAYERS": "1", "STEADY_ORDER": "1"},
        LOW
        | {f"{TIME}.tend": 0.5, "soln-plugin-tavg.tstart": 0.25, "soln-plugin-tavg.dt-out": 0.25},
    ),
    "impeller": ({}, LOW),
    "stage": ({"STEADY_ORDER": "1", "PIXELS": "400"}, LOW | {f"{TIME}.tend": "revolution/4"}),
    "sod": ({}, {}),
    "forward-step": ({}, LOW | {f"{TIME}.tend": 0.1, "soln-plugin-sampler.nsteps": 1}),
    "cube": (
        {"DEVICES": "cpu"},
        LOW | {f"{TIME}.tend": 1, f"{WRITER}.dt-out": 0.5, "soln-plugin-fluidforce-wall.nsteps": 1},
    ),
}


@pytest.mark.parametrize("name", FIGURES)
def test_quick_form_gives_its_pinned_figures(here, name):
    environment, changes = QUICK[name]
    command = [sys.executable, ROOT / "scripts" / "gallery", name, "--program", PROGRAM]
    flags = [f"--set={key}={value}" for key, value in changes.items()]
    done = subprocess.run(
        [*command, "--folder", here.path, *flags],
        env=os.environ | ENVIRONMENT | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert (here / name / f"{name}.png").stat().st_size > 10000
    # Round-off differs between processors, and single precision and the filter amplify it.
    assert json.loads(done.stdout)[name] == pytest.approx(PINNED[name], rel=1e-3)


def test_wakes_are_compared_along_each_line(here):
    """Measurements that are the computed wake plus 0.05, which varies along the span."""
    xs, ys = np.linspace(0.5, 4.5, 41), np.linspace(-2, 2, 20)
    points = np.array([(x, 0) for x in xs] + [(x, y) for x in STATIONS for y in ys])
    x, y = points.T
    u, v = x - 2 + y, x * y
    rows = np.vstack([np.c_[x, y, u + shift, v - shift] for shift in (-0.3, 0.3)])
    np.savetxt(here / "wake.csv", rows, delimiter=",", header="x,y,u,v", comments="")
    for name, columns in {
        "u_centerline": np.c_[x, u + 0.05][y == 0],
        "u_profiles": np.c_[x, y, u + 0.05][y != 0],
        "v_profiles": np.c_[x, y, v + 0.05][y != 0],
    }.items():
        np.savetxt(here / f"parnaudeau_et_al_2008_{name}.csv", columns, delimiter=",")
    figures = compare_wakes(here.path, here.path)
    assert figures.pop("measured recirculation length") == pytest.approx(1.45)
    assert list(figures.values()) == pytest.approx([0.05] * 7)
