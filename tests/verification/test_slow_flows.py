"""Flows down to Mach 0.01, and the choice between explicit and implicit steps."""

import re

import pytest

from support import BAD_INPUT, IMPLICIT, TIME, WRITER, greatest, integrals, table, thorough

ONLY_STREAM = dict.fromkeys(["constants", "solver-interfaces", "soln-ics", WRITER, TIME, "solver"])
FAR = {f"soln-bcs-{side}": {"type": "far-field"} for side in ("xlo", "xhi", "yhi")}


def work_in(summary):
    return int(re.search(r"(\d+) right-hand sides", summary)[1])


def test_a_slow_stream_has_the_pressure_of_potential_flow_at_little_more_cost(here):
    """A uniform stream and one wave that decays across it, as above a wavy wall."""
    u, v = "(1 + 0.1*exp(-y)*cos(x))", "(-0.1*exp(-y)*sin(x))"
    here.box(6, 4, "--periodic", "none", "--lower", "0,0", "--upper", "6,3", "--curve", 0.1)
    exact = {"type": "far-field", "u": u, "v": v, "p": f"p_inf + (1 - {u}^2 - {v}^2)/2"}
    exact["rho"] = f"(({exact['p']})/p_inf)^(1/1.4)"
    ends = {f"soln-bcs-{side}": exact for side in ("xlo", "xhi", "ylo", "yhi")}
    error = greatest(f"p - ({exact['p']})")

    def solve(mach):
        here.ini(ONLY_STREAM | ends | error | {"free-stream": {"mach": mach}}, dims=2)
        return work_in(here.run("--overwrite")), here.rows()[-1, 1]

    usual, _ = solve(0.2)
    work, miss = solve(0.01)
    assert miss < 1e-3
    assert work < 3 * usual


def test_sound_keeps_its_speed_and_size_in_a_slow_stream(here):
    here.box(8, 1, "--periodic", "y", "--lower", 0, "--upper", 2)
    pulse = "1e-5*exp(-((x - 0.5 - 1.01*t)/0.3)^2)"
    wave = {"rho": f"1 + {pulse}", "u": f"0.01 + {pulse}", "v": 0, "p": f"1/1.4 + {pulse}"}
    here.ini(
        {f"soln-bcs-{side}": {"type": "far-field"} | wave for side in ("xlo", "xhi")}
        | greatest(f"(p - ({wave['p']}))/1e-5")
        | {
            "solver": {"system": "euler", "order": 3},
            "solver-interfaces": {"riemann-solver": "roe", "reference-mach": 0.01},
            "soln-ics": wave,
            TIME: IMPLICIT | {"dt": 0.05, "dt-max": None, "tend": 1},
            WRITER: None,
        },
        dims=2,
    )
    here.run()
    assert here.rows()[-1, 0] == 1
    assert here.rows()[:, 1].max() < 0.01


@pytest.mark.quick
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"riemann-solver": "roe"}, "too stiff for explicit steps"),
        ({"riemann-solver": "hllc"}, "it needs riemann-solver = roe"),
    ],
)
def test_a_flux_that_cannot_be_slowed_is_refused(here, changes, cause):
    here.box(2, 2)
    here.ini({"solver-interfaces": changes | {"reference-mach": 0.01}}, dims=2)
    assert cause in here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)


def plate(here, stretch, changes=None):
    here.box(4, 12, "--periodic", "none", "--lower", 0, "--upper", 1, "--stretch", f"0,{stretch}")
    case = {"free-stream": {"mach": 0.15, "reynolds": 5e6}} | FAR
    case |= {"soln-bcs-ylo": {"type": "no-slp-adia-wall"}}
    lines = {"solver": {"turbulence-model": "sa", "order": 2}, TIME: {"tend": 1e-4}}
    text = "".join(
        f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())
        for name, keys in (case | lines | (changes or {})).items()
    )
    (here / "c.ini").write_text(text)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("stretch", "flags", "sooner", "taken"),
    [
        (6, [], "formulation = implicit", "implicit esdirk4"),
        (0, [], "scheme = multirate", "multirate"),
        (6, [f"--set={TIME}.scheme=multirate"], "formulation = implicit", "multirate"),
        (6, ["--set=backend.precision=single"], "formulation = implicit", "multirate"),
    ],
)
def test_a_turbulent_flow_takes_the_sooner_steps_unless_told(here, stretch, flags, sooner, taken):
    plate(here, stretch)
    text = here.hexflux("check", "m.msh", "c.ini", *flags)
    assert re.search(rf"^sooner +{sooner}, by", text, re.M)
    assert re.search(rf"^time +{taken} ", text, re.M)
    assert "anti-alias flux" in text


@pytest.mark.quick
def test_a_length_that_nobody_gave_sets_no_step(here):
    plate(here, 6, {"free-stream": {"speed": 50}})
    assert re.search(r"^time +multirate ", here.hexflux("check", "m.msh", "c.ini"), re.M)
    flag = f"--set={TIME}.formulation=implicit"
    assert "it needs dt-max" in here.hexflux("check", "m.msh", "c.ini", flag, code=BAD_INPUT)


def test_an_impulsive_start_takes_few_steps_and_resumes_with_the_same_bits(here):
    """The stream meets a wall at 30 degrees, with sound of 100 times its dynamic pressure."""
    here.box(6, 6, "--periodic", "none", "--lower", 0, "--upper", 1)
    case = ONLY_STREAM | FAR | {"soln-bcs-ylo": {"type": "no-slp-adia-wall"}}
    case |= {"free-stream": {"mach": 0.01, "reynolds": 20, "alpha": -30}}
    case |= {TIME: IMPLICIT | {"dt-max": 0.5, "tend": 20}}
    here.ini(case | {WRITER: {"dt-out": None, "times": "[0, 1, 20]"}}, dims=2)
    assert "long steps damp" in here.run()
    whole = here.snapshot("out-2")
    assert sum(whole.steps) < 60
    here.hexflux("restart", "m.msh", "out-1.pyfrs", ranks=2)
    assert here.snapshot("out-2").same_bits(whole)


def test_steps_that_were_not_asked_for_miss_no_row_and_only_slow_ones_get_a_hint(here):
    plate(here, 6, integrals(1000, mass="rho"))
    text = here.run()
    assert "sooner would be" not in text
    assert len(table(here / "integral.csv")) == 1 + int(re.search(r"(\d+) accepted", text)[1])
    text = here.run(
        "--overwrite",
        f"--set={TIME}.formulation=implicit",
        f"--set={TIME}.dt-max=1e-7",
        f"--set={TIME}.tend=1e-7",
    )
    assert text.count("sooner would be scheme = multirate") == 1


@pytest.mark.parametrize("scheme", [thorough("multirate"), thorough("rk45")])
def test_explicit_steps_that_are_far_slower_get_one_hint(here, scheme):
    plate(here, 6)
    text = here.run(f"--set={TIME}.scheme={scheme}", f"--set={TIME}.tend=1e-6")
    assert text.count("sooner would be formulation = implicit") == 1
