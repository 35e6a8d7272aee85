"""Plumbline from Python. Each function calls `plumb`, and so does exactly what the command does.

A run is a run file, or a Data Designer config builder or workflow with the run file's other keys as keyword arguments:

    run = plumbline.create(builder, num_records=1000, array_tasks={"count": 4})
    rows = run.load_dataset()
"""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._command import options_of, plumb
from ._errors import Diagnostic, PlumblineError, RefusedError, UnavailableError
from ._report import Report
from ._rows import Rows
from ._run import Run, RunFailedError, Status, of_status, succeeding
from ._run_file import COUNTS, Builder, Where, Workflow, has_lock, is_run_file, named_file, run_file

__all__ = [
    "Diagnostic",
    "PlumblineError",
    "RefusedError",
    "Report",
    "Rows",
    "Run",
    "RunFailedError",
    "Status",
    "UnavailableError",
    "Verdict",
    "check",
    "create",
    "get_run",
    "plan",
    "preview",
    "run",
    "stop_preview",
    "verify",
]


@dataclass(frozen=True)
class Verdict:
    """The result of `check` or `verify`. It is true if there is no error. `details` is the command's JSON output."""

    holds: bool
    diagnostics: Sequence[Diagnostic]
    details: dict[str, Any]

    def __bool__(self) -> bool:
        return self.holds


def create(
    source: Builder | Where,
    /,
    *,
    wait: bool = True,
    progress: bool = True,
    until: str | None = None,
    reuse: Run | Where | None = None,
    profile_file: Where | None = None,
    **keys: Any,
) -> Run:
    """Submits the run, or continues it if it exists. Shows a progress bar, and defaults to `layout: hub`."""
    with run_file(source, _with_defaults(source, keys)) as file:
        options = [
            *_profile(profile_file),
            *_reuse(reuse),
            *options_of(until=until),
            *["--progress"] * (wait and progress),
        ]
        return succeeding(plumb("run" if wait else "submit", file, *options))


def preview(
    source: Builder | Where,
    /,
    *,
    rows: int | None = None,
    keep_servers: str | None = None,
    stage: str | None = None,
    profile_file: Where | None = None,
    **keys: Any,
) -> Rows:
    """Makes the first rows of what `create` would make, and writes no run.

    With `keep_servers="20m"`, the servers stay up for the next preview. `num_records` is only for the estimate.
    """
    if isinstance(keys.get("keep"), str):
        raise RefusedError("`keep` takes the rules for rows; to keep the servers up, give `keep_servers`")
    has_count = not {**keys, **keys.get("invocation", {})}.keys().isdisjoint(COUNTS)
    if not (has_count or is_run_file(source) or isinstance(source, Workflow)):
        keys["num_records"] = max(rows or 5, 100 * (keys.get("keep") or {}).get("rows", 0))
    options = options_of(rows=rows, keep=keep_servers, stage=stage)
    with run_file(source, _with_defaults(source, keys)) as file:
        output = plumb("preview", file, *options, *_profile(profile_file)).accepted()
    for warning in output["warnings"]:
        print("warning:", warning["message"], file=sys.stderr)
    return Rows.of(output)


def stop_preview(
    run_file_path: Where | None = None, /, *, name: str = "dataset", profile_file: Where | None = None
) -> None:
    """Ends the servers that are kept for a run file, or else for the builders that were previewed under `name`."""
    with named_file(name) if run_file_path is None else run_file(run_file_path, {}) as file:
        plumb("preview", file, "--stop", *_profile(profile_file)).accepted()


def get_run(run_id: Where, /, *, profile_file: Where | None = None) -> Run:
    """Finds a run by its id or its folder, as `plumb status` does."""
    return of_status(plumb("status", run_id, *_profile(profile_file)).accepted())


def check(source: Builder | Where, /, *, profile_file: Where | None = None, **keys: Any) -> Verdict:
    """Finds every mistake that can be found before the run is submitted."""
    with run_file(source, _with_defaults(source, keys)) as file:
        return _verdict("check", file, *_profile(profile_file))


def plan(
    source: Builder | Where, /, *, reuse: Run | Where | None = None, profile_file: Where | None = None, **keys: Any
) -> dict[str, Any]:
    """Locks the run's inputs, and returns the plan that `create` runs."""
    with run_file(source, _with_defaults(source, keys)) as file:
        return plumb("plan", file, *_profile(profile_file), *_reuse(reuse)).accepted()


def run(
    source: Builder | Where,
    /,
    *,
    wait: bool = True,
    until: str | None = None,
    reuse: Run | Where | None = None,
    profile_file: Where | None = None,
    **keys: Any,
) -> Run:
    """Like `create`, without the progress bar, and with the flat layout unless `output` says otherwise."""
    with run_file(source, keys) as file:
        options = [*_profile(profile_file), *_reuse(reuse), *options_of(until=until)]
        return succeeding(plumb("run" if wait else "submit", file, *options))


def verify(source: Run | Where, /) -> Verdict:
    """Audits a run's folder against its plan."""
    return _verdict("verify", source.folder if isinstance(source, Run) else source)


def _with_defaults(source: Builder | Where, keys: dict[str, Any]) -> dict[str, Any]:
    if is_run_file(source):
        return keys
    keys = keys | {"output": {"layout": "hub", **keys.get("output", {})}}
    # Release 0.1.0 wrote these two keys out, so they are part of the id of each run that it has created.
    written_out = {"model_concurrency": "auto", "resume": "if_possible", **keys.get("invocation", {})}
    earlier = keys | {"invocation": written_out}
    return earlier if has_lock(source, earlier) else keys


def _reuse(earlier: Run | Where | None) -> list[str]:
    return [] if earlier is None else [f"--reuse={os.fspath(earlier.folder if isinstance(earlier, Run) else earlier)}"]


def _profile(file: Where | None) -> list[str]:
    return [] if file is None else [f"--profile-file={os.fspath(file)}"]


def _verdict(command: str, subject: Where, *options: str) -> Verdict:
    reply = plumb(command, subject, *options)
    return Verdict(reply.holds, reply.diagnostics, reply.output)
