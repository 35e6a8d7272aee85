"""Replaces private parts of Data Designer."""

from importlib.metadata import version
from typing import Any

from .. import Fault


def replace(owner: Any, name: str, value: Any) -> None:
    """A plain assignment would also succeed in a release that has renamed the part, and would then change nothing."""
    original(owner, name)
    setattr(owner, name, value)


def original(owner: Any, name: str) -> Any:
    if not hasattr(owner, name):
        raise Fault(
            f"Data Designer {version('data-designer')} has no `{name}`, which Plumbline needs to make right rows; "
            "install a release that Plumbline's manual lists"
        )
    return getattr(owner, name)
