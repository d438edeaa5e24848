import re

from support import ROOT


def test_the_ini_reference_is_current(here):
    assert (
        here.hexflux("keys") == (ROOT / "docs" / "ini.md").read_text()
    ), "run: build/hexflux keys > docs/ini.md"


def test_every_flag_is_in_the_manual(here):
    manual = (ROOT / "docs" / "commands.md").read_text()
    for verb in ("run", "restart", "check", "box", "import", "devices"):
        for flag in set(re.findall(r"--[a-z-]+", here.hexflux(verb, "--help"))):
            assert flag in manual, f"{verb} {flag}"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
