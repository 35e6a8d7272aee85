"""Servers that several aliases share, that someone else has started, and that take turns in a pool."""

import json
import os
import signal
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml
from conftest import ANSWER, WRITER, finish
from server import Handler, Server

JUDGE = {**WRITER, "alias": "judge", "model": "judge"}
NUMBER = {"name": "number", "column_type": "sampler", "sampler_type": "uniform", "params": {"low": 0, "high": 1}}
VERDICT = {**ANSWER, "name": "verdict", "model_alias": "judge", "prompt": "Judge {{ number }} {{ answer }}"}
FINAL = {**ANSWER, "name": "final", "prompt": "Improve {{ answer }} by {{ verdict }}"}


@contextmanager
def deployments(project):
    run = yaml.safe_load((project.folder / "run.yaml").read_text())
    yield run["deployments"]
    project.write("run.yaml", yaml.safe_dump(run))


def define_pool(project, records, columns=(NUMBER, ANSWER, VERDICT, FINAL), **keys):
    """The judge is listed first, and the writer must start first all the same."""
    project.define(
        list(columns), records, seed=project.keys(records), builder={"model_configs": [JUDGE, WRITER]}, **keys
    )
    with deployments(project) as members:
        for member in members:
            member["resources"] = {"pool": "one"}


def asked(project, model):
    return Counter(each["prompt"] for each in project.requests() if each["request"]["model"] == model)


def test_aliases_of_one_deployment_keep_their_parameters_and_share_its_server(project):
    models = [
        {**WRITER, "inference_parameters": {"temperature": 0.9}},
        {**JUDGE, "inference_parameters": {"temperature": 0.1}},
    ]
    project.define([NUMBER, ANSWER, VERDICT], 6, seed=project.keys(6), builder={"model_configs": models})
    with deployments(project) as (_, judge):
        judge["served_model_name"] = "writer"
    assert "also_serves: [judge]" in project.text("check", "run.yaml")
    with deployments(project) as both:
        both[:] = [both[0] | {"also_serves": ["judge"]}]

    (shared,) = project.run()["models"]
    assert shared["alias"] == "writer" and len(list(project.folder.glob("requests-*"))) == 1
    sent = Counter(
        (each["prompt"][:5], *map(each["request"].get, ("model", "temperature"))) for each in project.requests()
    )
    assert sent == {("About", "writer", 0.9): 6, ("Judge", "writer", 0.1): 6}
    project.assert_totals_are_the_servers()


class AsksForKey(Handler):
    def do_POST(self):
        if self.headers["Authorization"] == "Bearer a-long-private-key":
            return super().do_POST()
        self.close_connection = True
        self.send(401, {"error": {"message": "wrong key"}})


@contextmanager
def external(project, fails_after=None):
    """A server that the test starts. The run file gets its address."""

    class Ending(AsksForKey):
        def do_POST(self):
            if fails_after and server.asked.total() >= fails_after:
                self.close_connection = True
            else:
                super().do_POST()

    with Server(project.folder) as server:
        server.RequestHandlerClass = Ending
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        settings = {"type": "external", "urls": [url], "api_key": {"type": "secret", "environment": "THEIR_KEY"}}
        with deployments(project) as all:
            all[:] = [{"model_alias": "writer", "model": "/on/another/machine", "server": settings}]
        yield url
        server.shutdown()


@pytest.mark.slow
def test_external_server_that_comes_back_on_another_port_continues_the_run(project):
    project.define([ANSWER], 60, seed=project.keys(60), invocation={"model_concurrency": 1})
    project.environment["THEIR_KEY"] = "a-long-private-key"
    with external(project, fails_after=20) as first:
        waiting = project.start("run", "run.yaml")
        before = project.await_status(lambda status: status["rows"] == 20)
    with external(project) as second:
        after = project.run()
        finish(waiting, 0)
        assert project.plumb("preview", "run.yaml", "--rows=1")["rows"][0]["key"] == "k0"

    assert after["run_id"] == before["run_id"] and project.column("key") == [f"k{each}" for each in range(60)]
    assert asked(project, "/on/another/machine").total() == 60 + 1
    folder = Path(after["run_dir"])
    decisions = [json.loads(file.read_text())["decision"] for file in sorted(folder.glob("journal/????.json"))]
    assert [each["urls"] for each in decisions if "urls" in each] == [{"writer": [first]}, {"writer": [second]}]
    assert "127.0.0.1" not in (folder / "resolved-plan.json").read_text()
    assert not [file for file in folder.rglob("*") if file.is_file() and b"a-long-private-key" in file.read_bytes()]


@pytest.mark.slow
def test_external_server_that_refuses_the_key_is_named(project):
    project.define([ANSWER], 3, seed=project.keys(3))
    project.environment["THEIR_KEY"] = "another-private-key"
    with external(project) as url:
        (failure,) = project.run(exit=1)["failures"]
        assert failure["cause"] == "service" and f"{url} answers with status 401" in failure["message"]
        assert "`THEIR_KEY`" in failure["message"]
        project.environment["THEIR_KEY"] = "a-long-private-key"
        assert project.run()["rows"] == 3


@pytest.mark.slow
def test_external_server_that_lists_another_model_gets_no_request(project, monkeypatch):
    monkeypatch.setattr(AsksForKey, "do_GET", lambda self: self.send(200, {"data": [{"id": "other/model"}]}))
    project.define([ANSWER], 3, seed=project.keys(3))
    project.environment["THEIR_KEY"] = "a-long-private-key"
    with external(project):
        (failure,) = project.run(exit=1)["failures"]
    assert "serves `other/model`, and not `/on/another/machine`" in failure["message"] and not project.requests()


@pytest.mark.slow(except_for=["in the judge's turn"])
@pytest.mark.parametrize("moment", ["in a move", "in the judge's turn"])
def test_job_that_is_killed_keeps_the_answers_of_earlier_turns(project, moment):
    project.script(random=True, sleep=0.25)
    define_pool(project, 100, invocation={"model_concurrency": 2})
    run = project.start("run", "run.yaml")
    folder = Path(project.await_status(lambda _: True)["run_dir"])
    has_come = {
        "in a move": lambda: any("moving GPUs" in log.read_text() for log in folder.glob("logs/*")),
        "in the judge's turn": lambda: len(asked(project, "judge")) >= 90,
    }[moment]
    while not has_come():
        assert run.poll() is None
        threading.Event().wait(0.02)
    os.kill(json.loads(next(folder.rglob("claim.json")).read_text())["author"]["pid"], signal.SIGKILL)
    project.script(random=True)
    finish(run, 0)

    result = project.run()
    rows = project.table().to_pylist()
    assert [row["key"] for row in rows] == [f"k{each}" for each in range(100)]
    assert all(f"Judge {row['number']} {row['answer']}" in asked(project, "judge") for row in rows)
    assert all(f"Improve {row['answer']} by {row['verdict']}" in asked(project, "writer") for row in rows)
    assert len(project.requests()) <= 3 * 100 + 2 + 10 * 2 / 0.25, "the open requests, and ten seconds of answers"
    turns = sorted(
        (turn["started"], turn["ended"])
        for model in result["models"]
        for turn in model["turns"]
        if turn["attempt"] == 2
    )
    assert turns[0][0] < 300, "from the start of the job"
    assert len(turns) >= 2 and all(one[1] <= other[0] for one, other in zip(turns, turns[1:], strict=False))


@pytest.mark.slow
def test_first_turn_is_reused_after_the_second_model_has_failed_to_start(project):
    image = {"name": "picture", "column_type": "image", "model_alias": "writer", "prompt": "Draw {{ key }}"}
    seen = [{"modality": "image", "column_name": "picture"}]
    verdict = {**VERDICT, "prompt": "Judge {{ number }}", "multi_modal_context": seen}
    define_pool(project, 12, [NUMBER, image, verdict])
    project.builder["model_configs"][1] = {**WRITER, "inference_parameters": {"generation_type": "image"}}
    project.write("builder.yaml", yaml.safe_dump(project.builder))
    with deployments(project) as (judge, painter):
        painter["served_model_name"] = "dall-e-3"
        working, judge["server"] = judge["server"], {"type": "command", "command": ["false", "{port}"]}
    failed = project.run(exit=1)
    assert [each["cause"] for each in failed["failures"]] == ["server_start"] and len(project.requests()) == 12
    assert project.run(exit=1)["run_id"] == failed["run_id"] and len(project.requests()) == 12

    with deployments(project) as (judge, _):
        judge["server"] = working
    project.run("--reuse", failed["run_id"])
    assert (asked(project, "dall-e-3").total(), asked(project, "judge").total()) == (12, 12)
    assert all((project.dataset / path).is_file() for paths in project.column("picture") for path in paths)


@pytest.mark.slow
def test_previews_take_turns_on_kept_servers(project):
    define_pool(project, 1000)
    for started in (True, False):
        preview = project.plumb("preview", "run.yaml", "--rows=2", "--keep=1m")
        assert preview["started_servers"] == started and all(row["final"] for row in preview["rows"])
    assert len(project.requests()) == 2 * 2 * 3


@pytest.mark.slow
def test_answer_that_made_a_record_fail_is_not_reused(project):
    project.script(answers={"k1": ["<<poison>>"], "poison": [{"status": 400}]})
    define_pool(project, 3, [NUMBER, ANSWER, VERDICT])
    failed = project.run(exit=1)
    project.script()
    project.write("run.yaml", (project.folder / "run.yaml").read_text().replace("name: test", "name: again"))
    project.run("--reuse", failed["run_id"])
    assert not any("poison" in answer for answer in project.column("answer"))


@pytest.mark.slow
def test_column_that_never_passes_stops_the_job_in_its_first_turn(project):
    schema = {"type": "object", "properties": {"score": {"type": "integer"}}}
    verdict = {**VERDICT, "column_type": "llm-structured", "output_format": schema, "prompt": "<<prose>> {{ answer }}"}
    project.script(answers={"prose": [{"content": "Very good.", "sleep": 0.1}]})
    define_pool(project, 900, [ANSWER, verdict], invocation={"model_concurrency": {"writer": 32, "judge": 2}})
    (failure,) = project.run(exit=1)["failures"]
    assert "no record has passed the column `verdict`" in failure["message"]
    assert set(asked(project, "writer").values()) == {1}, "no record has started over"


@pytest.mark.slow
def test_functions_that_call_models_get_long_turns(project):
    project.write(
        "recipe.py",
        """
import data_designer.config as dd

@dd.custom_column_generator(model_aliases=["writer"])
def write(row, generator_params, models):
    return {**row, "answer": models["writer"].generate(prompt="Write")[0]}

@dd.custom_column_generator(required_columns=["answer"], model_aliases=["judge"])
def judge(row, generator_params, models):
    return {**row, "verdict": models["judge"].generate(prompt="Judge " + row["answer"])[0]}

def build():
    models = [dd.ModelConfig(alias=each, model=each, provider="local") for each in ("writer", "judge")]
    builder = dd.DataDesignerConfigBuilder(models)
    builder.add_column(dd.SamplerColumnConfig(name="id", sampler_type="uuid", params=dd.UUIDSamplerParams()))
    builder.add_column(dd.CustomColumnConfig(name="verdict", generator_function=judge))
    builder.add_column(dd.CustomColumnConfig(name="answer", generator_function=write))
    return builder
""",
    )
    project.script(random=True)
    project.recipe("recipe.py:build", 300, aliases=["judge", "writer"], invocation={"model_concurrency": 8})
    with deployments(project) as members:
        for member in members:
            member["resources"] = {"pool": "one"}
    assert sum(len(model["turns"]) for model in project.run()["models"]) <= 4
    assert set(asked(project, "judge")) == {f"Judge {answer}" for answer in project.column("answer")}
