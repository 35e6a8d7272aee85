"""Makes a case's rows on simulated GPUs, with Plumbline or with plain Data Designer."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from gpu_trial import SIMULATOR, Json
from suite_cases import Case, passes
from timing import PLUMB

# It goes through the replicas in turn, as a proxy would, and without a proxy's cost.
PLAIN = """
import itertools, json, socket, sys, time, httpx, tiktoken, data_designer.config as dd
from data_designer.interface import DataDesigner
ports, records, most = json.loads(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
turns, send = {each[0]: itertools.cycle(each) for each in ports.values()}, httpx.AsyncClient.send
def in_turn(self, request, **options):
    request.url = request.url.copy_with(port=next(turns[request.url.port]))
    return send(self, request, **options)
httpx.AsyncClient.send = in_turn
tiktoken.get_encoding = None  # It would download a vocabulary.
providers = [dd.ModelProvider(name=alias, endpoint=f"http://127.0.0.1:{each[0]}/v1") for alias, each in ports.items()]
designer = DataDesigner("artifacts", model_providers=providers)
designer.set_run_config(dd.RunConfig(buffer_size=max(1000, 2 * most), max_in_flight_tasks=max(1024, 4 * most)))
for port in itertools.chain(*ports.values()):
    while socket.socket().connect_ex(("127.0.0.1", port)):
        time.sleep(0.05)
try:
    designer.create(dd.DataDesignerConfigBuilder.from_config("builder.json"), num_records=records)
except Exception as error:
    assert type(error).__name__ == "DataDesignerProfilingError", error
"""


@dataclass(frozen=True)
class Result:
    rows: int
    seconds: float
    cached: float  # The share of prompt tokens.
    starts: int
    requests: int = 0
    totals: Json = field(default_factory=dict)  # As Plumbline reports them.

    @property
    def rate(self) -> float:
        return self.rows / self.seconds


def plumbline(case: Case, gpus: Mapping[str, int], *, pool: int = 0, groups_records: bool = False) -> Result:
    """`gpus` has each alias's share of one node, unless they are all in a `pool` of that many."""
    server = {"type": "command", "command": [*SIMULATOR, "--host", "{host}", "--port", "{port}", "--seed", "{seed}"]}
    server |= {"lead_boot_standoff": "0s", "rank_launch_stagger": "0s"}
    with project(case, {}) as folder:
        deployments = [
            {
                "model_alias": alias,
                "model": "./model",
                "server": server,
                "resources": {"pool": "gpus"} if pool else {"shared_node": "node", "gpus_per_node": gpus[alias]},
            }
            for alias in case.aliases
        ]
        invocation: Json = {"num_records": case.records, "dataset_name": "rows"}
        invocation |= {"records_per_seed_row": case.records_per_row} if groups_records else {}
        run = {"schema_version": 1, "name": "suite", "builder": {"source": "builder.json"}, "client": {"cpus": 2}}
        run |= {"keep": keep(case), "array_tasks": {"count": case.shards}} if case.judged else {}
        (folder / "run.json").write_text(json.dumps(run | {"invocation": invocation, "deployments": deployments}))
        machine = {"schema_version": 1, "scheduler": {"type": "local"}, "container_runtime": "none"}
        machine |= {"gpus_per_node": pool or sum(gpus.values()), "workspace_root": str(folder / "workspace")}
        profile = {"schema_version": 1, "default_cluster": "here", "clusters": {"here": machine}}
        (folder / "profile.json").write_text(json.dumps(profile))
        (folder / "model").mkdir()
        (folder / "model/config.json").write_text("{}")
        status = finish([PLUMB, "run", "run.json", "--profile-file=profile.json", "--format=json"], folder, case)
        made = result(case, folder, "workspace/runs/*/merge-output/*.parquet", "ended")
        return replace(made, totals=json.loads(status)["totals"])


def keep(case: Case) -> Json:
    rules = {"where": [f"{{{{ {passes(name)} }}}}" for (name,) in case.judged], "tries": case.tries}
    return rules | ({"rows": case.target} if case.target else {})


def plain(case: Case, gpus: Mapping[str, int], concurrency: int) -> Result:
    """`concurrency` is for each replica. The time ends with the last answer, so stopping the servers is free."""
    with project(case, {alias: concurrency * count for alias, count in gpus.items()}) as folder:
        ports = {alias: [free_port() for _ in range(count)] for alias, count in gpus.items()}
        with ExitStack() as servers:
            for port in (port for each in ports.values() for port in each):
                command = [*SIMULATOR, "--port", str(port), "--seed", str(port)]
                servers.callback(servers.enter_context(subprocess.Popen(command, env=settings(case, folder))).terminate)
            most = concurrency * sum(gpus.values())
            finish([sys.executable, "-c", PLAIN, json.dumps(ports), str(case.records), str(most)], folder, case)
        return result(case, folder, "artifacts/*/parquet-files/*.parquet", "last_answer")


@contextmanager
def project(case: Case, concurrency: Mapping[str, int]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        pq.write_table(pa.table({"text": case.seed()}), folder / "seed.parquet")
        models = [
            {
                "alias": alias,
                "model": alias,
                "provider": alias,
                "inference_parameters": {"timeout": 3600, "max_parallel_requests": concurrency.get(alias, 4)},
            }
            for alias in case.aliases
        ]
        seed = {"source": {"seed_type": "local", "path": str(folder / "seed.parquet")}}
        builder = {"model_configs": models, "columns": case.columns, "seed_config": seed}
        (folder / "builder.json").write_text(json.dumps({"data_designer": builder}))
        yield folder


def settings(case: Case, folder: Path) -> dict[str, str]:
    return os.environ | {"GPU_SIM": f"{case.servers} stats={folder}/stats gpus={folder}/gpus"}


def finish(command: list[str], folder: Path, case: Case) -> str:
    done = subprocess.run(command, cwd=folder, env=settings(case, folder), capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def result(case: Case, folder: Path, dataset: str, end: str) -> Result:
    """Counts only the rows that pass, and have every column that is not skipped."""
    table = pd.concat(map(pd.read_parquet, folder.glob(dataset)), ignore_index=True)
    table = table.dropna(subset=[column["name"] for column in case.columns if "skip" not in column])
    for group in case.judged:
        table = table[table[list(group)].map(lambda text: isinstance(text, str) and text[-1] > "1").any(axis=1)]
    servers = [json.loads(file.read_text()) for file in folder.glob("stats/*.json")]
    seconds = max(each[end] for each in servers) - min(each["started"] for each in servers)
    cached, asked, requests = (
        sum(each[key] for each in servers) for key in ("cached_prompt_tokens", "prompt_tokens", "requests")
    )
    return Result(len(table), seconds, cached / asked, len(servers), requests)
