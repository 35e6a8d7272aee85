"""The templates of `expand` and `output.messages`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .. import Json, wire
from ..engine.templates import Parsed, for_templates, with_real_constants

MESSAGES = "messages"


class Unfit(Exception):
    """A template cannot be applied to a row. `path` leads to it in the run file."""

    def __init__(self, path: Sequence[str | int], cause: object) -> None:
        super().__init__(str(cause))
        self.path = list(path)


class Gap(ValueError):
    """A template would print a value that the row lacks."""


def printed(value: Any) -> Any:
    if value is None:
        raise Gap("it would print a missing value as `None`")
    return value


JINJA = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined, finalize=printed)
JINJA.filters["tojson"] = with_real_constants(JINJA.filters["tojson"])


class Template:
    def __init__(self, path: Sequence[str | int], text: str) -> None:
        self.path, self.text = list(path), text
        try:
            self.reads = meta.find_undeclared_variables(JINJA.parse(text))
            self.render = self.compile()
        except jinja2.TemplateError as error:
            raise Unfit(path, f"this is not valid Jinja: {error}") from None

    def compile(self) -> Any:
        return JINJA.from_string(self.text).render

    def of(self, row: Json) -> Any:
        try:
            return self.render({name: for_templates(row[name]) for name in self.reads if name in row})
        except Exception as error:
            raise Unfit(self.path, error) from None

    def is_missing_in(self, row: Json) -> bool:
        """Whether this only prints a column, and the row has no value there."""
        return row.get(self.text.strip().removeprefix("{{").removesuffix("}}").strip(), "") is None


class Items(Template):
    """One expression, which gives a list. A missing value has no items."""

    def compile(self) -> Any:
        evaluate = JINJA.compile_expression(self.text.strip()[2:-2], undefined_to_none=False)

        def items(values: Json) -> list[Any]:
            result = evaluate(values)
            if result is not None and (isinstance(result, str | Mapping) or not isinstance(result, Iterable)):
                kind = (
                    "text" if isinstance(result, str) else "an object" if isinstance(result, Mapping) else "one value"
                )
                raise ValueError(f"it gives {kind}, and not a list")
            return [] if result is None else [as_written(each) for each in result]

        return items


def as_written(value: Any) -> Any:
    """Undoes `for_templates`, so that an item such as "1984" stays text."""
    if isinstance(value, Parsed | jinja2.Undefined):
        return str(value)
    if isinstance(value, dict):
        return {key: as_written(each) for key, each in value.items()}
    return [as_written(each) for each in value] if isinstance(value, list | tuple) else value


class Expansion:
    """The lists of several columns are taken side by side."""

    def __init__(self, shaping: wire.Shaping) -> None:
        self.lists = {name: Items(["expand", name], text) for name, text in sorted(shaping.get("expand", {}).items())}
        self.templates = list(self.lists.values())

    def of(self, row: Json) -> list[Json]:
        lists = {name: each.of(row) for name, each in self.lists.items()}
        if len({len(each) for each in lists.values()}) > 1:
            sizes = " and ".join(f"`{name}` has {len(each)}" for name, each in lists.items())
            raise Unfit(["expand"], f"the lists need the same number of items, but {sizes}")
        return [dict(zip(lists, items, strict=True)) for items in zip(*lists.values(), strict=True)]


class Chat:
    def __init__(self, shaping: wire.Shaping) -> None:
        self.turns = [
            (
                Template(["output", MESSAGES, index, "role"], each["role"]),
                Template(["output", MESSAGES, index, "content"], each["content"]),
            )
            for index, each in enumerate(shaping.get("messages", []))
        ]
        self.templates = [each for turn in self.turns for each in turn]

    def of(self, row: Json) -> list[Json]:
        """A system message without text is left out."""
        messages = []
        for role, content in self.turns:
            name = role.of(row) if role.reads else role.text
            if name == "system" and content.is_missing_in(row):
                continue
            message = {"role": name, "content": content.of(row)}
            if message["content"].strip():
                messages.append(message)
            elif message["role"] != "system":
                raise Unfit(content.path, "it gives no text")
        return messages
