"""What Plumbline reports, and the errors that it raises."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """`path` is a JSON Pointer into the run. `plumb explain` says more about a `code`."""

    code: str
    severity: str
    message: str
    help: str
    file: str
    line: int
    path: str

    def __str__(self) -> str:
        return f"{self.severity}[{self.code}]{f' at {self.path}' if self.path else ''}: {self.message}; {self.help}"


class PlumblineError(Exception):
    """A run was refused or has failed, or `plumb` could not work."""

    def __init__(self, reason: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(reason)
        self.diagnostics = diagnostics


class RefusedError(PlumblineError):
    """The input has a mistake, and nothing was started or changed."""


class UnavailableError(PlumblineError):
    """Slurm, the Hub or the file system does not answer. The same call may work later."""
