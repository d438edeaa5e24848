"""Thousands of boundaries, constants and rows give the results that a few do."""

import os
import subprocess

import h5py
import numpy as np
import pytest

from support import BAD_INPUT, TIME, WRITER

COUNT = 3000
SLIP = {"type": "slp-adia-wall"}


def write_strip(here):
    """A row of unit squares, each with a boundary of its own beneath it."""
    rest = COUNT + 1
    names = [f'1 {i + 1} "b{i}"' for i in range(COUNT)] + [f'1 {rest} "rest"']
    nodes = [f"{2 * i + j + 1} {i} {j} 0" for i in range(COUNT + 1) for j in (0, 1)]
    cells = [f"1 2 {rest} 1 1 2", f"1 2 {rest} 1 {2 * COUNT + 1} {2 * COUNT + 2}"]
    for i in range(COUNT):
        a, b, c, d = range(2 * i + 1, 2 * i + 5)
        cells += [f"1 2 {i + 1} 1 {a} {c}", f"1 2 {rest} 1 {b} {d}", f"3 2 0 1 {a} {c} {d} {b}"]
    cells = [f"{i + 1} {cell}" for i, cell in enumerate(cells)]
    text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    for title, lines in (("PhysicalNames", names), ("Nodes", nodes), ("Elements", cells)):
        text += "\n".join([f"${title}", str(len(lines)), *lines, f"$End{title}\n"])
    (here / "m.msh").write_text(text)


def test_many_boundaries_and_constants(here):
    write_strip(here)
    constants = {"c0": 0} | {f"c{i}": f"c{i - 1} + 1" for i in range(1, COUNT)}
    walls = {f"soln-bcs-b{i}": SLIP for i in range(COUNT)} | {"soln-bcs-rest": SLIP}
    here.ini({"constants": constants} | walls, dims=2)
    text = here.hexflux("check", "m.msh", "c.ini")
    assert text.count("slp-adia-wall, 1 face, length 1\n") == COUNT

    cold = {"soln-bcs-b7": {"type": "no-slp-isot-wall", "cpTw": f"-c{COUNT - 1}"}}
    here.ini({"constants": constants} | walls | cold, dims=2)
    assert f"cpTw is -{COUNT - 1} " in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)


def test_surface_sections_share_the_boundaries(here):
    def peak_mebibytes(sections):
        keys = {"nsteps": 1, "int-p": "p"}
        surfaces = {f"soln-plugin-surface-b{i}": keys | {"file": f"s{i}"} for i in range(sections)}
        here.ini({TIME: {"tend": 0}, WRITER: None} | walls | surfaces, dims=2)
        process = here.start("run", "m.msh", "c.ini", "--no-selftest", stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return usage.ru_maxrss / 1024

    write_strip(here)
    walls = {f"soln-bcs-b{i}": SLIP for i in range(COUNT)} | {"soln-bcs-rest": SLIP}
    peak_mebibytes(1)  # Compiling the kernels takes memory too.
    # A copy of the boundaries takes about a mebibyte.
    assert peak_mebibytes(400) - peak_mebibytes(1) < 100


def test_the_first_of_many_faults_keep_their_suggestions(here):
    write_strip(here)
    here.ini({f"soln-bcs-d{i}": SLIP for i in range(COUNT)}, dims=2)
    text = here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
    assert "the first 50 faults" in text
    assert "[soln-bcs-d40] names no boundary of the mesh; did you mean [soln-bcs-b40]?" in text
    assert f"b38 and {COUNT + 1 - 40} more" in text


def test_statistics_of_a_long_record(here):
    t = np.arange(100_000) * 0.01
    rows = np.c_[t, 2 + 1e-4 * t + 0.3 * np.sin(2 * np.pi * 1.2345 * t)]
    np.savetxt(here / "f.csv", rows, delimiter=",", header="t,cl", comments="")
    found = [float(cell) for cell in here.hexflux("stats", "f.csv").split()[-5:]]
    rms = np.sqrt(0.3**2 / 2 + 0.1**2 / 12)
    assert found == pytest.approx([2.05, rms, 1e-4, 1.2345, 1234], rel=3e-4)


def test_averages_that_are_read_and_written_in_several_pieces(here):
    here.box(200, 200, "--shuffle")
    factors = np.arange(1, 14)
    mean = {"nsteps": 1, "dt-out": 1e-7, "basename": "mean"}
    mean |= {f"avg-a{i}": f"{i}*rho" for i in factors}
    here.ini({"soln-plugin-tavg": mean, TIME: {"tend": 1e-7, "dt": 1e-7}}, dims=2)
    here.run()
    with h5py.File(here / "mean.pyfrs") as file:
        found = file["tavg/p2-quad"][...]
    density = here.snapshot("out-0").values[:, :1]
    np.testing.assert_allclose(found, factors[:, None] * density, rtol=1e-6)
