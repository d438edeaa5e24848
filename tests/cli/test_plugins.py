"""Forces, probes and averages, where the answer is known exactly."""

import re

import h5py
import numpy as np
import pytest

from support import BAD_INPUT, TIME, WRITER

FORCES = {"nsteps": 5, "file": "force.csv"}
PROBES = {"dt-out": 0.02, "file": "probes.csv"}


@pytest.fixture
def couette(here):
    """u = y/2 and p = 1 between walls at y = 0 and 1, on a stretched mesh 2 long."""
    here.box(4, 4, "--periodic", "x", "--lower", 0, "--upper", "2,1", "--stretch", 1, "--shuffle")
    wall = {"type": "no-slp-isot-wall", "cpTw": 3.5}
    return {
        TIME: {"dt": 0.002},
        WRITER: None,
        "soln-ics": {"rho": 1, "u": "y/2", "v": 0, "p": 1},
        "soln-bcs-ylo": wall,
        "soln-bcs-yhi": wall | {"u": 0.5},
    }


@pytest.mark.quick
def test_forces_moments_and_coefficients(here, couette):
    references = {
        "morigin": "(0, 3)",
        "ref-density": 1,
        "ref-speed": 0.5,
        "ref-area": 2,
        "ref-length": 4,
    }
    here.ini(couette | {"soln-plugin-fluidforce-ylo": FORCES | references}, dims=2)
    here.run()
    alone = (here / "force.csv").read_text()
    assert alone.startswith("t,px,py,mpz,vx,vy,mvz,cx,cy,cmz\n")
    np.testing.assert_allclose(
        here.rows("force.csv")[0], [0, 0, -2, -2, 0.02, 0, 0.06, 0.08, -8, -1.94], atol=1e-12
    )
    here.run(ranks=4)
    assert (here / "force.csv").read_text() == alone


@pytest.mark.quick
def test_points_from_a_list_a_file_and_a_line(here, couette):
    (here / "taps.csv").write_text("x,y\n0.3,1.001\n")
    points = {
        "samp-pts": "[(0.7, 0.1), [2, 0.25]]",
        "samp-file": "taps.csv",
        "samp-line": "(1, 0), (1, 1), 3",
        "sample-gradients": "true",
    }
    here.ini(couette | {"soln-plugin-sampler": PROBES | points}, dims=2)
    assert "sample point 3, (0.3, 1.001), is just outside" in here.run()
    rows, alone = here.rows("probes.csv"), (here / "probes.csv").read_text()
    assert alone.startswith("t,x,y,rho,u,v,p,grad_rho_x,grad_rho_y,grad_u_x,grad_u_y,")
    np.testing.assert_allclose(rows[::6, 0], [0, 0.02, 0.04])
    np.testing.assert_allclose(rows[:6, 4], np.array([0.1, 0.25, 1, 0, 0.5, 1]) / 2, atol=1e-12)
    np.testing.assert_allclose(rows[:6, 10], 0.5, atol=1e-12)
    here.run(ranks=3)
    assert (here / "probes.csv").read_text() == alone


def averages(here):
    result = []
    for name in here.names("mean-*"):
        with h5py.File(here / name) as file:
            result.append(file["tavg/p2-quad"][...])
    return np.array(result)


@pytest.mark.parametrize(("mode", "precision"), [("windowed", "double"), ("continuous", "single")])
def test_averages_are_exact_and_survive_a_restart(here, mode, precision):
    here.box(3, 3)
    section = {
        "nsteps": 2,
        "tstart": 0.004,
        "dt-out": 0.018,
        "basename": "mean-{n}",
        "mode": mode,
        "std-mode": "all",
        "precision": "double",
        "avg-s": "100*t",
        "avg-slope": "grad_u_x",
        "fun-avg-twice": "2*s",
    }
    here.ini(
        {"backend": {"precision": precision}, TIME: {"dt": 0.0002}, "soln-plugin-tavg": section},
        dims=2,
    )
    here.run()
    whole = averages(here)
    for values, (start, end) in zip(
        whole, [(0.4, 2.2), (2.2 if mode == "windowed" else 0.4, 4)], strict=True
    ):
        np.testing.assert_allclose(values[:, 0], (start + end) / 2, rtol=3e-7)
        np.testing.assert_allclose(values[:, 2], start + end, rtol=3e-7)
        np.testing.assert_allclose(values[:, 3], (end - start) / np.sqrt(12), rtol=1e-3)
        np.testing.assert_allclose(values[:, 5], 2 * values[:, 3], rtol=1e-6)
    here.hexflux("restart", "m.msh", "out-1.pyfrs", ranks=2)
    assert averages(here).tobytes() == whole.tobytes()
    assert here.names("previous-1/mean-*") == ["mean-0.pyfrs", "mean-1.pyfrs"]


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("section", "words"),
    [
        (
            {"soln-plugin-sampler": PROBES | {"samp-pts": "[(1, 0.5), (1, 1.1)]"}},
            "point 2, (1, 1.1), is outside",
        ),
        ({"soln-plugin-sampler": PROBES | {"samp-pts": "[(1, 0.5, 0)]"}}, "not a point of 2"),
        ({"soln-plugin-sampler": PROBES | {"samp-line": "(1, 0), (1, 1)"}}, "then a count"),
        ({"soln-plugin-residual": {"nsteps": 1}}, "needs 'file'"),
        ({"soln-plugin-fluidforce-ylow": FORCES}, "did you mean 'ylo'"),
        ({"soln-plugin-fluidforce-ylo": FORCES | {"ref-area": 1}}, "needs 'ref-speed'"),
    ],
)
def test_faults_are_named(here, couette, section, words):
    here.ini(couette | section, dims=2)
    assert words in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT, ranks=2)


def test_check_counts_the_memory_of_the_averages(here):
    def megabytes(text):
        return float(re.search(r"([\d.]+) MiB", text)[1])

    here.box(64, 64)
    mean = {"nsteps": 1, "dt-out": 1, "basename": "mean"} | {f"avg-a{i}": "rho" for i in range(9)}
    here.ini({"soln-plugin-tavg": mean, WRITER: None, TIME: {"tend": 0.001, "dt": 0.001}}, dims=2)
    assert megabytes(here.hexflux("check", "m.msh", "c.ini")) == pytest.approx(
        megabytes(here.run()), rel=0.01
    )
