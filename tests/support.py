"""Runs the program as a user would, in a folder of its own."""

import configparser
import os
import resource
import subprocess
import time
from itertools import takewhile
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
PROGRAM = os.environ.get("HEXFLUX", str(ROOT / "build" / "hexflux"))
# Naming the transports saves each start a search for networks.
ENVIRONMENT = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
# Nor does a start need hwloc's plugins, which look for GPUs and PCI devices.
ENVIRONMENT |= {"HWLOC_PLUGINS_PATH": os.devnull}
# Tests run side by side, so a rank must neither claim a core nor hold one while it waits.
ENVIRONMENT |= {"OMPI_MCA_hwloc_base_binding_policy": "none", "OMPI_MCA_mpi_yield_when_idle": "1"}
# On small meshes, more threads only add overhead. The gallery and tests/kernels keep them all.
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}
if os.geteuid() == 0:
    ENVIRONMENT |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}

BAD_INPUT, NO_DEVICE, BLOW_UP, IO_FAILURE, CHECKPOINTED, NOT_CONVERGED = range(2, 8)

TIME = "solver-time-integrator"
WRITER = "soln-plugin-writer"
ADAPTIVE = {"controller": "pi", "atol": 1e-7, "rtol": 1e-7}
MULTIRATE = {"scheme": None, "controller": None, "dt": None}
IMPLICIT = MULTIRATE | {"formulation": "implicit", "dt-max": 1}
STEADY = {"formulation": "steady", "scheme": None, "controller": None, "tend": None, "dt": None}

# Tests share these constants where they can, and so share compiled kernels.
BASE = {
    "constants": {"gamma": 1.4, "mu": 0.02, "Pr": 0.71},
    "solver": {"system": "navier-stokes", "order": 2},
    TIME: {"scheme": "rk45", "controller": "none", "tend": 0.04, "dt": 0.003},
    "solver-interfaces": {"riemann-solver": "rusanov", "ldg-beta": 0.5, "ldg-tau": 0.1},
    "soln-ics": {
        "rho": "1 + 0.2*sin(x + 0.3)*cos(y)",
        "u": "0.5 + 0.4*sin(x)*cos(y + 0.2)",
        "v": "-0.3*cos(x)*sin(y)",
        "w": "0.2*sin(z + x)",
        "p": "1 + 0.2*cos(x - y)",
    },
    WRITER: {"dt-out": 0.02, "basename": "out-{n}"},
}


class Snapshot:
    def __init__(self, path):
        with h5py.File(path) as file:
            name = next(key for key in file["soln"] if not key.endswith("-parts"))
            self.values = file["soln"][name][...]
            self.parts = file["soln"][name + "-parts"][...]
            self.points = file["soln"][name].attrs["pts"]
            stats = configparser.ConfigParser()
            stats.read_string(file["stats"][()].decode())
        self.time = stats.getfloat(TIME, "tcurr")
        self.steps = (stats.getint(TIME, "nacptsteps"), stats.getint(TIME, "nrjctsteps"))

    def same_bits(self, other):
        return (self.values.tobytes(), self.time, self.steps) == (
            other.values.tobytes(),
            other.time,
            other.steps,
        )


def solution_in(path, group="soln"):
    """A row for each variable, at every point of every shape and order."""
    with h5py.File(path) as file:
        parts = [data[...] for data in file[group].values() if data.ndim == 3]
    return np.hstack([part.swapaxes(0, 1).reshape(part.shape[1], -1) for part in parts])


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir(exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def command(self, *words, ranks=0, wrapper=()):
        launcher = ["mpirun", "--oversubscribe", "-np", ranks] if ranks else []
        return [str(word) for word in (*launcher, *wrapper, PROGRAM, *words)]

    def start(self, *words, ranks=0, wrapper=(), env=None, **options):
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "text": True,
            "errors": "replace",
        } | options
        return subprocess.Popen(
            self.command(*words, ranks=ranks, wrapper=wrapper),
            cwd=self.path,
            env=os.environ | ENVIRONMENT | ONE_THREAD | (env or {}),
            stdin=subprocess.DEVNULL,
            **options,
        )

    def finish(self, process, code=0):
        try:
            text, _ = process.communicate(timeout=400)
        finally:
            process.terminate()
        assert process.returncode == code, text
        return text

    def hexflux(self, *words, code=0, **options):
        return self.finish(self.start(*words, **options), code)

    def run(self, *flags, **options):
        return self.hexflux("run", "m.msh", "c.ini", *flags, **options)

    def box(self, *words):
        cells = [word for word in words[:3] if isinstance(word, int)]
        self.hexflux("box", *cells, "m.msh", *words[len(cells) :])

    def ini(self, changes=None, dims=3):
        """Writes c.ini: BASE with these changes. None removes a section or a key."""
        sections = {name: dict(keys) for name, keys in BASE.items()}
        if dims == 2:
            del sections["soln-ics"]["w"]
        for name, keys in (changes or {}).items():
            sections[name] = None if keys is None else sections.get(name, {}) | keys
        lines = []
        for name, keys in sections.items():
            if keys is not None:
                lines += [
                    f"[{name}]",
                    *(f"{key} = {value}" for key, value in keys.items() if value is not None),
                ]
        (self / "c.ini").write_text("\n".join(lines) + "\n")

    def snapshot(self, name):
        return Snapshot(self / f"{name}.pyfrs")

    def names(self, pattern="*.pyfrs"):
        return sorted(path.name for path in self.path.glob(pattern))

    def rows(self, name="integral.csv"):
        return np.loadtxt(self / name, delimiter=",", skiprows=1, ndmin=2)


def table(path):
    """A CSV file's columns, by their names."""
    return np.genfromtxt(path, delimiter=",", names=True, deletechars="", ndmin=1)


def budget_in(summary):
    """The rows of a run's budget, by name: the mass, the energy, the forces and the scalars."""
    lines = summary.split("\nbudget ")[1].splitlines()
    count = lines[0].count(" flow") + lines[0].count("force ")
    rows = [line.split() for line in takewhile(lambda line: line.startswith(" "), lines[1:])]
    return {" ".join(row[:-count]): np.array(row[-count:], float) for row in rows}


def integrals(nsteps=1, **integrands):
    keys = {f"int-{name}": text for name, text in integrands.items()}
    return {"soln-plugin-integrate": {"nsteps": nsteps, "file": "integral.csv"} | keys}


def greatest(expression):
    sections = integrals(5, error=expression)
    sections["soln-plugin-integrate"]["norm"] = "inf"
    return sections


def sanitized(*values, when=True):
    """The case of a parametrised test that scripts/sanitize runs too."""
    return pytest.param(*values, marks=[pytest.mark.sanitize] if when else [])


def thorough(*values):
    """A case of a parametrised test that only scripts/test --thorough runs."""
    return pytest.param(*values, marks=pytest.mark.thorough)


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.001)


def fill_the_disk(limit=16 << 20):
    """By default, it leaves room for the files that mpirun makes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
