"""One schema for files that each inferred their own. No value is lost: what cannot be kept is an error."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from . import Fault, tables

CAST_ERRORS = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError)


class Conflict(Fault):
    """A column has values of incompatible types."""


def unify(schemas: Mapping[str, pa.Schema], first: Sequence[str] = ()) -> pa.Schema:
    """Returns one schema for all files.

    The keys of `schemas` name the files in messages. The columns in `first` come first, and the others follow in order
    of appearance.
    """
    fields: dict[str, pa.Field] = {}
    for name, schema in schemas.items():
        for field in map(without_views, schema):
            try:
                fields[field.name] = common(fields.get(field.name, field), field)
            except CAST_ERRORS:
                raise conflict(field, name, schemas) from None
    ordered = [fields[name] for name in dict.fromkeys([*first, *fields]) if name in fields]
    return pa.schema(ordered, shared_metadata(list(schemas.values())))


def joined(files: Sequence[tuple[str, Path]]) -> tuple[pa.Schema, Iterator[pa.Table]]:
    """One schema for these Parquet files, and all their rows in it. Each file has a name for messages."""
    schema = unify({name: pq.read_schema(file) for name, file in files})
    return schema, (conform(table, schema, name) for name, file in files for table in tables.read_file(file))


def shared_metadata(schemas: Sequence[pa.Schema]) -> dict[bytes, bytes]:
    """Returns the key-value pairs that all the schemas share."""
    first, *others = (schema.metadata or {} for schema in schemas)
    return {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}


def common(one: pa.Field, other: pa.Field) -> pa.Field:
    both = pa.unify_schemas([pa.schema([one]), pa.schema([other])], promote_options="permissive")
    return pa.field(one.name, both[0].type)


def without_views(field: pa.Field) -> pa.Field:
    """Polars writes text as views, whose rows pyarrow cannot select."""
    kind = field.type
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(map(without_views, kind)))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return field.with_type((pa.list_ if pa.types.is_list(kind) else pa.large_list)(without_views(kind.value_field)))
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return field.with_type(pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary())
    return field


def conflict(field: pa.Field, name: str, schemas: Mapping[str, pa.Schema]) -> Conflict:
    for other, schema in schemas.items():
        try:
            if field.name in schema.names:
                common(schema.field(field.name), field)
        except CAST_ERRORS:
            kind = schema.field(field.name).type
            return Conflict(f"the column `{field.name}` is {kind} in {other} and {field.type} in {name}")
    return Conflict(f"the column `{field.name}` is {field.type} in {name}, unlike in the files before it")


def conform(table: pa.Table, schema: pa.Schema, name: str) -> pa.Table:
    columns = []
    for field in schema:
        try:
            is_there = field.name in table.column_names
            columns.append(table[field.name].cast(field.type) if is_there else pa.nulls(len(table), field.type))
        except CAST_ERRORS as error:
            raise Conflict(f"the column `{field.name}` of {name} cannot become {field.type}: {error}") from None
    return pa.table(columns, schema=schema)
