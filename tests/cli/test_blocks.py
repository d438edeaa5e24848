"""A mesh cut at random into blocks gives the same bits."""

import pytest

from support import ADAPTIVE, TIME, integrals

MEAN = {"nsteps": 2, "dt-out": 0.04, "basename": "mean", "avg-s": "grad_u_y*u"}
OUTLET = {"type": "char-riem-inv-mass-flow", "rho": 1, "u": 0.5, "v": 0, "p": 1}
OUTLET |= {"mass-flow-rate": 3, "alpha": 0.5, "eta": 0.1, "nsteps": 3, "file": "outlet.csv"}
PLUGINS = integrals(2, vorticity="grad_v_x - grad_u_y") | {
    "soln-plugin-integrate-fine": {"nsteps": 2, "file": "fine", "quad-deg": 7, "int-p": "p"},
    "soln-plugin-fluidforce-xlo": {"nsteps": 2, "file": "force"},
    "soln-plugin-sampler": {"nsteps": 2, "file": "probes", "samp-line": "(-3, -3), (3, 2), 7"},
    "soln-plugin-residual": {"nsteps": 3, "file": "residual"},
    "soln-plugin-tavg": MEAN,
}


@pytest.mark.parametrize(
    "changes",
    [
        PLUGINS,
        {TIME: ADAPTIVE},
        {TIME: {"controller": "cfl", "dt": None, "cfl": 0.05}},
        {"solver": {"shock-capturing": "entropy-filter"}},
    ],
    ids=["plugins", "pi", "cfl", "entropy-filter"],
)
def test_blocks_change_no_bit(here, changes):
    def results():
        files = {name: (here / name).read_text() for name in here.names("*.csv")}
        for name in here.names("mean.pyfrs"):
            files[name] = here.hexflux("sample", "m.msh", name, "--line", "(-3, -3), (3, 2), 9")
        return files

    here.box(5, 4, "--periodic", "y", "--perturb", 0.2, "--shuffle")
    sides = {"soln-bcs-xlo": {"type": "no-slp-adia-wall"}, "soln-bcs-xhi": OUTLET}
    here.ini(sides | changes, dims=2)
    here.run()
    whole, files = here.snapshot("out-2"), results()
    for blocks, ranks in [(4, 0), (3, 2)]:
        here.run("--overwrite", "--set", f"backend-opencl.blocks={blocks}", ranks=ranks)
        assert here.snapshot("out-2").same_bits(whole)
        assert results() == files
