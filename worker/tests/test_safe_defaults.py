"""What a run with default settings makes of cut answers, sick replicas, providers that fail, and secrets."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from conftest import ANSWER, WRITER, read_table, warnings

CUT = {"content": "Half an", "finish_reason": "length"}
KEY = "Hx4/canary8Pq2Wn6Rt1Yb5Mc"


def test_cut_answers_are_rejected_or_marked_and_their_count_follows_the_rows(project):
    project.script(answers={"k1": [CUT, CUT, "whole"], "k2": [CUT]})
    project.define([ANSWER], 10, seed=project.keys(10))
    project.run()
    assert project.column("answer")[1] == "whole" and "plumb_cut" not in project.table().column_names
    assert [(each["record"], each["cause"], each["tries"]) for each in project.rejects()] == [(2, "cut", 3)]

    keep = {"seed": "seed.jsonl", "invocation": {"cut_answers": "keep"}}
    project.define([ANSWER], 10, **keep)
    project.run("--reuse", "run.yaml")
    marks = [["answer"] if record == 2 else [] for record in range(10)]
    assert (project.column("plumb_cut"), project.result["totals"]["requests"]) == (marks, 1)

    project.define([ANSWER], 10, output={"layout": "hub"}, **keep)
    totals = project.run("--reuse", project.result["run_id"])["totals"]
    assert (project.column("plumb_cut"), totals["requests"], totals["cut_answers"]) == (marks, 0, 1)
    assert "| Answers cut short | 1, kept and marked" in (project.dataset / "README.md").read_text()

    project.script()
    project.define([ANSWER], 10, seed="seed.jsonl", output={"layout": "hub"})
    project.run("--reuse", project.result["run_id"])
    assert CUT["content"] not in project.column("answer")


def test_failed_records_are_accepted_without_a_request_or_a_server(project):
    project.script(answers={key: [{"status": 400, "error": "too long"}] for key in ("k1", "k2")})
    project.define(
        [{**ANSWER, "name": "draft", "prompt": "{{ key }}", "drop": True}, ANSWER], 6, seed=project.keys(6), shards=2
    )
    failed = project.run(exit=1)["run_id"]
    assert f"plumb accept {failed}" in project.text("status", exit=1)
    asked = len(project.requests())

    accepted = project.plumb("accept", failed)
    project.dataset = Path(accepted["dataset"])
    assert project.column("key") == ["k0", "k3", "k4", "k5"]
    assert [(each["record"], each["message"]) for each in project.rejects()] == [
        (1, "status 400: too long"),
        (2, "status 400: too long"),
    ]
    assert len(project.attached("dropped-columns-parquet-files")) == 4
    assert json.loads(Path(accepted["run_dir"], "resolved-plan.json").read_text())["deployments"] == []
    assert len(project.requests()) == asked
    assert project.plumb("verify", accepted["run_dir"])["diagnostics"] == []
    assert (
        project.plumb("accept", failed)["run_id"] == project.plumb("status", "run.yaml")["run_id"] == accepted["run_id"]
    )


@pytest.mark.slow(except_for=["refuses"])
@pytest.mark.parametrize(
    "reply",
    [{"status": 400, "sleep": 0}, {"content": "!" * 200, "sleep": 0}, {"sleep": 3000}],
    ids=["refuses", "garbage", "hangs"],
)
def test_sick_replica_is_started_again_and_costs_no_record(project, reply):
    project.script(sick=reply, sleep=0.3)
    project.define([ANSWER], 200, seed=project.keys(200), replicas=2, invocation={"model_concurrency": {"writer": 8}})
    result = project.run()
    assert len(project.table()) == 200 and all(each.startswith("an answer") for each in project.column("answer"))
    assert "to start it again" in warnings(result)["sick_replica"]
    if reply["sleep"] == 0:
        assert len(list(project.folder.glob("requests-*"))) == 3


class Provider(BaseHTTPRequestHandler):
    """A hosted model, which is reached only as the proxy. `server.fault` may replace its answer to a prompt."""

    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        text = prompt if isinstance(prompt, str) else prompt[0]["text"]
        choice = {"message": {"content": f"On {text}"}, "finish_reason": "stop"}
        status, body = self.server.fault(text) or (200, json.dumps({"choices": [choice]}))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(project):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        entry = {"name": "local", "endpoint": "http://provider.invalid/v1", "api_key": "PROVIDER_KEY"}
        project.write("home/model_providers.yaml", yaml.safe_dump({"providers": [entry]}))
        proxy = f"http://127.0.0.1:{server.server_port}"
        project.environment |= {"DATA_DESIGNER_HOME": str(project.folder / "home"), "PROVIDER_KEY": KEY}
        project.environment |= {"http_proxy": proxy, "HTTP_PROXY": proxy}
        yield server
        server.shutdown()


@pytest.mark.slow
def test_outage_with_any_status_rejects_nothing(project, provider):
    asked, start = [], []

    def fault(prompt):
        asked.append(prompt)
        start[:] = start or [time.monotonic()] * (len(asked) > 10)
        if len(asked) == 1:
            return 429, "the health check must wait too"
        if start and time.monotonic() < start[0] + 5:
            return 400, json.dumps({"error": {"message": "API key expired"}})

    provider.fault = fault
    project.define([ANSWER], 20, seed=project.keys(20), deployments=[], invocation={"max_rejected": 1})
    assert project.run()["rows"] == 20
    assert project.column("answer") == [f"On About <<k{i}>>" for i in range(20)]


def test_spent_quota_ends_the_run_at_once(project, provider):
    spent = 429, json.dumps({"error": {"message": "Check your plan.", "code": "insufficient_quota"}})
    provider.fault = lambda prompt: spent if "k3" in prompt else None
    project.define([ANSWER], 4, seed=project.keys(4), deployments=[])
    (failure,) = project.run(exit=1)["failures"]
    assert failure["cause"] == "service" and "quota is used up" in failure["message"]


LEAKY = """
import os, sys
import data_designer.config as dd

@dd.custom_column_generator(required_columns=["key", "answer"])
def look_up(row):
    os.environ["FROM_DOTENV"] = os.environ["SEARCH"][::-1]
    print("calling with", os.environ["SEARCH"], os.environ["FROM_DOTENV"], file=sys.stderr)
    if row["key"] == "k3":
        raise RuntimeError("x" * 19_950 + os.environ["SEARCH"] * 9)
    return {**row, "found": {"url": f"?key={os.environ['SEARCH']}" if row["key"] == "k4" else "none"}}

def build_config():
    builder = dd.DataDesignerConfigBuilder(model_configs=[dd.ModelConfig(**%r)])
    builder.with_seed_dataset(dd.LocalFileSeedSource(path="seed.jsonl"))
    builder.add_column(dd.LLMTextColumnConfig(**%r, with_trace="all_messages"))
    builder.add_column(dd.CustomColumnConfig(name="found", generator_function=look_up))
    return builder
"""


def test_no_file_has_a_key_that_a_provider_or_a_function_echoes(project, provider):
    other = project.environment["SEARCH"] = "Zq7canary4Lw9Xt2Vb8Nm3Kd"
    echo = {"message": {"content": f"Error: Bearer {KEY} is over its limit"}, "finish_reason": "stop"}
    faults = {"k1": (200, json.dumps({"choices": [echo]})), "k2": (400, json.dumps({"why": KEY}).replace("/", "\\/"))}
    provider.fault = lambda prompt: next((reply for key, reply in faults.items() if key in prompt), None)
    project.keys(5)
    project.write("recipe.py", LEAKY % (WRITER, ANSWER))
    project.recipe("recipe.py", 5, invocation={"max_rejected": 1}, output={"layout": "hub"})
    run = Path(project.run()["run_dir"])
    project.text("report", "-o", run / "report.html")

    assert [each["cause"] for each in project.rejects()] == ["bad_answer", "refused", "error", "bad_value"]
    for file in (each for each in run.rglob("*") if each.is_file()):
        text = str(read_table(file).to_pylist()) if file.suffix == ".parquet" else file.read_text(errors="replace")
        assert not any(part in text for part in ("canary8", other[:12], other[::-1])), file
