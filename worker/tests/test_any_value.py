"""Arbitrary JSON, as answers and as seed values, comes back unchanged or is rejected alone."""

import json
import random

import pytest
from conftest import ANSWER

PIECES = [
    *(
        "",
        " ",
        "\n",
        "\r\n",
        "\t",
        "\0",
        "\x1b",
        "\x7f",
        "\x85",
        "\u2028",
        "\ufeff",
        "\uffff",
        "é",
        "😀",
        "\\",
        '"',
        "'",
    ),
    *("```", "```json", "<b>", "&amp;", "<!--", "{{ key }}", "# ", "null", "true", "NaN", "1.50", "007", "1e5", "-0"),
    *("10-11-12", "3:15", "2024-01-31T08:00:00+02:00", '{"a": 1}', "[1,2]", '"quoted"', "word"),
]
INTEGERS = [0, -1, 7, 2**53 + 1, 2**63 - 1, -(2**63)]
FRACTIONS = [0.1, -2.5, 1e-300, 1.7e308, 3.0]
LONE_SURROGATE = "\ud800"


def text(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 5])))


def anything(chance, depth=0):
    kinds = [lambda: None, lambda: chance.random() < 0.5, lambda: chance.choice([*INTEGERS, *FRACTIONS, 2**70])]
    if depth < 3:
        kinds.append(lambda: [anything(chance, depth + 1) for _ in range(chance.randrange(3))])
        kinds.append(lambda: {text(chance): anything(chance, depth + 1) for _ in range(chance.randrange(3))})
    return chance.choice([*kinds, lambda: text(chance)])()


def shape(chance, depth=0):
    """A schema, what makes a valid value of it, and what reads a stored one back."""
    kind = chance.choice(
        ["string", "integer", "number", "boolean", "any", "either", "array", "object"][: 8 - 2 * (depth > 2)]
    )
    if kind == "array":
        schema, make, read = shape(chance, depth + 1)
        return (
            {"type": "array", "items": schema},
            lambda: [make() for _ in range(chance.randrange(3))],
            lambda stored: [read(each) for each in stored],
        )
    if kind == "object":
        return record(chance, chance.randrange(1, 4), depth + 1)
    if kind in ("any", "either"):
        either = {"anyOf": [{"type": "integer"}, {"type": "string"}]}, lambda: chance.choice([2**70, 7, text(chance)])
        return *(either if kind == "either" else ({}, lambda: anything(chance))), lambda stored: json.loads(
            stored or "null"
        )
    usual, odd = {
        "string": (lambda: text(chance), LONE_SURROGATE),
        "integer": (lambda: chance.choice(INTEGERS), 2**70),
        "number": (lambda: chance.choice([*FRACTIONS, 7]), 2**53 + 1),
        "boolean": (lambda: chance.random() < 0.5, None),
    }[kind]
    return {"type": [kind, "null"]}, lambda: odd if chance.random() < 0.02 else usual(), lambda stored: stored


def record(chance, size, depth=0):
    fields = {f"f{chance.randrange(100)}": shape(chance, depth) for _ in range(size)}
    return (
        {"type": "object", "properties": {name: each[0] for name, each in fields.items()}},
        lambda: {name: each[1]() for name, each in fields.items()},
        lambda stored: {name: each[2](stored[name]) for name, each in fields.items()},
    )


def is_odd(value):
    if isinstance(value, dict | list):
        return any(map(is_odd, value.values() if isinstance(value, dict) else value))
    return value in (LONE_SURROGATE, 2**70, 2**53 + 1)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow(except_for=["1"])
def test_answers(project, seed):
    chance, count = random.Random(seed), 200
    schema, make, read = record(chance, 10)
    values = [make() for _ in range(count)]
    texts = [f"x{text(chance)}x" for _ in range(count)]
    answers = {f"t{i}": [each] for i, each in enumerate(texts)}
    for i, value in enumerate(values):
        spelt = json.dumps(value, ensure_ascii=i % 2 == 0, indent=[None, 2, None][i % 3])
        answers[f"k{i}"] = [spelt if i % 5 == 0 else f"Here:\n```json\n{spelt}\n```"]
    project.script(answers=answers)
    columns = [
        {**ANSWER, "column_type": "llm-structured", "output_format": schema},
        {**ANSWER, "name": "text", "prompt": "<<t{{ key[1:] }}>>"},
    ]
    project.define(columns, count, seed=project.keys(count), shards=2, invocation={"max_rejected": 1})
    project.run()

    rejected = {each["record"]: each for each in project.rejects()}
    assert {(each["column"], each["cause"]) for each in rejected.values()} == {("answer", "bad_value")}
    assert all(is_odd(values[index]) for index in rejected) and len(rejected) < count / 2
    kept = [index for index in range(count) if index not in rejected]
    assert project.column("key") == [f"k{index}" for index in kept]
    assert [read(each) for each in project.column("answer")] == [values[index] for index in kept]
    assert project.column("text") == [texts[index] for index in kept]


@pytest.mark.parametrize("engine", ["secure", "native"])
def test_seed_values(project, engine):
    chance = random.Random(engine)
    rows = [
        {
            "text": text(chance),
            "id": chance.choice([*INTEGERS, None]),
            "share": chance.choice([*FRACTIONS, None]),
            "turns": [{"content": text(chance), "n": chance.choice(INTEGERS)} for _ in range(chance.randrange(3))],
        }
        for _ in range(300)
    ]
    project.write("seed.jsonl", "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    prompt = "A {{ text }} {{ id }} {% for turn in turns %}{{ turn.content }}{% endfor %} Z"
    invocation = {"run_config": {"jinja_rendering_engine": engine}}
    columns = [{**ANSWER, "prompt": prompt}, {"name": "copy", "column_type": "expression", "expr": prompt}]
    project.define(columns, 300, seed="seed.jsonl", shards=2, invocation=invocation, output={"format": "jsonl"})
    project.run()

    written = [json.loads(line) for line in (project.dataset / "part-00000.jsonl").read_text().splitlines()]
    prompts = [f"A {row['text']} {row['id']} {''.join(turn['content'] for turn in row['turns'])} Z" for row in rows]
    assert [{name: row[name] for name in rows[0]} for row in written] == rows
    assert [row["copy"] for row in written] == prompts
    assert sorted(each["prompt"] for each in project.requests()) == sorted(prompts)
