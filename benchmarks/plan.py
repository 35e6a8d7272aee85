"""Time `plumb plan` beside data-designer-slurm (DDS). Run it with a Python that has DDS installed."""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import PLUMB, ROOT, once, race, row

EXAMPLE = ROOT / "cli/src/test/resources/plans/sharded-seed"
DDS = [sys.executable, str(ROOT / "benchmarks/dds/plan.py")]
OPTIONS = ["--profile-file", "profile.yaml", "--lock", "run.lock.json", "--run-id", "run-0001", "--format", "json"]

BEYOND_LIMITS = {
    "17 MiB": "#" * (17 << 20),
    "16 MiB of `[`": "[" * (16 << 20),
    "a list of 5 million numbers": "[" + "12," * 5_000_000 + "]",
    "an object of a million keys": "".join(f"key{i}: a\n" for i in range(1_000_000)),
    "aliases for a billion values": "- &0 a\n" + "".join(f"- &{i + 1} [{f'*{i},' * 10}]\n" for i in range(9)),
}


def with_shards(folder: Path, shards: int) -> list[str]:
    text = (EXAMPLE / "run.yaml").read_text().replace("count: 4", f"count: {shards}").replace("10003", "10000000")
    (folder / f"{shards}.yaml").write_text(text)
    return ["plan", f"{shards}.yaml", *OPTIONS]


def main(folder: Path) -> None:
    once([PLUMB, "--version"], folder)  # Builds it, if need be.
    row("Work", "Plumbline", "DDS", "Ratio")
    row(*["---"] * 4)
    for shards, rounds in ((4, 15), (100_000, 5)):
        arguments = with_shards(folder, shards)
        ours, theirs = race({"ours": [PLUMB, *arguments], "theirs": [*DDS, *arguments]}, folder, rounds).values()
        if ours.stdout_digest != theirs.stdout_digest:
            raise SystemExit(f"the plans of {shards} shards differ")
        row(f"{shards:,} shards", ours, theirs, f"{theirs.seconds / ours.seconds:.1f}x faster")

    sizes = {str(shards): [PLUMB, *with_shards(folder, shards)] for shards in (100_000, 1_000_000)}
    tenth, whole = race(sizes, folder, 3).values()
    row("1,000,000 shards", whole, "not run", f"{whole.seconds / tenth.seconds:.1f}x the time of 100,000")

    for name, text in BEYOND_LIMITS.items():
        (folder / "large.yaml").write_text(text)
        [refusal] = race({name: [PLUMB, "plan", "large.yaml", *OPTIONS]}, folder, 3, exit_code=1).values()
        row(f"refusing {name}", refusal, "not run", "")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(shutil.copytree(EXAMPLE, Path(scratch, "files"))))
