"""Makes text reach a prompt as it is written.

Data Designer parses any text that is JSON before it renders a template, so that `{{ answer.score }}` works. But then
`1.50` prints as `1.5`, `null` as `None`, and `{"a": 1}` as `{'a': 1}`. Here such text acts as the parsed value, and
prints as the text.
"""

import functools
import json
import re
from collections.abc import Callable
from typing import Any

from ..scrubber import texts_in
from .internals import original, replace

JSON_STARTS = frozenset('{["-0123456789tfnNI')
PRINTED_FUNCTION = re.compile("<(?:built-in method|function) ")


class Parsed:
    _text: str  # The sandbox hides this from templates.

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return repr(self._text)


class Word(Parsed):
    """The text `true`, `false` or `null`. It equals both that text and its value."""

    def __eq__(self, other: object) -> bool:
        return bool(other == (self._text if isinstance(other, str) else json.loads(self._text)))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(json.loads(self._text))


class Truth(Word, int):
    """Python allows no subclass of `bool`."""


class Null(Word):
    def __bool__(self) -> bool:
        return False


PARSED = {kind: type(f"Parsed{kind.__name__.title()}", (Parsed, kind), {}) for kind in (int, float, list, dict)}
PARSED[bool] = Truth


def for_templates(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: for_templates(each) for key, each in value.items()}
    if isinstance(value, list):
        return [for_templates(each) for each in value]
    if not isinstance(value, str) or value.lstrip()[:1] not in JSON_STARTS:
        return value
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        return value
    if isinstance(parsed, str):
        return value
    result = Null() if parsed is None else PARSED[type(parsed)](parsed)
    result._text = value
    return result


def with_real_constants(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a function that compares by identity, so that it receives the real `True`, `False` and `None`."""

    def real(value: Any) -> Any:
        if type(value) is dict:
            return {key: real(each) for key, each in value.items()}
        if type(value) is list:
            return [real(each) for each in value]
        return json.loads(str(value)) if isinstance(value, Word) else value

    return functools.wraps(function)(lambda *values, **options: function(*map(real, values), **options))


def sanitized(value: Any) -> Any:
    """Converts a value to JSON types, as the secure engine requires.

    A value that Data Designer cannot convert becomes a string.
    """
    from data_designer.config.utils.io_helpers import serialize_data

    def convert(value: Any) -> Any:
        if value is None or isinstance(value, str | int | float | Parsed):
            return value
        if isinstance(value, dict):
            return {key if isinstance(key, str) else str(key): convert(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [convert(each) for each in value]
        try:
            return json.loads(serialize_data([value]))[0]
        except (TypeError, ValueError):
            return str(value)

    return convert(value)


def install() -> None:
    from data_designer.engine.column_generators.generators import image, llm_completion
    from data_designer.engine.processing.ginja import environment
    from data_designer.engine.processing.utils import deserialize_json_values
    from jinja2.defaults import DEFAULT_FILTERS, DEFAULT_TESTS

    def deserialize(data: Any) -> Any:
        # It is also called with the text of a structured answer.
        return for_templates(data) if isinstance(data, dict) else deserialize_json_values(data)

    def validate(sandbox: Any, text: str, user_template: str | None = None, record: Any = None) -> None:
        """The secure engine takes `<function f at 0x7f>` for a forgotten call, also if the record's text quotes it."""
        is_quoted = PRINTED_FUNCTION.search(text) and any(
            map(PRINTED_FUNCTION.search, texts_in([user_template, record]))
        )
        validate_text(sandbox, PRINTED_FUNCTION.sub("_", text) if is_quoted else text, user_template, record)

    validate_text = original(environment.UserTemplateSandboxEnvironment, "validate_rendered_text")
    replace(environment.UserTemplateSandboxEnvironment, "validate_rendered_text", validate)
    for module in (llm_completion, image):
        replace(module, "deserialize_json_values", deserialize)
    replace(environment, "sanitize_record", sanitized)
    for name in ("none", "true", "false", "boolean", "integer", "sameas"):
        DEFAULT_TESTS[name] = with_real_constants(DEFAULT_TESTS[name])
    DEFAULT_FILTERS["tojson"] = with_real_constants(DEFAULT_FILTERS["tojson"])
    # Without a cache, these would compile the template again for each record.
    for sandbox in (environment.UserTemplateSandboxEnvironment, environment.NativeJinjaSandboxEnvironment):
        sandbox.from_string = functools.lru_cache(maxsize=1024)(sandbox.from_string)
