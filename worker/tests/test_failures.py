"""Records that fail, servers that fail, and what a run says of both."""

import json
import os
import re
import signal
import subprocess
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from conftest import ANSWER, PLUMB, WRITER, finish, warnings
from server import plain_answer

TOO_LONG = [{"status": 400, "error": "this prompt is longer than the context"}]
FIRST = {**ANSWER, "name": "first", "prompt": "Begin {{ key }}"}


def test_refused_rows_are_rejected_up_to_the_allowance(project):
    project.script(answers={"k3": TOO_LONG, "k15": TOO_LONG})
    columns = [FIRST, {**ANSWER, "prompt": "{{ first }} <<{{ key }}>>"}]
    project.define(columns, 20, seed=project.keys(20), shards=2, invocation={"max_rejected": 0.1})
    result = project.run()

    assert project.column("key") == [f"k{i}" for i in range(20) if i not in (3, 15)]
    reject = {"column": "answer", "cause": "refused", "message": f"status 400: {TOO_LONG[0]['error']}", "tries": 4}
    assert project.rejects() == [{"record": index, "seed_row": index, **reject} for index in (3, 15)]
    assert (result["rows"], result["totals"]["rejected_rows"], result["totals"]["remade_rows"]) == (18, 2, 6)
    assert len(project.requests()) <= 1.4 * 40
    project.assert_totals_are_the_servers()
    assert project.plumb("status")["totals"] == project.plumb("merge")["totals"] == result["totals"]

    listed = next(Path(result["run_dir"]).glob("shards/shard-00000/attempts/*/rejects.json"))
    listed.write_text(listed.read_text().replace('"record": 3', '"record": 4'))
    assert [each["code"] for each in project.plumb("verify", result["run_dir"], exit=1)["diagnostics"]] == [
        "reject-list"
    ]

    project.script(answers={"k3": TOO_LONG, "k15": TOO_LONG, "k16": TOO_LONG})
    failed = project.run("--new", exit=1)
    assert "that is 2 records, and `invocation.max_rejected` allows 1" in failed["failures"][0]["message"]
    assert failed["dataset"] is None and not Path(failed["run_dir"], "merge-output").exists()


def test_shard_may_reject_its_only_record(project):
    project.script(answers={"k0": TOO_LONG})
    keys = {"invocation": {"max_rejected": 0.01}, "output": {"partitions": 2}}
    project.define([ANSWER], 2, seed=project.keys(2), shards=2, **keys)
    project.run()
    assert (project.column("key"), len(project.rejects())) == (["k1"], 1)


@pytest.mark.slow
def test_different_failures_are_told_apart_and_their_rows_outlive_a_cancelled_retry(project):
    project.script(answers={"k1": TOO_LONG, "k4": [{"content": None}]})
    project.define([ANSWER], 6, seed=project.keys(6), shards=2)
    first, second = (each["message"] for each in project.run(exit=1)["failures"])
    assert "record 1 (seed row 1)" in first and "longer than the context" in first and "max_rejected" in first
    assert "record 4 (seed row 4)" in second and "has only reasoning" in second

    project.script(answers={key: [{"sleep": 300}] for key in ("k1", "k4")})
    retry = project.start("retry", "--wait")
    project.await_status(lambda status: status["state"] == "running")
    assert project.plumb("cancel")["rows"] == 4
    finish(retry, 1)
    assert project.plumb("merge", "--incomplete", "saved")["rows"] == 4


def test_what_is_no_answer_is_asked_again_and_doubtful_answers_are_counted(project):
    none = [
        {"content": None},
        {"content": "half", "finish_reason": "content_filter"},
        {"error": "the engine is dead"},
        {"content": " ", "finish_reason": "length"},
        {"status": 429},
        {"content": "half an", "finish_reason": "length"},
        {"content": " "},
    ]
    answers = {f"k{i}": [reply, f"good {i}"] for i, reply in enumerate(none)}
    answers |= {f"k{i}": ["the very same answer, word for word, each time"] for i in range(7, 11)}
    answers["k11"] = [{"status": 500, "error": "this prompt breaks the server"}]
    project.script(answers=answers)
    project.define([ANSWER], 12, seed=project.keys(12), invocation={"max_rejected": 0.05})
    result = project.run()

    assert project.column("answer")[:7] == [f"good {i}" for i in range(7)]
    assert [(each["record"], each["cause"]) for each in project.rejects()] == [(11, "server_error")]
    assert warnings(result).keys() == {"cut_answers", "empty_answers", "repeated_answers", "remade_rows"}
    assert "`max_tokens`" in warnings(result)["cut_answers"]
    assert result["totals"]["cut_answers"] == 2
    project.assert_totals_are_the_servers()


@pytest.mark.slow
def test_slow_answers_are_kept_and_a_minute_of_outage_rejects_nothing(project):
    slow = {f"k{i}": [{"content": "slow", "sleep": 70}] for i in range(2)}
    project.script(answers=slow | {f"k{i}": [{"content": "quick", "sleep": 1}] for i in range(2, 12)}, down="down")
    invocation = {"max_rejected": 1, "model_concurrency": {"writer": 4}}
    project.define([ANSWER], 12, seed=project.keys(12), invocation=invocation, retry={"max_attempts": 1})
    run = project.start("run", "run.yaml")
    while not {"About <<k0>>", "About <<k1>>"} <= {each["prompt"] for each in project.requests()}:
        time.sleep(0.05)
    project.write("down", "")
    back = time.monotonic() + 60
    status = project.await_status(lambda status: "outage" in warnings(status))
    assert "CUDA out of memory" in warnings(status)["outage"]
    time.sleep(back - time.monotonic())
    (project.folder / "down").unlink()

    assert "warning: shard 0: requests keep failing" in finish(run, 0)[1]
    assert project.run()["totals"]["rejected_rows"] == 0
    assert project.column("answer") == ["slow"] * 2 + ["quick"] * 10
    assert sum(each["prompt"] in ("About <<k0>>", "About <<k1>>") for each in project.requests()) == 2
    project.assert_totals_are_the_servers()


@pytest.mark.slow
def test_rows_that_a_timeout_cost_are_counted(project):
    project.script(answers={"k1": [{"content": "long", "sleep": 30}, "short"]})
    model = {**WRITER, "inference_parameters": {"timeout": 3}}
    project.define([ANSWER], 3, seed=project.keys(3), builder={"model_configs": [model]})
    result = project.run()
    assert [(each["cause"], each["rows"]) for each in result["totals"]["remade"]] == [("timeout", 1)]
    assert "favour short answers" in warnings(result)["remade_rows"]


@pytest.mark.slow
def test_silence_is_shown_and_ctrl_c_says_what_it_throws_away(project):
    project.script(answers={"k3": [{"sleep": 300}]})
    project.define([ANSWER], 4, seed=project.keys(4), invocation={"resume": "never"})
    run = project.start("run", "run.yaml")
    status = project.await_status(lambda status: "no_tokens" in warnings(status))
    assert "no token has come since 20" in warnings(status)["no_tokens"]
    run.terminate()
    assert "3 finished rows will have to be made again" in finish(run, 1)[0]


def test_worker_that_is_killed_costs_only_its_open_records(project):
    project.script(answers={"k5": [{"sleep": 300}, "second"]})
    project.define([ANSWER], 6, seed=project.keys(6), retry={"max_attempts": 1})
    run = project.start("run", "run.yaml")
    status = project.await_status(lambda status: status["rows"] == 5)
    job = json.loads(next(Path(status["run_dir"]).rglob("claim.json")).read_text())["author"]["pid"]
    os.kill(int(subprocess.check_output(["pgrep", "-P", str(job), "-f", "worker generate"])), signal.SIGKILL)
    finish(run, 0)
    assert project.run()["rows"] == 6 and project.column("answer")[5] == "second"
    assert Counter(Counter(each["prompt"] for each in project.requests()).values()) == {1: 5, 2: 1}


@pytest.mark.slow
def test_no_two_servers_give_the_same_answers(project):
    project.script(random=True)
    project.define([{**ANSWER, "prompt": "One prompt"}], 24, shards=3, replicas=2)
    project.run()
    answers = project.column("answer")
    project.run("--new")
    assert len({*answers, *project.column("answer")}) == 48


PLUGIN = """
from typing import Literal
from data_designer.config.base import ProcessorConfig, SingleColumnConfig
from data_designer.engine.column_generators.generators.base import ColumnGeneratorFullColumn  # As real plugins do.
from data_designer.plugins import Plugin, PluginType

class RankConfig(SingleColumnConfig):
    column_type: Literal["rank"] = "rank"
    required_columns = property(lambda self: ["answer"])
    side_effect_columns = property(lambda self: [])

class RepeatConfig(ProcessorConfig):
    processor_type: Literal["repeat"] = "repeat"
    times: int

def plugin(name, kind):
    return Plugin(config_qualified_name=f"toys.{name}Config", impl_qualified_name=f"toy_parts.{name}", plugin_type=kind)

rank = plugin("Rank", PluginType.COLUMN_GENERATOR)
repeat = plugin("Repeat", PluginType.PROCESSOR)
"""
PARTS = """
from data_designer.engine.column_generators.generators.base import ColumnGeneratorFullColumn
from data_designer.engine.processing.processors.base import Processor
from toys import RankConfig, RepeatConfig

class Rank(ColumnGeneratorFullColumn[RankConfig]):
    def generate(self, data):
        return data.assign(**{self.config.name: range(len(data))})

class Repeat(Processor[RepeatConfig]):
    def process_after_batch(self, data, *, current_batch_number):
        if "poison" in set(data.answer):
            raise ValueError("cannot process it")
        data = data.assign(key=data.key.str.upper(), answer=data.answer.str.len()).sort_values("key", ascending=False)
        return data.loc[data.index.repeat(self.config.times)]
"""


def test_plugins_get_whole_batches_and_may_not_change_the_number_of_rows(project):
    project.plugins(toys=PLUGIN, toy_parts=PARTS)
    mixed = {"m k0": ['```json\n{"n": "x"}\n```'], "m k1": ['```json\n{"n": 1}\n```']}
    project.script(answers={"k1": [{"content": None}, "late"], "k2": ["poison"], **mixed})
    schema = {"type": "object", "properties": {"n": {"anyOf": [{"type": "integer"}, {"type": "string"}]}}}
    either = {**ANSWER, "name": "either", "column_type": "llm-structured", "output_format": schema}
    columns = [ANSWER, {**either, "prompt": "<<m {{ key }}>>"}, {"name": "rank", "column_type": "rank"}]

    def define(times):
        keys = {"invocation": {"run_config": {"buffer_size": 3}, "max_rejected": 0.2}}
        builder = {"processors": [{"name": "again", "processor_type": "repeat", "times": times}]}
        project.define(columns, 5, seed=project.keys(5), builder=builder, **keys)

    define(1)
    project.run()
    assert (project.column("key"), project.column("rank")) == (["K0", "K1", "K3", "K4"], [0, 1, 0, 1])
    assert (project.column("answer")[1], project.column("either")[:2]) == (len("late"), [{"n": '"x"'}, {"n": "1"}])
    assert [(each["record"], each["column"]) for each in project.rejects()] == [(2, "again")]
    assert sum("k0" in each["prompt"] for each in project.requests()) == 2
    define(2)
    assert re.search("`again` turned (1 rows into 2|2 rows into 4),", project.run(exit=1)["failures"][0]["message"])


def test_resumed_attempt_keeps_saved_rows_with_their_dropped_columns(project):
    project.script(answers={"k2": TOO_LONG})
    project.define([{**FIRST, "drop": True}, ANSWER], 4, seed=project.keys(4), invocation={"resume": "if_possible"})
    project.run(exit=1)
    before = len(project.requests())
    project.script()
    project.run()
    assert len(project.requests()) == before + 2
    dropped = project.attached("dropped-columns-parquet-files")
    asked = [FIRST["prompt"].replace("{{ key }}", key) for key in project.column("key")]
    assert dropped.to_pylist() == [{"first": plain_answer(prompt, "")} for prompt in asked]
    project.assert_totals_are_the_servers()


@pytest.mark.slow
def test_record_that_always_gets_a_server_error_is_no_outage_when_it_alone_is_left(project):
    project.script(answers={"k2": [{"status": 500, "error": "it broke"}], "k3": [{"finish_reason": "abort"}]})
    project.define([ANSWER], 4, seed=project.keys(4), invocation={"resume": "if_possible"})
    for _ in range(2):
        (failure,) = project.run(exit=1)["failures"]
        assert failure["cause"] == "rows" and "record 2 (seed row 2) and record 3 (seed row 3)" in failure["message"]
    project.assert_totals_are_the_servers()


class Validator(BaseHTTPRequestHandler):
    """Down for its first calls, and always unable to judge one record."""

    calls = 0

    def do_POST(self):
        rows = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["data"]
        Validator.calls += 1
        self.send_response(500 if Validator.calls <= 30 or {"key": "k2"} in rows else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"is_valid": True}] * len(rows)}).encode())


@pytest.mark.slow
def test_remote_validator_that_fails_costs_only_the_record_to_blame(project):
    with ThreadingHTTPServer(("127.0.0.1", 0), Validator) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        params = {"validator_type": "remote", "endpoint_url": f"http://127.0.0.1:{server.server_port}"}
        column = {"name": "checked", "column_type": "validation", "target_columns": ["key"], "validator_type": "remote"}
        column["validator_params"] = params | {"max_retries": 0}
        project.define([column], 5, seed=project.keys(5), invocation={"max_rejected": 1})
        project.run()
        server.shutdown()
    assert project.column("checked") == [{"is_valid": True}] * 4
    assert [(each["record"], each["cause"]) for each in project.rejects()] == [(2, "server_error")]


@pytest.mark.slow
def test_endless_status_429_is_shown(project):
    project.script(answers={"k0": [{"status": 429, "error": "the daily limit is reached"}]})
    project.define([ANSWER], 1, seed=project.keys(1))
    project.plumb("submit", "run.yaml")
    status = project.await_status(lambda status: "outage" in warnings(status))
    assert "429" in warnings(status)["outage"]


def is_running(record):
    """Whether the recorded process still has its id. The id 0 is a placeholder, and would signal our own group."""
    try:
        after_name = Path(f"/proc/{record['pid']}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return record["pid"] > 1 and int(after_name[19]) == record["start_ticks"]


def test_local_run_goes_on_after_the_machine_has_changed_its_name(project):
    project.script(answers={"k0": [{"content": "late", "sleep": 300}]})
    project.define([ANSWER], 1, seed=project.keys(1))
    apart = ["unshare", "--map-current-user", "--keep-caps", "--uts"]
    submit = [*apart, "sh", "-c", 'hostname at-the-cafe && exec "$0" submit run.yaml', PLUMB]
    subprocess.run(submit, cwd=project.folder, env=os.environ | project.environment, check=True)
    project.await_status(lambda _: project.requests())
    project.script()
    records = [json.loads(path.read_text()) for path in project.folder.glob(".plumb/runs/*/local/*.json")]
    running = list(filter(is_running, records))
    assert running, records
    for record in running:
        os.killpg(record["pid"], signal.SIGKILL)
    project.run()
    assert project.column("key") == ["k0"]


OWN_SERVICE = """
import time
from pathlib import Path
import data_designer.config as dd

DOWN = Path(__file__).with_name("down")

@dd.custom_column_generator(required_columns=["key"])
def ask(row):
    if row["key"] == "k30" and not DOWN.exists():
        time.sleep(1)
        DOWN.touch()
    if row["key"] == "k31":
        raise FileNotFoundError("no such page")
    if DOWN.exists() and time.time() < DOWN.stat().st_mtime + 5:
        raise ConnectionError("the service is down")
    return {**row, "page": 1}

def build_config():
    builder = dd.DataDesignerConfigBuilder(model_configs=[])
    builder.with_seed_dataset(dd.LocalFileSeedSource(path="seed.jsonl"))
    builder.add_column(dd.CustomColumnConfig(name="page", generator_function=ask))
    return builder
"""


@pytest.mark.slow
def test_outage_of_a_functions_own_service_rejects_no_good_record(project):
    project.keys(32)
    project.write(
        "recipe.py", OWN_SERVICE.replace('Path(__file__).with_name("down")', f"Path({str(project.folder / 'down')!r})")
    )
    project.recipe("recipe.py", 32, invocation={"max_rejected": 1})
    project.run()
    assert [(each["record"], each["cause"]) for each in project.rejects()] == [(31, "error")]
