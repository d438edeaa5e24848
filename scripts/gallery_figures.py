"""The figure that each example is judged by, from the files that its run leaves."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gallery_wake import computed_wake, draw_wakes, measured_wake

Figures = dict[str, float]


def table(path: Path) -> NDArray[Any]:
    rows: NDArray[Any] = np.genfromtxt(path, delimiter=",", names=True, deletechars="", ndmin=1)
    return rows


def mean_in_time(rows: NDArray[Any], column: str, last_share: float) -> float:
    late = rows[rows["t"] >= (1 - last_share) * rows["t"][-1]]
    if len(late) == 1:
        return float(late[column][0])
    return float(np.average(late[column][:-1], weights=np.diff(late["t"])))


def orders(folder: Path) -> Figures:
    """From the last rows of each error-LABEL-CELLS.csv."""
    errors: dict[str, dict[int, float]] = {}
    for path in sorted(folder.glob("error-*.csv")):
        label, cells = path.stem.removeprefix("error-").rsplit("-", 1)
        errors.setdefault(label, {})[int(cells)] = float(np.hypot.reduce(list(table(path)[-1])[1:]))
    figures = {}
    for label, by_cells in errors.items():
        (coarse, large), (fine, small) = sorted(by_cells.items())
        figures[f"order {label}"] = float(np.log(large / small) / np.log(fine / coarse))
        figures[f"error {label}"] = small
    return figures


def taylor_green(folder: Path) -> Figures:
    rows = table(folder / "integrals.csv")
    peak = rows[rows["int-enstrophy"].argmax()]
    return {"peak enstrophy": peak["int-enstrophy"], "time of the peak": peak["t"]}


def cylinder(folder: Path) -> Figures:
    rows = {line.split()[0]: line.split() for line in (folder / "stats.txt").open()}
    strouhal = {} if rows["cy"][4] == "-" else {"Strouhal number": float(rows["cy"][4])}
    return {"mean drag": float(rows["cx"][1])} | strouhal


def turbulent_cylinder(folder: Path) -> Figures:
    centreline = computed_wake(table(folder / "wake.csv"))["u on the centreline"]
    return cylinder(folder) | {"recirculation length": centreline.recirculation_length()}


def compare_wakes(folder: Path, experiments: Path) -> Figures:
    """Also draws them, in wake.png."""
    computed, measured = computed_wake(table(folder / "wake.csv")), measured_wake(experiments)
    draw_wakes(computed, measured, folder / "wake.png")
    length = measured["u on the centreline"].recirculation_length()
    return {"measured recirculation length": length} | {
        f"r.m.s. miss in {name}": line.misfit(measured[name]) for name, line in computed.items()
    }


def backward_step(folder: Path) -> Figures:
    def along_span(name: str, axis: str, column: str) -> tuple[NDArray[Any], NDArray[Any]]:
        rows = table(folder / f"{name}.csv")
        places, which = np.unique(rows[axis].round(6), return_inverse=True)
        return places, np.bincount(which, rows[column]) / np.bincount(which)

    x, u = along_span("floor", "x", "u")
    last = np.flatnonzero(u[:-1] < 0)[-1]
    resolved, modelled = (along_span("profile", "y", name)[1] for name in ("resolved", "modelled"))
    return {
        "reattachment": float(np.interp(0, u[last : last + 2], x[last : last + 2])),
        "peak shear stress": -(resolved + modelled).min(),
        "modelled share": modelled.sum() / (resolved + modelled).sum(),
    }


def flat_plate(folder: Path) -> Figures:
    wall = table(folder / "wall.csv")
    wall = wall[(wall["x"] >= 0.2) & (wall["x"] <= 0.8)]
    ratios = wall["Cf"] * np.sqrt(1e5 * wall["x"]) / 0.664
    return {"least Cf over Blasius's": ratios.min(), "greatest Cf over Blasius's": ratios.max()}


def sphere(folder: Path) -> Figures:
    return {"drag": table(folder / "forces.csv")["cx"][-1]}


def naca0012(folder: Path) -> Figures:
    """The last forces, turned to lie along and across the stream."""
    angles = {path.stem: float(path.stem.split("-", 1)[1]) for path in folder.glob("laminar-*.csv")}
    figures: Figures = {}
    for name, degrees in sorted((angles | {"transonic": 1.25}).items()):
        last = table(folder / f"{name}.csv")[-1]
        force = complex(last["cx"], last["cy"]) * np.exp(-1j * np.radians(degrees))
        figures |= {f"{name} drag": force.real, f"{name} lift": force.imag}
    return figures


def turbulent_aerofoil(folder: Path) -> Figures:
    last = table(folder / "forces.csv")[-1]
    return {"lift": last["cl"], "drag": last["cd"]}


@dataclass
class Channel:
    """A turbulent channel's run, whose files' names end in `suffix`."""

    folder: Path
    suffix: str
    viscosity: float
    averaged_share: float

    def profile(self) -> NDArray[Any]:
        return table(self.folder / f"profile{self.suffix}.csv")

    def wall(self) -> Figures:
        """The force balances the walls' stress, over the time of the average."""
        forcing = table(self.folder / f"forcing{self.suffix}.csv")
        stress = mean_in_time(forcing, "force", self.averaged_share)
        density = self.profile()["rho"][[0, -1]].mean()
        return {
            f"Re_tau{self.suffix}": np.sqrt(stress * density) / self.viscosity,
            f"friction velocity{self.suffix}": np.sqrt(stress / density),
        }

    def compare(self, means: Path, lowest: float) -> Figures:
        """From this share of the half-height up. Both halves are averaged, as in the reference."""
        (reynolds, friction), profile = self.wall().values(), self.profile()
        height = 1 - abs(profile["y"])
        speed = (profile["u"] + profile["u"][::-1]) / (2 * friction)
        reference = np.loadtxt(means, comments=["#", "%"])
        chosen = height >= lowest
        expected = np.interp(height[chosen] * reynolds, reference[:, 1], reference[:, 2])
        misses = speed[chosen] / expected - 1
        return {
            f"least miss in U+{self.suffix}": misses.min(),
            f"greatest miss in U+{self.suffix}": misses.max(),
        }


def resolved_channel(folder: Path) -> Channel:
    return Channel(folder, "", 1 / 2800, 150 / 380)


def modelled_channels(folder: Path) -> list[Channel]:
    numbers = sorted(int(path.stem.split("-")[1]) for path in folder.glob("profile-*.csv"))
    return [Channel(folder, f"-{number}", 1 / number, 0.5) for number in numbers]


def turbulent_channel(folder: Path) -> Figures:
    return resolved_channel(folder).wall()


def modelled_channel(folder: Path) -> Figures:
    return {key: value for run in modelled_channels(folder) for key, value in run.wall().items()}


def compare_channels(name: str, folder: Path, means: list[Path]) -> Figures:
    """Above a y+ of 5 or, with the wall model, above its samples."""
    if name == "turbulent-channel":
        return resolved_channel(folder).compare(means[0], 5 / 180)
    figures: Figures = {}
    for run, reference in zip(modelled_channels(folder), means, strict=True):
        figures |= run.compare(reference, 1 / 6)
    return figures


def impeller(folder: Path) -> Figures:
    """By Euler's turbine equation, the blades' work is the rise in total enthalpy."""
    inlet, outlet, blade = (
        table(folder / f"{name}.csv")[-1] for name in ("inlet", "outlet", "forces")
    )
    work = 3.5 * 287.05 * (outlet["mean-Tt"] - inlet["mean-Tt"])
    return {
        "loss": inlet["mean-Tt"] * (outlet["mean-entropy"] - inlet["mean-entropy"]) / work,
        "exit angle": outlet["mean-angle"],
        "power over the rise in enthalpy": -blade["torque"]
        * 3000
        * np.pi
        / (outlet["mass-flow"] * work),
    }


def sod_density(speed: NDArray[Any]) -> NDArray[Any]:
    """The exact one, at x/t = speed. The constants are the star state's."""
    sound, velocity, inner, outer = np.sqrt(1.4), 0.92745, 0.42632, 0.26557
    fan = (np.maximum(sound - 0.2 * speed, 0) / (1.2 * sound)) ** 5
    shock = outer * velocity / (outer - 0.125)
    return np.where(speed < velocity, np.clip(fan, inner, 1), np.where(speed < shock, outer, 0.125))


def sod(folder: Path) -> Figures:
    profile = table(folder / "profile.csv")
    return {"mean density error": abs(profile["rho"] - sod_density(profile["x"] / 0.2)).mean()}


def forward_step(folder: Path) -> Figures:
    return {"pressure at the foot": mean_in_time(table(folder / "foot.csv"), "p", 0.25)}


def cube(folder: Path) -> Figures:
    restarted, unbroken = table(folder / "forces.csv"), table(folder / "unbroken.csv")
    return {
        "drag": 2 * (restarted["px"][-1] + restarted["vx"][-1]),
        "rows that the restart changed": float((restarted != unbroken).sum()),
    }


def channel(folder: Path) -> Figures:
    return {"bulk velocity": table(folder / "channel.csv")["int-bulk-velocity"][-1]}


def stage(folder: Path) -> Figures:
    """The sliding run's means over its last third, against the mixing plane's."""
    spin, entering = 3000 * np.pi, 3.5 * 287.05 * 219
    outlet = table(folder / "outlet.csv")
    outlet["mean-cpTt"] = outlet["mass-flow"] * (outlet["mean-cpTt"] - entering)
    flow, power = (mean_in_time(outlet, name, 1 / 3) for name in ("mass-flow", "mean-cpTt"))
    torque = mean_in_time(table(folder / "forces.csv"), "torque", 1 / 3)
    sound = table(folder / "sound.csv")
    late = sound[-(len(sound) // 3) :]
    tone = np.mean((late["p"] - late["p"].mean()) * np.exp(12j * spin * late["t"]))
    steady = table(folder / "steady.csv")[-1]["mean-cpTt"] - entering
    return {
        "work": power / flow,
        "power over the rise in enthalpy": -torque * spin / power,
        "the mixing plane's work over that": steady * flow / power,
        "blade-passing tone": 2 * abs(tone),
    }


FIGURES: dict[str, Callable[[Path], Figures]] = {
    "isentropic-vortex": orders,
    "couette": orders,
    "taylor-couette": orders,
    "channel": channel,
    "taylor-green": taylor_green,
    "cylinder": cylinder,
    "cylinder-3900": turbulent_cylinder,
    "flat-plate": flat_plate,
    "sphere": sphere,
    "sphere-tets": sphere,
    "naca0012": naca0012,
    "turbulent-aerofoil": turbulent_aerofoil,
    "turbulent-channel": turbulent_channel,
    "modelled-channel": modelled_channel,
    "impeller": impeller,
    "stage": stage,
    "backward-step": backward_step,
    "sod": sod,
    "forward-step": forward_step,
    "cube": cube,
}
