"""Finds what a template names and can never get. Jinja would print nothing, or take the other branch."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import nodes

from .. import Json
from ..engine.templates import for_templates
from . import templates
from .faults import fault, suggest

NUMBER_SAMPLERS = ("bernoulli", "bernoulli_mixture", "binomial", "gaussian", "poisson", "scipy", "uniform")


def impossible_comparisons(config: Json) -> Iterator[Json]:
    values = {column["name"]: found for column in config["columns"] if (found := all_texts(column)) is not None}
    for steps, template in templates.all_in(config):
        own = {name.name for name in template.find_all(nodes.Name) if name.ctx != "load"}
        for comparison in template.find_all(nodes.Compare):
            name, operand = getattr(comparison.expr, "name", None), comparison.ops[0]
            if not isinstance(comparison.expr, nodes.Name) or name not in values or name in own:
                continue
            texts = [operand.expr] if operand.op in ("eq", "ne") else []
            texts += getattr(operand.expr, "items", []) if operand.op in ("in", "notin") else []
            for text in (each.value for each in texts if isinstance(each, nodes.Const) and isinstance(each.value, str)):
                if text not in values[name]:
                    advice = suggest(text, values[name]) if values[name] else "compare it with a number, without quotes"
                    yield fault(steps, f"`{name}` is never `{text}`", advice, is_error=False, word=text)


def all_texts(column: Json) -> list[str] | None:
    """The texts that a column can have, if those are known."""
    if column.get("sampler_type") in NUMBER_SAMPLERS and column.get("convert_to") != "str":
        return []
    if column.get("sampler_type") not in ("category", "subcategory"):
        return None
    listed = [params["values"] for params in [column["params"], *(column.get("conditional_params") or {}).values()]]
    groups = [group for each in listed for group in (each.values() if isinstance(each, dict) else [each])]
    return list(dict.fromkeys(str(value) for group in groups for value in group))


def missing_fields(config: Json, rows: Sequence[Json]) -> Iterator[Json]:
    """Follows each `column.field` through the rehearsed rows."""
    columns = {column["name"]: column for column in config["columns"]}
    for steps, template in templates.all_in(config):
        own = {name.name for name in template.find_all(nodes.Name) if name.ctx != "load"}
        guards = [each.node for each in template.find_all(nodes.Test) if each.name in ("defined", "undefined")]
        guards += [each.node for each in template.find_all(nodes.Filter) if each.name in ("default", "d")]
        seen = [way_of(each) for each in guards]
        for way in (way_of(each) for each in template.find_all((nodes.Getattr, nodes.Getitem))):
            if way and way[0] not in own and not any(other[: len(way)] == way for other in seen if other):
                seen.append(way)
                yield from missing_field(steps, way, columns.get(way[0], {}), rows)


def way_of(node: Any) -> list[Any]:
    """`a.b[0]` gives `a`, `b` and 0. Anything else gives nothing."""
    if isinstance(node, nodes.Name):
        return [node.name]
    if isinstance(node, nodes.Getattr) or (isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const)):
        start = way_of(node.node)
        return start and [*start, node.attr if isinstance(node, nodes.Getattr) else node.arg.value]
    return []


def missing_field(steps: Any, way: list[Any], column: Json, rows: Sequence[Json]) -> Iterator[Json]:
    values = [for_templates(row.get(way[0])) for row in rows]
    for depth, step in enumerate(way[1:], start=1):
        # An object without fields is one that the schema leaves open.
        values = [each for each in values if each is not None]
        if not values or {} in values or (isinstance(step, str) and any(hasattr(each, step) for each in values)):
            return
        if isinstance(step, int):
            values = [each[0] for each in values if isinstance(each, list) and each]
        elif found := [each[step] for each in values if isinstance(each, dict) and step in each]:
            values = found
        else:
            owner = ".".join(map(str, way[:depth]))
            fields = list(dict.fromkeys(key for each in values if isinstance(each, dict) for key in each))
            cause = f"`{owner}` has no field `{step}`" + ("" if fields else ", unless it is JSON text that has one")
            advice = suggest(str(step), fields) if fields else "for an answer with fields, use `llm-structured`"
            yield fault(steps, cause, advice, is_error=bool(fields) and has_fixed_fields(column), word=str(step))
            return


def has_fixed_fields(column: Json) -> bool:
    if column.get("column_type") == "llm-structured":
        schema = json.dumps(column["output_format"])
        return not any(
            word in schema
            for word in ('Of"', '"additionalProperties": t', '"additionalProperties": {', '"patternProperties"')
        )
    return column.get("column_type") in ("llm-judge", "sampler")
