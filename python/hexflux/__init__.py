"""Runs hexflux, and gives its results as numpy arrays.

Every number comes from the program, which must be on the PATH or named by the variable HEXFLUX.
"""

from hexflux.flow import Flow, open
from hexflux.program import Error, Table, call
from hexflux.runs import Result, history, run
from hexflux.series import study, sweep

__all__ = ["Error", "Flow", "Result", "Table", "call", "history", "open", "run", "study", "sweep"]
