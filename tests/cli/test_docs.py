import os
import re
import subprocess
import sys

import pytest

from support import ENVIRONMENT, PROGRAM, ROOT, WRITER, table, thorough

DOCS = ROOT / "docs"


@pytest.mark.quick
def test_the_ini_reference_is_current(here):
    assert (
        here.hexflux("keys") == (DOCS / "reference/ini.md").read_text()
    ), "run: build/hexflux keys > docs/reference/ini.md"


@pytest.mark.quick
def test_every_flag_is_in_the_manual(here):
    manual = (DOCS / "reference/commands.md").read_text()
    verbs = re.findall(r"^  ([a-z]+)  ", here.hexflux("--help"), flags=re.M)
    assert {"run", "export"} <= set(verbs)
    for verb in verbs:
        assert f"| `{verb}" in manual
    for verb in [*verbs, "mesh aerofoil", "mesh body"]:
        for flag in set(re.findall(r"--[a-z-]+", here.hexflux(*verb.split(), "--help"))):
            assert flag in manual, f"{verb} {flag}"


def test_the_snippet_reads_a_snapshot(here):
    here.box(2, 2, 2)
    here.ini({"solver": {"order": 3}, WRITER: {"basename": "flow"}})
    here.run()
    snippet = re.search(r"```python\n(.*?)```", (DOCS / "reference/formats.md").read_text(), re.S)
    printed = subprocess.check_output([sys.executable, "-c", snippet[1]], cwd=here.path)
    values = here.snapshot("flow").values
    assert list(map(float, printed.split())) == [0.04, (values[:, 1] / values[:, 0]).max()]


@pytest.mark.slow
@pytest.mark.parametrize("is_whole", [False, thorough(True)])
def test_the_tutorial_gives_the_forces_that_it_says(here, is_whole):
    page = (DOCS / "starting/tutorial.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page.split("## 4.")[0], re.S))
    script = script.replace("0:14:2", "8,10")
    if not is_whole:
        script = script.replace("--sharp", "--sharp --fineness 1")
    path = os.pathsep.join([os.path.dirname(PROGRAM), os.environ["PATH"]])
    environment = os.environ | ENVIRONMENT | {"PATH": path}
    subprocess.check_call(["sh", "-ec", script], cwd=here.path, env=environment)
    polar = table(here / "sweep.csv")
    lift, drag = polar["cl"][-1], polar["cd"][-1]
    assert lift == pytest.approx(1.0910, rel=0.005 if is_whole else 0.015)
    assert drag == pytest.approx(0.012272, abs=2e-4 if is_whole else 8e-4)
    assert not is_whole or f"{lift:.3f} and `cd` is {drag:.4f}" in page
    assert here.names("*.png") == ["flow.png", "polar.png"]


def test_the_version_names_the_commit_and_the_libraries(here):
    pattern = r"hexflux [\d.]+, commit \w+.*MPI.*HDF5 \d.*PT-Scotch \d"
    assert re.match(pattern, here.hexflux("--version"), re.S)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def links(page):
    """The file and the anchor, which may be empty, of each link within the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.quick
def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]:
        for target, anchor in links(page):
            assert target.exists(), f"{page}: {target}"
            assert not anchor or anchor in anchors(target), f"{page}: {target}#{anchor}"


@pytest.mark.quick
def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in DOCS.rglob("*.md")} <= listed


def test_the_picture_of_speeds_has_the_tables_cases(here):
    def labels(path):
        return re.findall(r">([^<>]+)</text>", path.read_text())

    subprocess.check_call([sys.executable, ROOT / "scripts" / "plot-performance", here / "new.svg"])
    assert "p4, 40³, single" in labels(here / "new.svg")
    assert labels(here / "new.svg") == labels(DOCS / "evidence/performance.svg")
