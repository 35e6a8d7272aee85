"""Loads a builder with its original key order, and creates the `DataDesigner` for it."""

import copy
import importlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from .. import Json, surroundings, wire
from . import seed_paths

# Data Designer refuses an empty list of providers.
NO_PROVIDER: wire.Provider = {"name": "unused", "endpoint": "http://unused.invalid/v1", "provider_type": "openai"}
# Data Designer gets only the seed's column names, so any source that it does not open itself works here.
PLACEHOLDER_SOURCE = {"seed_type": "directory", "path": "."}
MODEL_COLUMNS = ("llm-text", "llm-code", "llm-structured", "llm-judge", "embedding", "image")
OWN_COLUMNS = (*MODEL_COLUMNS, "expression", "validation", "sampler", "seed-dataset")
KNOWN_PROCESSORS = ("drop_columns", "schema_transform")
LIVE = "plumb_live"


@dataclass(frozen=True)
class Live:
    """The recipe's own object for a column or processor. It is under the key `LIVE`, and replaces the others."""

    value: Any

    def __deepcopy__(self, _: object) -> "Live":
        return self


def load_library() -> None:
    """The plugins come first. One that imports a part of the engine would fail while that part is being imported."""
    importlib.import_module("data_designer.config.column_types")
    importlib.import_module("data_designer.interface.data_designer")
    seed_paths.install()


def in_written_order(config: Json, key_order: Json | None) -> Json:
    """Undoes the sorting of keys in the plan."""
    config = copy.deepcopy(config)
    for pointer, keys in (key_order or {}).items():
        node: Any = config
        for step in pointer.split("/")[1:]:
            node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
        for key in keys:
            node[key] = node.pop(str(key))
    return config


def load(config: Json) -> Any:
    import data_designer.config as dd

    config = copy.deepcopy(config)
    if config.get("seed_config"):
        config["seed_config"] = {"source": PLACEHOLDER_SOURCE}
    # Given a dict, `from_config` would turn a judge's integer options into text.
    return dd.DataDesignerConfigBuilder.from_config(builder_config(config))


def builder_config(config: Json) -> Any:
    from data_designer.config.config_builder import BuilderConfig

    objects = {
        section: [each[LIVE].value if isinstance(each, dict) and LIVE in each else each for each in config[section]]
        for section in ("columns", "processors")
        if isinstance(config.get(section), list)
    }
    return BuilderConfig.model_validate({"data_designer": config | objects})


def create(
    folder: Path,
    scratch: Path,
    assets: str,
    seed_columns: Sequence[str],
    providers: Sequence[wire.Provider],
    tools: list[Any],
) -> Any:
    import data_designer.config as dd
    import tiktoken
    from data_designer.engine.resources.seed_reader import SeedReader
    from data_designer.interface import DataDesigner

    class ColumnNames(SeedReader[dd.DirectorySeedSource]):  # type: ignore[misc]
        get_dataset_uri = create_duckdb_connection = None

        def get_column_names(self) -> list[str]:
            return list(seed_columns)

        def get_seed_dataset_size(self) -> int:
            return sys.maxsize

    tiktoken.get_encoding = refuse_download
    # Data Designer writes this path into SQL, where a quote in it would be an error.
    link = scratch / "managed-assets"
    link.symlink_to(assets)
    return DataDesigner(
        folder,
        model_providers=[dd.ModelProvider(**each) for each in providers or [NO_PROVIDER]],
        mcp_providers=tools,
        seed_readers=[ColumnNames()],
        managed_assets_path=link if link.is_dir() else None,
        auto_configure_logging=False,
    )


def tool_server(provider: wire.ToolServer, scratch: Path) -> Any:
    import data_designer.config as dd

    if provider["provider_type"] != "stdio":
        return dd.MCPProvider(**{**provider, "api_key": provider["api_key"] and provider["api_key"]["environment"]})
    values = {
        name: binding["value"] if binding["type"] == "literal" else os.environ[binding["environment"]]
        for name, binding in provider["environment"].items()
    }
    if provider["command"] == sys.executable:
        values.setdefault("PYTHONPATH", str(scratch / surroundings.PACKAGES))
    return dd.LocalStdioMCPProvider(
        name=provider["name"], command=provider["command"], args=provider["args"], env=values
    )


def refuse_download(_: str) -> NoReturn:
    raise RuntimeError("token statistics are off, since they would download a vocabulary")
