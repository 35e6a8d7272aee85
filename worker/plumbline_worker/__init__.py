"""Each module with a `main` is one of the worker's commands.

The Java side decides which records to generate or retry.
"""

from typing import Any

Json = dict[str, Any]


class Fault(Exception):
    """A permanent error: a retry would fail in the same way. The message is shown to the user."""


class ServiceFault(Fault):
    """A model or tool refuses every request, so no record is to blame."""
