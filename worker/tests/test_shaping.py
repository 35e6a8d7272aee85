"""`expand`, messages and splits in a run without stages, and the commands that show the data."""

import json

import datasets
import pytest
from conftest import ANSWER, read_table

PARTS = {"part": "{{ text.split('|') }}"}
CHAT = [
    {"role": "system", "content": "{{ '' if id % 2 else 'Be brief.' }}"},
    {"role": "user", "content": "{{ part }}"},
]
LOUD = {"name": "loud", "column_type": "expression", "expr": "{{ text | upper }}"}


def write_seed(project, count, more=()):
    rows = [*({"id": number, "text": f"a{number}|<b>{number}</b>"} for number in range(count)), *more]
    project.write("seed.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def split_of_ids(project):
    pairs = {
        (row["id"], file.name.partition("-")[0])
        for file in (project.dataset / "data").iterdir()
        for row in read_table(file).to_pylist()
    }
    assert len(dict(pairs)) == len(pairs), "the rows of one seed row are in one split"
    return dict(pairs)


@pytest.mark.parametrize("folder_name", ["plain"])  # `datasets` takes a folder's name for a pattern.
def test_the_card_has_the_splits_and_each_processors_output_and_the_report_has_the_data(project, tmp_path):
    write_seed(project, 40)
    transform = {"name": "short", "processor_type": "schema_transform", "template": {"said": "{{ loud }}"}}
    project.define(
        [LOUD],
        40,
        seed="seed.jsonl",
        builder={"processors": [transform]},
        keep={"where": "{{ id != 7 }}"},
        expand=PARTS,
        output={"messages": CHAT, "splits": {"test": 0.25}, "card": {"license": "mit"}},
    )
    project.run()
    own = datasets.load_dataset(str(project.dataset), cache_dir=tmp_path / "cache")
    short = datasets.load_dataset(str(project.dataset), "short", cache_dir=tmp_path / "cache")
    # Datasets that exist depend on this.
    assert sorted({*own["test"]["id"]}) == [11, 12, 14, 19, 24, 25, 26, 36]
    for split in ("train", "test"):
        assert list(short[split]["said"]) == list(own[split]["loud"])
    rows = {(row["id"], row["part"]): row["messages"] for split in own.values() for row in split}
    assert len(rows) == 78
    assert rows[1, "<b>1</b>"] == [{"role": "user", "content": "<b>1</b>"}]
    assert [turn["role"] for turn in rows[2, "a2"]] == ["system", "user"]

    picked = project.plumb("rows", "run.yaml", "--columns", "part", "--where", "{{ id > 38 }}")
    assert picked["rows"] == [{"part": "a39"}, {"part": "<b>39</b>"}]
    project.text("report", "run.yaml", "-o", "report.html")
    page = (project.folder / "report.html").read_text()
    assert "a7|&lt;b&gt;7&lt;/b&gt;" in page
    assert "|<b>" not in page.lower()


@pytest.mark.slow
def test_a_document_stays_in_one_split_when_its_items_replace_it_or_the_seed_gains_a_column(project):
    keys = {"expand": {"text": PARTS["part"]}, "output": {"layout": "hub", "splits": {"test": 0.4}}}
    write_seed(project, 30)
    project.define([LOUD], 30, seed="seed.jsonl", **keys)
    project.run()
    before = split_of_ids(project)
    write_seed(project, 30, [{"id": 30, "text": "new", "source": "web"}])
    project.define([LOUD], 31, seed="seed.jsonl", **keys)
    project.run()
    assert split_of_ids(project).items() > before.items()

    project.write("seed.jsonl", '{"text": "a|b"}\n')
    project.define([LOUD], 1, seed="seed.jsonl", **keys)
    assert "`expand` replaces all its columns" in project.text("check", "run.yaml", exit=1)


@pytest.mark.slow
def test_a_copy_of_a_document_gets_its_split_and_a_missing_system_message_is_left_out(project):
    for number in range(24):
        project.write(f"documents/{number}.md", f"text {number // 2}")
    seed = {"source": {"seed_type": "file_contents", "path": "documents"}}
    group = {"name": "id", "column_type": "expression", "expr": "{{ content }}"}
    note = {**group, "name": "note", "skip": {"when": "{{ content == 'text 0' }}"}}
    chat = [{"role": "system", "content": "{{ note }}"}, {"role": "user", "content": "{{ content }}"}]
    output = {"layout": "hub", "splits": {"test": 0.5}, "messages": chat}
    project.define([group, note], 24, builder={"seed_config": seed}, output=output)
    project.run()
    assert {*split_of_ids(project).values()} == {"train", "test"}
    rows = project.plumb("rows", "run.yaml", "--where", "content == 'text 0'")["rows"]
    assert [row["messages"] for row in rows] == [[{"role": "user", "content": "text 0"}]] * 2


@pytest.mark.slow
def test_items_may_take_the_name_of_a_dropped_column(project):
    write_seed(project, 2)
    chat = [{"role": "user", "content": "{{ loud }}"}]
    keys = {"expand": {"loud": "{{ loud.split('|') }}"}, "output": {"messages": chat, "format": "jsonl"}}
    project.define([LOUD | {"drop": True}, LOUD | {"name": "kept"}], 2, seed="seed.jsonl", **keys)
    project.run()
    rows = map(json.loads, (project.dataset / "part-00000.jsonl").read_text().splitlines())
    assert [row["messages"][0]["content"] for row in rows] == ["A0", "<B>0</B>", "A1", "<B>1</B>"]


@pytest.mark.slow
def test_the_report_describes_the_rows_of_a_run_that_is_under_way(project):
    keys = project.keys(3)
    project.script(answers={"k2": [{"sleep": 300}]})
    project.define([ANSWER], 3, seed=keys)
    project.plumb("submit", "run.yaml")
    try:
        project.await_status(lambda status: status["rows"] == 2)
        project.text("report", "run.yaml", "-o", "report.html")
    finally:
        project.plumb("cancel", "run.yaml")
    page = (project.folder / "report.html").read_text()
    assert ("k0" in page, "k1" in page, "k2" in page) == (True, True, False)
