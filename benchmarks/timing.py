"""Time whole processes against each other."""

import hashlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLUMB = str(ROOT / "plumb")


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: int
    stdout_digest: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes} MB"


def once(command: Sequence[str], folder: Path, exit_code: int = 0) -> Timing:
    """Wall time and peak memory. GNU time reads the latter: a child of ours would inherit our own peak."""
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile() as stdout:
        measured = ["/usr/bin/time", "--quiet", "--format=%M %U %S", f"--output={usage.name}", *command]
        start = time.perf_counter()
        done = subprocess.run(measured, cwd=folder, stdout=stdout, stderr=subprocess.PIPE, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != exit_code:
            raise SystemExit(f"{' '.join(command)} gave exit code {done.returncode}:\n{done.stderr.decode()}")
        stdout.seek(0)
        kilobytes, user, system = map(float, usage.read().split())
        return Timing(seconds, user + system, int(kilobytes) // 1024, hashlib.file_digest(stdout, "sha256").hexdigest())


def race(commands: Mapping[str, Sequence[str]], folder: Path, rounds: int, exit_code: int = 0) -> dict[str, Timing]:
    """Median time and highest memory of each. They take turns, so that a busy spell slows all alike."""
    runs: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(once(command, folder, exit_code))
    return {
        name: Timing(
            statistics.median(run.seconds for run in timings),
            statistics.median(run.cpu_seconds for run in timings),
            max(run.megabytes for run in timings),
            timings[0].stdout_digest,
        )
        for name, timings in runs.items()
    }


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
