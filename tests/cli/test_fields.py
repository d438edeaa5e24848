"""Every field has one definition, in all plugins and verbs."""

import itertools

import numpy as np
import pytest
from test_pictures import shown_values

import hexflux
from support import BAD_INPUT, ENVIRONMENT, PROGRAM, TIME, WRITER, integrals, table

GAMMA, GAS_CONSTANT, STEP = 1.4, 0.7, 0.003
ROTATION, ORIGIN = np.array([-0.3, 0.1, 0.2]), np.array([0.1, -0.6, 0.3])
FIELDS = """x t rho w p grad_v_z T temperature grad_T_x grad_T_y grad_T_z entropy mach
    vorticity vorticity_x vorticity_y vorticity_z Q u_rel v_rel w_rel mach_rel pt Tt cpTt
    pt_rel Tt_rel cpTt_rel r radius v_r v_theta resolution""".split()  # noqa: SIM905
FAR = {"type": "char-riem-inv", "rho": 1, "u": 0.5, "v": 0, "w": 0, "p": 1}


def keys(prefix):
    """INI keys ignore case, so they are numbered."""
    return {f"{prefix}-f{i}": name for i, name in enumerate(FIELDS)}


NAMED = [f"{key}={name}" for key, name in keys("my").items()]


def by_field(rows, prefix):
    return np.array([rows[key] for key in keys(prefix)])


def gauss(count, dims):
    """The points and the weights on the unit square or cube."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    points = np.array(list(itertools.product((nodes + 1) / 2, repeat=dims)))
    return points, np.prod(list(itertools.product(weights / 2, repeat=dims)), axis=1)


def sample(here, snapshot, points, *fields):
    np.savetxt(here / "at.csv", points, delimiter=",")
    flags = (f"--field={name}" for name in fields)
    here.hexflux("sample", "m.msh", snapshot, "--points", "at.csv", "-o", "s.csv", *flags)
    return table(here / "s.csv")


def sampled(here, snapshot, points):
    return by_field(sample(here, snapshot, points, *NAMED), "my")


def agree(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-11)


def check_formulas(flow):
    place = np.c_[flow["x"], flow["y"], flow["z"]] - ORIGIN
    velocity = np.c_[flow["u"], flow["v"], flow["w"]]
    axis = ROTATION / np.linalg.norm(ROTATION)
    outward = place - np.outer(place @ axis, axis)
    radius = np.linalg.norm(outward, axis=1)
    agree(flow["r"], radius)
    agree(flow["v_r"], np.sum(velocity * outward, axis=1) / radius)
    agree(flow["v_theta"], np.sum(velocity * np.cross(axis, outward), axis=1) / radius)
    cp, static = GAMMA / (GAMMA - 1) * GAS_CONSTANT, flow["p"] / (flow["rho"] * GAS_CONSTANT)
    for frame, own in (("", velocity), ("_rel", velocity - np.cross(ROTATION, place))):
        total = static + np.sum(own**2, axis=1) / (2 * cp)
        agree(flow["Tt" + frame], total)
        agree(flow["cpTt" + frame], cp * total)
        agree(flow["pt" + frame], flow["p"] * (total / static) ** (cp / GAS_CONSTANT))
    entropy = cp * np.log(GAS_CONSTANT * static) - GAS_CONSTANT * np.log(flow["p"])
    agree(flow["entropy"], entropy)


def test_every_field_agrees_in_every_plugin_and_verb(here, monkeypatch):
    points, weights = gauss(3, 3)
    np.savetxt(here / "probes.csv", points, delimiter=",")
    here.box(1, 1, 1, "--periodic", "none", "--lower", 0, "--upper", 1)
    every_step = {"nsteps": 1}
    average = every_step | {"dt-out": STEP, "basename": "mean", "precision": "double"}
    probes = every_step | {"file": "probes-out", "samp-file": "probes.csv"}
    here.ini(
        {f"soln-bcs-{axis}{end}": FAR for axis in "xyz" for end in ("lo", "hi")}
        | {
            "solver": {"gas-constant": GAS_CONSTANT},
            "solver-frame": {
                "rotation": tuple(ROTATION.tolist()),
                "origin": tuple(ORIGIN.tolist()),
            },
            TIME: {"tend": STEP, "dt": STEP},
            WRITER: {"dt-out": STEP},
            "soln-plugin-integrate": every_step | {"file": "integral"} | keys("int"),
            "soln-plugin-tavg": average | keys("avg"),
            "soln-plugin-sampler": probes | keys("field"),
            "soln-plugin-surface-xhi": every_step | {"file": "surface"} | keys("flow-mean"),
            "soln-plugin-flowrate-xhi": every_step | {"file": "flow"} | keys("mean"),
        }
    )
    here.run()
    first, last = (sampled(here, f"out-{n}.pyfrs", points) for n in (0, 1))
    check_formulas(sample(here, "out-0.pyfrs", points, *FIELDS))

    agree(by_field(table(here / "probes-out.csv"), "field"), np.c_[first, last])
    agree(by_field(table(here / "integral.csv"), "int"), np.c_[first @ weights, last @ weights])
    mean = sample(here, "mean.pyfrs", points)
    agree([mean[f"f{i}"] for i in range(len(FIELDS))], (first + last) / 2)

    on_face, areas = gauss(4, 2)
    outlet = sampled(here, "out-0.pyfrs", np.insert(on_face, 0, 1, axis=1))
    mass = areas * abs(outlet[FIELDS.index("rho")] * outlet[FIELDS.index("u_rel")])
    agree(by_field(table(here / "surface.csv")[0], "flow-mean"), outlet @ mass / mass.sum())
    flow_rate = table(here / "flow.csv")[0]
    agree(by_field(flow_rate, "mean"), outlet @ mass / mass.sum())
    agree(flow_rate["pt"], outlet[FIELDS.index("pt")] @ areas)

    for name, value in (ENVIRONMENT | {"HEXFLUX": PROGRAM}).items():
        monkeypatch.setenv(name, value)
    exported = hexflux.open(here / "m.msh", here / "out-0.pyfrs").fields(*NAMED)
    places = np.c_[exported["x"], exported["y"], exported["z"]]
    agree(by_field(exported, "my"), sampled(here, "out-0.pyfrs", places))

    # A picture has one field, so it shows their sum, close to the middle solution point.
    middle = first[:, len(points) // 2].sum()
    options = {"field": "all=" + "+".join(FIELDS), "range": f"{middle - 0.001},{middle + 0.003}"}
    options |= {"window": ",".join(["0.499999,0.500001"] * 2), "pixels": 400}
    here.hexflux(
        "plot", "m.msh", "out-0.pyfrs", "later.png", *(f"--{k}={v}" for k, v in options.items())
    )
    options |= {"dt-out": 1, "basename": "live"}
    here.run("--overwrite", *(f"--set=soln-plugin-picture.{k}={v}" for k, v in options.items()))
    for name in ("live.png", "later.png"):
        assert np.nanmedian(shown_values(here / name)) == pytest.approx(0.25, abs=0.02)


def test_constants_scalars_and_averages_keep_their_names(here):
    here.box(2, 2, "--periodic", "xy")
    average = {"nsteps": 1, "dt-out": 0.04, "basename": "mean", "avg-entropy": "7", "avg-U": "u"}
    here.ini(
        {"constants": {"r": 3, "mach": 2, "pt": 5}, "soln-plugin-tavg": average | {"avg-V": "v"}}
        | integrals(one="1", all="r*mach*pt"),
        dims=2,
    )
    assert "'r' means the constant of that name" in here.run()
    agree(here.rows()[:, 2], 30 * here.rows()[:, 1])
    row = sample(here, "out-0.pyfrs", [[-0.6, 0.8]], "r", "pt", "radius", "v_theta", "entropy")
    agree([row["r"], row["pt"], row["radius"]], [[3], [5], [1]])
    # Without a frame the axis is z, and without a gas constant the entropy is in units of it.
    agree(row["v_theta"], -0.8 * row["u"] - 0.6 * row["v"])
    agree(row["entropy"], np.log(row["p"] / row["rho"] ** GAMMA) / (GAMMA - 1))
    row = sample(here, "mean.pyfrs", [[-0.6, 0.8], [0, 0]], "twice=2*entropy", "v_r")
    agree(row["twice"], 14)
    agree(row["v_r"], [-0.6 * row["U"][0] + 0.8 * row["V"][0], 0])
    text = here.hexflux("export", "m.msh", "mean.pyfrs", "a.csv", "-f", "cpTt", code=BAD_INPUT)
    assert "'cpTt' is not defined here: it needs an average of p" in text


@pytest.mark.quick
@pytest.mark.sanitize
def test_a_field_that_a_case_lacks_is_refused_with_the_cause(here):
    causes = {"Tt": "a temperature needs gas-constant", "pt_rel": "it needs a rotation"}
    causes |= {"vorticity_x": "the case is 2D", "yplus": "it exists only in `export boundary`"}
    here.box(2, 2, "--periodic", "xy")
    here.ini(integrals(**{name: name for name in causes}), dims=2)
    text = here.hexflux("check", "m.msh", "c.ini", code=BAD_INPUT)
    for name, cause in causes.items():
        assert f"'{name}' is not defined here: {cause}" in text
