"""Finding, testing and debugging devices, and explaining a run that fails."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import ADAPTIVE, BLOW_UP, DATA, NO_DEVICE, ROOT, TIME, WRITER, integrals, thorough


@pytest.fixture
def small(here):
    here.box(3, 3)
    here.ini({"solver": {"order": 1}}, dims=2)
    return here


def planted(here, file, old, new):
    shutil.copytree(ROOT / "kernels", here / "kernels")
    text = (here / "kernels" / file).read_text()
    assert old in text
    (here / "kernels" / file).write_text(text.replace(old, new))
    return {"HEXFLUX_KERNELS": str(here / "kernels")}


def test_devices_are_listed_past_a_broken_driver(here):
    shutil.copytree("/etc/OpenCL/vendors", here / "vendors")
    compiler = ["cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", DATA / "broken_platform.c"]
    subprocess.run([*compiler, "-o", here / "broken.so"], check=True)
    (here / "vendors" / "broken.icd").write_text(f"{here / 'broken.so'}\n")
    text = here.hexflux(
        "devices", env={"POCL_DEVICES": "basic pthread", "OCL_ICD_VENDORS": str(here / "vendors")}
    )
    assert "(Faulty) is broken" in text
    for words in (
        "basic",
        "pthread",
        "type cpu",
        "driver",
        "double precision: yes",
        "local memory",
    ):
        assert words in text


def test_ranks_get_the_whole_list_of_drivers_that_mpirun_has_cut(here, monkeypatch):
    compiler = ["cc", "-shared", "-fPIC", DATA / "cutting_loader.c"]
    subprocess.run([*compiler, "-o", here / "loader.so"], check=True)
    drivers = "cpu.so:gpu.so:/opt/other.so"
    env = {"LD_PRELOAD": str(here / "loader.so"), "OCL_ICD_FILENAMES": drivers}
    # hwloc's own plugin calls that loader inside mpirun.
    plugin = next(Path("/usr/lib").glob("*/hwloc/hwloc_opencl.so"), None)
    if plugin is None:
        pytest.skip("this hwloc does not load OpenCL")
    env["HWLOC_PLUGINS_PATH"] = str(plugin.parent)
    monkeypatch.delenv("HWLOC_COMPONENTS", raising=False)
    # The wrapper stays between mpirun and the rank, and shows what that inherits.
    wrapper = ["sh", "-c", 'echo "inherits $OCL_ICD_FILENAMES."; "$@"; exit $?', "sh"]
    text = here.hexflux("devices", ranks=2, wrapper=wrapper, env=env, code=NO_DEVICE)
    assert "inherits cpu.so." in text
    assert set(re.findall(r"rank loads (\S+)", text)) == {drivers}


def test_no_device_says_what_to_install(small):
    (small / "none").mkdir()
    for words in (["devices"], ["run", "m.msh", "c.ini"]):
        assert "pocl-opencl-icd" in small.hexflux(
            *words, code=NO_DEVICE, env={"OCL_ICD_VENDORS": str(small / "none")}
        )


def test_an_error_on_one_rank_ends_all_with_one_message(small):
    text = small.run("--device", "cpu,cpu,nonesuch", ranks=3, code=NO_DEVICE)
    assert text.count("error:") == 1
    assert "nonesuch" in text


def test_the_benchmark_recommends_a_device_and_runs_take_its_shape(here):
    cache = {"HEXFLUX_CACHE": str(here / "cache")}
    text = here.hexflux("devices", "--benchmark", "--device", "cpu", env=cache)
    assert len(re.findall(r"(single|double): [\d.]+ GB/s, [\d.]+ GDoF/s", text)) == 2
    assert "recommended in double precision: --device" in text
    _, in_double = re.findall(r"p3, (.+): [\d.]+ GDoF/s, chosen", text)
    here.box(3, 3, 3)
    here.ini({"solver": {"order": 3}, "constants": {"mu": 0.05}})
    assert in_double in here.run(env=cache)


@pytest.mark.parametrize(
    ("file", "old", "new", "kernel"),
    [
        ("tensor/lanes_residual.cl", "face->weight *", "REAL(1.001) * face->weight *", "residual"),
        ("tensor/lanes_update.cl", "* inflow", "* inflow * REAL(i < N - 1)", "update"),
    ],
)
def test_the_self_test_catches_a_planted_fault(small, file, old, new, kernel):
    text = small.run(code=NO_DEVICE, env=planted(small, file, old, new), ranks=2)
    assert re.search(rf"kernel '{kernel}' gives wrong numbers on .*, driver", text)
    assert not small.names()


def test_the_cache_is_shared_and_mends_itself(small):
    cache = {"HEXFLUX_CACHE": str(small / "cache")}
    assert "self-test passed" in small.run(env=cache, ranks=3)
    first = small.snapshot("out-2")
    assert "self-test" not in small.run(env=cache)
    for entry in (small / "cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:-3])
    assert "self-test passed" in small.run(env=cache)
    assert small.snapshot("out-2").same_bits(first)


def test_debug_kernels_names_the_first_bad_value(small):
    small.run("--debug-kernels", ranks=2)
    forgetful = planted(
        small,
        "tensor/lanes.cl",
        "if (links->link[l] >= 0)",
        "if (links->link[l] >= 0 && !(reorient && links->link[l] >> 3 == 4))",
    )
    text = small.run("--debug-kernels", code=BLOW_UP, env=forgetful)
    assert re.search(r"kernel 'residual.*not finite, at index \d+ of buffer", text)


def test_the_profile_counts_each_kernel(small):
    text = small.run("--profile", ranks=2)
    for row in (
        r"residual \(affine\) +\d+ +[\d.]+ +[\d.]+",
        r"halo to host +140",
        "MPI waits",
        "plugins",
        "snapshot I/O",
    ):
        assert len(re.findall(row, text)) == 2, text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loops", "shape", "stabilisation"),
    [
        ("lanes", "quad", {}),
        ("lanes", "hex", {}),
        ("groups", "hex", {}),
        ("groups", "quad", {"anti-alias": "flux, surf-flux"}),
        ("groups", "quad", {"split-form": "ranocha", "shock-capturing": "entropy-filter"}),
        ("groups", "tri", {"anti-alias": "flux, surf-flux", "order": 1}),
        thorough("groups", "tri", {"shock-capturing": "entropy-filter"}),
        ("groups", "pyr", {}),
    ],
)
def test_oclgrind_finds_nothing(here, loops, shape, stabilisation):
    dims = 2 if shape in ("quad", "tri") else 3
    cells = (1, 1, 1) if shape == "pyr" else (3, 1, 1)[:dims]
    distortion = (
        ("--curve", 0.2, "--order", 2) if shape == "pyr" else ("--perturb", 0.1 * (dims == 2))
    )
    here.box(*cells, "--shape", shape, "--periodic", "xz", "--shuffle", *distortion)
    here.ini(
        {
            "solver": {"order": {"quad": 3, "tri": 2}.get(shape, 1)} | stabilisation,
            TIME: ADAPTIVE | {"tend": 1e-4},
            "solver-interfaces": {"ldg-beta": 0.25 if dims == 2 else 0.5},
            "backend-opencl": {"loops": loops, "max-group-size": 32}
            | ({"launches": "joined"} if "shock-capturing" in stabilisation else {}),
            "soln-bcs-ylo": {"type": "no-slp-adia-wall"},
            "soln-bcs-yhi": {"type": "sub-out-fp", "p": 1},
        }
        | integrals(slope="grad_u_x*x"),
        dims,
    )
    checks = [
        "oclgrind",
        "--data-races",
        # Oclgrind takes a buffer that is written in parts, as other shapes' geometry is, for unset.
        *["--uninitialized"] * (shape in ("quad", "hex")),
        "--check-api",
        "--build-options",
        "-cl-opt-disable",
        "--log",
        "findings.log",
    ]
    assert "Oclgrind" in here.run("--no-selftest", wrapper=checks)
    assert (here / "findings.log").read_text()[:3000] == ""
    assert here.snapshot("out-1").time == 1e-4


@pytest.mark.quick
@pytest.mark.sanitize
def test_a_blow_up_is_explained_and_leaves_finite_snapshots(here):
    here.box(4, 4, "--periodic", "x", "--stretch", "0,1.5")
    here.ini(
        {TIME: {"dt": 0.2, "tend": 50}, WRITER: {"dt-out": 0.2}}
        | {f"soln-bcs-{side}": {"type": "slp-adia-wall"} for side in ("ylo", "yhi")},
        dims=2,
    )
    text = here.run(ranks=3, code=BLOW_UP)
    assert text.count("error:") == 1
    for pattern in (
        r"blew up in step \d+, from t =",
        r"variable +(the \w+ is -|\w+ is not finite)",
        r"element +([1-4]|1[3-6]) of m.msh, at position \(",
        "nearest is 'y",
        r"CFL +\d",
        "Set dt =",
        "c-last-good.pyfrs",
    ):
        assert re.search(pattern, text), text
    assert "c-last-good.pyfrs" in here.names()
    assert all(np.isfinite(here.snapshot(name[:-6]).values).all() for name in here.names())
    advised = re.search(r"Set dt = (\S+)", text)[1]
    here.run("--set", f"{TIME}.dt={advised}", "--set", f"{TIME}.tend=2")


def test_a_collapsing_step_is_explained(here):
    here.box(3, 3)
    here.ini({TIME: ADAPTIVE | {"tend": 1}, "solver-plugin-source": {"E": "-100"}}, dims=2)
    text = here.run(code=BLOW_UP)
    assert re.search(r"collapsed.*pressure.*source terms", text, re.S)
    assert 0.015 < here.snapshot("c-last-good").time < 0.025


def test_a_failure_within_a_batch_of_steps_is_found_exactly(here):
    here.box(3, 3)
    found = []
    # A row at every step leaves no room for a batch.
    for nsteps in (1, 1000):
        logs = integrals(nsteps, mass="rho") | {"soln-plugin-dtstats": {"file": "steps.csv"}}
        here.ini(
            {TIME: {"tend": 1, "dt": 0.001}, WRITER: None, "solver-plugin-source": {"E": "-100"}}
            | logs,
            dims=2,
        )
        text = here.run("--overwrite", code=BLOW_UP, ranks=2)
        found.append(
            (
                re.search("error:.*last-good", text, re.S)[0],
                here.snapshot("c-last-good").values.tobytes(),
                (here / "steps.csv").read_text(),
            )
        )
    assert found[0] == found[1]
    assert here.snapshot("c-last-good").steps[0] > 10
