"""The figures that end a run's summary, against exact solutions."""

import numpy as np
import pytest

from mesh_files import cgns_block, cgns_condition, cgns_grid, write_cgns
from streams import answer_in, joukowski, roled_box, write_case
from support import NOT_CONVERGED, TIME, table, thorough
from zone_meshes import boundaries, ring

ORDER_2 = {"solver": {"order": 2}}
AT_ONCE = {TIME: {"tend": 0}}


@pytest.mark.parametrize(
    ("cells", "up"), [((2, 2), "y"), thorough((2, 2, 2), "y"), thorough((2, 2, 2), "z")]
)
def test_a_uniform_pressure_under_a_plate_gives_its_normal_force(here, cells, up):
    """The gas is at rest below the plate, at a pressure coefficient of 0.5."""
    roles = {"xlo": "far-field", "xhi": "far-field", f"{up}lo": "far-field", f"{up}hi": "wall"}
    roled_box(here, roles, "--lower", 0, "--upper", 2, cells=cells)
    at_rest = dict.fromkeys("uvw"[: len(cells)], 0) | {"p": "p_inf + 0.25"}
    forces = {f"soln-plugin-fluidforce-{up}hi": {"nsteps": 1, "file": "forces.csv"}}
    stream = {"mach": 0.3, "alpha": 30, "length": 2}
    write_case(here, stream, ORDER_2 | AT_ONCE | forces | {"soln-ics": at_rest})
    text = here.run()
    assert "\nanswer" not in text
    # It acts at mid-chord, and so pitches the nose down about the quarter chord.
    exact = {"cl": 0.5 * 0.75**0.5, "cd": 0.25, "cm": -0.125}
    assert answer_in(text, "instant") == pytest.approx(exact, rel=1e-5)
    history = table(here / "forces.csv")
    assert [history["cl"][0], history["cd"][0]] == pytest.approx([exact["cl"], exact["cd"]])


def test_a_run_in_time_keeps_its_last_state_and_restarts_at_another_mach_number(here):
    roled_box(here, {"xlo": "far-field", "xhi": "far-field", "ylo": "wall", "yhi": "far-field"})
    write_case(here, {"mach": 0.3}, ORDER_2 | {TIME: {"tend": 0.1}})
    here.run()
    assert here.snapshot("c-1").time == 0.1
    changes = [f"--set={TIME}.tend=0.2", "--set=free-stream.mach=0.15"]
    text = here.hexflux("restart", "m.msh", "c-1.pyfrs", *changes)
    assert here.snapshot("c-2").time == 0.2
    # The unit of pressure has changed, and no blast follows.
    assert answer_in(text, "instant") == pytest.approx({"cl": 0, "cd": 0, "cm": 0}, abs=1e-9)


def test_a_sectors_mass_flow_is_that_of_the_full_circle(here):
    """A source of strength 0.01 fills a ring, whose inner and outer arcs are chords."""
    grid = np.array([1, 1.1, 1.2])[:, None] * np.exp(1j * np.radians(np.linspace(0, 30, 7)))
    sides = {"in": ((1, 1), (1, 7)), "out": ((3, 1), (3, 7))}
    sides |= {"periodic_a_l": ((1, 1), (3, 1)), "periodic_a_r": ((1, 7), (3, 7))}
    conditions = {name: cgns_condition("BCGeneral", *ends) for name, ends in sides.items()}
    write_cgns(here / "m.cgns", {"z": cgns_block([grid.real, grid.imag], conditions)}, 2)
    flow = {"rho": 1, "u": "0.01*x/(x^2 + y^2)", "v": "0.01*y/(x^2 + y^2)"}
    ends = {"soln-bcs-in": {"type": "sub-in-frv"} | flow}
    ends |= {"soln-bcs-out": {"type": "sub-out-fp", "p": 1}}
    here.ini(ends | AT_ONCE | {"soln-ics": flow | {"p": 1}}, dims=2)
    text = here.hexflux("run", "m.cgns", "c.ini")
    assert "full circle, of 12 sectors" in text
    assert answer_in(text, "instant")["mass-flow"] == pytest.approx(0.02 * np.pi, rel=1e-3)


@pytest.mark.parametrize(("inlet", "plate"), [("zlo", "zhi"), thorough("zhi", "zlo")])
def test_an_enclosed_sectors_drag_is_along_its_axis(here, inlet, plate):
    ring(here, "m", (1, 3, 1), (1, 2), 90, order=2)
    sections = boundaries({"type": "slp-adia-wall"}, "xlo", plate)
    sections |= boundaries({"type": "sub-out-fp"}, "xhi")
    sections |= boundaries({"type": "sub-in-frv", "w": 0}, inlet)
    sections |= {"soln-ics": {"w": 0, "p": "p_inf + 0.25"}}
    write_case(here, {"mach": 0.3, "area": "3*pi", "body": plate}, ORDER_2 | AT_ONCE | sections)
    assert answer_in(here.run(), "instant")["cd"] == pytest.approx(0.5, rel=1e-3)


@pytest.mark.thorough
def test_a_revolved_discs_drag_is_that_of_the_full_circle(here):
    roles = {"xlo": "far-field", "xhi": "wall", "ylo": "symmetry", "yhi": "far-field"}
    roled_box(here, roles, "--lower", 0, "--upper", 1)
    here.hexflux("import", "m.msh", "m.pyfrm", "--revolve")
    at_rest = {"soln-ics": {"u": 0, "p": "p_inf + 0.25"}}
    forces = {"soln-plugin-fluidforce-xhi": {"nsteps": 1, "file": "forces.csv"}}
    write_case(here, {"mach": 0.3, "area": "pi"}, ORDER_2 | AT_ONCE | at_rest | forces)
    figures = answer_in(here.hexflux("run", "m.pyfrm", "c.ini"), "instant")
    assert figures == pytest.approx({"cd": 0.5}, rel=1e-4)
    assert table(here / "forces.csv")["cx"][0] == pytest.approx(0.5, rel=1e-4)


@pytest.mark.slow
def test_a_channel_loses_poiseuilles_pressure(here):
    """It is long, since the open ends carry no shear stress, and disturb the flow beside them."""
    roles = {"xlo": "inlet", "xhi": "outlet", "ylo": "wall", "yhi": "wall"}
    roled_box(here, roles, "--lower", 0, "--upper", "100,1", cells=(4, 4))
    inlet = {"soln-bcs-xlo": {"type": "sub-in-ftv", "u": "6*y*(1 - y)"}}
    write_case(here, {"mach": 0.02, "reynolds": 500}, ORDER_2 | inlet)
    text = here.run()
    # The mean dynamic pressure by mass flow is 54/35 of the bulk speed's.
    drop = 12 / 500 * 100
    exact = {"mass-flow": 1, "pt-drop": drop, "loss": drop / (27 / 35), "inlet-mach": 0.02 * 1.2}
    assert answer_in(text) == pytest.approx(exact, rel=0.01)
    assert answer_in(here.run("--overwrite", ranks=2)) == answer_in(text)
    # Only new kernels are tested.
    changes = ["--set=free-stream.reynolds=400", "--set=free-stream.alpha=-1"]
    assert "self-test" not in here.run("--overwrite", *changes)
    unfinished = here.run("--overwrite", f"--set={TIME}.max-steps=1", code=NOT_CONVERGED)
    assert "\nanswer" not in unfinished
    assert answer_in(unfinished, "so far").keys() == exact.keys()


@pytest.mark.thorough
def nozzle(here, along=49, across=7):
    """Returns its choked flow, for a stream at Mach 0.25."""
    x, height = cgns_grid(np.linspace(-6, 6, along), np.linspace(0, 1, across))
    y = height * (1.5 - 0.5 * np.exp(-((x / 2.5) ** 2)))
    conditions = {
        "in": cgns_condition("BCInflow", (1, 1), (1, across)),
        "out": cgns_condition("BCOutflow", (along, 1), (along, across)),
        "axis": cgns_condition("BCSymmetryPlane", (1, 1), (along, 1)),
        "wall": cgns_condition("BCWall", (1, across), (along, across)),
    }
    write_cgns(here / "m.cgns", {"z": cgns_block([x, y], conditions)}, 2)
    here.hexflux("import", "m.cgns", "m.pyfrm", "--coarsen", 2, "--revolve")
    return np.pi / 0.25 * ((1 + 0.2 * 0.25**2) / 1.2) ** 3


def test_a_nozzle_with_a_shock_passes_its_choked_flow(here):
    choked = nozzle(here)
    write_case(here, {"mach": 0.25}, {"soln-bcs-out": {"p": "0.75*p_inf"}})
    figures = answer_in(here.hexflux("run", "m.pyfrm", "c.ini"))
    assert figures["mass-flow"] == pytest.approx(choked, rel=0.005)


@pytest.mark.slow
def test_a_mass_flow_beyond_choke_has_no_answer(here):
    choked = nozzle(here, 25, 3)
    outlet = {"soln-bcs-out": {"mass-flow": 1.05 * choked}}
    write_case(here, {"mach": 0.25}, outlet | {"solver": {"shock-capturing": "auto"}})
    text = here.hexflux("run", "m.pyfrm", "c.ini", code=NOT_CONVERGED)
    assert "the flow is choked" in text
    assert answer_in(text, "so far")["mass-flow"] == pytest.approx(choked, rel=0.005)
    flows = f"--set=soln-bcs-out.mass-flow={0.5 * choked},{1.05 * choked}"
    here.hexflux("sweep", "m.pyfrm", "c.ini", flows, code=NOT_CONVERGED)
    assert "choked" in (here / "sweep.csv").read_text()
    found = table(here / "sweep.csv")["mass-flow"]
    np.testing.assert_allclose(found, [0.5 * choked, np.nan], rtol=1e-3)


@pytest.mark.slow
def test_a_point_vortex_gives_the_lift_of_an_unbounded_stream(here):
    slope = joukowski(here, far=5) / np.sqrt(1 - 0.15**2)
    write_case(here, {"mach": 0.15, "alpha": 4, "point-vortex": "true"}, ORDER_2)

    def lift(verb, last, *changes):
        flags = [f"--set=free-stream.{change}" for change in changes]
        return answer_in(here.hexflux(verb, "m.pyfrm", last, "--overwrite", *flags))["cl"]

    assert lift("run", "c.ini") == pytest.approx(slope * np.sin(np.radians(4)), rel=0.003)
    turned = lift("restart", "c-steady.pyfrs", "alpha=-2")
    assert turned == pytest.approx(slope * np.sin(np.radians(-2)), rel=0.003)
    assert lift("run", "c.ini", "point-vortex=false") < 0.99 * slope * np.sin(np.radians(4))
