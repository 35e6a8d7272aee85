"""Each module with a `main` is one of the worker's commands. `wire` has the types of their messages.

The Java side decides which records to generate or retry.
"""

from typing import Any

from . import wire

Json = dict[str, Any]  # Data that the user or Data Designer has defined, such as a builder or a row.


class Fault(Exception):
    """A permanent error: a retry would fail in the same way. The message and the advice are shown to the user."""

    kind: wire.FaultKind = "permanent"

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.advice = advice

    def report(self) -> wire.FaultEvent:
        return {"event": "fault", "message": self.args[0], "help": self.advice, "kind": self.kind, "in_recipe": None}


class ServiceFault(Fault):
    """A model or tool refuses every request, so no record is to blame."""

    kind = "service"


class TemporaryFault(Fault):
    kind = "temporary"
