"""Compares `auto` with fixed numbers on a real server that runs on CPUs.

The server's program must be on PATH: `real_servers.py llama.cpp MODEL.gguf` or `real_servers.py vllm MODEL`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gpu_trial import ANSWER
from timing import PLUMB, row

ARGUMENTS = {
    "llama.cpp": ["--threads", "2", "--parallel", "8", "--ctx-size", "4096"],
    "vllm": ["--enforce-eager", "--max-model-len=512", "--max-num-seqs=32", "--kv-cache-memory-bytes=500000000"],
}
NUMBERS = {"llama.cpp": (4, 8, 16), "vllm": (8, 32, 64)}
RECORDS = {"llama.cpp": 48, "vllm": 128}
TOPIC = {"name": "topic", "column_type": "sampler", "sampler_type": "category", "params": {"values": ["ice", "sand"]}}
# Every answer has the same length, so every trial does the same work.
PARAMETERS = {"max_tokens": 16, "extra_body": {"ignore_eos": True}}


def tokens_per_second(kind: str, model: str, concurrency: int | str) -> float:
    """From the first request to the last answer."""
    writer = {"alias": "writer", "model": "m", "provider": "local", "inference_parameters": PARAMETERS}
    run = {
        "schema_version": 1,
        "name": "bench",
        "builder": {"inline": {"model_configs": [writer], "columns": [TOPIC, ANSWER]}},
        "invocation": {
            "num_records": RECORDS[kind],
            "dataset_name": "rows",
            "cut_answers": "keep",
            "model_concurrency": {"writer": concurrency},
        },
        "deployments": [
            {"model_alias": "writer", "model": model, "server": {"type": kind, "extra_args": ARGUMENTS[kind]}}
        ],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.json").write_text(json.dumps(run))
        status = json.loads(subprocess.check_output([PLUMB, "run", "run.json", "--format=json"], cwd=folder))
    return float(status["models"][0]["tokens_per_second"])


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    kind, model = sys.argv[1], os.path.abspath(sys.argv[2])
    fixed = {number: tokens_per_second(kind, model, number) for number in NUMBERS[kind]}
    auto = tokens_per_second(kind, model, "auto")
    tried = ", ".join(f"{rate:.0f} at {number}" for number, rate in fixed.items())
    row(kind, f"{auto:.0f}", tried, f"{auto / max(fixed.values()):.2f}")
