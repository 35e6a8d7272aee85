"""How much of a small documents case a real server finds in its cache, by its own counter and by `plumb status`.

Start vLLM with a context of 2,048 tokens, and then run `real_cache.py http://127.0.0.1:8000 MODEL`.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from suite_cases import DOCUMENTS
from timing import PLUMB, row

TEXTS, WORDS = 3, 1000
VOCABULARY = ["river", "stone", "light", "market", "winter", "engine", "letter", "garden", "signal", "island"]


def counters(url: str) -> list[float]:
    with urllib.request.urlopen(f"{url}/metrics") as reply:
        page = reply.read().decode()
    return [
        float(re.findall(rf"(?m)^vllm:prefix_cache_{name}_total\S* (\S+)", page)[0]) for name in ("hits", "queries")
    ]


def main(url: str, model: str, folder: Path) -> None:
    texts = (" ".join(random.choices(VOCABULARY, k=WORDS)) for _ in range(TEXTS))
    (folder / "seed.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    writer = {"alias": "writer", "model": model, "provider": "local", "inference_parameters": {"max_tokens": 6}}
    seed = {"source": {"seed_type": "local", "path": "seed.jsonl"}}
    run = {
        "schema_version": 1,
        "name": "cache",
        "builder": {"inline": {"model_configs": [writer], "columns": DOCUMENTS.columns, "seed_config": seed}},
        "invocation": {"records_per_seed_row": 4, "dataset_name": "rows", "cut_answers": "keep"},
        "deployments": [{"model_alias": "writer", "model": model, "server": {"type": "external", "urls": [url]}}],
    }
    (folder / "run.json").write_text(json.dumps(run))
    before = counters(url)
    status = json.loads(subprocess.check_output([PLUMB, "run", "run.json", "--format=json"], cwd=folder))
    hits, queries = (now - then for now, then in zip(counters(url), before, strict=True))
    row("Rows", "The server's counter", "`plumb status`")
    row(status["rows"], f"{hits / queries:.0%}", f"{status['models'][0]['cached_prompt_share']:.0%}")


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], sys.argv[2], Path(temporary))
