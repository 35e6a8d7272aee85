"""Lists the files of plugins and packages that can change without a new version. It imports no plugin."""

import ast
import os
import sys
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from . import wire
from .recipe.modules import is_local


def main(_: wire.PluginFilesRequest) -> wire.PluginFilesReply:
    plugins = metadata.entry_points(group="data_designer.plugins")
    files = {*receipts(), *own_files({each.module.partition(".")[0] for each in plugins})}
    return {"files": sorted(os.path.abspath(file) for file in files if file.is_file() and not is_scratch(file.name))}


def own_files(plugins: set[str]) -> Iterator[Path]:
    """Of the plugins and the packages that they import, those in their authors' folders, as after `pip install -e`."""
    unread, known = list(plugins), {*plugins, *sys.stdlib_module_names, "data_designer", "__main__"}
    while unread:
        name = unread.pop()
        files = [file for file in sources(name, has_installed=name in plugins) if not is_scratch(file.name)]
        yield from (file for file in files if is_local(str(file)))
        imported = {package for file in files if file.suffix == ".py" for package in imports_of(file)} - known
        known |= imported
        unread += imported


def sources(name: str, *, has_installed: bool) -> Iterator[Path]:
    spec = find_spec(name)
    if spec is None:
        return
    for package in (each for each in spec.submodule_search_locations or [] if has_installed or is_local(each)):
        for folder, subfolders, names in os.walk(package, followlinks=True):
            subfolders[:] = [name for name in subfolders if not is_scratch(name)]
            yield from (Path(folder, name) for name in names)
    if spec.submodule_search_locations is None and spec.origin:
        if is_local(spec.origin):
            yield from Path(spec.origin).parent.glob("*.py")  # A single module may name its neighbours.
        if has_installed or is_local(spec.origin):
            yield Path(spec.origin)


def imports_of(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return  # Python cannot import it either.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def receipts() -> Iterator[Path]:
    """Each installation of a package writes this file anew, and may bring other code under the same version."""
    return (file for folder in sys.path for file in Path(folder).glob("*.dist-info/RECORD"))


def is_scratch(name: str) -> bool:
    """Python and editors write these while the code stays the same."""
    return name == "__pycache__" or name.startswith((".", "#")) or name.endswith("~")
