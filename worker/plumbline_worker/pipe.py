"""The pipe to the Java process.

Libraries may print at any time, so this module reserves stdout for replies and redirects other output to stderr.
"""

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from . import wire

_replies = os.fdopen(os.dup(1), "w")
_sending = threading.Lock()
os.dup2(2, 1)


def receive() -> object:
    """The command's request."""
    for line in sys.stdin.buffer:
        return json.loads(line)
    raise SystemExit("plumb has stopped")


def orders() -> Iterator[wire.ToWorker]:
    """Yields messages until stdin closes. That is the signal to stop, and it also happens when the job is killed."""
    return map(json.loads, sys.stdin.buffer)


def send(event: wire.FromWorker) -> None:
    with suppress(BrokenPipeError):  # The job was killed. Its worker still saves what it has, and then ends.
        write(event)


def write(message: object) -> None:
    with _sending:
        print(json.dumps(message), file=_replies, flush=True)
