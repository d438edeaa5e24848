"""Times each feature as a user meets it, on a small input and a large one."""

import configparser
import math
import os
import random
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmark_cases import ROOT, Bench, Case, Report, case_ini, plugin_sections

Sections = dict[str, dict[str, str]]

ORDER = 3
LONGEST_SECONDS = 300


@dataclass(frozen=True)
class Size:
    name: str
    cells: int  # Along each axis.
    steps: int
    points: int  # To sample after the run, and rows in a history.


SMALL = Size("small", 6, 20, 1000)
LARGE_ON_GPU = Size("large", 32, 200, 100_000)
LARGE_ON_CPU = Size("large", 24, 20, 100_000)

STEADY: Sections = {
    "constants": {"gamma": "1.4", "mu": "0.02", "Pr": "0.71"},
    "solver": {"system": "navier-stokes", "order": str(ORDER)},
    "solver-time-integrator": {"formulation": "steady"},
    "solver-interfaces": {"riemann-solver": "roe", "ldg-beta": "0.5", "ldg-tau": "0.1"},
    "soln-bcs-ylo": {"type": "no-slp-isot-wall", "cpTw": "35"},
    "soln-bcs-yhi": {"type": "no-slp-isot-wall", "cpTw": "35", "u": "sin(x)"},
    "soln-ics": {"rho": "1", "u": "0", "v": "0", "p": "10"},
}

# Later rows read the files of earlier ones.
MESH_VERBS = {
    "box, 2D": "box {cells} {cells} plane.msh --periodic x --curve 0.1 --order 2",
    "box of tetrahedra": "box {half} {half} {half} tet.msh --periodic xz --shape tet --turn",
    "import --extrude": f"import plane.msh hex.pyfrm --extrude {{cells}} {2 * math.pi}",
    "import tetrahedra": "import tet.msh tet.pyfrm",
    "import --split": "import tet.msh split.pyfrm --split",
    "import --curve": "import tet.msh curved.pyfrm --order 2 --curve ylo",
    "info of a mesh": "info hex.pyfrm",
    "check": "check hex.pyfrm plain.ini",
    "check tetrahedra": "check tet.pyfrm plain.ini",
}
RESULT_VERBS = {
    "info of a snapshot": "info flow-2.pyfrs",
    "export volume": "export volume hex.pyfrm flow-2.pyfrs out.vtu -f vorticity",
    "export tetrahedra": "export volume tet.pyfrm tet-0.pyfrs out.vtu -f vorticity",
    "export an average": "export volume hex.pyfrm mean-0.pyfrs out.vtu",
    "export boundary": "export boundary hex.pyfrm flow-2.pyfrs out.csv",
    "export --plane": "export hex.pyfrm flow-2.pyfrs out.vtu --plane z=1",
    "export --iso": "export hex.pyfrm flow-2.pyfrs out.vtu --iso Q=0.1",
    "export --average": "export hex.pyfrm mean-0.pyfrs out.csv --average z",
    "export history": "export history history.csv out.npy",
    "sample": "sample hex.pyfrm flow-2.pyfrs --points points.csv --out out.csv",
    "sample tetrahedra": "sample tet.pyfrm tet-0.pyfrs --points points.csv --out out.csv",
    "stats": "stats history.csv --spectrum out.csv",
    "plot a plane": "plot hex.pyfrm flow-2.pyfrs out.png",
    "plot --iso": "plot hex.pyfrm flow-2.pyfrs out.png --iso Q=0.1",
    "plot a history": "plot history.csv out.png",
}
FLOW = "hexflux.open('hex.pyfrm', 'flow-2.pyfrs')"
PYTHON_CALLS = {
    "open": FLOW,
    "run": "hexflux.run('hex.pyfrm', 'fluidforce-flowrate.ini', overwrite=True)['forces']",
    "history": "hexflux.history('history.csv')",
    "flow[field]": f"{FLOW}['mach']",
    "flow.sample": f"{FLOW}.sample(numpy.loadtxt('points.csv', delimiter=','))",
    "flow.slice": f"{FLOW}.slice('z=1', 'mach')",
    "flow.wall": f"{FLOW}.wall('ylo')",
}


def plugins(end: float) -> dict[str, Sections]:
    """The sections that each run adds to the plain case, by the name of its INI file."""

    def section(name: str, **keys: str) -> Sections:
        return {f"soln-plugin-{name}": {k.replace("_", "-"): v for k, v in keys.items()}}

    def history(name: str, **keys: str) -> Sections:
        return section(name, nsteps="10", file=f"{name}.csv", **keys)

    usual = {name.split("-")[2]: {name: keys} for name, keys in plugin_sections().items()}
    usual["tavg"]["soln-plugin-tavg"]["dt-out"] = str(end / 2)
    snapshots = section("writer", dt_out=str(end / 2), basename="flow-{n}")
    samplers: Sections = {}
    for i in range(200):
        samplers |= history(f"sampler-{i}", samp_pts=f"[({i / 100}, 1, 2)]")
    return {
        "plain": {},
        "fluidforce-flowrate": usual["fluidforce"] | history("flowrate-ylo", mean_p="p"),
        "integrate": usual["integrate"],
        "residual-dtstats": history("residual") | section("dtstats", file="steps.csv"),
        "surface": history("surface", surface="x = 1", area_mean_p="p", flow_mean_u="u"),
        "sampler-2000-points": history("sampler", samp_line="(0.1, 0.2, 0.3), (3, 2, 1), 2000"),
        "200-samplers": samplers,
        "fwh": section(
            "fwh",
            surface="ylo",
            observer_pts="[(0, -50, 0), (30, -40, 0)]",
            dt=str(end / 20),
            rho="1",
            p="p0",
            file="sound.csv",
        ),
        "picture": section("picture", dt_out=str(end), basename="picture-{n}"),
        "tavg": usual["tavg"],
        "writer": snapshots,
        "tavg-writer": usual["tavg"] | section("writer", dt_out=str(end / 2), basename="both"),
    }


def write_inputs(folder: Path, size: Size) -> list[str]:
    """Writes all but the meshes, and returns the names of the plugins' cases."""

    def write(name: str, ini: configparser.RawConfigParser) -> None:
        with (folder / f"{name}.ini").open("w") as file:
            ini.write(file)

    def plain(sections: Sections) -> configparser.RawConfigParser:
        ini = case_ini(Case(size.cells, ORDER, "single", "channel"), size.steps)
        ini.read_dict(sections)
        return ini

    end = plain({}).getfloat("solver-time-integrator", "tend")
    cases = plugins(end)
    for name, sections in cases.items():
        write(name, plain(sections))
    multirate = plain({})
    multirate["solver-time-integrator"] = {"scheme": "multirate", "tend": str(end)}
    write("multirate", multirate)
    write("tet", plain({"soln-plugin-writer": {"dt-out": str(end), "basename": "tet-{n}"}}))
    steady = plain({})
    steady.clear()
    steady.read_dict(STEADY)
    write("steady", steady)

    noise = random.Random(1)
    with (folder / "points.csv").open("w") as points, (folder / "history.csv").open("w") as history:
        print("t,lift,drag", file=history)
        for row in range(size.points):
            print(*(noise.uniform(0, 3) for _ in "xyz"), sep=",", file=points)
            lift, drag = math.sin(row / 20), math.sin(row / 10) + noise.random()
            print(row / 100, lift, drag, sep=",", file=history)
    return list(cases)


def commands(bench: Bench, size: Size, cases: list[str]) -> Iterator[tuple[str, list[str]]]:
    def verb(words: str) -> list[str]:
        sized = words.format(cells=size.cells, half=size.cells // 2)
        return [str(bench.program), *shlex.split(sized)]

    def run(words: str) -> list[str]:
        return [*verb(words), "--overwrite", *bench.flags]

    yield from ((name, verb(words)) for name, words in MESH_VERBS.items())
    for name in (*cases, "multirate"):
        yield f"run, {name.replace('-', ' ')}", run(f"run hex.pyfrm {name}.ini")
    yield "run, tetrahedra", run("run tet.pyfrm tet.ini")
    yield "run, steady 2D", run("run plane.msh steady.ini")
    yield "restart", run("restart hex.pyfrm flow-1.pyfrs plain.ini")
    yield (
        "restart --from-mesh",
        run("restart tet.pyfrm flow-1.pyfrs plain.ini --from-mesh hex.pyfrm"),
    )
    yield from ((name, verb(words)) for name, words in RESULT_VERBS.items())
    python = os.environ.get("HEXFLUX_PYTHON", sys.executable)
    for name, call in PYTHON_CALLS.items():
        yield f"Python: {name}", [python, "-c", f"import hexflux, numpy; {call}"]


def timed(bench: Bench, command: list[str], folder: Path) -> str:
    """A cell of the table: the seconds, or why there are none."""
    start = time.monotonic()
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"HEXFLUX": str(bench.program), "PYTHONPATH": str(ROOT / "python")},
            capture_output=True,
            text=True,
            timeout=LONGEST_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"failed: {type(error).__name__}"
    report = Report(done.stdout, time.monotonic() - start)
    if bench.verbose:
        print(shlex.join(command), done.stdout, done.stderr, sep="\n")
    if done.returncode:
        reasons = re.findall(r"^(?:error|[\w.]*Error): (.{1,100})", done.stderr, re.MULTILINE)
        reason = reasons[-1].replace("|", "/") if reasons else f"exit code {done.returncode}"
        return f"failed: {reason}"
    if "cannot draw" in done.stderr:  # A run only warns of that.
        return "failed: cannot draw"
    if "start-up" not in report.text:
        return f"{report.seconds:.2f}"
    return f"{report.seconds:.2f} ({report.number('start-up NUMBER'):.2f})"


def features(bench: Bench, gpu: bool) -> Iterator[str]:
    sizes = SMALL, LARGE_ON_GPU if gpu else LARGE_ON_CPU
    folders = [bench.folder / f"features-{size.name}" for size in sizes]
    columns = []
    for size, folder in zip(sizes, folders):
        folder.mkdir(exist_ok=True)
        columns.append(commands(bench, size, write_inputs(folder, size)))
    titles = (f"{size.cells}^3, {size.steps} steps: seconds (start-up)" for size in sizes)
    yield f"| Feature | {' | '.join(titles)} |"
    yield "|---|---|---|"
    for row in zip(*columns):
        cells = (timed(bench, command, folder) for (_, command), folder in zip(row, folders))
        yield f"| {row[0][0]} | {' | '.join(cells)} |"
