"""The line to Plumbline. Libraries print as they please, so it takes stdout for itself and gives them stderr."""

import json
import os
import sys
import threading

from . import Json

_replies = os.fdopen(os.dup(1), "w")
_sending = threading.Lock()
os.dup2(2, 1)


def receive() -> Json:
    line = sys.stdin.buffer.readline()
    if not line:
        raise SystemExit("plumb has stopped")
    request: Json = json.loads(line)
    return request


def send(reply: Json) -> None:
    with _sending:
        print(json.dumps(reply), file=_replies, flush=True)


def end_when_closed() -> None:
    """A closed stdin is the order to stop, and also what a killed job leaves behind."""

    def wait() -> None:
        while os.read(0, 4096):
            pass
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
