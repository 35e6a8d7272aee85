"""Times a second preview beside Data Designer's own, and a run that only reuses rows beside the merge of those rows.

loop.py preview GPU_SIM    GPU_SIM is a program that takes vLLM's arguments
loop.py reuse [BYTES]      a million rows, each with about this much text
"""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import PLUMB, once, row

ROUNDS, ROWS, MILLION = 3, 5, 1_000_000
PLAIN = """
import sys, time
import data_designer.config as dd
from data_designer.interface import DataDesigner

start = time.perf_counter()
provider = dd.ModelProvider(name="local", endpoint=sys.argv[1])
builder = dd.DataDesignerConfigBuilder.from_config("builder.json")
result = DataDesigner(model_providers=[provider]).preview(builder, num_records=5)
assert len(result.dataset) == 5
open("inner", "w").write(str(time.perf_counter() - start))
"""


def write_run(folder: Path, records: int, **keys: Any) -> None:
    invocation = {"num_records": records, "dataset_name": "rows"}
    run = {"schema_version": 1, "name": "loop", "builder": {"source": "builder.json"}, "invocation": invocation}
    (folder / "run.json").write_text(json.dumps(run | {"client": {"cpus": 1}} | keys))


def plumb(folder: Path, *words: str) -> Any:
    return json.loads(
        subprocess.run([PLUMB, *words, "--format=json"], cwd=folder, capture_output=True, check=True).stdout
    )


def preview(folder: Path, simulator: str) -> None:
    def edit(number: int) -> None:
        topic = {
            "name": "topic",
            "column_type": "sampler",
            "sampler_type": "category",
            "params": {"values": ["a", "b"]},
        }
        answer = {
            "name": "answer",
            "column_type": "llm-text",
            "model_alias": "w",
            "prompt": f"{number} {{{{ topic }}}}",
        }
        builder = {"model_configs": [{"alias": "w", "model": "w", "provider": "local"}], "columns": [topic, answer]}
        (folder / "builder.json").write_text(json.dumps(builder))

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    (folder / "model").mkdir()
    (folder / "model/config.json").write_text("{}")
    (folder / "plain.py").write_text(PLAIN)
    serve = [sys.executable, simulator, "--served-model-name", "w", "--host", "127.0.0.1", "--port"]
    server = {"type": "command", "command": [*serve, "{port}"]}
    write_run(
        folder, 1000, deployments=[{"model_alias": "w", "model": "./model", "served_model_name": "w", "server": server}]
    )
    edit(0)
    ours, theirs, inner = [], [], []
    with subprocess.Popen([*serve, port], stdout=subprocess.DEVNULL) as own:
        try:
            plumb(folder, "preview", "run.json", "--keep=5m")
            for number in range(1, ROUNDS + 1):
                edit(number)
                time.sleep(8)  # A person reads the rows and edits the prompt.
                theirs.append(once([sys.executable, "plain.py", f"http://127.0.0.1:{port}/v1"], folder).seconds)
                inner.append(float((folder / "inner").read_text()))
                start = time.perf_counter()
                reply = plumb(folder, "preview", "run.json")
                ours.append(time.perf_counter() - start)
                if reply["started_servers"] or len(reply["rows"]) != ROWS:
                    raise SystemExit(f"the preview has not used the kept servers: {reply}")
        finally:
            own.terminate()
            plumb(folder, "preview", "run.json", "--stop")
    row("plumb preview", "Data Designer's script", "its `preview` call alone")
    row(*(f"{statistics.median(each):.1f} s" for each in (ours, theirs, inner)))


def reuse(folder: Path, size: int) -> None:
    letters = np.random.default_rng(0).integers(97, 123, MILLION * size, dtype=np.uint8)
    text = pa.FixedSizeBinaryArray.from_buffers(pa.binary(size), MILLION, [None, pa.py_buffer(letters)])
    seed = pa.table({"key": np.arange(MILLION), "text": text.cast(pa.large_binary()).cast(pa.large_string())})
    pq.write_table(seed, folder / "seed.parquet", row_group_size=16_384)
    column = {"name": "id", "column_type": "sampler", "sampler_type": "uuid", "params": {}}
    builder = {"seed_config": {"source": {"seed_type": "local", "path": "seed.parquet"}}, "columns": [column]}
    (folder / "builder.json").write_text(json.dumps(builder))
    write_run(folder, MILLION, array_tasks={"count": 2})
    source = plumb(folder, "run", "run.json")
    times: dict[str, list[float]] = {"merge": [], "same shards": [], "other shards": []}
    for number in range(ROUNDS):
        shutil.rmtree(source["dataset"])
        times["merge"].append(once([PLUMB, "merge", source["run_dir"]], folder).seconds)
        for name, shards in (("same shards", 2), ("other shards", 1))[: 1 if number else 2]:
            write_run(folder, MILLION, array_tasks={"count": shards}, submission={"time_limit": 30 + number})
            plumb(folder, "lock", "run.json")
            for file in Path(source["run_dir"]).rglob("rows.parquet"):
                file.touch()  # Its digest must not come from the cache.
            time.sleep(1)
            start = time.perf_counter()
            result = plumb(folder, "run", "run.json", "--reuse", source["run_id"])
            times[name].append(time.perf_counter() - start)
            if result["rows"] != MILLION:
                raise SystemExit(f"the run lacks rows: {result}")
            shutil.rmtree(result["run_dir"])
    megabytes = sum(file.stat().st_size for file in Path(source["dataset"]).glob("part-*")) >> 20
    merge, *others = map(statistics.median, times.values())
    row("dataset", *times)
    row(f"{megabytes} MiB", f"{merge:.1f} s", *(f"{each:.1f} s, {each / merge:.1f}x" for each in others))


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["NEMO_TELEMETRY_ENABLED"] = "false"
    with tempfile.TemporaryDirectory() as temporary:
        if sys.argv[1] == "preview":
            preview(Path(temporary), os.path.abspath(sys.argv[2]))
        else:
            reuse(Path(temporary), int(sys.argv[2]) if sys.argv[2:] else 1000)
