"""Time `plumb plan` with a current lock beside the dry run of data-designer-slurm (DDS). It needs Slurm on PATH."""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from timing import PLUMB, ROOT, once, race, row

PROFILE = ["--profile-file", "profile.yaml"]
SERVER = ["--server", "vllm", "--server-version", "0.21.0", "--executable", "/usr/bin/vllm"]
IMAGE_BUILD = '    image_build: {partition: cpu, cpus_per_task: 1, memory: 1G, time_limit: "01:00:00"}\n'


def site(folder: Path, size: int) -> None:
    shutil.copytree(ROOT / "cli/src/test/resources/site", folder, ignore=shutil.ignore_patterns("work", "*.lock.json"))
    for name in ("run.yaml", "builder.yaml", "profile.yaml"):
        text = (folder / name).read_text().replace("products.csv", "$DIR/products.csv").replace("./", "$DIR/")
        (folder / name).write_text(text.replace("$DIR", str(folder)) + (IMAGE_BUILD if name == "profile.yaml" else ""))
    header = json.dumps({"weights": {"data_offsets": [0, size]}}).encode()
    weights = folder / "models/small/model.safetensors"
    weights.write_bytes(len(header).to_bytes(8, "little") + header)
    os.truncate(weights, 8 + len(header) + size)
    os.truncate(folder / "vllm.sqsh", size)
    with (folder / "products.csv").open("a") as seed:
        seed.write("lamp\n" * (size // 500))
    once([PLUMB, "image", "add", "vllm.sqsh", *SERVER, *PROFILE], folder)
    for _ in range(2):
        time.sleep(1)  # What has only just changed is not remembered.
        once([PLUMB, "lock", "run.yaml", *PROFILE], folder)


def main(scratch: Path) -> None:
    row("Image and model; seed", "Plumbline", "DDS", "Ratio")
    row(*["---"] * 4)
    dds = [str(Path(sys.executable).with_name("data-designer")), "slurm", "execute", "run.yaml", "--dry-run", *PROFILE]
    for name, size, rounds in (("1 kB; 6 rows", 1000, 9), ("10 GB; 20 million rows", 10**10, 3)):
        folder = scratch / str(size)
        site(folder, size)
        ours, theirs = race({"ours": [PLUMB, "plan", "run.yaml", *PROFILE], "theirs": dds}, folder, rounds).values()
        row(name, ours, theirs, f"{theirs.seconds / ours.seconds:.1f}x faster")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
