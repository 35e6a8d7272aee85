"""Tells the job which environment variables the user's code reads or sets, since any of them may be a secret."""

import os
import sys
import threading
from collections.abc import Callable

SHORTEST_SECRET = 8


def watch(tell: Callable[[dict[str, str]], None]) -> None:
    """`tell` returns once the job knows the variable, so the code cannot print it before that."""
    told: set[tuple[str, str]] = set()
    telling = threading.Lock()
    worker = os.getpid()  # A forked child would never get the job's reply.

    def note(name: str, value: str) -> None:
        if len(value) >= SHORTEST_SECRET and value.isascii() and (name, value) not in told and os.getpid() == worker:
            with telling:
                tell({name: value})
                told.add((name, value))

    class Watched(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: str) -> str:
            value: str = super().__getitem__(name)
            if sys._getframe(1).f_code.co_name not in ("__iter__", "copy"):  # These go through all variables.
                note(name, value)
            return value

        def __setitem__(self, name: str, value: str) -> None:
            super().__setitem__(name, value)
            note(name, value)

    os.environ.__class__ = Watched
