"""The pipe to the Java process.

Libraries may print at any time, so this module reserves stdout for replies and redirects other output to stderr.
"""

import json
import os
import sys
import threading
from collections.abc import Iterator

from . import Json

_replies = os.fdopen(os.dup(1), "w")
_sending = threading.Lock()
os.dup2(2, 1)


def receive() -> Json:
    for request in requests():
        return request
    raise SystemExit("plumb has stopped")


def requests() -> Iterator[Json]:
    """Yields requests until stdin closes. That is the signal to stop, and it also happens when the job is killed."""
    return map(json.loads, sys.stdin.buffer)


def send(reply: Json) -> None:
    with _sending:
        print(json.dumps(reply), file=_replies, flush=True)
