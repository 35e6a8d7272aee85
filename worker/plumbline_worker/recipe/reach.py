"""Follows a function to all the code and values that it can reach, without calling it.

The digest of those values pins what a recipe has read while it loaded, however it has read it. The code shows whether
the function may read more in a job.
"""

import copyreg
import dis
import hashlib
import logging
import os
import random
import re
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import resolve_name
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from . import libraries
from .modules import is_local

# Random generators, locks and the like. Their state differs in each process, and is no input.
STATE_MODULES = re.compile(r"(numpy\.random|faker|_thread|threading|asyncio|concurrent|weakref|rich|tqdm)(\..*)?")
STATE_TYPES = (random.Random, logging.Logger, type(os.environ))
ENVIRONMENT = ("environ", "getenv")


class Reach:
    """`package` is followed like the user's own code. The values of the variables `secrets` stay out of the digest."""

    def __init__(self, root: Any, secrets: Sequence[str] = (), package: str = "") -> None:
        self.outside: list[str] = []  # The names by which the code may read something in a job.
        self.variables: set[str] = set()  # Those that it reads in a job.
        self.package = package
        self.secrets = sorted(filter(None, (os.environ.get(name, "").strip() for name in secrets)), key=len)[::-1]
        self.hash = hashlib.sha256()
        self.seen: dict[int, tuple[int, Any]] = {}  # It keeps each object alive, so that no other gets its id.
        self.scanned: set[str] = set()
        self.latest = type(root).__name__  # The name that is being followed.
        try:
            self.add(root)
        except Exception:  # An object of the user's may do anything when it is taken apart.
            self.outside.append(self.latest)

    def doubt(self, known_variables: Collection[str]) -> str | None:
        """Why the result may depend on something that has no pin."""
        if self.outside:
            return f"uses `{self.outside[0]}`"
        unknown = self.variables.difference(known_variables)
        return f"reads the variable `{min(unknown)}`" if unknown else None

    def note(self, kind: str, content: object = "") -> None:
        data = content if isinstance(content, bytes) else str(content).encode(errors="backslashreplace")
        self.hash.update(f"{kind} {len(data)} ".encode())
        self.hash.update(data)

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind is str:
            for secret in self.secrets:
                value = value.replace(secret, "${secret}")
            self.note("str", value)
        elif value is None or kind in (bool, float, complex, bytes):
            self.note(kind.__name__, value)
        elif kind is int:
            self.note("int", hex(value))
        elif kind in (tuple, frozenset):
            self.add_items(kind.__name__, value if kind is tuple else sorted(value, key=repr))
        elif is_our_wrapper(value):  # Whether the engine has set it up yet must not change the digest.
            self.add(value.__wrapped__)
        elif id(value) in self.seen:
            self.note("again", self.seen[id(value)][0])
        else:
            self.seen[id(value)] = len(self.seen), value
            self.add_object(value)

    def add_items(self, kind: str, items: Collection[Any]) -> None:
        self.note(kind, len(items))
        for item in items:
            self.add(item)

    def add_object(self, value: Any) -> None:
        kind = type(value)
        if kind in (list, set):
            self.add_items(kind.__name__, value if kind is list else sorted(value, key=repr))
        elif kind in (dict, MappingProxyType):
            self.add_items("dict", list(value.items()))
        elif kind is bytearray:
            self.add(bytes(value))
        elif isinstance(value, ModuleType):
            self.add_module(value, [name for name in vars(value) if not name.startswith("__")])
        elif isinstance(value, FunctionType):
            self.add_function(value)
        elif isinstance(value, MethodType):
            self.add((value.__func__, value.__self__))
        elif isinstance(value, type):
            self.add_class(value)
        elif isinstance(value, property):
            self.add((value.fget, value.fset))
        elif isinstance(value, cached_property):
            self.add(value.func)
        elif isinstance(value, staticmethod | classmethod):
            self.add(value.__func__)
        elif isinstance(value, STATE_TYPES) or STATE_MODULES.fullmatch(kind.__module__):
            self.note("state", kind.__name__)
        elif "_cython_" in kind.__module__ or self.is_own(kind.__module__) or self.use(kind.__module__):
            self.add_instance(value)

    def add_instance(self, value: Any) -> None:
        """Takes the object apart as `pickle` would."""
        if value is sys.stdout or value is sys.stderr or type(value).__name__.endswith("_descriptor"):
            return
        try:
            parts = reduced(value)
        except Exception:
            self.outside.append(type(value).__name__)
            return
        if isinstance(parts, str):  # A function in C, or a cache around a function.
            if not self.is_own(module := getattr(value, "__module__", None) or "builtins"):
                self.use(module, parts)
            self.add(getattr(value, "__wrapped__", None))
        else:
            if type(value).__name__ == "builtin_function_or_method":
                self.use("builtins", value.__name__)
            self.add(
                tuple(
                    list(each) if index > 2 and isinstance(each, Iterator) else each for index, each in enumerate(parts)
                )
            )

    def add_class(self, kind: type) -> None:
        if not self.is_own(kind.__module__):
            self.use(kind.__module__, kind.__name__)
            return
        members = {
            name: value
            for name, value in vars(kind).items()
            if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
        }
        fields = re.sub(r" at 0x\w+", "", repr(vars(kind).get("__pydantic_fields__")))
        self.add((kind.__qualname__, kind.__bases__, members, fields))

    def add_function(self, function: FunctionType) -> None:
        module = function.__globals__.get("__name__", "")
        cells = [each.cell_contents for each in function.__closure__ or [] if is_filled(each)]
        # Code without a module was made at run time, as a compiled template is.
        if module in sys.modules and not self.is_own(module):
            self.use(module, function.__name__)
            self.add(
                (getattr(function, "__wrapped__", None), [each for each in cells if isinstance(each, FunctionType)])
            )
            return
        self.add((function.__defaults__, function.__kwdefaults__, vars(function), cells))
        self.add_code(function.__code__, function.__globals__)

    def add_code(self, outer: CodeType, scope: Mapping[str, Any]) -> None:
        codes = list(nested(outer))
        names = list(dict.fromkeys(name for code in codes for name in code.co_names))
        for code in codes:
            self.add(tuple(each for each in code.co_consts if isinstance(each, str)))
            steps = [each for each in dis.get_instructions(code) if each.opname not in ("EXTENDED_ARG", "PUSH_NULL")]
            for index, step in enumerate(steps):
                name = step.argval
                if step.opname == "IMPORT_NAME":
                    level, members = steps[index - 2].argval, steps[index - 1].argval
                    base = resolve_name("." * level + name, scope.get("__package__")) if level else name
                    for each in [base, *(f"{base}.{member}" for member in members or [])]:
                        self.add_import(each, names)
                elif step.opcode not in dis.hasname or step.opname.startswith(("STORE_", "DELETE_")):
                    continue
                elif name in ENVIRONMENT:
                    self.add_variable(steps[index + 1 :])
                elif step.opname == "LOAD_GLOBAL" and name in scope:
                    self.add_member(name, scope[name], names)
                elif libraries.READING.fullmatch(name) and not (name == "walk" and "ast" in names):
                    self.outside.append(name)

    def add_variable(self, following: Sequence[dis.Instruction]) -> None:
        step = next(each for each in following if each.argval != "get")
        if step.opname == "LOAD_CONST" and isinstance(step.argval, str):
            self.variables.add(step.argval)
        else:
            self.outside.append("environ")

    def add_member(self, name: str, value: Any, names: Sequence[str]) -> None:
        """Of a module, code reaches only the members that it names."""
        self.latest = name
        self.note("name", name)
        if isinstance(value, ModuleType) and "getattr" not in names:
            self.add_module(value, names)
        elif value is os.environ or value is os.getenv:
            self.outside.append(name)
        else:
            self.add(value)

    def add_module(self, module: ModuleType, names: Sequence[str]) -> None:
        is_followed = self.is_own(module.__name__) or module.__name__ == "urllib"
        if is_followed or self.use(module.__name__):
            for name in (each for each in names if is_followed and each in vars(module)):
                self.add_member(name, vars(module)[name], [each for each in names if each != name])

    def add_import(self, name: str, names: Sequence[str]) -> None:
        """A module of the user's that is not loaded yet will run in the job, so all its code counts."""
        for spec in specs_of(name):
            if not self.is_own_spec(spec):
                self.use(name)
                return
            if spec.name in sys.modules:
                self.add_module(sys.modules[spec.name], names)
            elif spec.name not in self.scanned and isinstance(spec.loader, SourceFileLoader):
                self.scanned.add(spec.name)
                if code := spec.loader.get_code(spec.name):
                    self.add_code(code, {"__package__": spec.parent})

    def use(self, module: str, name: str = "") -> bool:
        """Notes a library's module, or a member of one. Returns whether it only computes."""
        self.note("library", f"{module} {name}")
        if not libraries.only_computes(module):
            self.outside.append(module.partition(".")[0].lstrip("_"))
        elif libraries.READING.fullmatch(name):
            self.outside.append(name)
        return libraries.only_computes(module)

    def is_own(self, module: str) -> bool:
        spec = getattr(sys.modules.get(module), "__spec__", None)
        return spec is not None and self.is_own_spec(spec)

    def is_own_spec(self, spec: ModuleSpec) -> bool:
        package = spec.name.partition(".")[0]
        if package == self.package:
            return True
        if spec.origin is None:
            return package != "data_designer" and all(map(is_local, spec.submodule_search_locations or []))
        return package != "data_designer" and spec.origin.endswith(".py") and is_local(spec.origin)


def is_our_wrapper(value: Any) -> bool:
    is_wrapper = isinstance(value, FunctionType) and hasattr(value, "__wrapped__")
    return is_wrapper and value.__globals__.get("__name__", "").startswith("plumbline_worker.")


def reduced(value: Any) -> Any:
    special = copyreg.dispatch_table.get(type(value))
    return special(value) if special else value.__reduce_ex__(4)


def is_filled(cell: CellType) -> bool:
    return cell != CellType()


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def specs_of(name: str) -> Iterator[ModuleSpec]:
    """Of the module and the packages above it, outermost first. Unlike `find_spec`, it runs none of them."""
    parts, search = name.split("."), None
    for length in range(1, len(parts) + 1):
        prefix = ".".join(parts[:length])
        found = (finder.find_spec(prefix, search) for finder in sys.meta_path)
        spec = getattr(sys.modules.get(prefix), "__spec__", None) or next(filter(None, found), None)
        if spec:
            yield spec
        if spec is None or (search := spec.submodule_search_locations) is None:
            return


def digest(parts: Mapping[str, Any], readers: Sequence[Any], secrets: Sequence[str]) -> str:
    """Leaves out the parts that may read more in a job. They are never reused, and their values may be the node's."""
    reaches = [each for part in parts.values() if not (each := Reach(part, secrets)).outside]
    reaches += [Reach(type(reader), secrets) for reader in readers]
    return hashlib.sha256(b"".join(each.hash.digest() for each in reaches)).hexdigest()
