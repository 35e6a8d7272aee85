"""Time Plumbline without each of its build tricks, beside the build as it is. Run it with a Python that has DDS."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import PLUMB, ROOT, once, race, row

EXAMPLES = ROOT / "examples"


def without_options(file: str, pattern: str) -> Callable[[Path], object]:
    return lambda image: (image / file).write_text(re.sub(f"(?m)^-XX:({pattern}).*", "", (image / file).read_text()))


def original_picocli(image: Path) -> None:
    (jar,) = image.glob("lib/picocli-*.jar")
    shutil.copy(next(Path.home().glob(f".m2/repository/info/picocli/picocli/*/{jar.name}")), jar)


TRICKS: dict[str, Callable[[Path], object]] = {
    "The start-up cache": lambda _: None,
    "`Modernise.java`": original_picocli,
    "The JIT flags in `jvm.options`": without_options("jvm.options", "Tier|.*Inline"),
    "`records.options`": without_options("records.options", "Tier"),
    "`sha-only.json`": lambda image: (image / "sha-only.json").write_text(
        '[{"match": "a.b", "c2": {"Exclude": true}}]'
    ),
}


def build(image: Path, change: Callable[[Path], object], *, trains: bool) -> str:
    shutil.copytree(ROOT / ".build/current", image, ignore=shutil.ignore_patterns("startup.aot"))
    change(image)
    if trains:
        examples = shutil.copytree(EXAMPLES, image / "examples", ignore=shutil.ignore_patterns(".plumb", "*.gguf"))
        once([str(ROOT / "launcher/training-site")], examples)
        training = os.environ | {"PLUMB_TRAIN": "1"}
        subprocess.run([image / "plumb", "."], cwd=examples, env=training, capture_output=True, check=True)
    return str(image / "plumb")


def main(scratch: Path) -> None:
    once([PLUMB, "--version"], scratch)
    once(
        [sys.executable, str(ROOT / "benchmarks/dds/run_folder.py"), "make", str(scratch), "1000", "--row-bytes=64"],
        scratch,
    )
    large = scratch / "large.yaml"
    text = (
        (EXAMPLES / "questions/run.yaml").read_text().replace("builder.yaml", str(EXAMPLES / "questions/builder.yaml"))
    )
    large.write_text(re.sub(r"\bcount: \d+", "count: 100000", text))
    files = ["--profile-file", str(EXAMPLES / "profile.yaml"), "--lock", str(EXAMPLES / "questions/run.lock.json")]
    work = {
        "Small plan": ["plan", str(EXAMPLES / "questions/run.yaml"), *files],
        "Plan of 100,000 shards": ["plan", str(large), *files],
        "Audit of 1,000 shards": ["verify", str(scratch / "runs/bench")],
    }
    builds = {"": build(scratch / "whole", lambda _: None, trains=True)}
    for number, (name, change) in enumerate(TRICKS.items()):
        builds[name] = build(scratch / f"image-{number}", change, trains=number > 0)
    times = [race({name: [plumb, *words] for name, plumb in builds.items()}, scratch, 15) for words in work.values()]
    row("Time without", *work)
    row(*["---"] * 4)
    for name in TRICKS:
        row(name, *(f"{each[name].seconds / each[''].seconds:.2f}x" for each in times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
