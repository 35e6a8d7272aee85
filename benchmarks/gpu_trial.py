"""Runs one job on simulated GPUs, and watches the servers and the client from outside."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from timing import PLUMB, ROOT

Json = dict[str, Any]
SIMULATOR = [sys.executable, str(ROOT / "benchmarks/gpu_sim.py")]
TOPIC = {"name": "topic", "column_type": "sampler", "sampler_type": "uuid", "params": {}}
ANSWER = {"name": "answer", "column_type": "llm-text", "model_alias": "writer", "prompt": "About {{ topic }}"}
PLAIN = """
import sys, tempfile, tiktoken, data_designer.config as dd
from data_designer.interface import DataDesigner
tiktoken.get_encoding = None  # It would download a vocabulary.
provider = dd.ModelProvider(name="plain", endpoint=f"http://127.0.0.1:{sys.argv[1]}/v1")
try:
    DataDesigner(tempfile.mkdtemp(dir="."), model_providers=[provider]).create(
        dd.DataDesignerConfigBuilder.from_config("builder.json"), num_records=int(sys.argv[2]))
except Exception as error:
    assert type(error).__name__ == "DataDesignerProfilingError", error
"""


@dataclass(frozen=True)
class Servers:
    slots: int = 256
    tokens: int = 100
    replicas: int = 1
    has_metrics: bool = True
    boot: int = 8  # Shorter than any real model's start, and long enough for the workers to load.

    def __str__(self) -> str:
        return f"{self.replicas} x {self.slots:,} slots, {self.tokens} tokens" + ", no metrics" * (not self.has_metrics)

    @property
    def answer_seconds(self) -> float:
        """The mean on a full server, by the simulator's defaults."""
        return 1.133 * self.tokens * (0.015 + 0.00002 * self.slots)

    def records_in(self, seconds: float) -> int:
        return round(seconds * self.replicas * self.slots / self.answer_seconds)

    def environment(self, folder: Path) -> dict[str, str]:
        settings = f"slots={self.slots} tokens={self.tokens} metrics={self.has_metrics:d} boot={self.boot}"
        return os.environ | {"GPU_SIM": f"{settings} stats={folder}/stats"}


@dataclass(frozen=True)
class Moment:
    time: float
    servers: list[Json]
    client_cpu_seconds: float

    def total(self, key: str) -> float:
        return float(sum(each.get(key, 0) for each in self.servers))


@dataclass(frozen=True)
class Trial:
    moments: list[Moment]
    megabytes: int

    @property
    def whole(self) -> float:
        """The tokens delivered, over those that the servers could have made from ready to stopped."""
        last = self.moments[-1]
        return last.total("tokens") / sum(each["peak_tokens_per_second"] * each["seconds"] for each in last.servers)

    @property
    def steady(self) -> float:
        return share(*self.steady_part())

    @property
    def answers_per_second(self) -> float:
        first, last = self.steady_part()
        return (last.total("answers") - first.total("answers")) / (last.time - first.time)

    @property
    def cpu_millis_per_request(self) -> float:
        first, last = self.steady_part()
        answers = last.total("answers") - first.total("answers")
        return 1000 * (last.client_cpu_seconds - first.client_cpu_seconds) / answers

    @property
    def seconds_to_peak(self) -> float:
        """From the moment when all servers are ready until they make 90% of the possible tokens."""
        reached = (later for earlier, later in pairwise(self.moments) if share(earlier, later) >= 0.9)
        return next((min(each["seconds"] for each in moment.servers) for moment in reached), float("inf"))

    def steady_part(self) -> tuple[Moment, Moment]:
        """From when a third of the requests have been answered, until the last one is sent."""
        requests = self.moments[-1].total("requests")
        part = [each for each in self.moments if requests / 3 <= each.total("answers")]
        part = [each for each in part if each.total("requests") < requests]
        return part[0], part[-1]


def share(first: Moment, last: Moment) -> float:
    pairs = zip(first.servers, last.servers, strict=True)
    possible = sum(one["peak_tokens_per_second"] * (other["seconds"] - one["seconds"]) for one, other in pairs)
    return (last.total("generated") - first.total("generated")) / possible if possible else 0


def plumbline(
    servers: Servers,
    records: int,
    concurrency: int | str = "auto",
    *,
    cpus: int = 2,
    columns: Sequence[Json] = (TOPIC, ANSWER),
) -> Trial:
    server = {"type": "command", "command": [*SIMULATOR, "--host", "{host}", "--port", "{port}", "--seed", "{seed}"]}
    server |= {"lead_boot_standoff": "0s", "rank_launch_stagger": "0s"}
    deployment = {"model_alias": "writer", "model": "./model", "resources": {"nodes": servers.replicas}}
    run = {
        "schema_version": 1,
        "name": "bench",
        "builder": {"source": "builder.json"},
        "client": {"cpus": cpus},
        "invocation": {"num_records": records, "dataset_name": "rows", "model_concurrency": {"writer": concurrency}},
        "deployments": [deployment | {"server": server}],
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_builder(folder, columns, {})
        (folder / "model").mkdir()
        (folder / "model/config.json").write_text("{}")
        (folder / "run.json").write_text(json.dumps(run))
        return watch([PLUMB, "run", "run.json"], folder, servers, lambda _: job_and_workers(folder))


def plain(servers: Servers, records: int, concurrency: int | None) -> Trial:
    """Data Designer alone. It cannot balance, so there is one server."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_builder(folder, (TOPIC, ANSWER), {"max_parallel_requests": concurrency} if concurrency else {})
        with subprocess.Popen([*SIMULATOR, "--port", port], env=servers.environment(folder)) as server:
            try:
                time.sleep(servers.boot)
                return watch([sys.executable, "-c", PLAIN, port, str(records)], folder, servers, lambda pid: [pid])
            finally:
                server.terminate()


def write_builder(folder: Path, columns: Sequence[Json], parameters: Mapping[str, int]) -> None:
    model = {"alias": "writer", "model": "m", "provider": "plain", "inference_parameters": parameters}
    (folder / "builder.json").write_text(json.dumps({"data_designer": {"model_configs": [model], "columns": columns}}))


def watch(command: list[str], folder: Path, servers: Servers, client: Callable[[int], list[int]]) -> Trial:
    moments, cpu, kilobytes = [], dict[int, float](), dict[int, int]()
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=servers.environment(folder), stdout=output, stderr=output)
    is_running = True
    while is_running:
        time.sleep(0.5)
        is_running = process.poll() is None
        for pid in client(process.pid):
            with suppress(OSError, IndexError):  # It has ended.
                ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
                cpu[pid] = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
                kilobytes[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        stats = [json.loads(file.read_text()) for file in sorted(folder.glob("stats/*.json"))]
        if len(stats) == servers.replicas:
            moments.append(Moment(time.monotonic(), stats, sum(cpu.values())))
    if process.returncode:
        raise SystemExit((folder / "output").read_text())
    return Trial(moments, sum(kilobytes.values()) // 1024)


def job_and_workers(folder: Path) -> list[int]:
    """The job's own process has the endpoint."""
    for claim in folder.glob(".plumb/runs/*/shards/*/attempts/*/claim.json"):
        job = json.loads(claim.read_text())["author"]["pid"]
        found = subprocess.run(["pgrep", "-P", str(job), "-f", "worker generate"], capture_output=True, check=False)
        return [job, *map(int, found.stdout.split())]
    return []
