"""A form defines how a column's values are stored.

A declared form depends only on the builder, so it is the same in every shard.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from . import Json
from .inference import LARGEST_EXACT_FLOAT, InferredType, Misfit, require_64_bits, require_finite, require_unicode


@dataclass(frozen=True)
class Form:
    arrow: Callable[[], pa.DataType]
    convert: Callable[[Any], Any]
    restore: Callable[[Any], Any] | None = None

    def encode(self, value: Any) -> Any:
        """Converts the value for pyarrow. Raises `Misfit` if storing the value would change it."""
        return None if value is None else self.convert(value)

    def decode(self, value: Any) -> Any:
        """Turns a stored value back into what the column gave."""
        return value if value is None or self.restore is None else self.restore(value)


def expect(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise Misfit("does not have its declared type")
    return value


def integer(value: Any) -> int:
    # JSON Schema counts 5.0 as an integer. Above 2^53, such a float may not be what the model wrote.
    is_whole = type(value) is float and value.is_integer() and abs(value) < LARGEST_EXACT_FLOAT
    return require_64_bits(int(value) if is_whole else expect(value, int))


def number(value: Any) -> float:
    if type(expect(value, int, float)) is int and (value.bit_length() > 1023 or float(value) != value):
        raise Misfit("is an integer that a 64-bit float cannot hold exactly")
    return require_finite(float(value))


def json_text(value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise Misfit("has a number that is not finite") from None
    return require_unicode(text)


def from_json_text(value: Any) -> Any:
    """Release 0.1.0 stored such a value as it was."""
    try:
        return json.loads(value)
    except (TypeError, ValueError):
        return value


TEXT = Form(pa.string, lambda value: require_unicode(expect(value, str)))
INTEGER = Form(pa.int64, integer)
NUMBER = Form(pa.float64, number)
BOOLEAN = Form(pa.bool_, lambda value: expect(value, bool))
JSON_TEXT = Form(pa.string, json_text, from_json_text)
SCALARS = {"string": TEXT, "integer": INTEGER, "number": NUMBER, "boolean": BOOLEAN}
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def list_of(item: Form) -> Form:
    return Form(
        lambda: pa.list_(item.arrow()),
        lambda value: [part(item, each, "[]") for each in expect(value, list)],
        lambda value: [item.decode(each) for each in value],
    )


def struct_of(fields: dict[str, Form], nullable: Sequence[str] = ()) -> Form:
    def restore(value: Json) -> Json:
        # Parquet stores an absent field as null.
        present = {name: each for name, each in value.items() if each is not None or name in nullable}
        return {name: fields.get(name, TEXT).decode(each) for name, each in present.items()}

    def convert(value: Any) -> Json:
        if unknown := expect(value, dict).keys() - fields.keys():
            raise Misfit(f"has the field `{min(unknown)}`, which its schema does not declare")
        return {name: part(fields[name], each, f".{name}") for name, each in value.items()}

    return Form(lambda: pa.struct({name: form.arrow() for name, form in fields.items()}), convert, restore)


def part(form: Form, value: Any, step: str) -> Any:
    try:
        return form.encode(value)
    except Misfit as misfit:
        raise misfit.inside(step) from None


def inferred() -> Form:
    """Returns the form for a column with no declared type. The type is inferred from the values encoded so far."""
    seen = InferredType()

    def convert(value: Any) -> Any:
        value = without_numpy(value)
        seen.add(value)
        return value

    return Form(seen.arrow, convert)


def without_numpy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_numpy(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [without_numpy(each) for each in value]
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def of_schema(schema: Any, root: Json, references: tuple[str, ...] = ()) -> Form:
    """The form of what a JSON Schema allows. A part that has no single Parquet type is stored as JSON text."""
    if not isinstance(schema, dict):
        return JSON_TEXT
    choices = [*schema.get("anyOf", []), *schema.get("oneOf", []), *schema.get("allOf", [])]
    if reference := schema.get("$ref"):
        is_followed = reference not in references and "properties" not in schema
        return of_schema(resolve(reference, root), root, (*references, reference)) if is_followed else JSON_TEXT
    kinds = types_of(schema) - {"null"}
    if not kinds and choices:
        allowed = [each for each in choices if not isinstance(each, dict) or types_of(each) != {"null"}]
        forms = {of_schema(each, root, references) for each in allowed}
        if forms == {INTEGER, NUMBER} or is_decimal(allowed):
            return NUMBER
        return forms.pop() if len(forms) == 1 else JSON_TEXT
    if kinds == {"integer", "number"}:
        return NUMBER
    if kinds == {"array"} and "prefixItems" not in schema:
        return list_of(of_schema(schema.get("items"), root, references))
    if kinds == {"object"} and has_fixed_fields(schema):
        fields = {name: of_schema(each, root, references) for name, each in schema["properties"].items()}
        nullable = [name for name, each in schema["properties"].items() if allows_null(each)]
        return struct_of(fields, [*schema.get("required", []), *nullable])
    return SCALARS.get(kinds.pop(), JSON_TEXT) if len(kinds) == 1 else JSON_TEXT


def types_of(schema: Json) -> set[str]:
    if declared := schema.get("type"):
        return {declared} if isinstance(declared, str) else set(declared)
    if "enum" in schema or "const" in schema:
        return {JSON_TYPES.get(type(each), "other") for each in schema.get("enum", [schema.get("const")])}
    return {"object"} if "properties" in schema else set()


def allows_null(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    return "null" in types_of(schema) or any(map(allows_null, [*schema.get("anyOf", []), *schema.get("oneOf", [])]))


def has_fixed_fields(schema: Json) -> bool:
    """Data Designer removes undeclared fields, unless the schema explicitly allows them."""
    is_open = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
    return bool(schema.get("properties")) and not is_open


def is_decimal(choices: list[Any]) -> bool:
    """Whether this is Pydantic's schema for a `Decimal`, whose values Data Designer turns into floats."""
    by_type = {str(each.get("type")): each for each in choices if isinstance(each, dict)}
    return len(choices) == 2 and by_type.keys() == {"number", "string"} and "pattern" in by_type["string"]


def resolve(reference: str, root: Json) -> Any:
    node: Any = {"#": root}
    for step in reference.split("/"):
        node = node.get(step) if isinstance(node, dict) else None
    return node
