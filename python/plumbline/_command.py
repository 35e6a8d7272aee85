"""Calls `plumb`, and shows its progress."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._errors import Diagnostic, PlumblineError, RefusedError, UnavailableError
from ._run_file import Where

REFUSED, UNAVAILABLE = 1, 3


@dataclass(frozen=True)
class Reply:
    holds: bool
    output: dict[str, Any]
    diagnostics: Sequence[Diagnostic]

    def accepted(self) -> dict[str, Any]:
        """The output, unless the input was refused. A failed run or record is no refusal."""
        if not self.holds and not {"state", "rejects"} & self.output.keys():
            raise RefusedError("\n".join(map(str, self.diagnostics)), self.diagnostics)
        for warning in self.diagnostics:
            print(warning, file=sys.stderr)
        return self.output


def options_of(**values: object) -> list[str]:
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


def plumb(command: str, subject: Where, *options: str) -> Reply:
    prefix = next((each for each in Path(__file__).resolve().parents if (each / "share/plumbline").is_dir()), None)
    if prefix is None:
        raise PlumblineError("Plumbline's own files are not installed beside this module")
    # Jobs must use this Python, with the plugins that the builder was made with.
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    words = [str(prefix / "share/plumbline/plumb"), command, "--format=json", *options, "--", os.fspath(subject)]
    with (
        tempfile.TemporaryFile() as out,
        subprocess.Popen(words, env=environment, stdout=out, stderr=subprocess.PIPE, encoding="utf-8") as process,
    ):
        try:
            lines = without_progress(process.stderr or [])
        except KeyboardInterrupt:
            process.terminate()  # As with Ctrl-C, a local run stops and a Slurm run continues.
            process.communicate()
            raise
        code = process.wait()
        out.seek(0)
        output = out.read()
    found = [each for line in lines if line.startswith("{") for each in json.loads(line)["diagnostics"]]
    diagnostics = [Diagnostic(**{key: each[key] for key in Diagnostic.__annotations__}) for each in found]
    if code not in (0, REFUSED):
        kind = UnavailableError if code == UNAVAILABLE else PlumblineError
        raise kind("\n".join(map(str, diagnostics)) or "".join(lines), diagnostics)
    return Reply(code == 0, json.loads(output or "{}"), diagnostics)


def without_progress(lines: Iterable[str]) -> list[str]:
    """Shows the lines about progress as a bar, and returns the others."""
    others: list[str] = []
    bars = {}  # One for each stage.
    with ExitStack() as shown:
        for line in lines:
            if not line.startswith('{"progress"'):
                others.append(line)
                continue
            from tqdm.auto import tqdm  # Data Designer needs it too.

            now = json.loads(line)["progress"]
            done = now["rows"] + (0 if now["target"] else now["rejected"] + now["filtered"])
            if now["run_id"] not in bars:
                shown.close()
                bars[now["run_id"]] = shown.enter_context(
                    tqdm(desc=now["run_id"], total=now["target"] or now["records"], initial=done, unit="row")
                )
            bar = bars[now["run_id"]]
            bar.update(done - bar.n)
            bar.set_postfix_str(now["state"])
    return others
