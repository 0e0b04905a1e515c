"""Suggest people, similar issues and labels for a new issue, from a trained model.

>>> from triagemap import Model
>>> suggestion = Model.load("model").suggest("Crash on start", "The window closes at once.")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from triagemap.errors import TriagemapError
from triagemap.settings import Precision, Settings
from triagemap.suggestion import Area, Forecast, Label, Match, PastIssue, Person, Suggestion

if TYPE_CHECKING:
    from triagemap.history.files import read_history
    from triagemap.history.records import Event, Issue
    from triagemap.model.model import Model

__all__ = [
    "Area",
    "Event",
    "Forecast",
    "Issue",
    "Label",
    "Match",
    "Model",
    "PastIssue",
    "Person",
    "Precision",
    "Settings",
    "Suggestion",
    "TriagemapError",
    "read_history",
]

# These bring numpy or pydantic with them, which many commands never need.
_IMPORTED_ON_USE = {
    "Model": "model.model",
    "Issue": "history.records",
    "Event": "history.records",
    "read_history": "history.files",
}


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module 'triagemap' has no attribute {name!r}")
    return getattr(import_module(f"triagemap.{_IMPORTED_ON_USE[name]}"), name)
