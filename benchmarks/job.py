"""Time a whole local run beside a bare Data Designer script, and a merge beside OpenSSL."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import PLUMB, ROOT, once, row

SERVER = [sys.executable, str(ROOT / "cli/src/test/resources/scripted/server.py")]
QUESTION = {"name": "answer", "column_type": "llm-text", "model_alias": "writer", "prompt": "About {{ topic }}"}
TOPIC = {"name": "topic", "column_type": "sampler", "sampler_type": "uuid", "params": {}}
BARE = """
import sys, tempfile, tiktoken, data_designer.config as dd
from data_designer.interface import DataDesigner
tiktoken.get_encoding = None  # It would download a vocabulary.
provider = dd.ModelProvider(name="bare", endpoint=f"http://127.0.0.1:{sys.argv[1]}/v1", api_key="PLUMB_API_KEY")
try:
    DataDesigner(tempfile.mkdtemp(dir="."), model_providers=[provider]).create(
        dd.DataDesignerConfigBuilder.from_config("builder.json"), num_records=100)
except Exception as error:
    assert type(error).__name__ == "DataDesignerProfilingError", error
"""


def write(folder: Path, builder: object, **more: object) -> None:
    (folder / "builder.json").write_text(json.dumps({"data_designer": builder}))
    run = {"schema_version": 1, "name": "bench", "builder": {"source": "builder.json"}, "client": {"cpus": 1}}
    run["invocation"] = {"num_records": 100, "dataset_name": "rows"}
    (folder / "run.json").write_text(json.dumps(run | more))


def job_seconds(run: Path) -> float:
    """From the submission to the winner."""
    verdict = json.loads(next(run.rglob("verdict.json")).read_text())
    return (
        datetime.fromisoformat(verdict["updated_at"]) - datetime.fromisoformat(verdict["created_at"])
    ).total_seconds()


def job(folder: Path) -> None:
    (folder / "model").mkdir()
    (folder / "model/config.json").write_text("{}")
    builder = {"model_configs": [{"alias": "writer", "model": "m", "provider": "bare"}], "columns": [TOPIC, QUESTION]}
    server = {"type": "command", "command": [*SERVER, "{host}", "{port}"]}
    write(folder, builder, deployments=[{"model_alias": "writer", "model": "./model", "server": server}])
    once([PLUMB, "run", "run.json"], folder)  # The first job in a workspace unpacks the runtime.
    jobs, commands, bare = [], [], []
    with subprocess.Popen([*SERVER, "127.0.0.1", "0"], stdout=subprocess.PIPE, text=True) as running:
        try:
            assert running.stdout
            port = running.stdout.readline().split()[0]
            for number in range(5):
                commands.append(once([PLUMB, "run", "run.json", "--run-id", f"run{number}"], folder).seconds)
                jobs.append(job_seconds(folder / f".plumb/runs/run{number}"))
                bare.append(once([sys.executable, "-c", BARE, port], folder).seconds)
        finally:
            running.terminate()
    theirs = statistics.median(bare)
    for name, ours in (("A job of 100 rows", jobs), ("All of `plumb run` for it", commands)):
        seconds = statistics.median(ours)
        row(name, f"{seconds:.1f} s", f"a bare script: {theirs:.1f} s", f"{seconds - theirs:+.1f} s")


def merge(folder: Path) -> None:
    chance = np.random.default_rng(1)
    pq.write_table(pa.table({"text": [chance.bytes(2500).hex() for _ in range(100_000)]}), folder / "seed.parquet")
    builder = {"seed_config": {"source": {"seed_type": "local", "path": "seed.parquet"}}, "columns": [TOPIC]}
    invocation = {"num_records": 100_000, "dataset_name": "rows", "input_bindings": {"seed_path": "seed.parquet"}}
    write(folder, builder, invocation=invocation, array_tasks={"count": 8})
    once([PLUMB, "run", "run.json", "--run-id", "large"], folder)
    run = folder / ".plumb/runs/large"
    inputs = list(run.glob("shards/*/attempts/*/dataset/*.parquet"))
    ours, theirs = [], []
    for _ in range(5):
        for undone in sorted(run.glob("journal/[0-9]*"))[-2:]:  # The merge, and its outcome.
            undone.unlink()
        shutil.rmtree(run / "collections")
        shutil.rmtree(run / "merge-output")
        ours.append(once([PLUMB, "merge", "large"], folder))
        theirs.append(once(["openssl", "dgst", "-sha256", *map(str, inputs)], folder))
    merged, hashed = (sorted(each, key=lambda timing: timing.seconds)[2] for each in (ours, theirs))
    size = sum(file.stat().st_size for file in inputs) / 1e6
    row(f"Merging {size:.0f} MB", merged, f"OpenSSL: {hashed}", f"{merged.seconds / hashed.seconds:.1f}x the time")


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ |= {"PLUMB_API_KEY": "key", "NEMO_TELEMETRY_ENABLED": "false"}
    row("Work", "Plumbline", "Rival", "Difference")
    row(*["---"] * 4)
    for benchmark in (job, merge):
        with tempfile.TemporaryDirectory() as temporary:
            benchmark(Path(temporary))
