"""Gives a condition its values. Text stays text, also if it looks like a number or is JSON.

An answer such as `42` must work in `answer | trim == gold` and in `gold in answer`, and also in `answer > 3`.
"""

import json
import operator
from collections.abc import Callable
from typing import Any

from ..engine.templates import Parsed, for_templates


class Scalar(str):
    """Text that is a JSON number, `true`, `false` or `null`. Beside a number it acts as its value."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return bool(json.loads(self))

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if is_plain(other) else bool(json.loads(self) == value_of(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Container(Parsed):
    """The list or object of a JSON text. It also equals that text."""

    def __eq__(self, other: object) -> bool:
        return bool(other == (self._text if isinstance(other, str) else json.loads(self._text)))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._text)


CONTAINERS = {kind: type(kind.__name__, (Container, kind), {}) for kind in (list, dict)}


def operand(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: operand(each) for key, each in value.items()}
    if isinstance(value, list):
        return [operand(each) for each in value]
    if not isinstance(for_templates(value), Parsed):
        return value
    if type(parsed := json.loads(value)) not in CONTAINERS:
        return Scalar(value)
    container = CONTAINERS[type(parsed)](operand(parsed))
    container._text = value
    return container


def is_plain(value: object) -> bool:
    return type(value) is str


def value_of(value: Any) -> Any:
    return json.loads(value) if isinstance(value, Scalar) else value


def calculating(function: Callable[[Any, Any], Any], *, is_reflected: bool = False) -> Callable[[Scalar, Any], Any]:
    def method(own: Scalar, other: Any) -> Any:
        pair = (str(own), other) if is_plain(other) else (json.loads(own), value_of(other))
        return function(*reversed(pair)) if is_reflected else function(*pair)

    return method


for name in ("lt", "le", "gt", "ge", "add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    setattr(Scalar, f"__{name}__", calculating(getattr(operator, name)))
    setattr(Scalar, f"__r{name}__", calculating(getattr(operator, name), is_reflected=True))
