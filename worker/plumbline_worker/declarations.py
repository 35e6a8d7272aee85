"""Reports what a builder's functions and plugins may read in a job, which decides what a run can reuse."""

from collections.abc import Collection
from typing import Any

from . import Fault, Json, surroundings, wire
from .engine import designer, graph
from .recipe import export, live
from .recipe.reach import Reach


def main(request: wire.DeclarationsRequest) -> wire.DeclarationsReply:
    """If the code does not run, every column that may depend on it is made again."""
    preparation = request["preparation"]
    with surroundings.prepared(preparation["wheels"]):
        try:
            live.use_copies(preparation)
            designer.load_library()
            config = designer.in_written_order(request["builder"], request["key_order"])
            if recipe := preparation["recipe"]:
                recipe.pop("values", None)  # An earlier run's code declares the same when its data has changed.
            live.restore(config, recipe)
            return of(config, [*request["keys"], *(recipe["environment"] if recipe else [])])
        except Exception as error:
            raise Fault(f"the builder's code does not run ({type(error).__name__})") from None


def of(config: Json, known_variables: Collection[str]) -> wire.DeclarationsReply:
    built = designer.load(config).build()
    doubts = {key: doubt_of(part, known_variables) for key, part in export.parts(built).items()}
    return {"doubts": {key: doubt for key, doubt in doubts.items() if doubt}, "graph": graph.of(built)}


def doubt_of(part: Any, known_variables: Collection[str]) -> str | None:
    """What the code of a column or processor may read in a job."""
    from data_designer.plugins.registry import PluginRegistry

    if not export.is_plugin(part):
        return Reach(part).doubt(known_variables) if export.needs_code(part) else None
    code = PluginRegistry().get_plugin(getattr(part, "column_type", None) or part.processor_type).impl_cls
    return Reach((part, code), package=code.__module__.partition(".")[0]).doubt(known_variables)
