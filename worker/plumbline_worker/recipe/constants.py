"""Finds the values that a recipe would use if it were run without options, by reading its text."""

import ast
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
CONVERSIONS = ("str", "Path", "resolve", "absolute", "expanduser", "abspath")


class Unknown(Exception):
    """Only running the code would give the value."""


def calls_of(tree: ast.AST, name: str) -> Iterator[ast.Call]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.Call) and last_name(node.func) == name)


def keywords(tree: ast.AST, name: str) -> Iterator[ast.expr]:
    return (node.value for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg == name)


def last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


class Constants:
    def __init__(self, tree: ast.Module, file_name: str) -> None:
        self.assigned: dict[str, list[ast.expr]] = {"__file__": [ast.Constant(f"./{file_name}")]}
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        self.assigned.setdefault(target.id, []).append(node.value)
        self.options = dict(option for call in calls_of(tree, "add_argument") for option in default_of(call))

    def first(self, nodes: Iterable[ast.expr], kind: type[T]) -> T | None:
        return next((each for each in map(self.value_or_unknown, nodes) if isinstance(each, kind)), None)

    def value_or_unknown(self, node: ast.expr | None) -> Any:
        with suppress(Unknown, RecursionError, TypeError, ValueError):
            return json.loads(json.dumps(self.value(node), allow_nan=False))
        return Unknown

    def value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Name(id=name) if len(self.assigned.get(name, [])) == 1:
                return self.value(self.assigned[name][0])
            case ast.Attribute(value=ast.Name(id="sys"), attr="executable"):
                return "python3"
            case ast.Attribute(value=ast.Name(id="args"), attr=name) if name in self.options:
                return self.value(self.options[name])
            case ast.Attribute(value=owner, attr=name) if name.isupper() and last_name(owner)[:1].isupper():
                return name.lower()  # A member of an enum, as Data Designer names them.
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [self.value(each) for each in items]
            case ast.IfExp(test=test, body=chosen, orelse=other):
                return self.value(chosen if self.value(test) else other)
            case ast.Call(func=function, args=[only], keywords=[]) if last_name(function) in CONVERSIONS:
                return self.value(only)
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=[]) if name in CONVERSIONS:
                return self.value(owner)
            case None:
                raise Unknown
        return ast.literal_eval(node)


def default_of(call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
    """The name of an `argparse` option with its default, unless it must be given."""
    settings = {each.arg: each.value for each in call.keywords}
    flags = [str(each.value) for each in call.args if isinstance(each, ast.Constant)]
    name = next((flag[2:].replace("-", "_") for flag in flags if flag.startswith("--")), None)
    if name and not {"required", "dest"} & set(settings):
        action = getattr(settings.get("action"), "value", "")
        yield name, settings.get("default", ast.Constant({"store_true": False, "store_false": True}.get(action)))
