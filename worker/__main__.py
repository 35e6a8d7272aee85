"""Plumbline's way into Data Designer: `python worker COMMAND`, with a JSON request on stdin and the reply on stdout."""

import importlib
import json
import os
import sys


def main() -> None:
    # Libraries print as they please, so the reply gets stdout to itself.
    with os.fdopen(os.dup(1), "w") as reply:
        os.dup2(2, 1)
        os.environ["NEMO_TELEMETRY_ENABLED"] = "false"  # It is read once, at import.
        command = importlib.import_module(f"plumbline_worker.{sys.argv[1]}")
        json.dump(command.main(json.load(sys.stdin.buffer)), reply)


main()
