"""The same answers as PyFR 3.1."""

import re

import numpy as np
import pytest

from support import DATA, Snapshot

CASES = sorted(path.parent.name for path in (DATA / "cases").glob("*/case.ini"))
IN_GROUPS = [
    "core-beta-quarter",
    "core-pi-rejects",
    "core-twisted",
    "physics-2d-curved",
    "physics-far-slip",
]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "loops"),
    [(name, "lanes") for name in CASES] + [(name, "groups") for name in IN_GROUPS],
)
def test_reference_case(here, name, loops):
    case = DATA / "cases" / name
    about = dict(re.findall(r"^; (\w+): (.+)$", (case / "case.ini").read_text(), re.M))
    here.hexflux(
        "run",
        case.parent / "meshes" / about["mesh"],
        case / "case.ini",
        "--set",
        f"backend-opencl.loops={loops}",
        # The other cases cover the halo, which the pointwise physics does not change.
        ranks=0 if name.startswith("physics-") and name not in IN_GROUPS else 3,
    )

    ours, theirs = here.snapshot("out-1"), Snapshot(case / "expected" / "out-1.pyfrs")
    tolerance = float(about["tolerance"])
    sizes = np.maximum(abs(theirs.values).max(axis=(0, 2)), 1e-2 * abs(theirs.values).max())
    norm = np.mean if about.get("norm") == "mean" else np.max
    assert (norm(abs(ours.values - theirs.values), axis=(0, 2)) <= tolerance * sizes).all()
    assert ours.steps == theirs.steps
    np.testing.assert_allclose(ours.points, theirs.points, atol=1e-15)
    for table in (case / "expected").glob("*.csv"):
        assert (here / table.name).read_text().split()[0] == table.read_text().split()[0]
        expected = here.rows(table)
        sizes = np.maximum(abs(expected).max(axis=0), 1e-2 * abs(expected).max())
        assert (abs(here.rows(table.name) - expected) <= tolerance * sizes).all()
