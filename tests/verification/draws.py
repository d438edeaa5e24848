"""Small cases that are drawn at random from all of the solver's choices.

A new feature joins the draw with a field of Draw, a line in draw(), and its keys in sections().
"""

import random
from dataclasses import dataclass

from support import TIME, WRITER
from zone_meshes import interface, ring

# In the units of a draw, the density, the speed of sound and the box's length are 1.
GAMMA = 1.4
AMPLITUDE = 0.02

FLUXES = ["rusanov", "hll", "hllc", "roe", "roem", "exact"]
SLIP_WALLS = ["slp-adia-wall", "symmetry"]
NO_SLIP_WALLS = ["no-slp-adia-wall", "no-slp-isot-wall", "no-slp-flux-wall"]
FAR_FIELDS = ["far-field", "char-riem-inv"]
INLETS = ["sub-in-frv", "sub-in-ftv", "sub-in-ftpttang"]
NON_REFLECTING_INLETS = ["sub-in-nscbc-ftv", "sub-in-nscbc-ftpttang"]


@dataclass(frozen=True)
class Units:
    length: float = 1
    speed: float = 1
    density: float = 1

    @property
    def time(self):
        return self.length / self.speed

    @property
    def pressure(self):
        return self.density * self.speed**2


SI = Units(length=0.037, speed=340.3, density=1.225)


@dataclass
class Draw:
    seed: int
    dims: int
    shape: str
    order: int
    cells: list
    mesh: str
    closed: bool
    mach: float
    sides: dict  # The type of each that is not periodic.
    flux: str
    viscosity: float
    beta: float
    sutherland: bool
    vreman: bool
    wall_model: bool
    scalar: bool
    sponge: bool
    rotation: float
    stabilisation: str
    scheme: str
    precision: str
    model: str = "none"
    launches: str = "apart"  # Only a GPU heeds it.
    free_stream: bool = False  # Whether that section gives the uniform flow's values.
    layers: bool = False  # Whether import adds wall layers at xlo.
    orders: str = "equal"  # Or "random" or "adapted", up to `order`.
    refined: bool = False  # Whether some quads or hexes are halved.
    joined: str = ""  # The type of the interface, if the box is two zones that do not match.

    @property
    def axes(self):
        return "xyz"[: self.dims]

    @property
    def steady(self):
        return self.scheme == "steady"

    @property
    def lowest_order(self):
        """Each order has kernels of its own to compile."""
        return max(1, self.order - (2 if self.dims == 2 else 1))

    def box(self, units):
        """The arguments of hexflux box."""
        periodic = "".join(axis for axis in self.axes if axis + "lo" not in self.sides)
        upper = ",".join(str(size * units.length) for size in (1, 0.7, 0.8)[: self.dims])
        flags = {
            "plain": [],
            "stretched": ["--stretch", 2],
            "perturbed": ["--perturb", 0.15, "--shuffle"],
            "curved": ["--curve", 0.1, "--order", min(self.order, 2), "--shuffle"],
        }[self.mesh]
        flags += ["--shape", self.shape, "--periodic", periodic or "none", "--seed", self.seed]
        return [*self.cells, "--lower", 0, "--upper", upper, *flags]

    def half_box(self, here, name, half, units):
        words = self.box(units)
        words[0], words[1] = (words[0] + 1) // 2 + (self.shape == "mixed"), words[1] + half
        lower, upper = (words.index(flag) + 1 for flag in ("--lower", "--upper"))
        words[lower] = ",".join([str(half / 2 * units.length), "0", "0"][: self.dims])
        words[upper] = f"{(half + 1) / 2 * units.length},{words[upper].split(',', 1)[1]}"
        here.box(*words)
        (here / "m.msh").replace(here / f"{name}.msh")

    def wheel(self, here, name, half, units):
        cells = [3 if self.shape == "mixed" else 1, 8 + 3 * half, *self.cells[2:]]
        radii = [units.length * (1 + half + side) / 8 for side in (0, 1)]
        ends, periodic = (0, 0.8 * units.length), "z" * (self.dims == 3)
        ring(here, name, cells, radii, 360, ends, min(self.order, 2), self.shape, periodic)

    def join_halves(self, here, units):
        for half, name in enumerate("ab"):
            (self.wheel if self.joined == "sliding" else self.half_box)(here, name, half, units)
        pairs = [(zone, side) for side in self.sides for zone in "ab"]
        names = [f"--rename={z}-{s}={s}" for z, s in pairs if z + s not in ("axhi", "bxlo")]
        here.hexflux("import", "a.msh", "b.msh", "m.msh", *names)

    def make_mesh(self, here, units):
        if self.joined:
            self.join_halves(here, units)
            return
        here.box(*self.box(units))
        if self.layers:
            (here / "m.msh").replace(here / "box.msh")
            layers = ("--layers", "xlo", "--first-height", 0.01 * units.length)
            here.hexflux("import", "box.msh", "m.msh", *layers)

    def state(self, units, disturbance=0):
        """The uniform flow, with a smooth and periodic disturbance of this size."""
        x, y = f"2*pi*x/{units.length}", f"2*pi*y/{0.7 * units.length}"
        z = f"2*pi*z/{0.8 * units.length}" if self.dims == 3 else "0"
        means = {"rho": 1, "u": self.mach, "v": 0, "w": 0, "p": 1 / GAMMA, "dye": 1}
        scales = {"rho": units.density, "p": units.pressure, "dye": 1}
        absent = ["w"] * (self.dims == 2) + ["dye"] * (not self.scalar)
        state = {}
        for phase, (name, mean) in enumerate(means.items()):
            wave = f" + {disturbance}*sin({x} + {phase})*cos({y} + {z} - {2 * phase})"
            state[name] = f"{scales.get(name, units.speed)}*({mean}{wave * (disturbance > 0)})"
        return {name: value for name, value in state.items() if name not in absent}

    def boundary(self, kind, units, disturbed):
        stream = self.state(units)
        velocity = {name: stream[name] for name in "uvw"[: self.dims]}
        dye = {"dye": 1} if self.scalar else {}
        cp_t, heat = units.speed**2 / (GAMMA - 1), 1 + (GAMMA - 1) / 2 * self.mach**2
        totals = {"pt": units.pressure / GAMMA * heat ** (GAMMA / (GAMMA - 1)), "cpTt": cp_t * heat}
        totals |= {"theta": 0} | ({"phi": 90} if self.dims == 3 else {})
        # A wall slides with the stream, and is warmer than it only in the disturbed flow.
        wall = {"u": stream["u"]} if self.mach else {}
        wall |= {"wall-model": "equilibrium"} if self.wall_model else {}
        flux = 0.1 * self.viscosity * units.pressure * units.speed * (disturbed and not self.steady)
        keys = {
            "far-field": stream,
            "char-riem-inv": stream,
            "sup-in-fa": stream,
            "sub-in-frv": {"rho": stream["rho"]} | velocity | dye,
            "sub-in-ftv": {"cpT": cp_t} | velocity | dye,
            "sub-in-nscbc-ftv": {"cpT": cp_t} | velocity | dye,
            "sub-in-ftpttang": totals | dye,
            "sub-in-nscbc-ftpttang": totals | dye,
            "sub-out-fp": {"p": stream["p"]},
            "sub-out-nscbc-fp": {"p": stream["p"]},
            "no-slp-adia-wall": wall,
            "no-slp-isot-wall": wall | {"cpTw": cp_t * (1 + AMPLITUDE * disturbed)},
            "no-slp-flux-wall": wall | {"q": flux},
        }
        if self.free_stream and not kind.endswith("wall"):
            return {"type": kind} | (dye if "dye" in keys.get(kind, {}) else {})
        return {"type": kind} | keys.get(kind, {})

    def stream_sections(self, units, disturbed):
        """These replace the viscosity and the uniform initial state."""
        stream = {"mach": self.mach, "T": 300, "p": units.pressure / GAMMA, "alpha": 0}
        stream |= {"length": units.length} | ({"up": "y"} if self.dims == 3 else {})
        sections = {
            "free-stream": stream
            | {"reynolds": self.mach / self.viscosity if self.viscosity else None},
            "constants": {"mu": None},
            "solver": {"gas-constant": units.speed**2 / (GAMMA * 300)},
        }
        if not self.sutherland:
            sections["solver"]["viscosity-correction"] = "none"
        return sections | ({} if disturbed else {"soln-ics": dict.fromkeys(["rho", *"uvwp"])})

    def scattered(self, units, least, most):
        """An expression that rounds to any whole number between these, whatever the units."""
        terms = [f"{rate}*{axis}" for rate, axis in zip((37, 91, 53), self.axes)]
        phase = f"({' + '.join(terms)})/{units.length} + {self.seed}"
        return f"{(least + most) / 2} + {(most - least + 0.9) / 2}*sin({phase})"

    def stabilisation_sections(self, units):
        least = {"d-min": 1e-6 * units.density, "p-min": 1e-6 * units.pressure}
        least["e-tol"] = 1e-6 * units.pressure / units.density**GAMMA
        artificial = {"max-artvisc": 0.003 * units.length * units.speed, "s0": 1e-4, "kappa": 4}
        return {
            "none": {},
            "kennedy-gruber": {"solver": {"split-form": "kennedy-gruber"}},
            "ranocha": {"solver": {"split-form": "ranocha"}},
            "anti-alias": {"solver": {"anti-alias": "flux, surf-flux"}},
            "entropy-filter": {
                "solver": {"shock-capturing": "entropy-filter"},
                "solver-entropy-filter": least,
            },
            "positivity-filter": {
                "solver": {"shock-capturing": "entropy-filter"},
                "solver-entropy-filter": least | {"e-tol": 1e6 * least["e-tol"]},
            },
            "artificial-viscosity": {
                "solver": {"shock-capturing": "artificial-viscosity"},
                "solver-artificial-viscosity": artificial,
            },
            "auto": {"solver": {"shock-capturing": "auto"}},
            "modal": {"soln-filter": {"nsteps": 8, "alpha": 1e-4, "order": 4, "cutoff": 1}},
        }[self.stabilisation]

    def sections(self, units, disturbed, tend):
        """The changes to support.BASE. `tend` is in the draw's own units."""
        viscous = self.viscosity > 0
        cp_t = units.speed**2 / (GAMMA - 1)
        tend *= units.time
        time = {"scheme": None, "controller": None, "dt": None, "tend": tend}
        if self.steady:
            time |= {"formulation": "steady", "tend": None}
        elif self.scheme == "implicit":
            time |= {"formulation": "implicit", "dt-max": tend / 8}
        elif self.scheme != "default":
            time["scheme"] = self.scheme
        all_sections = {
            "backend": {"precision": self.precision},
            "backend-opencl": {"launches": self.launches},
            "constants": {"mu": self.viscosity * units.density * units.speed * units.length},
            "solver": {"system": "navier-stokes" if viscous else "euler", "order": self.order},
            "solver-interfaces": {
                "riemann-solver": self.flux,
                "ldg-beta": self.beta if viscous else None,
                "ldg-tau": 0.1 * units.speed if viscous else None,
            },
            TIME: time,
            WRITER: {"dt-out": None if self.steady else tend, "basename": "out"},
            "soln-ics": self.state(units, AMPLITUDE * disturbed),
        }
        options = [self.stabilisation_sections(units)]
        if self.orders == "random":
            options += [{"solver": {"order": self.scattered(units, self.lowest_order, self.order)}}]
        if self.orders == "adapted":
            options += [{"solver-adapt": {"tolerance": 1e-3}}]
        if self.refined:
            options += [{"solver": {"refinement": self.scattered(units, 0, 1)}}]
        if self.joined:
            options += [interface(self.joined, "a-xhi", "b-xlo")]
        if self.sutherland:
            options += [{"solver": {"viscosity-correction": "sutherland"}}]
            options += [{"constants": {"cpTref": cp_t, "cpTs": 0.38 * cp_t}}]
        if self.free_stream:
            options += [self.stream_sections(units, disturbed)]
        if self.vreman:
            options += [{"solver": {"subgrid-model": "vreman"}}]
        if self.model != "none":
            options += [{"solver": {"turbulence-model": self.model}}]
        if self.scalar:
            options += [{"solver": {"scalars": "dye"}}]
        if self.rotation:
            frame = "solver-frame-a" if self.joined == "sliding" else "solver-frame"
            options += [{frame: {"rotation": f"(0, 0, {self.rotation / units.time})"}}]
        if self.sponge:
            strength = f"{2 / units.time}*(x/{units.length})^2"
            options += [{"solver-plugin-sponge": self.state(units) | {"strength": strength}}]
        for side, kind in self.sides.items():
            options += [{f"soln-bcs-{side}": self.boundary(kind, units, disturbed)}]
        for option in options:
            for name, keys in option.items():
                all_sections[name] = all_sections.get(name, {}) | keys
        return all_sections


def draw_sides(pick, axes, closed, mach, viscous, curved, rotating, steady):
    """Boundaries that the uniform flow satisfies."""
    walls = SLIP_WALLS + NO_SLIP_WALLS * viscous
    if closed:
        along = [walls] * len(axes)
    elif rotating:
        along = [["far-field"]] * len(axes)
    else:
        # A warped side does not lie along the stream, and char-riem-inv chatters on one that does.
        lateral = ["far-field"] + ([] if curved else walls)
        if not curved and mach < 1:
            lateral += ["sub-out-fp"] + ["sub-out-nscbc-fp"] * (not steady)
        along = [None] + [lateral] * (len(axes) - 1)
    far = FAR_FIELDS if mach > 2 * AMPLITUDE else ["far-field"]
    sides = {}
    for axis, kinds in zip(axes, along, strict=True):
        must_be_bounded = axis == "x" or (rotating and axis == "y")
        if kinds is not None and (must_be_bounded or pick([True, True, False])):
            sides |= {axis + "lo": pick(kinds), axis + "hi": pick(kinds)}
    if along[0] is None and mach > 1:
        sides |= {"xlo": pick(["sup-in-fa", *far]), "xhi": pick(["sup-out-fn", *far])}
    elif along[0] is None:
        sides["xlo"] = pick(INLETS + far + NON_REFLECTING_INLETS * (not steady))
        sides["xhi"] = pick(["sub-out-fp"] * 2 + far + ["sub-out-nscbc-fp"] * (not steady))
    return sides


def draw(seed):
    generator = random.Random(seed)

    def pick(choices):
        # Only random() is promised to give the same numbers in every release of Python.
        return choices[int(generator.random() * len(choices))]

    def one_in(count):
        return pick(range(count)) == 0

    dims = pick([2, 2, 3])
    shape = pick(
        ["quad", "quad", "tri", "mixed"]
        if dims == 2
        else ["hex", "hex", "tet", "pri", "pyr", "mixed"]
    )
    is_tensor = shape in ("quad", "hex")
    scheme = pick(["default"] * 4 + ["rk45", "rk34", "rk4", "tvd-rk3", "steady"])
    steady = scheme == "steady"
    closed = one_in(3)
    viscosity = pick([1e-2] if steady else [0, 0, 1e-5, 1e-3, 3e-2])
    viscous = viscosity > 0
    rotation = (AMPLITUDE if closed else 0.2) * one_in(6) * (not steady)
    mach = 0 if closed or rotation else pick([0.02, 0.1, 0.3, 0.6, 1.8])
    # A closed steady run takes one step for all elements, which a stretched mesh makes too short.
    mesh = pick(["plain", "perturbed", "curved"] + ["stretched"] * (not (steady and closed)))
    counts = [pick([5, 8, 16] if dims == 2 else [3, 4])]
    counts += [pick([1, 2, 5] if dims == 2 else [1, 2, 3]) for _ in range(dims - 1)]
    if shape == "mixed":
        counts = [max(count, 3) for count in counts]
    # With the entropy filter a steady run is not accelerated, and takes minutes.
    methods = ["none", "none", "anti-alias"] + ["entropy-filter", "positivity-filter"] * (
        not steady
    )
    methods += ["kennedy-gruber", "ranocha"] * is_tensor + ["artificial-viscosity"] * viscous
    # The modal filter conserves only in affine elements.
    methods += ["modal"] * (mesh in ("plain", "stretched") and not steady)
    axes = "xyz"[:dims]
    case = Draw(
        seed=seed,
        dims=dims,
        shape=shape,
        order=pick([1, 2, 3, 4, 5] if dims == 2 and not steady else [1, 2, 3]),
        cells=counts,
        mesh=mesh,
        closed=closed,
        mach=mach,
        sides=draw_sides(pick, axes, closed, mach, viscous, mesh == "curved", rotation, steady),
        flux=pick(FLUXES),
        viscosity=viscosity,
        beta=pick([0.5, 0.5, 0, -0.5]),
        sutherland=one_in(4) and viscous,
        vreman=one_in(4) and viscous,
        wall_model=one_in(3),
        scalar=one_in(3),
        sponge=one_in(6) and not closed,
        rotation=rotation,
        stabilisation=pick(methods),
        scheme=scheme,
        precision=pick(["double", "double", "single"]),
    )
    if viscous and not case.vreman and "filter" not in case.stabilisation:
        case.model = pick(["none", "none", "sa", "sst"])
    if steady and not closed and case.stabilisation == "none":
        case.stabilisation = pick(["none", "auto"])
    case.launches = pick(["joined", "joined", "apart"])
    case.free_stream = mach > 0 and one_in(2)
    case.layers = closed and not steady and case.stabilisation != "modal" and one_in(2)
    if case.order > 1:
        case.orders = pick(["equal", "equal", "random", "equal" if steady else "adapted"])
    case.refined = is_tensor and not case.layers and one_in(3)
    is_explicit = "filter" in case.stabilisation or case.orders == "adapted"
    if scheme.startswith("rk") and not is_explicit and case.order <= 3:
        case.scheme = pick([scheme, "implicit", "implicit"])
    if case.scheme in ("implicit", "steady") and 0 < mach < 0.1:
        case.flux = "roe"
    if case.model == "sa" and not steady:
        case.model = pick(["sa", "sa-ddes"])
    if "filter" not in case.stabilisation and mesh != "curved" and not case.layers:
        case.joined = "frozen" * one_in(3)
        if steady and mach > 0 and "ylo" not in case.sides:
            case.joined = "mixing-plane"
        if closed and not steady and case.stabilisation != "modal" and "zlo" not in case.sides:
            case.joined, case.rotation = "sliding", 0.3
            case.sides = {side: case.sides[side] for side in ("xlo", "xhi")}
    return case
