"""Time `plumb verify` beside data-designer-slurm (DDS) and OpenSSL. Run it with a Python that has DDS installed."""

import sys
import tempfile
from pathlib import Path

from timing import PLUMB, ROOT, once, race, row

DDS = [sys.executable, str(ROOT / "benchmarks/dds/run_folder.py")]


def make(scratch: Path, shards: int, row_bytes: int) -> Path:
    workspace = scratch / str(shards)
    once([*DDS, "make", str(workspace), str(shards), f"--row-bytes={row_bytes}"], scratch)
    run = workspace / "runs/bench"
    once([PLUMB, "verify", str(run)], scratch)  # So that neither side is the first to read it.
    return run


def main(scratch: Path) -> None:
    row("Work", "Plumbline", "Rival", "Ratio")
    row(*["---"] * 4)
    for shards, rounds in ((1000, 5), (10_000, 1)):
        run = str(make(scratch, shards, 64))
        commands = {"ours": [PLUMB, "verify", run], "theirs": [*DDS, "check", run, "--memo"]}
        ours, theirs = race(commands, scratch, rounds).values()
        row(f"{shards:,} shards", ours, f"DDS: {theirs}", f"{theirs.seconds / ours.seconds:.1f}x faster")

    large = make(scratch, 16, 1_280_000)
    files = sorted(large.rglob("*.parquet"))
    commands = {"ours": [PLUMB, "verify", str(large)], "theirs": ["openssl", "dgst", "-sha256", *map(str, files)]}
    ours, theirs = race(commands, scratch, 5).values()
    size = sum(file.stat().st_size for file in files) / 1e9
    row(f"{size:.1f} GB in 16 files", ours, f"OpenSSL: {theirs}", f"{theirs.seconds / ours.seconds:.1f}x faster")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
