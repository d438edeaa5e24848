"""Mixing planes, and a turbomachine's ends and results, against flows that are known exactly."""

import re

import numpy as np
import pytest

from support import (
    BAD_INPUT,
    MULTIRATE,
    STEADY,
    TIME,
    WRITER,
    budget_in,
    solution_in,
    table,
    thorough,
)
from zone_meshes import bend, boundaries, interface, join, ring

SOURCE = "solver-plugin-source"
SLIP = {"type": "slp-adia-wall"}
INVISCID = {
    "solver": {"system": "euler", "order": 2},
    "solver-interfaces": {"riemann-solver": "roe"},
    TIME: STEADY,
    WRITER: {"dt-out": None, "basename": "out"},
}
TOTALS = {"type": "sub-in-ftpttang", "pt": 1, "cpTt": 3.5}
# A free vortex in an annulus, in which the total conditions and the axial speed are uniform.
AXIAL_SPEED, CIRCULATION = 0.3, 0.35
SWIRL = f"atan({CIRCULATION / AXIAL_SPEED}/r)*180/pi"
START = {"soln-ics": {"rho": 1, "u": 0, "v": 0, "w": 0.3, "p": 0.95}}


def heat_at(radius):
    return 1 - (AXIAL_SPEED**2 + (CIRCULATION / radius) ** 2) / 7


def vortex_mass_flow():
    radii = np.linspace(1, 2, 2001)
    return np.trapz(2 * np.pi * radii * AXIAL_SPEED * heat_at(radii) ** 2.5, radii)


def annular_stage(here, outlet, shapes=("hex", "hex"), changes=None):
    """A third of a circle that turns, and a quarter at rest, with no blades."""
    ring(here, "a", (3, 3, 1), (1, 2), 120, (0, 1), 2, shapes[0])
    ring(here, "b", (4, 2, 1), (1, 2), 90, (1, 2), 2, shapes[1])
    join(here, "a", "b")
    sections = INVISCID | START | interface("mixing-plane", "a-zhi", "b-zlo")
    sections |= boundaries(SLIP, "a-xlo", "a-xhi", "b-xlo", "b-xhi")
    sections |= boundaries(TOTALS | {"swirl": SWIRL}, "a-zlo")
    sections |= boundaries({"type": "sub-out-fp", "radial-equilibrium": "true"} | outlet, "b-zhi")
    here.ini(sections | {"solver-frame-a": {"rotation": "(0, 0, 0.2)"}} | (changes or {}))


def figure(summary, name):
    return float(re.search(rf"^answer .*?\b{name} (\S+?),?\s", summary, re.M)[1])


def assert_is_the_vortex(here, *where, tolerance=4e-3):
    here.hexflux("export", where[0], "m.msh", "out.pyfrs", "e.csv", *where[1:], "--average=theta")
    rows = table(here / "e.csv")
    assert np.ptp(rows["r"]) > 0.9
    np.testing.assert_allclose(rows["v_theta"], CIRCULATION / rows["r"], atol=tolerance)
    np.testing.assert_allclose(rows["w"], AXIAL_SPEED, atol=tolerance)
    np.testing.assert_allclose(rows["p"], heat_at(rows["r"]) ** 3.5, atol=tolerance)


def test_a_free_vortex_crosses_a_mixing_plane_to_an_outlet_in_radial_equilibrium(here):
    annular_stage(here, {"p": heat_at(1) ** 3.5})
    summary = here.run()
    assert figure(summary, "mass-flow") == pytest.approx(vortex_mass_flow(), rel=5e-3)
    budget = budget_in(summary)
    np.testing.assert_allclose(3 * budget["a-zhi"][:2], -4 * budget["b-zlo"][:2], rtol=1e-5)
    assert_is_the_vortex(here, "boundary", "b-zhi")
    assert_is_the_vortex(here, "volume", "--plane", "z=0.5")
    assert_is_the_vortex(here, "volume")


@pytest.mark.parametrize("shapes", [("hex", "hex"), thorough(("hex", "tet"))], ids=["hex", "tet"])
def test_an_outlet_holds_a_mass_flow_with_the_same_bits_on_any_ranks(here, shapes):
    annular_stage(here, {"mass-flow": vortex_mass_flow()}, shapes)
    assert figure(here.run(), "mass-flow") == pytest.approx(vortex_mass_flow(), rel=1e-4)
    assert_is_the_vortex(here, "boundary", "b-zhi", tolerance=4e-3 if "tet" not in shapes else 2e-2)
    whole = solution_in(here / "out.pyfrs")
    here.run("--overwrite", ranks=2)
    assert solution_in(here / "out.pyfrs").tobytes() == whole.tobytes()


def test_an_outlet_that_holds_a_mass_flow_gives_no_pressure(here):
    annular_stage(here, {"mass-flow": vortex_mass_flow()})
    here.run()
    words = ["m.msh", "out.pyfrs", "e.csv", "a-xlo", "--ref-density=1", "--ref-speed=1"]
    assert "add --ref-pressure" in here.hexflux("export", "boundary", *words)
    assert "Cp" not in table(here / "e.csv").dtype.names
    pressure = "--set=soln-bcs-b-zhi.p=0.9"
    assert "'p' has no effect" in here.hexflux("check", "m.msh", "c.ini", pressure)
    refusal = here.hexflux("sweep", "m.msh", "c.ini", pressure + ",0.8", code=BAD_INPUT)
    assert "every point would be the same" in refusal


@pytest.mark.parametrize(
    ("angles", "leave"),
    [
        ({"pitch": 180}, False),
        ({"pitch": 0}, True),
        ({"swirl": 100}, True),
        ({"swirl": "60*r"}, False),
        ({"swirl": None, "theta": 0, "phi": 91}, True),
    ],
)
def test_an_inlet_whose_angles_point_out_of_the_domain_is_refused(here, angles, leave):
    changes = boundaries(TOTALS | {"swirl": 0} | angles, "a-zlo")
    annular_stage(
        here, {"p": 0.9}, changes=changes | {"solver-frame-a": {"rotation": "(0, 0, -1)"}}
    )
    text = here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT if leave else 0)
    assert ("point out of the domain" in text) == leave


def radial_stage(here, kind, changes, degrees=(60, 90)):
    ring(here, "a", (4, 3), (1, 1.5), degrees[0])
    ring(here, "b", (4, 4), (1.5, 2), degrees[1])
    join(here, "a", "b")
    start = {"soln-ics": {"rho": 1, "u": 0, "v": 0, "p": 1}}
    sections = INVISCID | start | interface(kind, "a-xhi", "b-xlo")
    sections |= {"solver-frame-a": {"rotation": 0.3}}
    sections |= boundaries(TOTALS | {"swirl": 30}, "a-xlo")
    sections |= boundaries({"type": "sub-out-fp", "p": 0.985}, "b-xhi")
    here.ini(sections | changes, dims=2)


@pytest.mark.parametrize(("inlet", "outlet"), [("a-xlo", "b-xhi"), ("b-xhi", "a-xlo")])
def test_a_mixing_plane_keeps_the_angular_momentum_of_a_flow_either_way(here, inlet, outlet):
    ends = boundaries(TOTALS | {"swirl": 30}, inlet)
    radial_stage(
        here, "mixing-plane", ends | boundaries({"type": "sub-out-fp", "p": 0.985}, outlet)
    )
    assert abs(figure(here.run(), "mass-flow")) > 0.3
    here.hexflux("export", "m.msh", "out.pyfrs", "e.csv", "-fh=r*v_theta", "-fr", "-fv_r", "-fpt")
    rows = table(here / "e.csv")
    entering = rows[abs(rows["r"] - (1 if inlet == "a-xlo" else 2)) < 1e-3]
    momentum = abs(entering["r"] * entering["v_r"]).mean() * np.tan(np.pi / 6)
    np.testing.assert_allclose(rows["h"], momentum, rtol=5e-3)
    np.testing.assert_allclose(rows["pt"], 1, atol=2e-4)


def cascade(here, sections):
    """The zones a and b meet at x = 0, and y is the pitch. In 3D, z is the span."""
    stream = sections["soln-ics"]
    dims = 2 + ("w" in stream)
    for name, start, across in (("a", -1, 6), ("b", 0, 5)):

        def position(x, y, z, start=start):
            return start + x, y, z * (dims - 2)

        cells = (12, across) if dims == 2 else (2, 1, across - 2)
        bend(here, name, cells, position, "--periodic", "y")
    join(here, "a", "b")
    ends = boundaries({"type": "far-field"} | stream, "a-xlo", "b-xhi")
    here.ini(INVISCID | interface("mixing-plane", "a-xhi", "b-xlo") | ends | sections, dims=dims)


@pytest.mark.parametrize("side", [-1, 1], ids=["leaving", "entering"])
def test_a_mixing_plane_does_not_reflect_a_potential_field(here, side):
    """A row of sources and sinks, whose pressure decays by Prandtl and Glauert's rule."""
    stream = {"rho": 1, "u": 0.4, "v": 0.3, "p": 1 / 1.4}
    mass = f"1e-3*sin(2*pi*y)*exp(-((x - {0.35 * side})/0.08)^2)"
    carried = {"rho": 1, "rhou": 0.4, "rhov": 0.3, "E": 2.625}
    source = {name: f"{value}*{mass}" for name, value in carried.items()}
    cascade(here, {"soln-ics": stream, "solver": {"order": 3, "system": "euler"}, SOURCE: source})
    here.run()
    distances = np.array([1e-6, 0.1])
    ys = (np.arange(30) + 0.5) / 30
    points = [(side * distance, y) for distance in distances for y in ys]
    np.savetxt(here / "p.csv", points, delimiter=",", header="x,y", comments="")
    here.hexflux("sample", "m.msh", "out.pyfrs", "--points=p.csv", "--out=e.csv")
    waves = abs(table(here / "e.csv")["p"].reshape(2, -1) @ np.exp(2j * np.pi * ys))
    growth = np.exp(2 * np.pi * np.sqrt(1 - 0.25) / (1 - 0.16) * 0.1)
    # A reflected part R of the wave would make this (growth + R/growth)/(1 + R).
    ratio = waves[1] / waves[0]
    reflected = (growth - ratio) / (ratio - 1 / growth)
    assert abs(reflected) < 0.01


def test_a_flow_crosses_a_mixing_plane_both_ways_at_once(here):
    shear = {"rho": 1, "u": "0.3*(z - 0.4)", "v": "0.2*z", "w": 0, "p": 1}
    sections = {"soln-ics": shear, "solver": {"order": 2}, "constants": {"mu": 2e-4}}
    for end, z in (("zlo", 0), ("zhi", 1)):
        wall = {"type": "no-slp-isot-wall", "cpTw": 3.5, "u": 0.3 * (z - 0.4), "v": 0.2 * z}
        sections |= boundaries(wall, f"a-{end}", f"b-{end}")
    cascade(here, sections)
    here.run("--set=soln-ics.u=0.05", "--set=soln-ics.v=0")
    here.hexflux("export", "m.msh", "out.pyfrs", "e.csv", "-fu", "-fv")
    rows = table(here / "e.csv")
    np.testing.assert_allclose(rows["u"], 0.3 * (rows["z"] - 0.4), atol=3e-3)
    np.testing.assert_allclose(rows["v"], 0.2 * rows["z"], atol=3e-3)


def test_an_inlets_pitch_leans_its_flow_from_the_axis(here):
    ring(here, "m", (3, 2, 1), (1, 2), 45, order=3, periodic="z")
    sections = INVISCID | START | boundaries(TOTALS | {"swirl": 20, "pitch": 60}, "xlo")
    here.ini(sections | boundaries({"type": "sub-out-fp", "p": 0.97}, "xhi"))
    here.run("--set=soln-ics.u=0.1*x", "--set=soln-ics.v=0.1*y")
    here.hexflux("export", "boundary", "m.msh", "out.pyfrs", "e.csv", "xlo", "--average=theta")
    rows = table(here / "e.csv")
    angles = [np.arctan2(rows["v_r"], rows["w"])]
    angles += [np.arctan2(rows["v_theta"], np.hypot(rows["v_r"], rows["w"]))]
    np.testing.assert_allclose(np.degrees(angles).T - [60, 20], 0, atol=0.5)


def test_a_sector_at_rest_has_its_radius_and_swirl_about_its_own_axis(here):
    def position(x, y, z):
        return z, (1 + x) * np.cos(np.pi / 4 * y), (1 + x) * np.sin(np.pi / 4 * y)

    bend(here, "m", (2, 2, 1), position, "--order", 2, "--periodic", "yz", "--turn")
    whirl = {"rho": 1, "u": 0, "v": "-0.1*z", "w": "0.1*y", "p": "r"}
    here.ini(boundaries(SLIP, "xlo", "xhi") | {"soln-ics": whirl})
    here.run(f"--set={TIME}.tend=0.02")
    here.hexflux("export", "m.msh", "out-0.pyfrs", "e.csv", "-fr", "-fv_r", "-fv_theta", "-fp")
    rows = table(here / "e.csv")
    radius = np.hypot(rows["y"], rows["z"])
    np.testing.assert_allclose(rows["r"], radius, atol=1e-6)
    np.testing.assert_allclose(rows["p"], radius, atol=1e-3)
    np.testing.assert_allclose(rows["v_r"], 0, atol=1e-6)
    np.testing.assert_allclose(abs(rows["v_theta"]), 0.1 * radius, atol=1e-6)


def test_a_row_that_fills_from_both_ends_has_no_ratios(here):
    changes = {TIME: {"tend": 0.01}, WRITER: {"dt-out": 0.01}}
    changes |= {"soln-ics": {"rho": 1, "u": "-0.05*x", "v": "-0.05*y", "p": 0.8}}
    radial_stage(here, "frozen", changes, (60, 60))
    assert "a-pressure-ratio nan, a-loss nan, a-work nan" in here.run()


def test_a_sweep_makes_a_speed_line(here):
    radial_stage(here, "mixing-plane", boundaries(TOTALS | {"swirl": 0}, "a-xlo"))
    here.hexflux("sweep", "m.msh", "c.ini", "--set=soln-bcs-b-xhi.p=0.985,0.99")
    heat = np.array([0.985, 0.99]) ** (1 / 3.5)
    exact = 4 * np.pi * heat**2.5 * np.sqrt(7 * (1 - heat))
    np.testing.assert_allclose(table(here / "sweep.csv")["mass-flow"], exact, rtol=2e-3)


def sliding_wheels(here, counts, order, outside, hub):
    """Two whole rings that start as the flow `outside`, with far fields within and round them."""
    ring(here, "a", (2, counts[0]), (1, 1.5), order=order)
    ring(here, "b", (2, counts[1]), (1.5, 2), order=order)
    join(here, "a", "b")
    sections = INVISCID | interface("sliding", "a-xhi", "b-xlo") | {"soln-ics": outside}
    sections |= boundaries({"type": "far-field"} | hub, "a-xlo")
    return sections | boundaries({"type": "far-field"} | outside, "b-xhi")


def test_a_fixed_probe_sees_a_uniform_stream_while_its_zone_turns(here):
    stream = {"rho": 1, "u": 0.3, "v": 0, "p": 1}
    turned = stream | {"u": "0.3*cos(t)", "v": "-0.3*sin(t)"}
    sections = sliding_wheels(here, (16, 20), 4, stream, turned)
    sections |= {"solver-frame-a": {"rotation": 1}, TIME: MULTIRATE | {"tend": 1}}
    probes = {"dt-out": 0.25, "samp-pts": "[(1.2, 0.3), (0, 1.8)]", "file": "s.csv"}
    here.ini(sections | {"soln-plugin-sampler": probes, WRITER: None}, dims=2)
    assert "gap: sliding" in here.hexflux("check", "m.msh", "c.ini")
    here.run()
    rows = table(here / "s.csv")
    assert rows["t"][-1] == 1
    assert set(rows["x"]) == {1.2, 0}
    np.testing.assert_allclose(np.c_[rows["u"] - 0.3, rows["v"]], 0, atol=1e-3)


def test_zones_are_kept_in_a_converted_mesh(here):
    radial_stage(here, "mixing-plane", {})
    ini = (here / "c.ini").read_text().replace("frame-a", "frame-first")
    (here / "c.ini").write_text(ini.replace("a-x", "first-x").replace("b-x", "second-x"))
    for mesh in ("m.pyfrm", "m.msh"):
        here.hexflux("import", "first=a.msh", "second=b.msh", mesh)
        text = here.hexflux("check", mesh, "c.ini")
        assert "first: one of 6 sectors" in text
        assert "second: one of 4 sectors" in text
    assert "no other mesh" in here.hexflux("import", "first=a.msh", "n.msh", code=2)


IN_TIME = {TIME: MULTIRATE | {"tend": 1}, WRITER: None}
FILTER = {"solver": {"system": "euler", "shock-capturing": "entropy-filter"}}


@pytest.mark.parametrize(
    ("kind", "degrees", "changes", "cause"),
    [
        ("mixing-plane", (60, 90), IN_TIME, "steady"),
        ("sliding", (90, 90), {}, "steady"),
        ("sliding", (60, 90), IN_TIME, "sector"),
        ("sliding", (90, 90), IN_TIME | FILTER, "entropy"),
        ("mixing-plane", (60, 90), {"solver-frame-c": {"rotation": 1}}, "zone"),
        ("frozen", (90, 90), interface("frozen", "a-xhi", "c-xlo"), "c-xlo"),
    ],
)
def test_what_an_interface_cannot_do_is_refused_by_name(here, kind, degrees, changes, cause):
    radial_stage(here, kind, changes, degrees)
    text = here.hexflux("check", "m.msh", "c.ini", code=2)
    assert cause in text[text.index("error") :]


def test_sound_is_heard_only_from_a_surface_at_rest(here):
    """A breathing hub, whose zone turns or does not."""
    rest = {"rho": 1, "u": 0, "v": 0, "p": 1}
    pulsing = rest | {"u": "0.01*x*sin(2*t)^3", "v": "0.01*y*sin(2*t)^3"}
    sections = sliding_wheels(here, (12, 16), 3, rest, pulsing)
    sound = {"surface": "b-xhi", "observer-pts": "[(0, 3)]", "dt": 0.05, "file": "s.csv"}
    sections |= {"soln-plugin-fwh": sound | rest, TIME: MULTIRATE | {"tend": 8}, WRITER: None}
    here.ini(sections | {"solver-frame-a": {"rotation": 0.5}}, dims=2)
    here.run()
    turning = table(here / "s.csv")
    assert "at rest" in here.run("--set=soln-plugin-fwh.surface=a-xlo", "--overwrite", code=2)
    here.run("--set=solver-frame-a.rotation=0", "--overwrite")
    still = table(here / "s.csv")
    name = still.dtype.names[-1]
    assert np.ptp(still[name]) > 1e-3
    heard = np.interp(still["t"][:-1], turning["t"], turning[name])
    np.testing.assert_allclose(heard, still[name][:-1], atol=0.01 * np.ptp(still[name]))


@pytest.mark.parametrize("kind", ["sliding", thorough("mixing-plane")])
def test_an_axial_flow_crosses_a_disc_through_the_axis(here, kind):
    def disc(start):
        def position(x, y, z):
            x, y = 2 * x - 1, 2 * y - 1
            # The two discs have one rim, and unlike faces inside it.
            x = x + 0.15 * start * (1 - x * x) * (1 - y * y)
            across = [a * np.sqrt(1 - b * b / 2) for a, b in ((x, y), (y, x))]
            return *across, start + z

        return position

    for start, name in enumerate("ab"):
        bend(here, name, (3, 3, 1), disc(start), "--order", 2, "--periodic", "none")
    join(here, "a", "b")
    stream = START["soln-ics"]
    sides = [f"{zone}-{side}" for zone in "ab" for side in ("xlo", "xhi", "ylo", "yhi")]
    sections = INVISCID | START | interface(kind, "a-zhi", "b-zlo")
    sections |= boundaries({"type": "far-field"} | stream, "a-zlo", "b-zhi", *sides)
    sections |= {"solver-frame-a": {"rotation": "(0, 0, 0.3)"}}
    here.ini(
        sections
        | (
            {TIME: MULTIRATE | {"tend": 1}, WRITER: {"dt-out": 1, "basename": "out"}}
            if kind == "sliding"
            else {}
        )
    )
    here.run()
    np.testing.assert_allclose(solution_in(here / "out.pyfrs")[3], 0.3, atol=1e-10)
