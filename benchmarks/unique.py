"""Times `keep.unique` on rows of 200 words, a twentieth of which are near copies.

The merge compares all rows. The whole run also makes them, with no model, and compares them in each shard.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from loop import plumb, write_run
from timing import PLUMB, once, row

WORDS, BATCH, COPIES = 200, 20_000, 1000


def write_seed(file: Path, rows: int) -> None:
    """Words have Zipf's frequencies. A copy differs in one word, and is in the same batch as its original."""
    chance = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary = pa.array(["".join(chance.choice(letters, chance.integers(2, 10))) for _ in range(50_000)])
    with pq.ParquetWriter(file, pa.schema({"text": pa.string()})) as seed:
        for _ in range(rows // BATCH):
            words = chance.zipf(1.1, (BATCH, WORDS)) % len(vocabulary)
            words[-COPIES:] = words[:COPIES]
            words[-COPIES:, WORDS // 2] = 0
            lists = pa.ListArray.from_arrays(np.arange(0, words.size + 1, WORDS), vocabulary.take(words.ravel()))
            seed.write_table(pa.table({"text": pc.binary_join(lists, " ")}))


def measure(folder: Path, rows: int) -> None:
    write_seed(folder / "seed.parquet", rows)
    column = {"name": "id", "column_type": "sampler", "sampler_type": "uuid", "params": {}}
    builder = {"seed_config": {"source": {"seed_type": "local", "path": "seed.parquet"}}, "columns": [column]}
    (folder / "builder.json").write_text(json.dumps(builder))
    write_run(folder, rows, array_tasks={"count": 2}, keep={"unique": "text"})
    run = once([PLUMB, "run", "run.json"], folder)
    status = plumb(folder, "status", "run.json")
    shutil.rmtree(status["dataset"])
    merge = once([PLUMB, "merge", status["run_dir"]], folder)
    row(f"{rows:,}", merge, run, f"{status['totals']['filtered_rows']:,} of {rows // BATCH * COPIES:,}")


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["NEMO_TELEMETRY_ENABLED"] = "false"
    row("Rows", "The merge", "The whole run", "Copies removed")
    for size in map(int, sys.argv[1:]) if sys.argv[1:] else (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as temporary:
            measure(Path(temporary), size)
