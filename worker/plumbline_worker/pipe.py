"""The line to Plumbline. Libraries print as they please, so it takes stdout for itself and gives them stderr."""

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
    """They end when stdin closes. That is the order to stop, and also what a killed job leaves behind."""
    return map(json.loads, sys.stdin.buffer)


def send(reply: Json) -> None:
    with _sending:
        print(json.dumps(reply), file=_replies, flush=True)
