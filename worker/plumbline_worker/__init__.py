"""The commands are `describe`, `validate`, `generate` and `merge`. What to make or try again is decided in Java."""

from typing import Any

Json = dict[str, Any]


class Fault(Exception):
    """The work cannot be done, and another try would end the same way. The message is for people."""
