"""Launchers, strict drivers and file systems, and the ways of the halo."""

import subprocess

import pytest

from support import BAD_INPUT, DATA, TIME, WRITER, sanitized


def preloading(here, name):
    library = here / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", DATA / f"{name}.c", "-o", library], check=True)
    return {"LD_PRELOAD": str(library)}


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_ranks_that_mpi_finds_alone_are_refused(here, variable):
    text = here.hexflux("box", 2, 2, "m.msh", env={variable: "2"}, code=BAD_INPUT)
    assert f"the launcher started 2 ranks, as {variable} says" in text
    assert not here.names("*")


def test_a_lone_run_needs_no_mpi_no_reserved_space_and_no_names_from_the_driver(here):
    here.box(3, 3)
    probes = {"nsteps": 1, "samp-pts": "[(1, 0)]", "file": "h.h5"}
    here.ini({"soln-plugin-sampler": probes | {"file-format": "hdf5", "file-dataset": "a"}}, dims=2)
    here.run()
    expected = here.snapshot("out-2")
    # As in `srun --pty bash`.
    shell = {"SLURM_STEP_NUM_TASKS": "4", "PMI_SIZE": "4", "SLURM_PTY_PORT": "1"}
    here.run(env=shell | preloading(here, "strict_system"))
    assert here.snapshot("out-2").same_bits(expected)
    assert "15 rows" in here.hexflux("stats", "h.h5")


def test_a_launch_that_is_refused_falls_back_to_global_memory(here):
    here.box(9, 9)
    here.ini({"backend-opencl": {"loops": "groups"}}, dims=2)
    here.run()
    expected = here.snapshot("out-2").values
    assert here.run(env=preloading(here, "no_local_memory")).count("refused a launch") == 2
    assert here.snapshot("out-2").values == pytest.approx(expected, abs=1e-13)


def test_a_post_action_is_not_part_of_the_job(here):
    here.box(3, 3)
    here.ini({TIME: {"tend": 0}, WRITER: {"post-action": "sh -c 'env > seen'"}}, dims=2)
    here.run(ranks=2, env={"SLURM_STEP_NUM_TASKS": "2", "SLURM_JOB_ID": "7"})
    names = [line.split("=")[0] for line in (here / "seen").read_text().splitlines()]
    assert "SLURM_JOB_ID" in names
    assert not [name for name in names if name.startswith(("PMI", "OMPI_COMM", "SLURM_STEP"))]


@pytest.mark.parametrize("scheme", [sanitized("rk45"), "multirate"])
def test_every_way_through_the_halo_gives_the_same_bits(here, scheme):
    here.box(12, 12, "--stretch", "2,0")
    steps = {"scheme": "multirate", "controller": None, "dt": None} if scheme != "rk45" else {}
    here.ini({TIME: steps}, dims=2)
    here.run()
    expected = here.snapshot("out-2")
    for ranks, way in [(0, "shared"), (0, "mpi"), (3, "shared"), (3, "mpi")]:
        flags = [f"--set=backend-opencl.{key}" for key in (f"halo={way}", "periodic-halo=true")]
        assert "halo to host" in here.run(*flags, "--profile", ranks=ranks)
        assert here.snapshot("out-2").same_bits(expected), (ranks, way)


def test_a_halo_of_several_pieces_gives_the_same_bits(here):
    here.box(2, 12000, "--lower", 0, "--upper", f"6.3,{4000 * 3.14}")
    here.ini({TIME: {"tend": 0.006}, WRITER: {"dt-out": 1}}, dims=2)
    here.run()
    expected = here.snapshot("out-1")
    for way in ("shared", "mpi"):
        here.run(*(f"--set=backend-opencl.{key}" for key in (f"halo={way}", "periodic-halo=true")))
        assert here.snapshot("out-1").same_bits(expected), way


@pytest.mark.sanitize
def test_ranks_that_share_out_a_mesh_export_and_transfer_what_one_does(here):
    here.box(9, 8, "--shape", "mixed", "--shuffle")
    region = {"dt-out": 1, "basename": "part", "region": "sphere((0, 0), 2)"}
    here.ini({TIME: {"tend": 0.003}, f"{WRITER}-part": region}, dims=2)
    here.run()
    here.hexflux("box", 7, 7, "new.msh", "--upper", 3.5)
    found = []
    for ranks in (0, 3):
        for name in ("out-1", "part"):
            fields = ("-f", "vorticity", "-f", "resolution")
            here.hexflux("export", "m.msh", f"{name}.pyfrs", "a.vtu", *fields, ranks=ranks)
            found.append((here / "a.vtu").read_bytes())
        changes = [
            f"--set={key}"
            for key in (
                f"{TIME}.tend=0.006",
                f"{WRITER}.basename=new-{ranks}",
                f"{WRITER}-part.basename=other-{ranks}",
            )
        ]
        text = here.hexflux(
            "restart", "new.msh", "out-1.pyfrs", "--from-mesh", "m.msh", *changes, ranks=ranks
        )
        assert "outside" not in text
    assert found[:2] == found[2:]
    assert here.snapshot("new-3").values == pytest.approx(here.snapshot("new-0").values, abs=1e-9)


def test_ranks_that_share_out_a_mesh_export_the_tables_and_surfaces_that_one_does(here):
    # The last rank has no part of the lower wall, or of the plane.
    here.box(6, 9, "--periodic", "x")
    walls = {f"soln-bcs-{side}": {"type": "no-slp-adia-wall"} for side in ("ylo", "yhi")}
    here.ini({TIME: {"tend": 0.003}} | walls, dims=2)
    here.run()
    for out, *flags in (
        ("volume.csv", "-f", "vorticity"),
        ("wall.csv", "--boundary", "ylo"),
        ("walls.vtu", "--boundary", "ylo", "--boundary", "yhi"),
        ("plane.npy", "--plane", "y=-2"),
        ("iso.vtu", "--iso", "u=0.6"),
        ("none.vtu", "--iso", "u=9"),
        ("profile.csv", "--average", "x"),
    ):
        found = []
        for ranks in (0, 3):
            text = here.hexflux("export", "m.msh", "out-1.pyfrs", out, *flags, ranks=ranks)
            found.append((sorted(text.splitlines()), (here / out).read_bytes()))
        assert found[0] == found[1], out
    words = ("export", "m.msh", "out-1.pyfrs", "a.csv", "--plane", "y=9")
    assert here.hexflux(*words, ranks=3, code=BAD_INPUT).count("misses the flow") == 1
