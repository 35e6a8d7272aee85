"""Times a merge that expands, adds messages and splits, and then the report of its dataset.

Each record has a document of 200 words and a list of ten texts of 20 words, and so gives ten rows.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from loop import plumb, write_run
from timing import PLUMB, once, row
from unique import write_seed

ITEMS = 10


def measure(folder: Path, rows: int) -> None:
    write_seed(folder / "seed.parquet", max(rows // ITEMS, 20_000))
    column = {"name": "score", "column_type": "sampler", "sampler_type": "poisson", "params": {"mean": 3}}
    builder = {"seed_config": {"source": {"seed_type": "local", "path": "seed.parquet"}}, "columns": [column]}
    (folder / "builder.json").write_text(json.dumps(builder))
    chat = [{"role": "user", "content": "<b>{{ part }}</b>?"}, {"role": "assistant", "content": "{{ text }}"}]
    write_run(
        folder,
        rows // ITEMS,
        array_tasks={"count": 2},
        expand={"part": "{{ text.split() | batch(20) | map('join', ' ') }}"},
        output={"layout": "hub", "messages": chat, "splits": {"test": 0.05}},
    )
    status = plumb(folder, "run", "run.json")
    shutil.rmtree(status["dataset"])
    merge = once([PLUMB, "merge", status["run_dir"]], folder)
    report = once([PLUMB, "report", status["run_dir"], "-o", f"{Path.cwd()}/report-{rows}.html"], folder)
    row(f"{status['rows']:,}", merge, report)


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["NEMO_TELEMETRY_ENABLED"] = "false"
    row("Rows", "The merge", "The report")
    for size in map(int, sys.argv[1:]) if sys.argv[1:] else (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as temporary:
            measure(Path(temporary), size)
