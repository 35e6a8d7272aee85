"""The builder's checks that need no rehearsal."""

import pytest
from plumbline_worker.validate import braces, chat, references, skips, templates

TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}<assistant>"
PARTS = "{% for m in messages %}{% for part in m.content %}{{ part.text }}{% endfor %}{% endfor %}"
THINKS = TURNS + "{% if enable_thinking is not false %}<think>\n{% endif %}"
LEVEL = {"name": "level", "column_type": "sampler", "sampler_type": "category", "params": {"values": ["low", "high"]}}


def ask(prompt="Hello", **keys):
    return {"name": "answer", "column_type": "llm-text", "model_alias": "writer", "prompt": prompt, **keys}


def codes(faults):
    return [each["code"] or "warning" for each in faults]


@pytest.mark.parametrize(
    ("template", "body", "expected"),
    [
        (TURNS, {}, []),
        (PARTS, {}, []),
        ("{% generation %}" + TURNS + "{% endgeneration %}", {}, []),
        ("{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURNS, {}, ["system-role"]),
        ("{% if messages[-1].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURNS, {}, []),
        ("{% for m in messages if m.role == 'user' %}{{ m.content }}{% endfor %}", {}, ["system-role"]),
        ("{{ only_the_server_has_this() }}", {}, []),
        (THINKS, {}, ["reasoning-in-answer"]),
        (THINKS, {"chat_template_kwargs": {"enable_thinking": False}}, []),
    ],
)
def test_chat_template_is_judged_by_what_it_renders(template, body, expected):
    model = {"alias": "writer", "inference_parameters": {"extra_body": body}}
    config = {"model_configs": [model], "columns": [ask(system_prompt="Be brief.")]}
    known = {"writer": {"text": template, "arguments": {}, "separates_reasoning": False}}
    assert codes(chat.findings(config, known)) == expected


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("On {topic}, { level } and {topic.name} {{ level }}", ["{topic}", "{ level }", "{topic.name}"]),
        (r'Reply as {"topic": 1}, {answer}, {later}, {name}, \frac{level}{topic} or x^{level}', []),
        ("{% raw %}{topic}{% endraw %} {{ '{topic}' }}", []),
    ],
)
def test_single_braces_count_only_around_a_column_that_the_prompt_can_use(prompt, words):
    config = {"columns": [LEVEL, ask(prompt), ask("{{ answer }}", name="later")]}
    assert [each["word"] for each in braces.findings(config, ["topic"])] == words


@pytest.mark.parametrize(
    ("when", "complete", "expected"),
    [
        ("{{ level != 'middle' }}", [], ["skip-always"]),
        ("{{ level != 'high' }}", [], []),
        ("{{ topic != 'rare' }}", [], []),
        ("{{ topic != 'rare' }}", ["topic"], ["skip-always"]),
    ],
)
def test_skip_is_always_true_only_if_no_unseen_value_could_make_it_false(when, complete, expected):
    config = {"columns": [LEVEL, ask(skip={"when": when})]}
    assert codes(skips.findings(config, [{"level": "low", "topic": "tides"}], complete)) == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [("level == 'High'", ["never-equal"]), ("level in ['high', 'High']", ["warning"]), ("level == 'no'", ["warning"])],
)
def test_comparison_is_refused_only_for_another_spelling_of_a_value(test, expected):
    config = {"columns": [LEVEL, ask(f"{{{{ {test} }}}}")]}
    assert codes(references.impossible_comparisons(config, templates.all_in(config))) == expected


@pytest.mark.parametrize(
    ("field", "use", "expected"),
    [
        ({"type": "string"}, "s.time * 60", ["text-as-number"]),
        ({"type": "string"}, "s.time > 5", ["text-as-number"]),
        ({"type": "string"}, "s.time + ' in all'", []),
        ({"type": "string", "pattern": "^[0-9]+$"}, "s.time * 60", []),
        ({"type": "integer"}, "s.time * 60", []),
    ],
)
def test_free_text_is_no_number(field, use, expected):
    structured = ask(name="s", column_type="llm-structured", output_format={"properties": {"time": field}})
    config = {"columns": [structured, ask(f"{{{{ {use} }}}}")]}
    assert codes(references.texts_as_numbers(config, templates.all_in(config))) == expected
