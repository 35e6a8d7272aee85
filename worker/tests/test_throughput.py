"""Full servers, several workers, and what a crash costs."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from conftest import ANSWER, HERE, WRITER, finish

SIMULATOR = [sys.executable, str(HERE.parent.parent / "benchmarks/gpu_sim.py"), "--port", "{port}"]


def simulated(project, alias, settings):
    environment = {"GPU_SIM": {"type": "literal", "value": f"{settings} stats={project.folder.parent / alias}"}}
    server = {"type": "command", "command": SIMULATOR, "environment": environment}
    return {"model_alias": alias, "model": "./model", "server": server}


def stats(project, alias):
    return {int(file.stem): json.loads(file.read_text()) for file in (project.folder.parent / alias).glob("*.json")}


@pytest.mark.slow
def test_auto_fills_the_writer_and_status_says_that_the_judge_waits_for_it(project):
    verdict = {**ANSWER, "name": "verdict", "model_alias": "judge", "prompt": "Judge {{ answer }}"}
    project.define(
        [ANSWER, verdict],
        300,
        seed=project.keys(300),
        builder={"model_configs": [WRITER, {**WRITER, "alias": "judge"}]},
        invocation={"model_concurrency": "auto"},
        deployments=[
            simulated(project, "writer", "slots=48 tokens=150 spread=0.1"),
            simulated(project, "judge", "tokens=3"),
        ],
    )
    writer, judge = project.run()["models"]
    (server,) = stats(project, "writer").values()
    assert 48 < server["most_open"] < 4 * 48 and server["requests"] == 300
    assert (writer["limit"], writer["advice"]) == ("server", None)
    assert (judge["limit"], judge["waits_for"]) == ("alias", "writer") and judge["busy"] < writer["busy"]
    assert "give `judge` and `writer` the same `resources.pool`" in project.text("status")


@pytest.mark.slow
def test_number_that_is_set_is_reached_beyond_data_designers_caps(project):
    deployments = [simulated(project, "writer", "slots=2000 step=0.1 each=0 tokens=150 spread=0")]
    invocation = {"model_concurrency": {"writer": 1100}, "run_config": {"buffer_size": 500}}
    project.define([ANSWER], 1101, seed=project.keys(1101), invocation=invocation, deployments=deployments)
    run = project.start("run", "run.yaml")
    project.await_status(lambda _: any(each["answers"] for each in stats(project, "writer").values()))
    assert [each["most_open"] for each in stats(project, "writer").values()] == [1100]
    run.terminate()
    finish(run, 1)


@pytest.mark.slow
def test_two_workers_give_the_rows_of_one_even_if_one_is_killed(project):
    project.script(slow="slow")
    project.write("slow", "")
    number = {"name": "number", "column_type": "sampler", "sampler_type": "uniform", "params": {"low": 0, "high": 1}}
    invocation = {"model_concurrency": {"writer": 128}}
    keys = {"client": {"cpus": 2}, "retry": {"max_attempts": 1}}
    project.define([number, ANSWER], 3000, seed=project.keys(700), replicas=4, invocation=invocation, **keys)
    run = project.start("run", "run.yaml")
    status = project.await_status(lambda status: any(Path(status["run_dir"]).rglob("worker-2/*/*.parquet")))
    job = json.loads(next(Path(status["run_dir"]).rglob("claim.json")).read_text())["author"]["pid"]
    first, _ = subprocess.check_output(["pgrep", "-P", str(job), "-f", "worker generate"]).split()
    os.kill(int(first), signal.SIGKILL)
    batches = Path(status["run_dir"]).rglob("worker-*/*/*.parquet")
    saved = [row for batch in batches for row in pq.ParquetFile(batch.open("rb")).read().to_pylist()]
    (project.folder / "slow").unlink()
    finish(run, 0)

    project.run()
    numbers = project.column("number")
    assert project.column("key") == [f"k{record % 700}" for record in range(3000)]
    assert len(set(numbers)) == 3000
    assert all(numbers[row["plumb_record_index"]] == row["number"] for row in saved)
    assert len(project.requests()) <= 3000 + 128 + 10 * 128 / 3  # Its open requests, and ten seconds of rows.
    assert not any(Path(status["run_dir"]).rglob("seed-rows"))


@pytest.mark.slow
def test_server_that_is_killed_costs_only_its_open_requests(project):
    deployments = [simulated(project, "writer", f"slots=16 tokens=20 prompts={project.folder.parent / 'prompts'}")]
    invocation = {"model_concurrency": "auto", "resume": "if_possible"}
    project.define([ANSWER], 400, seed=project.keys(400), invocation=invocation, deployments=deployments)
    run = project.start("run", "run.yaml")
    project.await_status(lambda _: any(each["answers"] >= 200 for each in stats(project, "writer").values()))
    ((pid, server),) = stats(project, "writer").items()
    os.kill(pid, signal.SIGKILL)
    finish(run, 0)

    project.run()
    assert project.column("key") == [f"k{record}" for record in range(400)]
    asked = Counter((project.folder.parent / "prompts").read_text().splitlines())
    assert len(asked) == 400 and asked.total() - 400 <= 2 * server["most_open"]


@pytest.mark.slow
def test_documents_stay_in_the_caches_of_two_replicas(project):
    texts = (" ".join(f"d{document}w{word}" for word in range(1500)) for document in range(240))
    project.write("seed.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    prompts = ["{{ text }} Ask.", "{{ text }} {{ c0 }} Answer.", "{{ text }} {{ c0 }} {{ c1 }} Judge."]
    columns = [{**ANSWER, "name": f"c{number}", "prompt": prompt} for number, prompt in enumerate(prompts)]
    deployment = simulated(project, "writer", "like=8b cache=30000 tokens=40") | {"resources": {"nodes": 2}}
    project.define(columns, 240, seed="seed.jsonl", deployments=[deployment])
    (writer,) = project.run()["models"]
    servers = stats(project, "writer").values()
    cached, sent = (sum(each[key] for each in servers) for key in ("cached_prompt_tokens", "prompt_tokens"))
    assert cached / sent > 0.55, "two of a record's three requests can find its document"
    assert writer["cached_prompt_share"] == pytest.approx(cached / sent, abs=0.02)
    assert writer["preemptions"] == sum(each["preempted"] for each in servers)
