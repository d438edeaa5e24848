"""How the work is laid out on the device changes no answer."""

import re

import h5py
import numpy as np
import pytest

from support import MULTIRATE, TIME, WRITER, integrals, thorough

SIDES = {
    "soln-bcs-ylo": {"type": "no-slp-adia-wall"},
    "soln-bcs-yhi": {"type": "slp-adia-wall"},
}


def solution(here):
    with h5py.File(here / "out-1.pyfrs") as file:
        parts = [data[...] for name, data in file["soln"].items() if "-parts" not in name]
    return np.concatenate([part.ravel() for part in parts])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "solver"),
    [
        ((32, 24), {}),
        thorough((32, 24), {"shock-capturing": "entropy-filter"}),
        thorough((5, 12, 5), {"order": 1}),
    ],
)
def test_a_tick_of_any_shapes_and_blocks_is_two_launches(here, cells, solver):
    dims = len(cells)
    stretch = ",".join(["0", "2.6", "0"][:dims])
    here.box(*cells, "--shape", "mixed", "--periodic", "xz", "--stretch", stretch)
    time = {"scheme": "multirate", "dt": 2e-4, "tend": 0.0256}
    case = {"solver": solver, TIME: time, WRITER: {"dt-out": 1}}
    here.ini(SIDES | case | integrals(mass="rho"), dims)

    def run(launches, *flags, **options):
        tuning = [f"--set=backend-opencl.{key}" for key in ("loops=groups", f"launches={launches}")]
        text = here.run("--overwrite", "--no-selftest", "--device=cpu", *tuning, *flags, **options)
        assert re.search(r"^levels +[2-9] levels", text, re.M)
        return text, solution(here)

    text, joined = run("joined", "--profile")
    rows = re.findall(r"^ +(\w+) \(.*?\) +(\d+) ", text, re.M)
    each_tick = sorted(name for name, count in rows if int(count) >= 9 * 128)
    assert [name for name in each_tick if name != "entropy_filter"] == ["residual", "update"]
    mass = here.rows()[:, 1]
    np.testing.assert_allclose(mass, mass[0], rtol=2e-14)
    # PoCL takes many minutes to compile twice the kinds of a 3D mesh as one kernel.
    blocks = f"--set=backend-opencl.blocks={2 if dims == 2 else 1}"
    assert np.array_equal(run("joined", blocks, ranks=2)[1], joined)
    np.testing.assert_allclose(run("apart")[1], joined, atol=1e-11)


@pytest.mark.parametrize(("axis", "loops"), [(2, "lanes"), (0, "groups"), thorough(1, "lanes")])
def test_extruded_hexahedra_keep_one_section_of_their_metrics(here, axis, loops):
    def run(*box_flags, ranks=0):
        here.box(6, 6, 6, *box_flags)
        lines = (here / "m.msh").read_text().splitlines()
        for row in range(lines.index("$Nodes") + 2, lines.index("$EndNodes")):
            label, *words = lines[row].split()
            point = np.array(words, float)
            across = [(axis + 1) % 3, (axis + 2) % 3]
            point[across] += np.array([0.2, -0.15]) * np.sin(point[across] + 0.3).prod()
            lines[row] = " ".join([label, *map(repr, point.tolist())])
        (here / "m.msh").write_text("\n".join(lines) + "\n")
        text = here.run("--overwrite", ranks=ranks)
        rows = here.hexflux("sample", "m.msh", "out-2.pyfrs", "--line", "(-3,-2,-1), (3,3,2), 40")
        size = float(re.search(r"(\d+) bytes a point", text)[1])
        return size, np.loadtxt(rows.splitlines()[1:], delimiter=",")

    # Turning an element would change which side of a face gives the common state.
    here.ini({"solver-interfaces": {"ldg-beta": 0}, "backend-opencl": {"loops": loops}})
    turned_size, turned = run("--turn")
    size, extruded = run()
    np.testing.assert_allclose(extruded, turned, atol=1e-12)
    assert size < turned_size - 40
    assert np.array_equal(run(ranks=3)[1], extruded)


@pytest.mark.parametrize(
    "changes",
    [
        {TIME: MULTIRATE},
        thorough(
            {
                "solver": {"turbulence-model": "sa"},
                TIME: MULTIRATE | {"formulation": "steady", "tend": None, "tolerance": 0.1},
                WRITER: {"dt-out": None, "basename": "out"},
            }
        ),
    ],
)
def test_a_new_angle_or_reynolds_number_compiles_nothing(here, changes):
    here.box(6, 6, "--periodic", "none", "--stretch", "0,1")
    stream = {"rho": 1, "u": "0.3*cos(alpha)", "v": "0.3*sin(alpha)", "p": 1}
    far = {f"soln-bcs-{side}": {"type": "far-field"} | stream for side in ("xlo", "xhi", "yhi")}
    loads = {"soln-plugin-fluidforce-ylo": {"nsteps": 1, "file": "force"}}
    case = {"constants": {"alpha": 0.1}, "soln-ics": stream} | SIDES | far | loads | changes
    here.ini(case, dims=2)

    def run(*flags):
        here.run("--overwrite", *flags, env={"HEXFLUX_CACHE": str(here / "cache")})
        return sorted((here / "cache").iterdir()), (here / "force.csv").read_text()

    programs, forces = run()
    assert len(programs) > 3
    for change in ("alpha=0.03", "mu=0.01"):
        found = run(f"--set=constants.{change}")
        assert found[0] == programs
        assert found[1] != forces
