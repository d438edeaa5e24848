"""What [free-stream] supplies, as `check` prints it, and what it refuses."""

import configparser

import numpy as np
import pytest

from mesh_files import cgns_block, cgns_condition, cgns_grid, write_cgns
from streams import roled_box, write_case
from support import BAD_INPUT, TIME, sanitized

OUTDOORS = {"xlo": "far-field", "xhi": "far-field", "ylo": "wall", "yhi": "far-field"}
WING = {"mach": 0.15, "reynolds": 6e6, "alpha": 10}


def understood(here, *flags, mesh="m.msh", **options):
    text = here.hexflux("check", mesh, "c.ini", *flags, **options)
    lines = text.split("does not set itself\n")[1].split("\nhexflux ")[0].splitlines()
    case = configparser.ConfigParser(inline_comment_prefixes=";")
    case.optionxform = str
    case.read_string("\n".join(line.strip() for line in lines))
    return case


def numbers(section, keys):
    return [float(section[key]) for key in keys.split()]


def refusal(here, *flags, mesh="m.msh"):
    return here.hexflux("check", mesh, "c.ini", *flags, code=BAD_INPUT)


@pytest.mark.quick
@pytest.mark.sanitize
def test_four_lines_give_nasas_conventions(here):
    roled_box(here, OUTDOORS)
    write_case(here, WING)
    case = understood(here)
    assert "no effect" not in here.hexflux("check", "m.msh", "c.ini")
    assert case[TIME]["formulation"] == "steady"
    solver = case["solver"]
    assert [solver[key] for key in ("system", "order", "turbulence-model")] == [
        "navier-stokes",
        "3",
        "sa",
    ]
    assert solver["viscosity-correction"] == "sutherland"
    mu, prandtl, reference, sutherland = numbers(case["constants"], "mu Pr cpTref cpTs")
    assert [mu, prandtl, sutherland / reference] == pytest.approx([1 / 6e6, 0.72, 110.4 / 300])
    stream = [1, np.cos(np.pi / 18), np.sin(np.pi / 18), 1 / (1.4 * 0.15**2)]
    assert reference == pytest.approx(3.5 * stream[3])
    for section in ("soln-ics", "soln-bcs-yhi"):
        assert numbers(case[section], "rho u v p") == pytest.approx(stream)
    assert case["soln-bcs-ylo"]["type"] == "no-slp-adia-wall"


def test_what_check_prints_is_the_same_case(here):
    roled_box(here, OUTDOORS)
    write_case(here, WING | {"viscosity-ratio": 2, "point-vortex": "true"})
    case = understood(here)
    assert case["soln-bcs-xlo"]["viscosity-ratio"] == "2"
    with open(here / "c.ini", "w") as file:
        case.write(file)
    again = understood(here)
    del case["free-stream"]["reynolds"]  # The mu that is now written takes its place.
    assert {name: dict(again[name]) for name in again} == {name: dict(case[name]) for name in case}


def test_air_in_si_units_has_the_standard_atmospheres_values(here):
    roled_box(here, OUTDOORS)
    write_case(here, {"speed": 34.029, "length": 0.1})
    case = understood(here)
    assert numbers(case["soln-ics"], "rho u p") == pytest.approx([1.225, 34.029, 101325], rel=1e-4)
    assert float(case["constants"]["mu"]) == pytest.approx(1.7894e-5, rel=1e-4)
    assert "turbulence-model" not in case["solver"]
    assert "Mach 0.09999" in here.hexflux("check", "m.msh", "c.ini")
    # The same viscosity at the stream's temperature, though it is stated at another.
    other = understood(here, "--set=constants.Tref=273.15")
    assert float(other["constants"]["mu"]) == pytest.approx(1.716e-5)


def test_a_mesh_far_smaller_than_the_default_length_stays_laminar(here):
    write_case(here, {"speed": 30})
    for size, model in ((1, "sa"), (0.001, None)):
        roled_box(here, OUTDOORS, "--lower", 0, "--upper", size)
        assert understood(here)["solver"].get("turbulence-model") == model


def test_whatever_is_written_elsewhere_wins(here):
    roled_box(here, OUTDOORS)
    write_case(
        here,
        WING,
        {
            "constants": {"gamma": 1.3, "mu": 0.01},
            "solver": {"order": 1},
            TIME: {"tend": 1},
            "soln-ics": {"T": 600, "v": "2*v_inf"},
            "soln-bcs-ylo": {"type": "no-slp-isot-wall", "T": 150},
            "soln-bcs-xhi": {"type": "sub-out-fp"},
            "soln-bcs-yhi": {"u": 0.9},
            "soln-plugin-fwh": {
                "surface": "ylo",
                "observer-pts": "(0, 9)",
                "dt": 1,
                "file": "s.csv",
            },
        },
    )
    case = understood(here)
    pressure = 1 / (1.3 * 0.15**2)
    assert [case["solver"]["order"], case[TIME]["formulation"]] == ["1", "std"]
    assert float(case["constants"]["mu"]) == 0.01
    assert "'reynolds' has no effect" in here.hexflux("check", "m.msh", "c.ini")
    assert float(case["soln-ics"]["rho"]) == pytest.approx(0.5)
    assert float(case["soln-bcs-ylo"]["cpTw"]) == pytest.approx(1.3 / 0.3 * pressure / 2)
    assert float(case["soln-bcs-xhi"]["p"]) == pytest.approx(pressure)
    assert numbers(case["soln-bcs-yhi"], "u v") == pytest.approx([0.9, np.sin(np.pi / 18)])
    assert numbers(case["soln-plugin-fwh"], "u p") == pytest.approx([np.cos(np.pi / 18), pressure])


def test_the_scheme_has_defaults_without_a_free_stream(here):
    here.box(2, 2)
    bare = {"solver": {"system": None, "order": None}, "solver-interfaces": None}
    here.ini(bare, dims=2)
    case = understood(here)
    assert [case["solver"]["system"], case["solver"]["order"]] == ["navier-stokes", "3"]
    assert dict(case["solver-interfaces"]) == {"riemann-solver": "roe", "ldg-beta": "0.5"}
    here.ini(bare | {"constants": {"mu": None, "Pr": None}}, dims=2)
    assert understood(here)["solver"]["system"] == "euler"
    assert "did you mean 'order'" in refusal(here, "--set=solver.ordr=4")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("free-stream.alpa=3", "has no key 'alpa'; did you mean 'alpha'"),
        ("free-stream.aoa=3", "has no key 'aoa'"),
        ("free-stream.speed=30", "either mach or speed"),
        ("free-stream.mach=0", "above 0"),
        ("free-stream.beta=2", "no sideslip"),
        ("free-stream.body=yhi", "'yhi' is not a wall"),
        ("soln-bcs-yloo.type=no-slp-isot-wall", "did you mean [soln-bcs-ylo]"),
        ("soln-bcs-ylo.type=symmetry", "crosses the boundary 'ylo'"),
        (f"free-stream.point-vortex=true {TIME}.tend=1", "needs formulation = steady"),
        ("free-stream.point-vortex=true free-stream.mach=2", "needs a subsonic stream"),
    ],
)
def test_a_fault_is_named(here, changes, message):
    roled_box(here, OUTDOORS)
    write_case(here, WING)
    assert message in refusal(here, *(f"--set={change}" for change in changes.split()))


def test_a_name_alone_is_never_guessed(here):
    here.box(2, 2, "--periodic", "none")
    here.hexflux("import", "m.msh", "m.pyfrm", "--rename=ylo=wall", "--rename=yhi=farfield")
    write_case(here, WING)
    text = refusal(here, mesh="m.pyfrm")
    assert "'wall' needs a section" in text
    assert "'farfield' needs a section" in text


@pytest.mark.parametrize("name", [sanitized("m.pyfrm"), "m.msh"])
def test_plain_cgns_types_are_kept_by_import(here, name):
    heated = cgns_condition("BCWallViscousHeatFlux", (2, 3), (3, 3))
    heated[2]["values"] = ("BCDataSet_t", "BCWallViscousHeatFlux", {"NeumannData": ("BCData_t",)})
    conditions = {
        "in": cgns_condition("BCInflowSubsonic", (1, 1), (1, 3)),
        "out": cgns_condition("BCOutflow", (3, 1), (3, 3)),
        "mirror": cgns_condition("BCSymmetryPlane", (1, 1), (2, 1)),
        "plate": cgns_condition("BCWallViscous", (2, 1), (3, 1)),
        "cold": cgns_condition("BCWallViscousIsothermal", (1, 3), (2, 3)),
        "heated": heated,
    }
    write_cgns(here / "m.cgns", {"z": cgns_block(cgns_grid([0, 1, 2], [0, 1, 2]), conditions)}, 2)
    here.hexflux("import", "m.cgns", name, "--rename=plate=floor")
    write_case(here, {"mach": 0.2, "reynolds": 100})
    text = refusal(here, mesh=name)
    assert text.count("needs a section") == 2
    assert "'cold' needs" in text
    assert "'heated' needs" in text

    flags = [f"--set=soln-bcs-{wall}.type=no-slp-adia-wall" for wall in ("cold", "heated")]
    case = understood(here, *flags, mesh=name, ranks=2)
    assert [case[f"soln-bcs-{side}"]["type"] for side in ("in", "out", "mirror", "floor")] == [
        "sub-in-ftpttang",
        "sub-out-fp",
        "symmetry",
        "no-slp-adia-wall",
    ]
    # NASA gives this ratio for its flat plate.
    ratio = float(case["soln-bcs-in"]["pt"]) / float(case["soln-bcs-out"]["p"])
    assert ratio == pytest.approx(1.02828, rel=1e-5)

    here.hexflux("import", "m.cgns", "merged.pyfrm", "--rename=plate=cold")
    assert "'cold' needs" in refusal(here, mesh="merged.pyfrm")


def test_up_is_taken_from_the_mesh_or_asked_for(here):
    sides = dict.fromkeys(("xlo", "xhi", "ylo", "yhi", "zlo", "zhi"), "far-field") | {"xhi": "wall"}
    write_case(here, {"mach": 0.3, "alpha": 30})
    roled_box(here, sides)
    assert "add up = y or up = z" in refusal(here)
    case = understood(here, "--set=free-stream.up=z", "--set=free-stream.beta=60")
    assert numbers(case["soln-ics"], "u v w") == pytest.approx([0.75**0.5 / 2, -(0.75**0.5), 0.25])
    for plane, up in (("ylo", "z"), ("zlo", "y")):
        roled_box(here, sides | {plane: "symmetry"})
        assert understood(here)["free-stream"]["up"] == up
        assert f"crosses the boundary '{plane}'" in refusal(here, "--set=free-stream.beta=1")
    roled_box(here, sides | {"ylo": "ground"})
    assert understood(here, "--set=free-stream.alpha=0")["free-stream"]["up"] == "y"
    assert "turn the body" in refusal(here)
    level = ["--set=free-stream.alpha=0", "--set=free-stream.reynolds=100"]
    assert numbers(understood(here, *level)["soln-bcs-ylo"], "u v w") == [1, 0, 0]
    fixed = understood(here, *level, "--set=soln-bcs-ylo.u=0")
    assert numbers(fixed["soln-bcs-ylo"], "u v w") == [0, 0, 0]


def test_gas_enters_a_duct_along_its_end_and_a_tunnel_at_the_streams_speed(here):
    write_case(here, {"mach": 0.1, "reynolds": 100})
    roled_box(here, {"xlo": "wall", "xhi": "wall", "yhi": "inlet", "ylo": "outlet"})
    case = understood(here)
    assert float(case["soln-bcs-yhi"]["theta"]) == pytest.approx(-90)
    assert numbers(case["soln-ics"], "u v") == pytest.approx([0, -1])
    assert "which way the gas enters" in refusal(here, "--set=free-stream.alpha=10")
    roled_box(here, {"xlo": "inlet", "xhi": "outlet", "ylo": "wall", "yhi": "tunnel"})
    inlet = understood(here)["soln-bcs-xlo"]
    assert [inlet["type"], inlet["u"]] == ["sub-in-ftv", "1"]
