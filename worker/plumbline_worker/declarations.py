"""Reports what a builder's functions and plugins declare, which decides what a run can reuse."""

import traceback

from . import Json, surroundings
from .engine import designer
from .recipe import live


def main(request: Json) -> Json:
    """The reply is empty if the code does not run. Every column that may depend on it is then made again."""
    with surroundings.prepared(request["wheels"]):
        try:
            live.use_copies(request["recipe"])
            designer.load_library()
            config = designer.in_written_order(request["builder"], request["key_order"])
            live.restore(config, request["recipe"])
            return of(config)
        except Exception:
            traceback.print_exc()
            return {}


def of(config: Json) -> Json:
    from data_designer.engine.registry.data_designer_registry import DataDesignerRegistry

    from .validate.shards import without_starting

    built, kind_of = designer.load(config).build(), DataDesignerRegistry().processors.get_for_config_type
    processors = {each.name: without_starting(kind_of(type(each)), each) for each in built.processors or []}
    return {
        "columns": {
            each.name: {
                "required": sorted({*each.required_columns, *(each.skip.columns if each.skip else [])}),
                "side_effects": list(each.side_effect_columns),
                "aliases": list(each.get_model_aliases()),
            }
            for each in built.columns
        },
        "before_batch": [name for name, each in processors.items() if each.implements("process_before_batch")],
        "after_batch": [name for name, each in processors.items() if each.implements("process_after_batch")],
    }
