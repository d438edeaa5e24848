"""What PyFR reads of our files is as it writes them."""

import configparser

import h5py
import numpy as np

from support import DATA, TIME


def test_an_imported_mesh_has_pyfrs_layout(here):
    here.hexflux("import", DATA / "inputs" / "base.msh", "m.pyfrm")
    with h5py.File(here / "m.pyfrm") as ours, h5py.File(DATA / "inputs" / "base.pyfrm") as theirs:
        assert set(ours) - {"hexflux"} == set(theirs)
        assert list(ours["codec"][:7]) == list(theirs["codec"][:7])
        for name in ("nodes", "eles/hex", "partitionings/1/eles"):
            assert (ours[name].dtype, ours[name].shape) == (theirs[name].dtype, theirs[name].shape)
            for key, value in theirs[name].attrs.items():
                np.testing.assert_array_equal(ours[name].attrs[key], value)


def test_a_snapshot_holds_the_ini_file_as_pyfr_needs_it(here):
    here.box(3, 3)
    here.ini(
        {
            "constants": {"gamma": "7/5"},
            "backend": {"memory-model": "large"},
            TIME: {"scheme": "RK45"},
        },
        dims=2,
    )
    here.run()
    config = configparser.ConfigParser()
    with h5py.File(here / "out-1.pyfrs") as file:
        config.read_string(file["config"][()].decode())
    assert config["constants"]["gamma"] == "1.4"
    assert config[TIME]["scheme"] == "rk45"
    assert config["backend"]["memory-model"] == "large"
    assert config["solver-elements-quad"]["soln-pts"] == "gauss-legendre"


def test_regions_norms_and_gradients_are_pyfrs(here):
    theirs = DATA / "pyfr"
    here.hexflux("run", theirs / "box.pyfrm", theirs / "c.ini", ranks=2)
    for name in ("int.csv", "res.csv"):
        np.testing.assert_allclose(here.rows(name), here.rows(theirs / name), rtol=1e-12)
    with h5py.File(here / "part.pyfrs") as ours, h5py.File(theirs / "part.pyfrs") as expected:
        for name in ("soln/p2-quad", "soln/p2-quad-idxs"):
            np.testing.assert_allclose(ours[name], expected[name], atol=1e-12)
