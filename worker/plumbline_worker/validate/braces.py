"""Finds `{topic}` where `{{ topic }}` was meant. A Python f-string makes the same of `{{ topic }}`."""

import re
from collections.abc import Collection, Iterator

from .. import Json, wire
from .findings import finding
from .templates import TEMPLATE_KEYS, jinja

# The first branch takes LaTeX, as in `\frac{a}{b}` or `x^{n}`, so that the second does not.
FIELD = re.compile(r"(?:\\[a-zA-Z]+|[\^_])(?:\{[^{}]*\})+|\{\s*(?P<path>(?P<name>\w+)(?:\.\w+|\[[^\]{}]+\])*)\s*\}")


def findings(config: Json, seed_columns: Collection[str]) -> Iterator[wire.Finding]:
    known = {*seed_columns, *(column["name"] for column in config["columns"])}
    for index, column in enumerate(config["columns"]):
        for key in (key for key in TEMPLATE_KEYS if isinstance(column.get(key), str)):
            # A prompt cannot use the answer that it asks for, so that name in braces shows the answer's form.
            usable = known - made_from(column["name"], config)
            fields = (each for text in plain_texts(column[key]) for each in FIELD.finditer(text))
            for text, path in {each[0]: each["path"] for each in fields if each["name"] in usable}.items():
                cause = f"`{text}` stays as it is written, and is not filled in"
                advice = f"write `{{{{ {path} }}}}`, not in a Python f-string; put braces that stay in `{{% raw %}}`"
                yield finding(["columns", index, key], cause, advice, code="single-braces", word=text)


def plain_texts(template: str) -> Iterator[str]:
    """The text outside tags and `raw` blocks."""
    previous = ""
    for _, kind, text in jinja().lex(template):
        if kind == "data" and previous != "raw_begin":
            yield text
        previous = kind


def made_from(name: str, config: Json) -> set[str]:
    """The column, and those whose templates need it."""
    names = {name}
    for _ in config["columns"]:
        later = {each["name"] for each in config["columns"] if each["name"] not in names and names & words(each)}
        if not later:
            break
        names |= later
    return names


def words(column: Json) -> set[str]:
    templates = " ".join(column[key] for key in TEMPLATE_KEYS if isinstance(column.get(key), str))
    return set(re.findall(r"\w+", " ".join(re.findall(r"(?s)\{[{%].*?[%}]\}", templates))))
