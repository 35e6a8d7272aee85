"""Plumbline's way into Data Designer: `python worker COMMAND`. Requests and replies are JSON, one to a line."""

import importlib
import os
import sys
import traceback

from plumbline_worker import Fault, pipe

os.environ["NEMO_TELEMETRY_ENABLED"] = "false"  # It is read once, at import.
status = 0
try:
    if (reply := importlib.import_module(f"plumbline_worker.{sys.argv[1]}").main(pipe.receive())) is not None:
        pipe.write(reply)
except Fault as fault:
    pipe.send(fault.report())
except Exception:
    traceback.print_exc()
    status = 1
sys.stderr.flush()
os._exit(status)  # A normal exit would wait for threads, and take most of a second to unload the libraries.
