"""Time `plumb submit` and `status` beside data-designer-slurm (DDS), on the Slurm that is on PATH. No job starts."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from relock import PROFILE, site
from timing import PLUMB, once, race, row

DDS = [str(Path(sys.executable).with_name("data-designer")), "slurm"]
NAME = "plumb-benchmark"


def postpone_jobs(folder: Path) -> None:
    """Puts a Slurm on PATH whose jobs begin tomorrow, and which notes each call."""
    folder.mkdir()
    for name in ("sbatch", "squeue", "sacct", "scontrol", "scancel", "srun", "sacctmgr", "sinfo"):
        later = f"--begin=now+1day --comment={NAME}" if name == "sbatch" else ""
        (folder / name).write_text(f'#!/bin/sh\necho {name} >>{folder}/calls\nexec {shutil.which(name)} {later} "$@"\n')
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"


def cancel_jobs() -> None:
    queue = subprocess.check_output(["squeue", "--me", "--noheader", "--format=%F %k"], text=True)
    if jobs := {line.split()[0] for line in queue.splitlines() if line.endswith(NAME)}:
        subprocess.run(["scancel", *jobs], check=True)


def sharded(scratch: Path, shards: int) -> Path:
    folder = scratch / str(shards)
    site(folder, 1000)
    text = (folder / "run.yaml").read_text().replace("num_records: 4", f"num_records: {shards}")
    (folder / "run.yaml").write_text(f"{text}array_tasks: {{count: {shards}}}\n")
    once([PLUMB, "lock", "run.yaml", *PROFILE], folder)
    return folder


def main(scratch: Path) -> None:
    row("Work", "Plumbline", "DDS", "Ratio")
    row(*["---"] * 4)
    submit, execute = [PLUMB, "submit", "run.yaml", *PROFILE], [*DDS, "execute", "run.yaml", *PROFILE]

    folder = sharded(scratch, 300)
    once(submit, folder)
    their_run = json.loads(subprocess.check_output([*DDS, "--output", "json", *execute[2:]], cwd=folder))["run_id"]
    status = [PLUMB, "status", "run.yaml", *PROFILE]
    status[2] = json.loads(subprocess.check_output([*status, "--format=json"], cwd=folder))["run_id"]
    (scratch / "bin/calls").unlink()
    ours = race({"ours": status}, folder, 9)["ours"]
    calls = len((scratch / "bin/calls").read_text().split()) // 9
    theirs = once([*DDS, "status", their_run, *PROFILE], folder)
    row("`status`, 300 shards", f"{ours}, {calls} Slurm call", theirs, f"{theirs.seconds / ours.seconds:.0f}x faster")
    cancel_jobs()

    folder = sharded(scratch, 1000)
    small, rival = once(submit, folder).cpu_seconds, once(execute, folder).cpu_seconds
    row("`submit`, 1,000 shards", f"{small:.1f} CPU s", f"{rival:.1f} CPU s", f"{rival / small:.0f}x less")
    cancel_jobs()

    folder = sharded(scratch, 10_000)
    large = once(submit, folder).cpu_seconds
    row("`submit`, 10,000 shards", f"{large:.1f} CPU s", "not run", f"{large / small:.1f}x that of 1,000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        postpone_jobs(Path(temporary, "bin"))
        try:
            main(Path(temporary))
        finally:
            cancel_jobs()
