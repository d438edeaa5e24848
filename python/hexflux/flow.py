"""A snapshot or an average, on its mesh."""

from __future__ import annotations

import csv
import functools
import io
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hexflux.program import File, Table, call, exported


def stamp_of(file: Path) -> tuple[int, int]:
    """Tells a file from a later one of its name, and survives a move."""
    status = file.stat()
    return status.st_ino, status.st_mtime_ns


def whereabouts(file: Path, stamp: tuple[int, int]) -> Path:
    """A later run in the same folder may have moved a result aside, and taken its name."""
    for folder in [file.parent, *file.parent.glob("previous-*")]:
        if (folder / file.name).exists() and stamp_of(folder / file.name) == stamp:
            return folder / file.name
    raise FileNotFoundError(
        f"{file} has been replaced or removed since its run; give each run its own folder"
    )


@dataclass(frozen=True)
class Flow:
    """Each table has the coordinates, the stored fields, and any more `fields` that are named.

    Those are what --field takes, such as "mach" or "T=p/rho". Other options are the verb's flags.
    """

    mesh: Path
    snapshot: Path
    time: float
    #: That of a run's result, by which it is found after a later run.
    _stamp: tuple[int, int] | None = None

    @property
    def _files(self) -> tuple[Path, Path]:
        if self._stamp is None:
            return self.mesh, self.snapshot
        return self.mesh, whereabouts(self.snapshot, self._stamp)

    def fields(self, *fields: str, **options: object) -> Table:
        """At the points of every element; or with average="xz", a profile."""
        return exported(["volume", *self._files], fields, **options)

    @functools.cached_property
    def _stored(self) -> Table:
        return self.fields()

    def __getitem__(self, field: str) -> NDArray[np.float64]:
        """One coordinate, field or expression, at the points of fields()."""
        if field in self._stored:
            return self._stored[field]
        # A name alone is the field, even if a constant would hide it in an expression.
        if field.isidentifier() and field in (table := self.fields(field)):
            return table[field]
        return self.fields(f"wanted value={field}")["wanted value"]

    def slice(self, plane: str, *fields: str, **options: object) -> Table:
        """On a plane such as "z=0.5". Each three rows are a triangle; in 2D, each two a segment."""
        return self.fields(*fields, plane=plane, **options)

    def iso(self, surface: str, *fields: str, **options: object) -> Table:
        """Likewise on an iso-surface, such as "Q=0.5"."""
        return self.fields(*fields, iso=surface, **options)

    def wall(self, name: str | None = None, *fields: str, **options: object) -> Table:
        """On a boundary, or on all walls, with the stress, Cp and Cf. In 2D it is in order."""
        return exported(["boundary", *self._files], fields, boundary=name, **options)

    def sample(self, points: ArrayLike, *fields: str) -> Table:
        """At one point, or at an array with a row for each."""
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "points.csv")
            np.savetxt(file, np.atleast_2d(np.asarray(points, float)), delimiter=",")
            wanted = (f"--field={field}" for field in fields)
            text = call("sample", *self._files, *wanted, points=file)
        lines = io.StringIO(text)
        names = next(csv.reader(lines))
        return dict(zip(names, np.loadtxt(lines, delimiter=",", ndmin=2).T))

    def plot(self, picture: File, field: str | None = None, **options: object) -> Path:
        """Draws it as `hexflux plot` does, and returns the picture's path."""
        call("plot", *self._files, picture, field=field, **options)
        return Path(picture)

    def uniform(self, snapshot: File, order: int | None = None) -> Flow:
        """Writes it at one order on the unrefined mesh, as PyFR needs, and opens that file."""
        call("export", "uniform", *self._files, snapshot, order=order)
        return open(self.mesh, snapshot)


def open(mesh: File, snapshot: File) -> Flow:
    """Nothing but the time is read until it is asked for."""
    time = re.search(r"^time +([^\s,]+)", call("info", snapshot), re.MULTILINE)
    if time is None:
        raise ValueError(f"{snapshot} is not a snapshot; the mesh comes first")
    return Flow(Path(mesh).resolve(strict=True), Path(snapshot).resolve(), float(time[1]))
