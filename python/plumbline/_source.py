"""Writes a notebook's functions and classes as a module, with the helpers and plain values that they use."""

import ast
import dataclasses
import datetime
import decimal
import dis
import enum
import functools
import inspect
import linecache
import os
import pathlib
import re
import sys
import sysconfig
import typing
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType, UnionType
from typing import Any

from ._errors import RefusedError

SECRET_NAME = re.compile(r"(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_\d+)?$")
MIN_SECRET_LENGTH = 8
PLAIN = (type(None), bool, int, str, bytes, range)
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Module:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.folders = {os.getcwd()}  # Those that have the user's own modules.
        self.statements: list[str] = []
        self.late: list[str] = []  # The names of functions that call themselves.
        self.globals: dict[str, Any] = {}
        self.written: dict[int, str] = {}  # By the identity of a function.

    def text(self) -> str:
        paths = [f"import sys; sys.path.append({folder!r})" for folder in sorted(self.folders)]
        return "\n\n".join(["\n".join([*paths, *sorted(self.imports)]), *self.statements, *self.late]) + "\n\n"

    def expression(self, value: Any, name: str) -> str:
        """Code that gives the value again. `name` is what the user knows it by."""

        def each(items: Any) -> str:
            return "".join(f"{self.expression(item, name)}, " for item in items)

        def constructed(constructor: str, fields: Iterable[str]) -> str:
            settings = ", ".join(f"{field}={self.expression(getattr(value, field), name)}" for field in fields)
            return f"{self.expression(type(value), name)}{constructor}({settings})"

        kind = type(value)
        if kind is str and (variable := secret_variable(value)):
            before, _, after = value.partition(os.environ[variable])
            return f'"".join([{each([before])}{self.imported(os)}.environ[{variable!r}], {each([after])}])'
        if value is Ellipsis or value is type(None):
            return "..." if value is Ellipsis else "type(None)"
        if (origin := typing.get_origin(value)) and typing.get_args(value):
            generic = f"{self.imported(typing)}.Union" if origin is UnionType else self.expression(origin, name)
            return f"{generic}[{each(typing.get_args(value))}]"
        if kind in PLAIN:
            return repr(value)
        if kind is float:
            return f"float({str(value)!r})"
        if kind in (list, tuple):
            return f"[{each(value)}]" if kind is list else f"({each(value)})"
        if kind in (set, frozenset):
            return f"{kind.__name__}([{each(sorted(value, key=repr))}])"
        if kind is dict:
            pairs = (f"{self.expression(key, name)}: {self.expression(item, name)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, enum.Enum):
            return f"{self.expression(kind, name)}[{value.name!r}]"
        if isinstance(value, pathlib.PurePath | decimal.Decimal):
            return f"{self.expression(kind, name)}({str(value)!r})"
        if kind in (datetime.date, datetime.datetime):
            return f"{self.expression(kind, name)}.fromisoformat({value.isoformat()!r})"
        if kind is re.Pattern:
            return f"{self.imported(re)}.compile({value.pattern!r}, {value.flags})"
        if kind is functools.partial:
            parts = each([value.func, *value.args]) + "**" + self.expression(value.keywords, name)
            return f"{self.imported(functools)}.partial({parts})"
        if isinstance(value, ModuleType) and value.__name__ != "__main__":
            return self.imported(value)
        if not isinstance(value, type) and hasattr(value, "model_fields_set"):
            return constructed(".model_construct", [*kind.model_fields, *(value.model_extra or ())])
        if not isinstance(value, type) and dataclasses.is_dataclass(value):
            return constructed("", (field.name for field in dataclasses.fields(value) if field.init))
        return self.definition(value, name)

    def definition(self, value: Any, name: str) -> str:
        # A function such as `random.random` is a method of a hidden object.
        owner = getattr(value, "__module__", None) or type(getattr(value, "__self__", None)).__module__
        home, title = sys.modules.get(owner), getattr(value, "__name__", None)
        is_listed = title is not None and getattr(home, title, None) is value
        if home and is_listed and home.__name__ != "__main__":
            return f"{self.imported(home)}.{title}"
        if isinstance(value, type) and is_listed:
            return self.bind(value.__name__, vars(home))
        if hasattr(value, "custom_column_metadata"):
            decorator = f"{self.imported(sys.modules['data_designer.config'])}.custom_column_generator"
            inner = self.function(value.__wrapped__, name)
            return f"{decorator}(**{self.expression(value.custom_column_metadata, name)})({inner})"
        return self.function(value, name)

    def imported(self, module: ModuleType) -> str:
        alias = "module_" + module.__name__.replace(".", "__")
        self.imports.add(f"import {module.__name__} as {alias}")
        top = sys.modules[module.__name__.partition(".")[0]]
        for place in map(pathlib.Path, getattr(top, "__path__", None) or [getattr(top, "__file__", None) or ""]):
            is_installed = place.is_relative_to(sysconfig.get_path("stdlib")) or "-packages/" in str(place)
            if place.is_absolute() and not is_installed:
                self.folders.add(str(place.parent))
        return alias

    def function(self, value: Any, name: str) -> str:
        """Each function is made by a function of its own, which gives it the variables that it has captured."""
        function = inspect.unwrap(value)
        if not isinstance(function, FunctionType) or inspect.ismethod(value):
            raise cannot_travel(name, f"its type is `{type(value).__name__}`")
        if id(value) not in self.written:
            self.written[id(value)] = maker = f"make_{function.__name__.strip('<>')}_{len(self.written)}"
            node = self.with_defaults(source_of(function, name), function)
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            captured = {variable: cell.cell_contents for variable, cell in cells}
            lines = [f"{key} = {self.expression(each, key)}" for key, each in captured.items() if each is not value]
            self.bind_all(node, function.__globals__, set(captured))
            result = node if isinstance(node, ast.Lambda) else ast.Name(node.name)
            outer = ast.parse(f"@{self.imported(functools)}.cache\ndef {maker}(): pass").body[0]
            assert isinstance(outer, ast.FunctionDef)
            inner = [] if isinstance(node, ast.Lambda) else [node]
            outer.body = [*ast.parse("\n".join(lines)).body, *inner, ast.Return(result)]
            self.statements.append(ast.unparse(outer))
        return f"{self.written[id(value)]}()"

    def with_defaults(self, node: Definition, function: FunctionType) -> Definition:
        """A default is the value that it had when the function was defined."""

        def parsed(value: Any) -> ast.expr:
            return ast.parse(self.expression(value, f"a default of {function.__name__}"), mode="eval").body

        named = function.__kwdefaults__ or {}
        node.args.defaults = [parsed(each) for each in function.__defaults__ or ()]
        node.args.kw_defaults = [
            parsed(named[each.arg]) if each.arg in named else None for each in node.args.kwonlyargs
        ]
        if not isinstance(node, ast.Lambda):
            node.decorator_list = [it for it in node.decorator_list if "custom_column_generator" not in ast.unparse(it)]
        return node

    def bind_all(self, node: ast.AST, namespace: dict[str, Any], captured: set[str]) -> None:
        for name in global_names(compile(ast.unparse(node), "", "exec", dont_inherit=True)):
            if name in namespace and name not in captured and not name.startswith("__"):
                self.bind(name, namespace)
        # After `import xml.dom.minidom`, the notebook has only the name `xml`.
        for dotted in (ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.Attribute)):
            first, _, rest = dotted.partition(".")
            if isinstance(top := namespace.get(first), ModuleType) and f"{top.__name__}.{rest}" in sys.modules:
                self.imports.add(f"import {top.__name__}.{rest} as _")

    def bind(self, name: str, namespace: dict[str, Any]) -> str:
        value = namespace[name]
        if self.globals.get(name, value) is not value:
            raise cannot_travel(name, "the notebook and a module each have their own value of that name")
        if name not in self.globals:
            self.globals[name] = value
            if isinstance(value, type) and value.__module__ == "__main__" and value.__name__ == name:
                node = class_source(name, namespace)
                self.bind_all(node, namespace, set())
                self.statements.append(ast.unparse(node))
                for key, each in vars(value).items() if type(value) is type else ():
                    if not key.startswith("__") and type(each) in (*PLAIN, float, list, tuple, set, dict):
                        self.statements.append(f"{name}.{key} = {self.expression(each, key)}")  # It may have changed.
            elif callable(value) and id(value) in self.written and not self.is_defined(value):
                self.late.append(f"{name} = {self.written[id(value)]}()")
            else:
                self.statements.append(f"{name} = {self.expression(value, name)}")
        return name

    def is_defined(self, function: Any) -> bool:
        return any(f"def {self.written[id(function)]}(" in each for each in self.statements)


def global_names(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from global_names(inner)


def source_of(function: FunctionType, name: str) -> Definition:
    code = function.__code__
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, Definition)
        and getattr(node, "name", "<lambda>") == code.co_name
        and min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) == code.co_firstlineno
    ]
    if len(found) != 1:
        cause = "another lambda is on its line" if found else "Python has not kept its source"
        raise cannot_travel(name if code.co_name == "<lambda>" else code.co_name, cause)
    return found[0]


def class_source(name: str, namespace: dict[str, Any]) -> ast.ClassDef:
    """Python keeps no source of a notebook's classes, but IPython keeps the cells, in `In`."""
    for cell in reversed(namespace.get("In") or ["".join(linecache.getlines(namespace.get("__file__", "")))]):
        try:
            nodes = [each for each in ast.walk(ast.parse(cell)) if isinstance(each, ast.ClassDef) and each.name == name]
        except SyntaxError:
            continue
        if nodes:
            return nodes[-1]
    raise cannot_travel(name, "Python has not kept its source")


def secret_variable(text: str) -> str | None:
    names = (name for name, value in sorted(os.environ.items()) if is_secret(name, value) and value in text)
    return next(names, None)


def is_secret(variable: str, value: str) -> bool:
    return len(value) >= MIN_SECRET_LENGTH and not value.startswith("/") and bool(SECRET_NAME.search(variable))


def cannot_travel(name: str, cause: str) -> RefusedError:
    advice = "make it inside the function that uses it, or in a module that the notebook imports"
    return RefusedError(f"`{name}` cannot be copied to the jobs: {cause}; {advice}")
