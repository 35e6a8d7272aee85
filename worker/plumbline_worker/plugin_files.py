"""Lists the plugins' files that can change without a new version. It imports no plugin."""

import os
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from . import Json
from .recipe.modules import is_local


def main(_: Json) -> Json:
    plugins = metadata.entry_points(group="data_designer.plugins")
    files = {file for each in plugins for file in (*sources(each), *receipts(each))}
    return {"files": sorted(os.path.abspath(file) for file in files if file.is_file() and not is_scratch(file.name))}


def sources(plugin: metadata.EntryPoint) -> Iterator[Path]:
    """The files of a plugin that is imported from its author's folder, as after `pip install -e`."""
    spec = find_spec(plugin.module.partition(".")[0])
    if spec is None:
        return
    for package in filter(is_local, spec.submodule_search_locations or []):
        for folder, subfolders, names in os.walk(package, followlinks=True):
            subfolders[:] = [name for name in subfolders if not is_scratch(name)]
            yield from (Path(folder, name) for name in names)
    if spec.submodule_search_locations is None and spec.origin and is_local(spec.origin):
        yield from Path(spec.origin).parent.glob("*.py")  # A single module may name its neighbours.


def receipts(plugin: metadata.EntryPoint) -> Iterator[Path]:
    """Each installation writes this file anew, and may bring other code under the same version."""
    installed = plugin.dist.files if plugin.dist else None
    return (Path(str(file.locate())) for file in installed or [] if file.name == "RECORD")


def is_scratch(name: str) -> bool:
    """Python and editors write these while the code stays the same."""
    return name == "__pycache__" or name.startswith((".", "#")) or name.endswith("~")
