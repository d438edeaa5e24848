"""Runs a case many times, and gives the table of its figures."""

from __future__ import annotations

import csv
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexflux.program import File, execute, flags
from hexflux.runs import CHECKPOINTED, NOT_CONVERGED, as_ini_value, with_ranks

#: A table in which `status`, `folder` and any key whose values are not numbers hold text.
SeriesTable = dict[str, NDArray[Any]]


def as_column(cells: Sequence[str]) -> NDArray[Any]:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        return np.array(cells)


def as_value_list(values: object) -> str:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return as_ini_value(values)
    return "".join(f'"{as_ini_value(value)}",' for value in values)


def run_series(
    words: Sequence[object],
    fields: Iterable[str],
    out: File,
    launcher: Sequence[str],
    echo: bool,
    options: dict[str, object],
) -> SeriesTable:
    fields = [fields] if isinstance(fields, str) else fields
    words = [*words, *(f"--field={field}" for field in fields), *flags({"out": out, **options})]
    _, code = execute(words, launcher, None, echo, (0, CHECKPOINTED, NOT_CONVERGED))
    if code == CHECKPOINTED:
        warnings.warn("stopped on request; resume=True goes on from here", stacklevel=3)
    with Path(out).open(newline="", encoding="utf-8") as file:
        return {name: as_column(cells) for name, *cells in zip(*csv.reader(file))}


def sweep(
    mesh: File,
    ini: File,
    set: Mapping[str, object],
    *,
    fields: Iterable[str] = (),
    out: File = "sweep.csv",
    ranks: int | None = None,
    launcher: Sequence[str] = (),
    echo: bool = False,
    **options: object,
) -> SeriesTable:
    """Runs every combination of the lists in `set`, such as {"free-stream.alpha": range(0, 15, 2)}.

    A string is read as on the command line. `fields` adds histories' columns to the figures. A
    point that fails has its reason in the column `status`, and NaN for its figures.
    """
    words = ["sweep", mesh, ini, *(f"--set={key}={as_value_list(set[key])}" for key in set)]
    return run_series(words, fields, out, with_ranks(launcher, ranks), echo, options)


def study(
    mesh: File | Sequence[File],
    ini: File,
    set: Mapping[str, object] | None = None,
    *,
    fields: Iterable[str] = (),
    out: File = "study.csv",
    ranks: int | None = None,
    launcher: Sequence[str] = (),
    echo: bool = False,
    **options: object,
) -> SeriesTable:
    """Repeats a case at `orders=[2, 3, 4]`, on meshes halved `refine` times, or on several meshes.

    Each figure, such as `cd`, has its estimated discretisation error in `cd-error`.
    """
    meshes = [mesh] if isinstance(mesh, (str, os.PathLike)) else mesh
    words: list[object] = ["study", *meshes, ini]
    words += [f"--set={key}={as_ini_value(value)}" for key, value in (set or {}).items()]
    return run_series(words, fields, out, with_ranks(launcher, ranks), echo, options)
