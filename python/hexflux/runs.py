"""Runs a case, and reads its histories."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hexflux.flow import Flow, open, stamp_of, whereabouts
from hexflux.program import Error, File, Table, execute, exported, flags

CHECKPOINTED, NOT_CONVERGED = 6, 7


def history(file: File, *fields: str, dataset: str | None = None) -> Table:
    """A plugin's CSV or HDF5 file, with any more columns such as "fx=px+vx"."""
    return exported(["history", file], fields, dataset=dataset)


@dataclass(frozen=True)
class Result:
    """What a run left. `result["forces"]` is the history in forces.csv, or in that HDF5 dataset."""

    mesh: Path
    histories: dict[str, Table]
    #: Those that a run can restart from, in order of time. The last is this run's result.
    snapshots: list[Path]
    #: 0, or 6 if it stopped at a checkpoint, or 7 if a steady run did not converge.
    code: int
    log: str
    _stamp: tuple[int, int] | None = None

    def __getitem__(self, name: str) -> Table:
        if name not in self.histories:
            raise KeyError(f"there is no history '{name}', but {list(self.histories)}")
        return self.histories[name]

    @property
    def flow(self) -> Flow:
        """The last snapshot, even if a later run has moved it aside."""
        if not self.snapshots:
            raise LookupError("the case has no [soln-plugin-writer] of the whole mesh")
        last = self.snapshots[-1]
        flow = open(self.mesh, whereabouts(last, self._stamp or stamp_of(last)))
        return replace(flow, snapshot=last, _stamp=self._stamp)


def read_outputs(listing: str, folder: Path) -> tuple[dict[str, Table], list[Path]]:
    histories = {}
    snapshots = []
    for kind, name, detail in (line.split("\t") for line in listing.splitlines()):
        path = folder / name
        if kind == "snapshot":
            snapshots.append(path)
        elif kind == "history":
            key = detail or path.stem
            try:
                histories[name if key in histories else key] = history(path, dataset=detail or None)
            except Error as error:
                # One that has no row yet should not cost the rest.
                warnings.warn(str(error), stacklevel=3)
    return histories, snapshots


def as_ini_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def with_ranks(launcher: Sequence[str], ranks: int | None) -> Sequence[str]:
    return launcher if ranks is None else [*(launcher or ["mpirun"]), "-n", str(ranks)]


def run(
    mesh: File,
    ini: File,
    set: Mapping[str, object] | None = None,
    *,
    restart: File | None = None,
    folder: File = ".",
    ranks: int | None = None,
    launcher: Sequence[str] = (),
    echo: bool = False,
    **options: object,
) -> Result:
    """Runs a case in `folder`, which is made if need be, or goes on from the snapshot `restart`.

    `set` overrides the INI file, as in {"constants.alpha": 4}. `ranks` starts it with mpirun, and
    `launcher` with any other command. `echo` prints its progress. Other options are its flags.
    Raises Error for bad input or a blow-up.
    """
    mesh, folder = Path(mesh).resolve(), Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    words = ["run", mesh] if restart is None else ["restart", mesh, Path(restart).resolve()]
    words.append(Path(ini).resolve())
    words += [f"--set={key}={as_ini_value(value)}" for key, value in (set or {}).items()]
    launcher = with_ranks(launcher, ranks)
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".outputs-") as listing:
        words += flags({"list_outputs": listing.name, **options})
        log, code = execute(words, launcher, folder, echo, (0, CHECKPOINTED, NOT_CONVERGED))
        histories, snapshots = read_outputs(Path(listing.name).read_text(), folder)
    if code == NOT_CONVERGED:
        warnings.warn("the steady run did not converge; see the result's log", stacklevel=2)
    stamp = stamp_of(snapshots[-1]) if snapshots else None
    return Result(mesh, histories, snapshots, code, log, stamp)
