"""Finds a recipe's own modules, and imports the run's copies of them in a job."""

import ast
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from .. import Json
from . import libraries

NOT_LOCAL = tuple(
    os.path.join(resolve(folder), "")
    for folder in (sysconfig.get_path("stdlib"), os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    for resolve in (os.path.abspath, os.path.realpath)
)
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


def is_local(path: str) -> bool:
    """Whether a file is the user's own, and not part of Python, of an installed package or of Plumbline."""
    return os.path.isabs(path) and not path.startswith(NOT_LOCAL) and PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))


class Copy(SourceFileLoader):
    """Runs a copy under the original's path, so that `__file__` still leads to the data beside it."""

    after_import: Callable[[], None] | None = None
    depth = 0  # Of the imports that are under way.

    def __init__(self, name: str, original: str, copy: str) -> None:
        super().__init__(name, original)
        self.copy = copy

    def exec_module(self, module: ModuleType) -> None:
        Copy.depth += 1
        try:
            super().exec_module(module)
        finally:
            Copy.depth -= 1
        if Copy.after_import and not Copy.depth:
            Copy.after_import()

    def get_code(self, _: str) -> CodeType:
        return compile(Path(self.copy).read_bytes(), self.path, "exec", dont_inherit=True)


class Copies:
    """An import finder. Each module has its original `path` and the path of its `copy`."""

    def __init__(self, modules: Json) -> None:
        self.modules = modules

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if module := self.modules.get(name):
            # A package has no search path, so a module that was not copied is never taken from the original folder.
            search: list[str] | None = [] if module["path"].endswith("/__init__.py") else None
            loader = Copy(name, module["path"], module["copy"])
            spec = spec_from_file_location(name, module["path"], loader=loader)
            if spec:
                spec.submodule_search_locations = search
            return spec
        is_namespace = any(each.startswith(name + ".") for each in self.modules)
        return ModuleSpec(name, None, is_package=True) if is_namespace else None


def use_copies(modules: Json) -> None:
    sys.meta_path.insert(0, Copies(modules))


def add_main(file: Path) -> str:
    """Makes the recipe and its neighbours importable, as `python recipe.py` does. Returns the recipe's module name."""
    name = file.stem.replace(".", "_")
    found = PathFinder.find_spec(name)
    if name in sys.modules or name in sys.stdlib_module_names or (found and found.origin != str(file)):
        name += "_recipe"
    sys.path.insert(0, str(file.resolve().parent))
    use_copies({name: {"path": str(file), "copy": str(file)}})
    return name


def local(main: str, file: Path) -> dict[str, str]:
    """The path of each local module: those that are loaded, and those that a function would import later."""
    loaded = {name: str(getattr(module, "__dict__", {}).get("__file__")) for name, module in list(sys.modules.items())}
    found = {name: path for name, path in loaded.items() if is_own_module(name, path)} | {main: str(file)}
    unread = list(found)
    while unread:
        name = unread.pop()
        for imported in imports_of(name, found[name]):
            for each, path in locate(imported):
                if each not in found and is_own_module(each, path):
                    found[each] = path
                    unread.append(each)
    return dict(sorted(found.items()))


def is_own_module(name: str, path: str) -> bool:
    is_special = name.partition(".")[0] in ("__main__", "__mp_main__", "data_designer", "sitecustomize")
    return not is_special and path.endswith(".py") and is_local(path)


def imports_of(name: str, path: str) -> Iterator[str]:
    package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(Path(path).read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= (package.count(".") + 1 if package else 0):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{each.name}" for each in node.names)


def locate(name: str) -> Iterator[tuple[str, str]]:
    """Yields the module and its packages with their files, without running any of them."""
    search: Sequence[str] = sys.path
    parts = name.split(".")
    for length, part in enumerate(parts, start=1):
        spec = PathFinder.find_spec(part, search)
        if spec is None:
            return
        yield ".".join(parts[:length]), spec.origin or ""
        is_namespace = spec.origin is None
        search = (
            [os.path.join(each, part) for each in search] if is_namespace else spec.submodule_search_locations or []
        )


def may_read_unseen(code: Mapping[str, str]) -> bool:
    """Whether these modules use a package that may open files from C, C++ or Rust, where Python does not see it."""
    own = {name.partition(".")[0] for name in code}
    return any(
        libraries.NATIVE_FORMATS.search(Path(path).read_bytes())
        or not all(libraries.is_plain(each) or each.partition(".")[0] in own for each in imports_of(name, path))
        for name, path in code.items()
    )
