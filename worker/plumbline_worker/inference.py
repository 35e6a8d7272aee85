"""Finds the Arrow type that stores Python values exactly. pyarrow's own inference may round or convert them."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa

LARGEST_EXACT_FLOAT = 2**53
MAX_FIELDS = 200  # A struct stores every field in every row, so an object with more keys becomes a map.
KINDS = {str: "text", int: "a number", float: "a number", bool: "true or false", list: "a list", dict: "an object"}


class Misfit(Exception):
    """A value cannot be stored unchanged. `path` locates the part of the value that does not fit."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason)
        self.reason, self.path = reason, path

    def inside(self, step: str) -> "Misfit":
        return Misfit(self.reason, step + self.path)

    def about(self, name: str) -> str:
        return f"`{(name + self.path).removeprefix('.')}` {self.reason}"


class InferredType:
    """A type that widens to fit each added value. Raises `Misfit` if no type fits all the values."""

    def __init__(self) -> None:
        self.kind: type | None = None
        self.parts: dict[str, InferredType] = {}  # An object's fields, or a list's items under "".
        self.has_large_integer = False
        self.other = pa.null()  # For a kind that JSON does not have, such as a date.

    def add(self, value: Any) -> None:
        if value is None:
            return
        kind = type(value)
        if kind is str:
            require_unicode(value)
        elif kind is int and abs(value) > LARGEST_EXACT_FLOAT:
            require_64_bits(value)
            if self.kind is float:
                raise Misfit("is an integer too large to be stored exactly beside fractions")
            self.has_large_integer = True
        if kind is not self.kind:
            self.widen(kind)
        if kind is dict:
            for key, each in value.items():
                if key not in self.parts and not isinstance(key, str):
                    raise Misfit("has a key that is not text")
                self.add_part(key, each)
        elif kind is list:
            for each in value:
                self.add_part("", each)
        elif kind not in KINDS:
            self.add_other(value)

    def widen(self, kind: type) -> None:
        if self.kind is None:
            self.kind = kind
        elif {kind, self.kind} != {int, float}:
            raise Misfit(f"is {describe(kind)}, but it was {describe(self.kind)} before")
        elif self.has_large_integer:
            raise Misfit("is a fraction, but it was an integer too large for a float before")
        else:
            self.kind = float

    def add_part(self, key: str, value: Any) -> None:
        try:
            if key not in self.parts:
                self.parts[require_unicode(key)] = InferredType()
            self.parts[key].add(value)
        except Misfit as misfit:
            raise misfit.inside("[]" if self.kind is list else f".{key}") from None

    def add_other(self, value: Any) -> None:
        shared = None
        with suppress(pa.ArrowException):
            shared = shared_type([self.other, pa.scalar(value).type])
        if shared is None:
            raise Misfit(f"is {describe(type(value))} that Parquet cannot hold")
        self.other = shared

    def arrow(self, *, is_final: bool = False) -> pa.DataType:
        """`is_final` means that no more values will be added, so the type need not fit later values."""
        if self.kind is list:
            return pa.list_(self.parts.get("", InferredType()).arrow(is_final=is_final))
        if self.kind is dict:
            fields = {key: part.arrow(is_final=is_final) for key, part in self.parts.items()}
            if is_final and len(fields) > MAX_FIELDS and (shared := shared_type(fields.values())) is not None:
                return pa.map_(pa.string(), shared)
            # Parquet has no struct without fields.
            return pa.struct(fields) if fields else pa.map_(pa.string(), pa.string())
        scalars: dict[type | None, Any] = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
        return scalars.get(self.kind, self.other)


def shared_type(types: Iterable[pa.DataType]) -> pa.DataType | None:
    try:
        return pa.unify_schemas([pa.schema({"": each}) for each in dict.fromkeys(types)], promote_options="permissive")[
            0
        ].type
    except pa.ArrowException:
        return None


def describe(kind: type) -> str:
    return KINDS.get(kind, f"a `{kind.__name__}`")


def require_unicode(text: str) -> str:
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        raise Misfit("has half of a UTF-16 surrogate pair, which is not a valid character") from None
    return text


def require_64_bits(number: int) -> int:
    if not -(2**63) <= number < 2**63:
        raise Misfit("is an integer that does not fit in 64 bits")
    return number


def require_finite(number: float) -> float:
    if not math.isfinite(number):
        raise Misfit("is not a finite number")
    return number
