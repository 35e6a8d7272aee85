"""Takes the JSON or the code out of an answer, exactly as the model wrote it.

Data Designer's parsers repair broken JSON by guessing, keep only the last block of an answer, and change some values on
their way through Markdown and HTML. Here they get one clean block, and only check it against the column's schema.
"""

import functools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import marko
from data_designer.engine.models.parsers.errors import ParserException
from data_designer.engine.models.recipes import response_recipes as recipes
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from . import tries
from .internals import original, replace

Parse = Callable[[str], Any]
JSON_FENCE = re.compile(r"```json\s*", re.I)
BARE_JSON = re.compile(r"\s*(```\s*)?[{\[]")
END_OF_FENCE = re.compile(r"\s*(```|\Z)")
# JSON reads the start of these LaTeX commands as a control character. The shortest count only inside a formula.
UNESCAPED = r"(?<!\\)(?:\\\\)*\\"
LATEX = re.compile(
    UNESCAPED + r"([bfr][a-z]{2,}|t(?:imes|heta|ext[a-z]*\{|frac|ilde|riangle|herefore)|n(?:abla|otin|eq\b|leq|geq))"
)
# Not the text between two prices or two shell variables, nor a formula on lines of its own.
FORMULA = re.compile(r'\$[^$"]{1,200}(?<!\\n)\$(?![\w{(])')
SHORT_LATEX = re.compile(UNESCAPED + r"(t(?:au|anh?|op?)|n(?:u|e|eg|ot|i)|bf|rm)(?![a-zA-Z])")
EXCERPT = 120


def install() -> None:
    for recipe, strict in [
        (recipes.StructuredResponseRecipe, json_parser),
        (recipes.PydanticResponseRecipe, json_parser),
        (recipes.CodeResponseRecipe, code_parser),
        (recipes.TextResponseRecipe, lambda *_: str),
    ]:
        build = original(recipe, "_build_parser_fn")
        replace(recipe, "_build_parser_fn", lambda self, build=build, strict=strict: strict(self, build(self)))


def refuse(problem: str, answer: str) -> NoReturn:
    """The model gets this text too, if the run asks it for corrections."""
    more = "..." if len(answer) > EXCERPT else ""
    raise ParserException(f"The answer is {answer[:EXCERPT]!r}{more}. {problem}")


def json_parser(_: Any, check: Parse) -> Parse:
    def parse(answer: str) -> Any:
        fitting, problem = {}, ""
        for value in json_values(answer):
            line = json.dumps(value)
            try:
                fitting[line] = value, check(f"```json\n{line}\n```")
            except ParserException as error:
                problem = str(error)
        if len(fitting) != 1:
            refuse("It has several JSON blocks. Give exactly one." if fitting else problem, answer)
        ((written, stored),) = fitting.values()
        kept = stored.model_dump(by_alias=True) if hasattr(stored, "model_dump") else stored
        tries.current().has_trimmed_answer |= has_more_fields(written, kept)
        return stored

    return parse


def json_values(answer: str) -> Iterator[Any]:
    """The value of each fenced block, or else of the whole answer."""
    if not (fence := None if BARE_JSON.match(answer) else JSON_FENCE.search(answer)):
        answer = answer.strip().removeprefix("```").lstrip()
    start = fence.end() if fence else 0
    while True:
        try:
            value, end = DECODER.raw_decode(answer, start)
        except (ValueError, RecursionError) as error:
            refuse(f"It needs valid JSON in a ```json fence: {error}.", answer)
        if not (closing := END_OF_FENCE.match(answer, end)):
            refuse("It has more text after its JSON value. Give one value in a ```json fence.", answer)
        if command := unescaped_latex(answer[start:end]):
            refuse(f"JSON cannot hold `\\{command}`. Write each backslash twice.", answer)
        yield value
        if not (fence := JSON_FENCE.search(answer, closing.end())):
            return
        start = fence.end()


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if any(fields[key] is not value and fields[key] != value for key, value in pairs):
        raise ValueError("an object has two values for one key")
    return fields


def no_constant(word: str) -> NoReturn:
    raise ValueError(f"`{word}` is no number")


# A line break inside a string is not valid JSON, but it can mean only itself.
DECODER = json.JSONDecoder(strict=False, object_pairs_hook=unique_keys, parse_constant=no_constant)


def unescaped_latex(text: str) -> str | None:
    if "\\" not in text:
        return None
    matches = [LATEX.search(text), *map(SHORT_LATEX.search, FORMULA.findall(text))]
    return next((each[1] for each in matches if each), None)


def has_more_fields(written: Any, kept: Any) -> bool:
    if isinstance(written, dict) and isinstance(kept, dict):
        return any(key not in kept or has_more_fields(value, kept[key]) for key, value in written.items())
    return isinstance(written, list) and isinstance(kept, list) and any(map(has_more_fields, written, kept))


def code_parser(recipe: Any, parse_other: Parse) -> Parse:
    """Joins all blocks of the column's language, such as a solution and its example."""

    def parse(answer: str) -> Any:
        # Markdown would take a fence directly below a tag for HTML.
        blocks = list(fenced_blocks(marko.parse(answer.replace(">\n```", ">\n\n```"))))
        own = [code for language, code in blocks if language_of(language) == language_of(recipe.syntax)]
        if blocks and answer.count("```") == 1:
            refuse("Its code block has no end.", answer)
        if not own and len(blocks) > 1:
            refuse(f"It has several code blocks. Give one, in a ```{recipe.syntax} fence.", answer)
        if len(blocks) > 1 and any(re.search(r"(?m)^ {0,3}```", code) for code in own):
            refuse("Its code has a fence inside. Use four backticks for the outer fence.", answer)
        code = "\n\n".join(
            each.strip() for each in own or [code for language, code in blocks if not language]
        ) or parse_other(answer)
        return code or refuse("Its code block is empty.", answer)

    return parse


@functools.cache
def language_of(fence: str) -> str:
    """Gives one name for `py` and `python`, and for all dialects of SQL."""
    try:
        return "SQL" if "sql" in fence.lower() else str(get_lexer_by_name(fence).name)
    except ClassNotFound:
        return fence.lower()


def fenced_blocks(element: Any) -> Iterator[tuple[str, str]]:
    if element.get_type() == "FencedCode":
        yield element.lang, element.children[0].children
    elif isinstance(getattr(element, "children", None), list):
        for child in element.children:
            yield from fenced_blocks(child)
