"""Placeholder model answers, and checks for a schema that no answer could satisfy."""

import difflib
import json
from collections.abc import Iterator, Sequence
from typing import Any

import jsonschema

from .. import Json, wire
from .findings import Steps, finding, suggest

# Later columns may read an answer as a sentence, a number or a list, so each is tried.
TEXTS = ("A stand-in answer.", "1", '["A stand-in answer."]')
ONE_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
MAX_DEPTH = 8
TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
PYTHON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}
KEYWORDS = (*jsonschema.Draft202012Validator.VALIDATORS, "default", "definitions", "description", "examples", "title")


def text_for(column: Any, schema: str | None, variant: int) -> str:
    """Returns a placeholder answer. Each `variant` picks different options where the schema offers a choice."""
    if schema:
        root = json.loads(schema)
        return f"```json\n{json.dumps(value_of(root, root, variant))}\n```"
    text = TEXTS[variant % len(TEXTS)]
    return f"```{column.code_lang.partition(':')[0]}\n{text}\n```" if column.column_type == "llm-code" else text


def vectors(input_texts: Sequence[str], *_: Any, **__: Any) -> list[list[float]]:
    return [[0.5, 0.5] for _ in input_texts]


def images(*_: Any, **__: Any) -> list[str]:
    return [ONE_PIXEL]


def parse_json(text: str) -> Any:
    """Reads a structured column's placeholder, as `text_for` wrote it."""
    return json.loads(text.removeprefix("```json").removesuffix("```"))


def value_of(schema: Any, root: Json, variant: int, depth: int = 0) -> Any:
    """Returns a placeholder value with every optional field. The value may violate a pattern or a limit."""
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return None
    if "$ref" in schema:
        return value_of(target_of(schema["$ref"], root), root, variant, depth + 1)
    if options := [schema["const"]] if "const" in schema else schema.get("enum"):
        return options[variant % len(options)]
    if parts := schema.get("allOf"):
        values = [value_of(each, root, variant, depth) for each in [*parts, {**schema, "allOf": None}]]
        return {key: each[key] for each in values if isinstance(each, dict) for key in each} or values[0]
    if "properties" not in schema and (branches := schema.get("anyOf") or schema.get("oneOf")):
        return value_of(branches[variant % len(branches)], root, variant, depth)
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match kind[variant % len(kind)] if isinstance(kind, list) else kind:
        case "object":
            return {key: value_of(each, root, variant, depth + 1) for key, each in schema.get("properties", {}).items()}
        case "array":
            return [value_of(schema.get("items", {}), root, variant, depth + 1)] * min(schema.get("minItems") or 3, 16)
        case "integer" | "number":
            return schema.get("minimum") or min(schema.get("maximum", 1), 1)
        case "boolean":
            return variant % 2 == 0
        case "string":
            return TEXTS[variant % 2]
    return None


def target_of(reference: str, root: Json) -> Any:
    node: Any = root
    for step in reference.split("/")[1:]:
        node = node.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(node, dict) else None
    return node


def schema_at(root: Json, path: Sequence[Any]) -> Json:
    """The schema of the value at this path of an answer. Empty where the schema does not simply say."""
    schema: Any = root
    for step in (None, *path):
        if step is not None:
            fields = schema.get("properties")
            schema = schema.get("items") if isinstance(step, int) else isinstance(fields, dict) and fields.get(step)
        if isinstance(schema, dict) and "$ref" in schema:
            schema = target_of(str(schema["$ref"]), root)
        if not isinstance(schema, dict):
            return {}
    return dict(schema)


def schema_findings(config: Json) -> Iterator[wire.Finding]:
    for index, column in enumerate(config["columns"]):
        if column["column_type"] == "llm-structured":
            for steps, schema in parts_of(column["output_format"], ["columns", index, "output_format"]):
                yield from part_findings(schema, steps, column["output_format"])


def parts_of(schema: Any, steps: Steps) -> Iterator[tuple[Steps, Json]]:
    if not isinstance(schema, dict):
        return
    yield steps, schema
    for key, value in schema.items():
        if key in ("items", "additionalProperties"):
            yield from parts_of(value, [*steps, key])
        elif key in ("properties", "$defs", "definitions") and isinstance(value, dict):
            for name, part in value.items():
                yield from parts_of(part, [*steps, key, name])
        elif key in ("allOf", "anyOf", "oneOf", "prefixItems") and isinstance(value, list):
            for position, part in enumerate(value):
                yield from parts_of(part, [*steps, key, position])


def part_findings(schema: Json, steps: Steps, root: Json) -> Iterator[wire.Finding]:
    kinds = schema.get("type", [])
    for kind in (kind for kind in (kinds if isinstance(kinds, list) else [kinds]) if kind not in TYPES):
        advice = suggest(PYTHON_TYPES.get(str(kind), str(kind)), TYPES) if kind else 'write `"null"`, in quotes'
        yield finding([*steps, "type"], f"JSON Schema has no type `{kind or 'null'}`", advice)
    if str(schema.get("$ref")).startswith("#/") and target_of(schema["$ref"], root) is None:
        yield finding([*steps, "$ref"], f"the schema has no `{schema['$ref']}`", "define it there, or correct the name")
    fields, required = schema.get("properties"), schema.get("required")
    is_closed = not {"additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"} & set(schema)
    if (
        isinstance(fields, dict)
        and isinstance(required, list)
        and (is_closed or schema.get("additionalProperties") is False)
    ):
        for position, name in ((position, name) for position, name in enumerate(required) if str(name) not in fields):
            cause = f"`{name}` is required, but Data Designer removes what is not under `properties`"
            yield finding([*steps, "required", position], cause, suggest(str(name), list(map(str, fields))))
    for key in (key for key in schema if key not in KEYWORDS):
        for meant in difflib.get_close_matches(str(key), KEYWORDS, n=1, cutoff=0.8):
            cause = f"JSON Schema has no keyword `{key}`, so it is ignored"
            yield finding([*steps, key], cause, f"did you mean `{meant}`?", is_error=False)
    meta = jsonschema.Draft202012Validator(jsonschema.Draft202012Validator.META_SCHEMA)
    for error in meta.iter_errors({key: value for key, value in schema.items() if key != "type"}):
        # Nested schemas are checked separately, unless they are not objects at all.
        if len(error.path) == 1 or (len(error.path) == 2 and error.path[0] == "properties"):
            is_error = error.path[0] in ("properties", "items", "enum")
            yield finding([*steps, *error.path], f"this is not valid JSON Schema: {error.message}", is_error=is_error)
            break
