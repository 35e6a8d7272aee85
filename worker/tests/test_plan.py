"""What the plan promises: every input is pinned or named in a warning, and no secret is stored."""

import ast
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from conftest import ANSWER, PLUMB, WRITER

SHARED = PLUMB.parent.parent / "shared"
SECRET = "it's a/b $HOME+1"
HUB = "hub/models--org--"
TOOL = """\
import sys
from mcp.server.fastmcp import FastMCP

open(sys.argv[1], "w").write(sys.argv[2])
server = FastMCP("tools")
server.tool(name="add")(lambda a: a)
server.run()
"""


def edit_run(project, change):
    run = yaml.safe_load((project.folder / "run.yaml").read_text())
    change(run)
    project.write("run.yaml", yaml.safe_dump(run))


def publish(project, name, branch, commit):
    project.write(f"{HUB}{name}/refs/{branch}", commit * 40)
    project.write(f"{HUB}{name}/snapshots/{commit * 40}/config.json", "{}")


def program(project, name, text):
    project.write(name, f"#!/bin/sh\n{text}")
    (project.folder / name).chmod(0o755)


def people(project, city):
    person = {"age": 30, "sex": "Female", "first_name": "A", "last_name": "B", "city": city, "locale": "en_US"}
    (project.folder / "assets/datasets").mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist([person] * 100), project.folder / "assets/datasets/en_US.parquet")


@pytest.mark.slow
def test_each_input_changes_the_digest_or_has_drawn_a_warning(project):
    person = {"name": "person", "column_type": "sampler", "sampler_type": "person", "params": {"locale": "en_US"}}
    models = [WRITER, WRITER | {"alias": "judge"}, {"alias": "hosted", "model": "a", "provider": "cloud"}]
    arguments = ["--chat-template", "./chat.jinja", "--generation-config", "./settings", "--tokenizer", "org/words"]
    arguments += ["--code-revision", "code", "--hf-config-path", "org/config"]
    tools = [
        {"provider_type": "stdio", "name": "a", "command": "tool", "args": ["./tool.py", "./facts.db"]},
        {"provider_type": "stdio", "name": "b", "command": "npx", "args": ["some-mcp@latest"]},
    ]
    deployments = [
        {"model_alias": "writer", "model": "org/writer", "server": {"type": "vllm", "extra_args": arguments}},
        {
            "model_alias": "judge",
            "model": "./model",
            "server": {"type": "command", "command": [str(project.folder / "serve"), "{port}"]},
        },
    ]
    project.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(project.folder / "hub")}
    project.environment["DATA_DESIGNER_HOME"] = str(project.folder)
    project.environment["PATH"] += f":{project.folder}/bin"
    inputs = {
        "seed": lambda word: project.write("seed.jsonl", json.dumps({"key": word})),
        "persona file": lambda word: people(project, word),
        "model on disk": lambda word: project.write("model/tokenizer.json", word),
        "model on the Hub": lambda word: publish(project, "writer", "main", word),
        "its code": lambda word: publish(project, "writer", "code", word),
        "tokenizer": lambda word: publish(project, "words", "main", word),
        "chat template": lambda word: project.write("chat.jinja", word),
        "generation config": lambda word: project.write("settings/generation_config.json", word),
        "server's program": lambda word: program(project, "serve", word),
        "vLLM's release": lambda word: project.write(f"lib/python3/site-packages/vllm-{word}.dist-info/RECORD", ""),
        "tool's program": lambda word: program(project, "bin/tool", word),
        "tool's script": lambda word: project.write("tool.py", word),
        "provider": lambda word: project.write(
            "model_providers.yaml",
            json.dumps({"providers": [{"name": "cloud", "endpoint": f"https://{word}.example"}]}),
        ),
        "builder": lambda word: project.write("builder.yaml", yaml.safe_dump(project.builder).replace("About", word)),
    }
    invocation = {"mcp_providers": tools}
    project.define(
        [person, ANSWER, ANSWER | {"name": "other", "model_alias": "hosted"}],
        1,
        seed="seed.jsonl",
        invocation=invocation,
        builder={"model_configs": models},
        deployments=deployments,
    )
    edit_run(project, lambda run: run["invocation"]["input_bindings"].update(managed_assets_path="./assets"))
    for name in ("bin/vllm", "bin/npx", "facts.db"):
        program(project, name, "")
    for change in inputs.values():
        change("a")

    def plan():
        project.plumb("lock", "run.yaml", "--update")
        return project.text("plan", "run.yaml", "--lock", "run.lock.json", "--format=json")

    unpinned = [
        each["message"] for each in project.plumb("lock", "run.yaml")["diagnostics"] if each["code"] == "input-unpinned"
    ]
    assert [sum(name in each for each in unpinned) for name in ("facts.db", "npx", "org/config")] == [1, 1, 1]
    plans = [plan()]
    for name, change in inputs.items():
        change("b")
        assert (latest := plan()) not in plans, name
        plans.append(latest)
    assert plan() == plans[-1]


def test_saved_plan_is_held_to_its_pins_before_anything_is_queued(project):
    project.define([ANSWER], 2, seed=project.keys(2))
    cluster = {"schema_version": 1, "workspace_root": str(project.folder / ".plumb"), "gpus_per_node": "none"}
    cluster |= {"container_runtime": "none", "scheduler": {"type": "local"}}
    project.write(
        "profile.yaml", yaml.safe_dump({"schema_version": 1, "default_cluster": "a", "clusters": {"a": cluster}})
    )
    project.plumb("plan", "run.yaml", "--profile-file", "profile.yaml", "--cluster", "a", "-o", "plan.json")
    project.keys(3)
    (refusal,) = project.plumb("submit", "plan.json", exit=1)["diagnostics"]
    assert (refusal["code"], "seed.jsonl" in refusal["message"]) == ("input-changed", True)
    assert not list(project.folder.glob(".plumb/runs/*"))

    # The plan names its cluster, and the run takes it as the default. They are one run.
    project.keys(2)
    run = project.run("--profile-file", "profile.yaml")
    assert project.plumb("run", "plan.json")["run_dir"] == run["run_dir"]
    assert len(project.requests()) == 2


class Validator(BaseHTTPRequestHandler):
    def do_POST(self):
        rows = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["data"]
        self.server.paths.append(self.path)
        content = json.dumps({"data": [{"is_valid": True} for _ in rows]}).encode()
        self.send_response(403 if {"key": "k1"} in rows else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


def test_secrets_reach_their_users_and_no_file(project, tmp_path):
    project.environment |= {"WORD": SECRET, "CHECKS": "k3Xq9ZtW7v"}
    project.write("tool.py", TOOL)
    with ThreadingHTTPServer(("127.0.0.1", 0), Validator) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/?api_key=${{secret:CHECKS}}"
        checked = {
            "name": "checked",
            "column_type": "validation",
            "target_columns": ["key"],
            "validator_type": "remote",
        }
        checked["validator_params"] = {"validator_type": "remote", "endpoint_url": url, "max_retries": 0}
        builder = {"tool_configs": [{"tool_alias": "tools", "providers": ["a"]}]}
        tool = {"provider_type": "stdio", "name": "a", "command": sys.executable}
        tool["args"] = ["./tool.py", str(tmp_path / "tool"), "--token=${secret:WORD}"]
        invocation = {"mcp_providers": [tool], "max_rejected": 1}
        project.define(
            [ANSWER | {"tool_alias": "tools"}, checked], 3, seed=project.keys(3), builder=builder, invocation=invocation
        )
        wrapper = ["sh", "-c", 'printf %s "$1" >"$0"; shift; exec "$@"', str(tmp_path / "server"), "a'${secret:WORD}b"]
        edit_run(
            project, lambda run: (each := run["deployments"][0]["server"]).update(command=wrapper + each["command"])
        )

        project.plumb("check", "run.yaml")
        assert (server.paths, (tmp_path / "tool").exists()) == ([], False)
        project.run()
        server.shutdown()
    assert set(server.paths) == {"/?api_key=k3Xq9ZtW7v"}
    assert (tmp_path / "tool").read_text() == f"--token={SECRET}"
    assert (tmp_path / "server").read_text() == f"a'{SECRET}b"
    assert [each["record"] for each in project.rejects()] == [1]
    for file in (each for each in project.folder.rglob("*") if each.is_file()):
        assert not any(secret.encode() in file.read_bytes() for secret in (SECRET, "k3Xq9ZtW7v")), file


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs other people's builders and recipes")
def test_no_text_of_a_public_builder_or_recipe_is_taken_for_a_secret(project):
    texts = {file.read_text() for file in SHARED.glob("builders/*.json")}
    for recipe in SHARED.glob("public/recipes/*.py"):
        constants = (node.value for node in ast.walk(ast.parse(recipe.read_text())) if isinstance(node, ast.Constant))
        texts |= {each for each in constants if isinstance(each, str)}
    assert len(texts) > 500
    project.define([ANSWER | {"name": f"c{i}", "prompt": text} for i, text in enumerate(sorted(texts))], 1)
    assert project.plumb("check", "run.yaml", "--offline")["diagnostics"] == []


def test_saved_plan_with_one_concurrency_for_all_runs_after_its_bundle_was_deleted(project):
    project.define([ANSWER], 2, seed=project.keys(2), invocation={"model_concurrency": 2})
    project.text("plan", "run.yaml", "-o", "plan.json")
    [bundle] = project.folder.glob(".plumb/runtime/*.tar.gz")
    bundle.unlink()
    assert project.plumb("run", "plan.json")["state"] == "succeeded"
