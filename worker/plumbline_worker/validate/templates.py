"""Finds and parses a builder's Jinja templates."""

from collections.abc import Iterator, Sequence
from typing import Any

from .. import Json
from .findings import Steps, below

TEMPLATE_KEYS = ("prompt", "system_prompt", "expr")


def jinja() -> Any:
    import jinja2

    environment = jinja2.Environment()
    environment.filters["jsonpath"] = str  # Data Designer adds this one.
    return environment


def names_in(nodes: Sequence[Any]) -> set[str]:
    from jinja2.nodes import Name

    return {each.name for node in nodes for each in [node, *node.find_all(Name)] if isinstance(each, Name)}


def all_in(config: Json) -> Iterator[tuple[Steps, Any]]:
    """Yields each template that parses, with its path. A sampler's condition is a template without braces."""
    import jinja2

    texts: list[tuple[Steps, Any]] = []
    for index, column in enumerate(config["columns"]):
        texts += [(["columns", index, key], column.get(key)) for key in TEMPLATE_KEYS]
        texts.append((["columns", index, "skip", "when"], (column.get("skip") or {}).get("when")))
        for condition in column.get("conditional_params") or {}:
            texts.append((["columns", index, "conditional_params", condition], f"{{{{ {condition} }}}}"))
    for index, processor in enumerate(config.get("processors") or []):
        texts += [(["processors", index, "template", *steps], text) for steps, text in below(processor.get("template"))]
    for steps, text in texts:
        try:
            if isinstance(text, str):
                yield steps, jinja().parse(text)
        except jinja2.TemplateSyntaxError:
            continue  # Loading or sampling reports it.
