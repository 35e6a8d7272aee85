"""`check` runs the user's functions with stand-in models, and without side effects."""

import json
import socket
import textwrap

import pytest
import yaml
from conftest import ANSWER

RECIPE = """\
import json, multiprocessing, os, re, socket, sqlite3, subprocess, tempfile
import data_designer.config as dd
import pandas as pd

{functions}

def load_config_builder():
    builder = dd.DataDesignerConfigBuilder([dd.ModelConfig(alias="writer", model="writer", provider="local")])
    builder.add_column(name="pet", column_type="sampler", sampler_type="category", params={{"values": ["cat"]}})
    builder.add_column(name="story", column_type="llm-text", model_alias="writer", prompt="About a {{{{ pet }}}}")
    builder.add_column(name="other", column_type="llm-text", model_alias="writer", prompt="About a {{{{ pet }}}}")
{columns}
    return builder
"""


def check(project, bodies, *, validators=(), before="", more="", exit):
    """Each body is that of a custom column's function. One that names `df` takes a batch."""
    functions, columns = [before], [more]
    for name, body in bodies.items():
        data, strategy = ("df", "full_column") if "df" in body else ("row", "cell_by_cell")
        kind = "async def" if "await" in body else "def"
        functions.append('@dd.custom_column_generator(required_columns=["story"], model_aliases=["writer"])')
        functions.append(f"{kind} {name}({data}, generator_params, models):\n{textwrap.indent(body, '    ')}")
        functions.append(f"    {data}[{name!r}] = 1\n    return {data}")
        column = f"name={name!r}, generator_function={name}, generation_strategy={strategy!r}"
        columns.append(f"    builder.add_column(dd.CustomColumnConfig({column}))")
    for name, result in dict(validators).items():
        functions.append(f"def {name}(frame):\n    return {result}")
        params = f"validator_params=dd.LocalCallableValidatorParams(validation_function={name})"
        column = f"name={name!r}, target_columns=['story'], validator_type='local_callable', {params}"
        columns.append(f"    builder.add_column(dd.ValidationColumnConfig({column}))")
    project.write("recipe.py", RECIPE.format(functions="\n".join(functions), columns="\n".join(columns)))
    project.recipe("recipe.py", 4, aliases=["writer"])
    return project.plumb("check", "run.yaml", exit=exit)


def test_slips_that_fail_for_any_answer_are_refused_on_their_lines(project):
    bodies = {
        "undefined": "math.floor(1)",
        "undeclared": "row['other']",
        "silently_undeclared": "row.get('other')",
        "no_such_column": "row['stroy']",
        "alias": "await models['judge'].agenerate(prompt='Hello')",
        "method": "row['story'].splt()",
        "call": "re.sub('a', row['story'])",
        "other_name": "return row | {'words': 1}",
        "value_alone": "return len(row['story'])",
        "in_a_batch": "df.apply(lambda each: each['stroy'], axis=1)",
    }
    validators = {
        "verdict": "pd.DataFrame({'valid': frame['story'] != ''})",
        "target": "pd.DataFrame({'is_valid': frame['pet'] != ''})",
        "no_frame": "[True] * len(frame)",
    }
    found = check(project, bodies, validators=validators, exit=1)["diagnostics"]
    lines = (project.folder / "recipe.py").read_text().splitlines()
    assert {each["code"] for each in found} == {"function-fails"}
    assert {each["message"].split("`")[1] for each in found} == {*bodies, *validators}
    marked = {each["message"].split("`")[1]: lines[each["line"] - 1] for each in found}
    for name, code in (bodies | validators).items():
        assert code in marked[name], name


def test_functions_have_no_side_effects_and_placeholders_are_not_held_against_them(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "kept").write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as server:
        stopped = {
            "connects": f"try:\n    socket.socket().connect({server.getsockname()})\nexcept BaseException:\n    pass",
            "starts": f"subprocess.run(['touch', '{outside}/started'])",
            "spawns": "multiprocessing.get_context('spawn').Process(target=print).start()",
            "writes": f"open('{outside}/written', 'w')",
            "removes": f"os.remove('{outside}/kept')",
            "database": f"sqlite3.connect('{outside}/data.db')",
            "opened_before": "print('row', file=LOG, flush=True)",
            "exits": "os._exit(1)",
            "insists": "while 'DONE' not in models['writer'].generate(prompt='Hello')[0]:\n    pass",
            "parses": "re.search('Answer: (.*)', row['story'])[1]",
            "routes": "models[row['story']], row[row['story']]",
            "field": "json.loads('{}')['other']",
        }
        sound = {
            "scratch": "with tempfile.TemporaryDirectory() as folder:\n    open(folder + '/file', 'w').close()",
            "optional": "row.get('no_column'), row['pet']",
            "asks": "models['writer'].generate(prompt=row['story'], parser=str.upper)",
            "unsure": "return row | {'unsure': None}",
        }
        reader = "    builder.add_column(name='twice', column_type='expression', expr='{{ unsure * 2 }}')"
        before = f"LOG = open('{outside}/log', 'a')"
        found = check(project, stopped | sound, before=before, more=reader, exit=0)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert found["diagnostics"] == []
    assert {each["check"].split("`")[1] for each in found["skipped"] if "rehearsal" in each["check"]} == set(stopped)
    assert {each.name: each.read_text() for each in outside.iterdir()} == {"kept": "kept", "log": ""}


@pytest.mark.slow
def test_function_that_never_ends_is_skipped(project):
    found = check(project, {"hangs": "re.match('(a+)+b', 'a' * 99)"}, exit=0)
    assert any("takes more than" in each["reason"] for each in found["skipped"])


@pytest.mark.slow
def test_long_prompts_are_counted_and_only_a_run_of_an_earlier_release_needs_no_allow(project):
    project.write("seed.jsonl", "".join(json.dumps({"key": "word " * size}) + "\n" for size in [1, 1, 900, 1, 500]))
    project.write("model/model.safetensors", "\2\0\0\0\0\0\0\0{}")
    project.write("bin/vllm", "#!/bin/sh\n")
    (project.folder / "bin/vllm").chmod(0o755)
    project.environment["PATH"] += f":{project.folder}/bin"
    server = {"type": "vllm", "extra_args": ["--max-model-len=256"]}
    deployments = [{"model_alias": "writer", "model": "./model", "server": server}]
    project.define([ANSWER], 5, seed="seed.jsonl", deployments=deployments)
    plain = (project.folder / "run.yaml").read_text()

    (refusal,) = project.plumb("plan", "run.yaml", exit=1)["diagnostics"]
    assert (refusal["code"], refusal["severity"]) == ("prompt-too-long", "error")
    assert "row 2 of the seed" in refusal["message"]
    assert "2 of the 5 rows" in refusal["message"]
    assert "`allow: [prompt-too-long]`" in refusal["help"]

    project.write("run.yaml", plain + yaml.safe_dump({"allow": ["prompt-too-long"]}))
    plan = project.plumb("plan", "run.yaml", "-o", "plan.json")
    assert plan["diagnostics"] == []
    project.write("run.yaml", plain)
    stored, file = (project.folder / "plan.json").read_text(), f".plumb/runs/{plan['run_id']}/resolved-plan.json"
    project.write(file, stored)
    project.plumb("plan", "run.yaml", exit=1)

    project.write(file, stored.replace(f'"package_version": "{plan["package_version"]}"', '"package_version": "0.1.0"'))
    assert project.plumb("plan", "run.yaml")["run_id"] == plan["run_id"]
    assert [each["severity"] for each in project.plumb("check", "run.yaml")["diagnostics"]] == ["warning"]
