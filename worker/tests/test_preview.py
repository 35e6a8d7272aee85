"""Previews, and the servers that they keep."""

import os
import time

import pytest
from conftest import ANSWER, WRITER, warnings


def servers(project):
    """Each server that was asked has a log under its process id."""
    return {int(log.stem.removeprefix("requests-")) for log in project.folder.glob("requests-*")}


def await_end(process_id):
    for _ in range(300):
        if not os.path.exists(f"/proc/{process_id}"):
            return
        time.sleep(0.1)
    raise AssertionError("the server still runs")


def test_kept_servers_serve_edits_and_mistakes_and_then_end(project):
    cut = {"content": "x" * 60, "finish_reason": "length"}
    project.script(answers={"k1": [cut], "k2": [{"status": 400, "error": "over the maximum context length"}]})
    models = {"model_configs": [{**WRITER, "inference_parameters": {"max_tokens": 60}}]}

    def preview(prompt, *words, exit=0):
        project.define(
            [{**ANSWER, "prompt": prompt}],
            1000,
            seed=project.keys(1000),
            builder=models,
            invocation={"cut_answers": "keep"},
        )
        return project.plumb("preview", "run.yaml", *words, exit=exit)

    first = preview("About <<{{ key }}>>", "--rows=2", "--keep=10m")
    assert first["started_servers"] and first["rows"][1] == {"key": "k1", "answer": "x" * 60, "plumb_cut": ["answer"]}
    assert first["cut"] == [{"record": 1, "column": "answer"}] and "1 of 2 answers" in warnings(first)["max_tokens"]
    used = [each["usage"] for each in project.requests()]
    assert first["estimate"] == {
        "records": 1000,
        "requests": 1000,
        "rows": 1000,
        "budget": None,
        "prompt_tokens": 500 * sum(each["prompt_tokens"] for each in used),
        "output_tokens": 500 * sum(each["completion_tokens"] for each in used),
    }
    listed = project.plumb("runs")
    assert listed["runs"] == [] and [(each["name"], each["state"]) for each in listed["previews"]] == [
        ("test", "ready")
    ]
    assert project.plumb("clean", "--yes")["items"] == []

    (typo,) = preview("About {{ kye }}", exit=1)["diagnostics"]
    assert (typo["file"], typo["path"]) == ("builder.yaml", "/columns/0/prompt")

    second = preview("Edited <<{{ key }}>>", "--rows=3", "--keep=1s")
    assert not second["started_servers"] and second["record_indices"] == [0, 1]
    assert [each["record"] for each in second["rejects"]] == [2] and {*warnings(second)} == {
        "context",
        "failing_records",
    }
    assert "Edited <<k0>>" in [each["prompt"] for each in project.requests()]
    (server,) = servers(project)
    await_end(server)
    assert not (project.folder / ".plumb/runs").exists()


@pytest.mark.slow
def test_changed_deployment_replaces_the_servers_and_stop_ends_them(project):
    project.define([ANSWER], 1, seed=project.keys(1))
    assert "kept for 10m" in project.text("preview", "run.yaml", "--keep=10m")
    (first,) = servers(project)

    project.write("model/config.json", '{"other": "weights"}')
    shown = project.text("preview", "run.yaml")
    assert "started again, since a deployment" in shown and "kept for 10m" in shown
    (second,) = servers(project) - {first}
    assert not os.path.exists(f"/proc/{first}")

    project.define([ANSWER], 1, seed=project.keys(1), name="renamed")
    assert "`plumb preview test --stop` ends them" in project.text("preview", "run.yaml", "--stop")
    assert project.plumb("preview", "test", "--stop")["stopped"] == 1
    assert not os.path.exists(f"/proc/{second}") and project.plumb("runs")["previews"] == []


def test_server_that_cannot_start_has_its_last_words_shown(project):
    server = {"type": "command", "command": ["sh", "-c", "echo no such GPU; sleep 1; exit 3", "{port}"]}
    deployment = {"model_alias": "writer", "model": "./model", "server": server}
    project.define([ANSWER], 1, seed=project.keys(1), deployments=[deployment])
    error = project.plumb("preview", "run.yaml", exit=1)["diagnostics"][-1]
    assert "exit code 3" in error["message"] and error["message"].endswith("which ends with: no such GPU")
