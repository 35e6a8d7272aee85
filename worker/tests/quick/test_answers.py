"""What counts as a whole answer, and what is taken out of it."""

import json
from types import SimpleNamespace

import pytest
from data_designer.engine.models.clients.errors import ProviderError
from data_designer.engine.models.clients.types import (
    AssistantMessage,
    ChatCompletionChoice,
    ChatCompletionRequest,
    ChatCompletionResponse,
    EmbeddingRequest,
    EmbeddingResponse,
    Usage,
)
from data_designer.engine.models.parsers.errors import ParserException
from data_designer.engine.models.recipes.response_recipes import CodeResponseRecipe, StructuredResponseRecipe
from plumbline_worker import Fault
from plumbline_worker.engine import internals, pipeline, reasoning, tries
from plumbline_worker.engine.alignment import in_input_order
from plumbline_worker.engine.answers import BadAnswer, Checker
from plumbline_worker.engine.steps import texts_to_embed

SEARCH = [{"type": "function", "function": {"name": "search"}}]
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
pipeline.install()


def checked(text, reason="stop", *, checker=None, tokens=512, **request):
    message = AssistantMessage(text)
    reply = ChatCompletionResponse(message, Usage(output_tokens=tokens), {}, [ChatCompletionChoice(message, 0, reason)])
    (checker or Checker(keeps_cut=False, keeps_reasoning=False)).check(ChatCompletionRequest("m", [], **request), reply)
    return message


def cause(text, reason="stop", **more):
    with pytest.raises(ProviderError) as caught:
        checked(text, reason, **more)
    return getattr(caught.value, "cause", "server_error")


@pytest.mark.parametrize(
    ("reason", "expected"),
    {
        "length": "cut",
        "MAX_TOKENS": "cut",
        "model_length": "cut",
        "repetition": "bad_answer",
        "a_new_word": "bad_answer",
        "content_filter": "no_answer",
        "insufficient_system_resource": "server_error",
    }.items(),
)
def test_only_a_clean_stop_is_whole(reason, expected):
    assert cause("The three causes are", reason) == expected


def test_missing_reason_counts_only_from_a_server_that_gives_reasons():
    checker = Checker(keeps_cut=False, keeps_reasoning=False)
    assert checked("Yes", None, checker=checker).content == checked("Yes", "end_turn", checker=checker).content
    assert cause("Yes", None, checker=checker) == "bad_answer"


def test_cut_answer_says_which_limit_to_raise():
    with pytest.raises(BadAnswer, match="`max_tokens`, which is 512; it needs more, such as 2048"):
        checked("Half", "length", max_tokens=512)
    with pytest.raises(BadAnswer, match="after 100 tokens.*context"):
        checked("Half", "length", max_tokens=512, tokens=100)


def test_text_that_is_no_answer():
    assert [cause(text) for text in (None, " \n", "<think>Still thinking", "!" * 200)] == [
        *["no_answer"] * 3,
        "bad_answer",
    ]


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "search"}</tool_call>',
        "[TOOL_CALLS]search{}",
        '{"name": "search", "parameters": {}}',
        '[search(q="tides")]',
    ],
)
def test_raw_tool_call_is_an_answer_only_where_no_tool_was_offered(text):
    assert cause(text, tools=SEARCH) == "bad_answer"
    assert checked(text).content == text


@pytest.mark.parametrize(
    "text", ["<think>Hmm.</think>\nNoon.", "Hmm.\n</think>\n\nNoon.", "Hmm.</think>Noon.", "[THINK]Hmm.[/THINK]Noon."]
)
def test_reasoning_gets_a_field_of_its_own(text):
    message = checked(text)
    assert (message.reasoning_content, message.content.strip()) == ("Hmm.", "Noon.")
    assert checked(text, checker=Checker(keeps_cut=False, keeps_reasoning=True)).content == text


@pytest.mark.parametrize(
    "text",
    ["Close it with `</think>`.", "Write <think>\nthis\n</think>\nfirst.", "```\n</think>\n```", '{"a": "x</think>y"}'],
)
def test_answer_that_mentions_a_mark_stays_whole(text):
    assert checked(text).content == text


@pytest.mark.parametrize("vectors", [[[0.0, 0.0]], [[float("nan"), 1.0]], [[]], []])
def test_embedding_must_be_a_real_vector(vectors):
    with pytest.raises(BadAnswer):
        Checker(keeps_cut=False, keeps_reasoning=False).check(EmbeddingRequest("m", ["a"]), EmbeddingResponse(vectors))


def test_only_a_list_of_texts_is_embedded_in_parts():
    for text in ["'Hold fast'", '"Yes," "No"', "42", "[1] Smith", "[1, 2]", '{"a": "b"}', "'a', 'b'"]:
        assert texts_to_embed(text) == [text]
    for parts in (["a", "b"], '["a", "b"]', "['a', 'b']"):
        assert texts_to_embed(parts) == ["a", "b"]


@pytest.mark.parametrize(
    "value", [r"$\frac{1}{2}$ \\ \times", "a\n```\nb\tc\n", "Use ```json\n{}\n```", "<b>&amp;", "\ttheta"]
)
@pytest.mark.parametrize("form", ["```json\n{}\n```", "Here:\n```JSON\n{}```\nDone.", "{}", "```\n{}\n```"])
def test_json_is_read_as_written(form, value):
    assert StructuredResponseRecipe(SCHEMA).parse(form.format(json.dumps({"a": value}))) == {"a": value}


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "half a sen',
        '{"a": "she said "no" twice"}',
        '{"a": "x", "a": "y"}',
        '{"a": "x"} {"a": "y"}',
        '{"a": "x"}\n```\n```json\n{"a": "y"}',
        r'{"a": "\frac{1}{2}"}',
        r'{"a": "2 \times 3"}',
        r'{"a": "$x \to y$"}',
        r'{"a": "\\\nabla"}',
    ],
)
def test_json_is_never_repaired(text):
    with pytest.raises(ParserException, match="The answer is"):
        StructuredResponseRecipe(SCHEMA).parse(f"```json\n{text}\n```")


def test_field_outside_the_schema_is_noted():
    this = tries.begin(tries.Try())
    StructuredResponseRecipe(SCHEMA).parse('{"a": "x"}')
    assert not this.has_trimmed_answer
    assert StructuredResponseRecipe(SCHEMA).parse('{"a": "x", "b": 1}') == {"a": "x"}
    assert this.has_trimmed_answer


def test_no_block_of_code_is_dropped():
    parse = CodeResponseRecipe("python").parse
    answer = "```python\ndef f(): return '<a>'\n```\nRun:\n```bash\npip\n```\n```Python\nf()\n```\n```\n<a>\n```"
    assert parse(answer) == "def f(): return '<a>'\n\nf()"
    for unclear in ("```\nf()\n```\nIt prints:\n```\n1\n```", '```python\ns = """\n```sh\nls\n```\n"""\n```'):
        with pytest.raises(ParserException):
            parse(unclear)


def test_rows_that_a_function_has_moved_go_back_to_their_records():
    given = [{"word": word, "n": n} for n, word in enumerate(["pear", "fig", "pear"])]
    made = [{**row, "loud": f"{row['word']}{row['n']}"} for row in given]
    assert in_input_order(given, made[::-1], "f") == made

    changed = [{**row, "word": row["word"].upper()} for row in made]
    assert in_input_order(given, changed[::-1], "f") == changed
    with pytest.raises(Fault, match="cannot be matched"):
        in_input_order(given, [{**made[i], "n": 9} for i in (1, 0, 2)], "f")


def test_private_name_that_is_gone_is_not_replaced():
    with pytest.raises(Fault, match="has no `_renamed`"):
        internals.replace(SimpleNamespace(), "_renamed", 1)


def test_answer_without_a_reason_is_cut_if_it_fills_its_limit():
    assert cause("Half an an", None, max_tokens=10, tokens=10) == "cut"
    assert checked("Whole.", None, max_tokens=10, tokens=9).content == "Whole."


@pytest.mark.parametrize(
    "reasoning", ["I use a ```json fence.\n", "They ask about <think> tags.\n", "It is 4. ", "Is `</think>` a tag?\n"]
)
def test_reasoning_may_mention_marks_and_fences(reasoning):
    assert checked(f"{reasoning}</think> Noon.").content.strip() == "Noon."


@pytest.mark.parametrize(
    "text", ["Strip the tag (</think>) first.", "End with **</think>**.", "Use <think>a</think>b."]
)
def test_mark_in_brackets_or_an_example_is_no_reasoning(text):
    assert checked(text).content == text


def test_mark_that_may_or_may_not_end_reasoning_fails_the_try():
    assert cause("用</think>结束思考") == "bad_answer"


def test_program_output_is_never_taken_for_the_code():
    def parse(language, fence):
        return CodeResponseRecipe(language).parse(f"```{fence}\ncode\n```\nOutput:\n```\nHello\n```")

    assert {parse("cpp", "c++"), parse("python", "py"), parse("sql:postgres", "postgresql")} == {"code"}
    with pytest.raises(ParserException, match="several code blocks"):
        parse("python", "snake")


def test_text_between_prices_is_no_formula():
    assert StructuredResponseRecipe(SCHEMA).parse('{"a": "d) $6\\ne) $7"}') == {"a": "d) $6\ne) $7"}


def test_column_that_is_shuffled_on_purpose_stays_shuffled():
    shuffled = [{"id": 1, "other": "b"}, {"id": 2, "other": "a"}]
    assert in_input_order([{"id": 1, "other": "a"}, {"id": 2, "other": "b"}], shuffled, "it") == shuffled


@pytest.mark.parametrize(
    "text",
    [
        "<thinking>Hmm.</thinking>Noon.",
        "analysisHmm.assistantfinalNoon.",
        "<think>a</think><think>b</think>Noon.",
        "<think>I end with </think> and then answer.</think>\nNoon.",
        "<think> the sun is up </think> Noon.",
    ],
)
def test_all_of_the_reasoning_is_taken_out(text):
    assert checked(text).content.strip() == "Noon."


def test_answer_about_the_marks_is_whole_or_fails():
    text = "<think> is the tag that opens reasoning, and </think> closes it."
    assert checked(text).content == text
    assert cause("The closing tag is:\n</think>\nPut it last.") == "bad_answer"


def test_reasoning_stays_if_the_prompt_asks_for_it():
    def answer(prompt):
        tries.begin(tries.Try(asks_for_reasoning=reasoning.is_asked_for(prompt)))
        return checked("<think>Hmm.</think><answer>4</answer>").content

    assert answer("Use <think>...</think><answer>...</answer>") == "<think>Hmm.</think><answer>4</answer>"
    assert answer("What is 2 + 2?") == "<answer>4</answer>"


def test_loop_and_invisible_text_are_no_answers():
    assert {cause(text) for text in ("The answer" + "!" * 2000, "It is" + " the" * 200, "\n!\n" * 200)} == {
        "bad_answer"
    }
    assert {cause(text) for text in ("\u200b\u200b", "\ufffd", "<|im_end|>")} == {"no_answer"}
    assert checked("Title\n" + "=" * 80).content.endswith("=")


@pytest.mark.parametrize("text", ["$$\ne^{i\\pi} = -1\n$$", "$$\nu = x^2\n$$", "echo $HOME\ne=$PWD"])
def test_line_break_near_a_dollar_is_no_latex(text):
    assert StructuredResponseRecipe(SCHEMA).parse(json.dumps({"a": text})) == {"a": text}


@pytest.mark.parametrize("text", ["```python\ndef f(:", "```bash\nls\n```"])
def test_block_without_an_end_or_in_another_language_is_refused(text):
    with pytest.raises(ParserException):
        CodeResponseRecipe("python").parse(text)
