"""What Data Designer knows of a builder's steps before it starts any: what they read, write and call."""

from typing import Any

from .. import wire
from .designer import KNOWN_PROCESSORS, OWN_COLUMNS


def of(built: Any) -> wire.ColumnGraph:
    plugins = processors(built)
    return {
        "columns": [
            {
                "name": each.name,
                "reads": sorted({*each.required_columns, *(each.skip.columns if each.skip else [])}),
                "writes": [each.name, *each.side_effect_columns],
                "aliases": list(each.get_model_aliases()),
                "takes_batch": each.column_type not in OWN_COLUMNS and takes_batch(generator(each)),
            }
            for each in built.columns
        ],
        "before_batch": [name for name, each in plugins.items() if each.implements("process_before_batch")],
        "after_batch": [name for name, each in plugins.items() if each.implements("process_after_batch")],
    }


def takes_batch(generator: Any) -> bool:
    try:
        return bool(generator.get_generation_strategy() != "cell_by_cell")
    except AttributeError:
        return True  # A plugin decides in its constructor, which has not run.


def generator(column: Any) -> Any:
    return without_starting(registry().column_generators.get_for_config_type(type(column)), column)


def processors(built: Any) -> dict[str, Any]:
    """Those of plugins, by name."""
    plugins = (each for each in built.processors or [] if each.processor_type not in KNOWN_PROCESSORS)
    return {
        each.name: without_starting(registry().processors.get_for_config_type(type(each)), each) for each in plugins
    }


def registry() -> Any:
    from data_designer.engine.registry.data_designer_registry import DataDesignerRegistry

    return DataDesignerRegistry()


def without_starting(kind: Any, config: Any) -> Any:
    """A plugin may load a model when it starts, so its constructor is not run."""
    task = kind.__new__(kind)
    task._config = config
    return task
