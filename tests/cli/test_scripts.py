"""The scripts' installation of packages, against an apt-get that installs nothing."""

import os
import subprocess

import pytest

from support import ROOT

pytestmark = pytest.mark.quick

# Each verb fails once for each line of the file VERB.errors, with that line as its message.
APT_GET = """
[ -s "$2.errors" ] || { echo "$2" >>finished; exit 0; }
head -n 1 "$2.errors" >&2
sed -i 1d "$2.errors"
exit 100
"""


def install(here, **errors):
    for name, body in {"apt-get": APT_GET, "dpkg-query": "exit 1", "sudo": 'exec "$@"'}.items():
        (here / name).write_text(f"#!/bin/sh\n{body}\n")
        (here / name).chmod(0o755)
    for verb, message in errors.items():
        (here / f"{verb}.errors").write_text(f"E: {message}\n")
    # With a root of its own, the test does not queue behind a real installation.
    (here / "scripts").mkdir()
    script = 'source "$0"; root=.; need_packages absent'
    return subprocess.run(
        ["bash", "-euc", script, ROOT / "scripts" / "common.sh"],
        cwd=here.path,
        env=os.environ | {"PATH": f"{here.path}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )


def test_the_scripts_wait_for_the_locks_of_apt(here):
    result = install(
        here,
        update="Could not get lock /var/lib/apt/lists/lock. It is held by process 7 (apt-get)",
        install="Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 7 (apt)",
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("Waiting for apt's lock") == 2
    assert (here / "finished").read_text().split() == ["update", "install"]


def test_any_other_error_of_apt_ends_the_script(here):
    result = install(here, install="Unable to locate package absent")
    assert result.returncode == 100
    assert "Unable to locate package absent" in result.stderr
