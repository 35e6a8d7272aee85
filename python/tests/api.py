"""What a notebook does with the installed wheel. `.ci/package-test` runs it in an empty folder."""

import os
import tempfile
from pathlib import Path

import data_designer.config as dd
import pandas
import plumbline
from data_designer.interface import DataDesigner

pandas.DataFrame({"topic": ["tides", "dunes", "ice"]}).to_csv("topics.csv", index=False)
builder = dd.DataDesignerConfigBuilder(model_configs=[dd.ModelConfig(alias="unused", model="any", provider="nvidia")])
builder.with_seed_dataset(dd.LocalFileSeedSource(path="topics.csv"))
builder.add_column(dd.ExpressionColumnConfig(name="question", expr="Why {{ topic }}?"))
size = {"num_records": 4, "array_tasks": {"count": 2}, "client": {"cpus": 1}}

typo = plumbline.check(builder, num_records=3, array_task={})
assert not typo and [(each.path, each.help) for each in typo.diagnostics] == [
    ("/array_task", "did you mean `array_tasks`?")
], typo
assert plumbline.check(builder, **size)
assert os.listdir() == ["topics.csv"]

result = plumbline.run(builder, **size)
assert list(pandas.read_parquet(result.files).question) == ["Why tides?", "Why dunes?", "Why ice?", "Why tides?"]
created = plumbline.create(builder, progress=False, **size)
assert plumbline.plan(builder, **size)["run_id"] == created.id
assert plumbline.plan(builder, output={"layout": "flat"}, **size)["invocation"]["authored"]["resume"] == "if_possible"
for wrong in ({"source": object()}, {"source": builder, "model_providers": [dd.ModelProvider(name="a", endpoint="b")]}):
    try:
        plumbline.plan(wrong.pop("source"), **size, **wrong)
    except plumbline.RefusedError:
        continue
    raise AssertionError("a wrong argument was taken")
assert plumbline.verify(result).details["winners"] == 2

assert result.rows(2).rows == [{"topic": topic, "question": f"Why {topic}?"} for topic in ("tides", "dunes")]
assert plumbline.preview(builder, rows=2, client={"cpus": 1}).to_pandas().equals(result.rows(2).to_pandas())
plumbline.stop_preview()
twice = {"records_per_seed_row": 2, "client": {"cpus": 1}}
assert plumbline.plan(builder, **twice)["invocation"]["authored"]["num_records"] == 6
assert [row["topic"] for row in plumbline.preview(builder, rows=3, **twice).rows] == ["tides", "tides", "dunes"]
assert plumbline.plan(builder, reuse=result, **size | {"num_records": 5})["reuse"]["run_id"] == result.id

keep = {"where": "{{ topic != 'dunes' }}", "unique": "topic"}
kept = plumbline.create(builder, progress=False, keep=keep, **size)
assert list(kept.load_dataset().topic) == ["tides", "ice"]
assert [(each["record"], each["rule"]) for each in kept.rows(filtered=True).filtered] == [
    (1, "where[0]"),
    (3, "unique[0]"),
]
seen = plumbline.preview(builder, rows=3, keep=keep, client={"cpus": 1})
assert [each["values"]["topic"] for each in seen.filtered] == ["dunes"]

assert result.rows(columns=["question"], where="{{ topic == 'ice' }}").rows == [{"question": "Why ice?"}]
assert ">Why tides?</div></td>" in result.rows(1)._repr_html_()
assert "Why tides?" in result.report()._repr_html_()

provider = dd.ModelProvider(name="unused", endpoint="http://localhost:9/v1")
with tempfile.TemporaryDirectory() as artifacts:
    workflow = DataDesigner(artifacts, model_providers=[provider]).compose_workflow(name="questions")
    workflow.add_stage("ask", builder, num_records=3)
    louder = dd.DataDesignerConfigBuilder(model_configs=[])
    workflow.add_stage(
        "shout", louder.add_column(dd.ExpressionColumnConfig(name="loud", expr="{{ question | upper }}"))
    )
    staged = {"name": "staged", "progress": False, "client": {"cpus": 1}, "output": {"splits": {"test": 0.5}}}
    asked = plumbline.create(workflow, until="ask", **staged)
    whole = plumbline.create(workflow, **staged)
assert whole.stage("ask").id == asked.stage("ask").id
assert sorted([*whole.load_dataset("train").loud, *whole.load_dataset("test").loud]) == [
    "WHY DUNES?",
    "WHY ICE?",
    "WHY TIDES?",
]

result.files[0].write_bytes(b"")
assert [each.code for each in plumbline.verify(result).diagnostics] == ["merge-output"]
try:
    plumbline.run(builder, num_records=0)
except plumbline.PlumblineError as error:
    assert error.diagnostics[0].path == "/invocation/num_records", error
else:
    raise AssertionError("a run of no rows was taken")

# Integer options give integer scores, so they must reach the plan as integers, and in their order.
os.mkdir("model")
Path("model/config.json").write_text("{}")
builder.add_model_config(dd.ModelConfig(alias="judge", model="judge", provider="local"))
score = dd.Score(name="depth", description="How deep", options={2: "deep", 1: "shallow"})
builder.add_column(dd.LLMJudgeColumnConfig(name="mark", prompt="{{ question }}", model_alias="judge", scores=[score]))
judge = {"model_alias": "judge", "model": "./model", "server": {"type": "command", "command": ["sleep", "{port}"]}}
assert list(plumbline.plan(builder, deployments=[judge], **size)["builder"]["key_order"].values()) == [[2, 1]]
