"""One module for each command. They act on what they are told, and decide nothing."""

from typing import Any

Json = dict[str, Any]
