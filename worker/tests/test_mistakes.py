"""`check` names each slip on its line. A model wrote `mistakes.yaml` without sight of the rules."""

import json
import sys

import pytest
import yaml
from conftest import HERE

MISTAKES = yaml.safe_load((HERE / "mistakes.yaml").read_text(encoding="utf-8"))
BASE = MISTAKES["base"]
RUN = """\
schema_version: 1
name: test
builder: {source: builder.yaml}
invocation: {num_records: 6, dataset_name: rows}
deployments:
  - model_alias: judge
    model: ./model
    server: {type: command, command: [PYTHON, "{port}"]}
  - model_alias: writer
    model: ./model
    server:
      type: vllm
      extra_args:
""".replace("PYTHON", sys.executable)


def marked_lines(project, builder, args):
    project.write("builder.yaml", builder)
    project.write("run.yaml", RUN + "".join(f"        - {json.dumps(arg)}\n" for arg in args))
    found = json.loads(project.start("check", "run.yaml", "--format=json").communicate()[1] or "{}")
    return [
        (project.folder / each["file"]).read_text().splitlines()[each["line"] - 1]
        for each in found.get("diagnostics", [])
    ]


@pytest.fixture
def site(project):
    project.write("seed.csv", BASE["seed.csv"])
    project.write("model/model.safetensors", "\2\0\0\0\0\0\0\0{}")
    project.write("bin/vllm", "#!/bin/sh\n")
    (project.folder / "bin/vllm").chmod(0o755)
    project.environment["PATH"] += f":{project.folder}/bin"
    return project


@pytest.mark.parametrize("case", [each for each in MISTAKES["cases"] if "find" in each], ids=lambda case: case["name"])
@pytest.mark.slow(except_for=["single-braces", "divide-by-zero-count", "judge-score-omitted", "dependency-cycle"])
def test_mistake_in_the_builder(site, case):
    lines = marked_lines(site, BASE["builder.yaml"].replace(case["find"], case["replace"]), BASE["args"])
    assert lines
    assert all(case["blame"] in line for line in lines), lines


@pytest.mark.slow
def test_mistakes_in_the_servers_options(site):
    assert marked_lines(site, BASE["builder.yaml"], BASE["args"]) == []
    for case in (each for each in MISTAKES["cases"] if "args" in each):
        (line,) = marked_lines(site, BASE["builder.yaml"], case["args"])
        assert case["blame"] in line, case["name"]


def test_fields_and_values_of_answers_are_followed(project):
    turn = {"type": "object", "properties": {"role": {"enum": ["user", "assistant"]}, "text": {"type": "string"}}}
    schema = {"type": "object", "properties": {"turns": {"type": "array", "items": {"$ref": "#/$defs/turn"}}}}
    score = {"name": "Quality", "description": "How good it is.", "options": {1: "bad", 2: "good"}}
    ask = {"model_alias": "writer", "prompt": "{{ key }}"}
    lint = {"validator_type": "code", "validator_params": {"code_lang": "python"}, "target_columns": ["code"]}
    columns = [
        ask | {"name": "s", "column_type": "llm-structured", "output_format": schema | {"$defs": {"turn": turn}}},
        ask | {"name": "j", "column_type": "llm-judge", "scores": [score]},
        ask | {"name": "code", "column_type": "llm-code", "code_lang": "python"},
        lint | {"name": "v", "column_type": "validation"},
    ]
    templates = {
        "{% for t in s.turns %}{{ t.text }}{% if t.role == 'user' %}?{% endif %}{% endfor %}": None,
        "{{ v.python_linter_score }} {{ s.mood | default('') }} {{ j.Quality.score == 2 }} {{ key.upper() }}": None,
        "{% for t in s.turns %}{{ t.txt }}{% endfor %}": "`s.turns[0]` has no field `txt`",
        "{{ s.turns.text }}": "`s.turns` has no field `text`",
        "{{ s.turns[0].role == 'User' }}": "`s.turns[0].role` is never 'User'",
        "{{ j.Quality.score == '2' }}": "`j.Quality.score` is never '2'",
        "{{ j.Quality == 1 }}": "`j.Quality` is an object, so it is never 1",
    }
    columns += [
        ask | {"name": f"c{i}", "column_type": "llm-text", "prompt": f"A {each}"} for i, each in enumerate(templates)
    ]
    project.define(columns, 1, seed=project.keys(1), invocation={"run_config": {"jinja_rendering_engine": "native"}})
    found = project.plumb("check", "run.yaml", exit=1)["diagnostics"]
    assert [each["message"] for each in found] == [message for message in templates.values() if message]
