"""Plumbline's way into Data Designer: `python worker COMMAND`. Requests and replies are JSON, one to a line."""

import importlib
import os
import sys

from plumbline_worker import pipe

os.environ["NEMO_TELEMETRY_ENABLED"] = "false"  # It is read once, at import.
pipe.send(importlib.import_module(f"plumbline_worker.{sys.argv[1]}").main(pipe.receive()))
sys.stderr.flush()
os._exit(0)  # Nothing is left to write, and unloading the libraries takes most of a second.
