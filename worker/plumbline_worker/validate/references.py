"""Finds fields and values that a template uses but that can never occur.

Jinja would silently print nothing, or take the other branch.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from jinja2 import nodes

from .. import Json, wire
from ..engine.templates import for_templates
from . import answers
from .findings import Steps, finding, suggest

Templates = Iterable[tuple[Steps, Any]]  # Each is parsed, and has its path.
NUMBER_SAMPLERS = ("bernoulli", "bernoulli_mixture", "binomial", "gaussian", "poisson", "scipy", "uniform")


def impossible_comparisons(config: Json, templates: Templates) -> Iterator[wire.Finding]:
    values = {column["name"]: found for column in config["columns"] if (found := all_texts(column)) is not None}
    for steps, template in templates:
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
                    code: wire.Code | None = "never-equal" if is_misspelt(text, values[name], template) else None
                    yield finding(steps, f"`{name}` is never `{text}`", advice, is_error=False, word=text, code=code)


def is_misspelt(wanted: Any, possible: Iterable[Any], template: Any) -> bool:
    """Whether a possible value differs only in case, spacing or type, and the template does not test for that too."""
    tested = [each.value for each in template.find_all(nodes.Const)]

    def plain(value: Any) -> str:
        return re.sub(r"[\s_-]", "", str(value)).casefold()

    return any(plain(each) == plain(wanted) and each not in tested for each in possible)


def all_texts(column: Json) -> list[str] | None:
    """The texts that a column can have, if those are known."""
    if column.get("sampler_type") in NUMBER_SAMPLERS and column.get("convert_to") != "str":
        return []
    if column.get("sampler_type") not in ("category", "subcategory"):
        return None
    listed = [params["values"] for params in [column["params"], *(column.get("conditional_params") or {}).values()]]
    groups = [group for each in listed for group in (each.values() if isinstance(each, dict) else [each])]
    return list(dict.fromkeys(str(value) for group in groups for value in group))


def missing_fields(
    config: Json, templates: Templates, rows: Sequence[Json], unknown: Collection[str], fixed: Collection[str] = ()
) -> Iterator[wire.Finding]:
    """Looks up each `column.field` in the rehearsed rows.

    The `unknown` columns are skipped, because their rehearsed values may lack the real fields.
    Those in `fixed` come from elsewhere, and have all their real fields.
    """
    columns = {column["name"]: column for column in config["columns"]}
    for steps, template in templates:
        names = names_given_in(template)
        names.update({name: [] for name in unknown})
        guards = [each.node for each in template.find_all(nodes.Test) if each.name in ("defined", "undefined")]
        guards += [each.node for each in template.find_all(nodes.Filter) if each.name in ("default", "d")]
        seen = [path_of(each, names) for each in guards]
        for path in (path_of(each, names) for each in template.find_all((nodes.Getattr, nodes.Getitem))):
            if path and not any(other[: len(path)] == path for other in seen):
                seen.append(path)
                yield from missing_field(
                    steps, path, rows, is_sure=path[0] in fixed or has_fixed_fields(columns.get(path[0], {}))
                )
        for comparison in template.find_all(nodes.Compare):
            path, operand = path_of(comparison.expr, names), comparison.ops[0]
            is_answer = len(path) > 1 and columns.get(path[0], {}).get("column_type") in ("llm-judge", "llm-structured")
            if is_answer and operand.op in ("eq", "ne") and isinstance(operand.expr, nodes.Const):
                yield from impossible_value(steps, path, operand.expr.value, rows, template)


def texts_as_numbers(config: Json, templates: Templates) -> Iterator[wire.Finding]:
    """Finds sums with a field in which the model may write anything. "5" would count as a number, but not "5 min"."""
    schemas = {
        each["name"]: each["output_format"] for each in config["columns"] if each["column_type"] == "llm-structured"
    }
    for steps, template in templates:
        names = names_given_in(template)
        for path in dict.fromkeys(tuple(path_of(each, names)) for each in numeric_operands(template)):
            field = answers.schema_at(schemas[path[0]], path[1:]) if path and path[0] in schemas else {}
            if field.get("type") == "string" and not {"pattern", "enum", "const"} & set(field):
                cause = f"`{format_path(path)}` may be any text, and this uses it as a number"
                advice = "give it the type `integer` or `number` in the schema"
                yield finding(steps, cause, advice, code="text-as-number", word=path[0])


def numeric_operands(template: Any) -> Iterator[Any]:
    """Yields each expression that is calculated or compared with a number. Jinja would repeat a text, or fail."""
    operations = template.find_all((nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Pow))
    pairs = [(each.left, each.right, not isinstance(each, nodes.Add | nodes.Mul)) for each in operations]
    orders = (each for each in template.find_all(nodes.Compare) if each.ops[0].op in ("gt", "gteq", "lt", "lteq"))
    pairs += [(each.expr, each.ops[0].expr, False) for each in orders]
    for left, right, needs_numbers in pairs:
        for one, other in ((left, right), (right, left)):
            if needs_numbers or (isinstance(other, nodes.Const) and isinstance(other.value, int | float)):
                yield one


def names_given_in(template: Any) -> dict[str, list[Any]]:
    """Maps each variable that the template defines to a path.

    A loop variable maps to an item of its list. Other variables are unknown, and map to an empty path.
    """
    given = [name.name for name in template.find_all(nodes.Name) if name.ctx != "load"]
    names: dict[str, list[Any]] = {name: [] for name in given}
    for loop in template.find_all(nodes.For):
        if isinstance(loop.target, nodes.Name) and given.count(loop.target.name) == 1:
            names[loop.target.name] = (path := path_of(loop.iter, names)) and [*path, 0]
    return names


def path_of(node: Any, names: dict[str, list[Any]]) -> list[Any]:
    """Returns the access path: `a`, `b` and 0 for `a.b[0]`. Any other kind of expression has an empty path."""
    if isinstance(node, nodes.Name):
        return names.get(node.name, [node.name])
    if isinstance(node, nodes.Getattr) or (isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const)):
        start = path_of(node.node, names)
        return start and [*start, node.attr if isinstance(node, nodes.Getattr) else node.arg.value]
    return []


def values_at(path: Sequence[Any], rows: Sequence[Json]) -> list[Any]:
    values = [for_templates(row.get(path[0])) for row in rows]
    for step in path[1:]:
        if isinstance(step, int):
            values = [item for each in values if isinstance(each, list) for item in each]
        else:
            values = [each.get(step) for each in values if isinstance(each, dict)]
    return [each for each in values if each is not None]


def missing_field(steps: Steps, path: list[Any], rows: Sequence[Json], *, is_sure: bool) -> Iterator[wire.Finding]:
    for depth, step in enumerate(path[1:], start=1):
        owners = values_at(path[:depth], rows)
        # An object without fields is one that the schema leaves open.
        if not owners or {} in owners or (isinstance(step, str) and any(hasattr(each, step) for each in owners)):
            return
        fields = list(dict.fromkeys(key for each in owners if isinstance(each, dict) for key in each))
        if isinstance(step, str) and step not in fields:
            cause, is_error = f"`{format_path(path[:depth])}` has no field `{step}`", is_sure
            if fields:
                advice = suggest(step, fields)
            elif all(isinstance(each, list) for each in owners):
                advice = "it is a list: take an item with `[0]`, or loop over it"
            else:
                advice, is_error = "unless it is JSON text with that field, make it an object", False
            yield finding(steps, cause, advice, is_error=is_error, word=step)
            return


def impossible_value(
    steps: Steps, path: list[Any], wanted: Any, rows: Sequence[Json], template: Any
) -> Iterator[wire.Finding]:
    """Finds a comparison that is never true. The placeholders cover all of a judge's scores and a schema's `enum`."""
    values = values_at(path, rows)
    is_score = path[2:] == ["score"] and all(
        "reasoning" in each for each in values_at(path[:2], rows) if isinstance(each, dict)
    )
    is_listed = is_score or all(isinstance(each, str) and each not in answers.TEXTS for each in values)
    if values and all(isinstance(each, dict) for each in values):
        advice = "compare one of its fields: " + ", ".join(f"`{key}`" for key in values[0])
        yield finding(
            steps, f"`{format_path(path)}` is an object, so it is never {wanted!r}", advice, code="never-equal"
        )
    elif (
        values and is_listed and wanted not in values and len(known := dict.fromkeys(map(repr, values))) < len(rows) / 2
    ):
        cause, advice = f"`{format_path(path)}` is never {wanted!r}", "use one of " + ", ".join(known)
        code: wire.Code | None = "never-equal" if is_misspelt(wanted, values, template) else None
        yield finding(steps, cause, advice, is_error=False, code=code)


def format_path(path: Sequence[Any]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def has_fixed_fields(column: Json) -> bool:
    if column.get("column_type") == "llm-structured":
        schema = json.dumps(column["output_format"])
        return not any(
            word in schema
            for word in ('Of"', '"additionalProperties": t', '"additionalProperties": {', '"patternProperties"')
        )
    return column.get("column_type") in ("llm-judge", "sampler")
