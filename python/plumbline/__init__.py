"""Plumbline from Python. Each function calls `plumb`, and so does exactly what the command does.

A run is a run file, or a Data Designer config builder with the run file's other keys as keyword arguments:

    result = plumbline.run(builder, num_records=1000, array_tasks={"count": 4})
    rows = pandas.read_parquet(result.files)
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._run_file import Builder, Where, run_file

__all__ = ["Diagnostic", "PlumblineError", "Run", "Verdict", "check", "plan", "run", "verify"]


@dataclass(frozen=True)
class Diagnostic:
    """`path` is a JSON Pointer into the run. `plumb explain` says more about a `code`."""

    code: str
    severity: str
    message: str
    help: str
    file: str
    line: int
    path: str

    def __str__(self) -> str:
        return f"{self.severity}[{self.code}]{f' at {self.path}' if self.path else ''}: {self.message}; {self.help}"


@dataclass(frozen=True)
class Verdict:
    """The result of `check` or `verify`. It is true if there is no error. `details` is the command's JSON output."""

    holds: bool
    diagnostics: Sequence[Diagnostic]
    details: dict[str, Any]

    def __bool__(self) -> bool:
        return self.holds


@dataclass(frozen=True)
class Run:
    id: str
    folder: Path
    state: str
    files: list[Path]  # The dataset's files, in order. Empty until the run is merged.


class PlumblineError(Exception):
    """A run was refused or has failed, or `plumb` could not work."""

    def __init__(self, reason: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(reason)
        self.diagnostics = diagnostics


def check(source: Builder | Where, /, *, profile_file: Where | None = None, **keys: Any) -> Verdict:
    """Finds every mistake that can be found before the run is submitted."""
    with run_file(source, keys) as file:
        return _verdict("check", file, *_profile(profile_file))


def plan(source: Builder | Where, /, *, profile_file: Where | None = None, **keys: Any) -> dict[str, Any]:
    """Locks the run's inputs, and returns its plan."""
    with run_file(source, keys) as file:
        return _result("plan", file, *_profile(profile_file))


def run(source: Builder | Where, /, *, wait: bool = True, profile_file: Where | None = None, **keys: Any) -> Run:
    """Submits the run, or continues it if it exists. Waits for the dataset unless `wait` is false."""
    with run_file(source, keys) as file:
        status = _result("run" if wait else "submit", file, *_profile(profile_file))
    files = sorted(Path(status["dataset"]).rglob("part-*")) if status.get("dataset") else []
    return Run(status["run_id"], Path(status["run_dir"]), status["state"], files)


def verify(source: Run | Where, /) -> Verdict:
    """Audits a run's folder against its plan."""
    return _verdict("verify", source.folder if isinstance(source, Run) else source)


def _profile(file: Where | None) -> list[str]:
    return [] if file is None else [f"--profile-file={os.fspath(file)}"]


def _verdict(command: str, subject: Where, *options: str) -> Verdict:
    code, output, diagnostics = _plumb(command, subject, options)
    return Verdict(code == 0, diagnostics, output)


def _result(command: str, subject: Where, *options: str) -> dict[str, Any]:
    code, output, diagnostics = _plumb(command, subject, options)
    if code != 0:
        failures = [output.get("refusal"), *(each["message"] for each in output.get("failures", []))]
        state = [f"the run {output['run_id']} is {output['state']}"] if "state" in output else []
        raise PlumblineError("\n".join(str(each) for each in [*state, *diagnostics, *failures] if each), diagnostics)
    for warning in diagnostics:
        print(warning, file=sys.stderr)
    return output


def _plumb(command: str, subject: Where, options: Sequence[str]) -> tuple[int, dict[str, Any], list[Diagnostic]]:
    prefix = next((each for each in Path(__file__).resolve().parents if (each / "share/plumbline").is_dir()), None)
    if prefix is None:
        raise PlumblineError("Plumbline's own files are not installed beside this module")
    # Jobs must use this Python, with the plugins that the builder was made with.
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    words = [str(prefix / "share/plumbline/plumb"), command, "--format=json", *options, "--", os.fspath(subject)]
    with subprocess.Popen(
        words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as plumb:
        try:
            out, err = plumb.communicate()
        except KeyboardInterrupt:
            plumb.terminate()  # As with Ctrl-C, a local run stops and a Slurm run continues.
            plumb.communicate()
            raise
    found = [each for line in err.splitlines() if line.startswith("{") for each in json.loads(line)["diagnostics"]]
    diagnostics = [Diagnostic(**{key: each[key] for key in Diagnostic.__annotations__}) for each in found]
    if plumb.returncode not in (0, 1):
        raise PlumblineError("\n".join(map(str, diagnostics)) or err, diagnostics)
    return plumb.returncode, json.loads(out or "{}"), diagnostics
