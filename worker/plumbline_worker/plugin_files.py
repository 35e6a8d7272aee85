"""Lists the files of the plugins whose code can change while their version stays the same. It imports none of them."""

from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from . import Json
from .recipe.modules import is_local


def main(_: Json) -> Json:
    plugins = metadata.entry_points(group="data_designer.plugins")
    return {"files": sorted({str(file) for each in plugins for file in (*sources(each), *receipts(each))})}


def sources(plugin: metadata.EntryPoint) -> Iterator[Path]:
    """The files of a plugin that is imported from its author's folder, as after `pip install -e`."""
    spec = find_spec(plugin.module.partition(".")[0])
    if spec is None:
        return
    for folder in filter(is_local, spec.submodule_search_locations or []):
        yield from (file for file in Path(folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    if spec.submodule_search_locations is None and spec.origin and is_local(spec.origin):
        yield from Path(spec.origin).parent.glob("*.py")  # A single module may name its neighbours.


def receipts(plugin: metadata.EntryPoint) -> Iterator[Path]:
    """A package from a folder or a URL can be installed again with other code, which writes this file anew."""
    if plugin.dist and plugin.dist.read_text("direct_url.json"):
        yield from (Path(file.locate()) for file in plugin.dist.files or [] if file.name == "direct_url.json")
