"""Applies a workflow stage's `output_processors`, `output` and `on_success` in the merge, as Data Designer does."""

import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from .. import Fault, attachments, combining, wire
from ..engine import designer
from . import errors

ROWS = "parquet-files"


def apply(stage: Any, frame: Any, folder: Path, scratch: Path, request: wire.ProcessRowsRequest) -> Any:
    """Returns the rows that the stage passes on. The files of its output processors go into the dataset's `folder`."""
    # A callback gets a folder in Data Designer's layout, and may write into it.
    own = scratch / "stage"
    shutil.copytree(
        folder,
        own,
        ignore=lambda parent, names: [
            it for it in names if Path(parent) == folder and (it == ROWS or it.startswith("."))
        ],
    )
    (own / ROWS).mkdir()
    frame.to_parquet(own / ROWS / attachments.TABLE, index=False)
    try:
        results = [
            own,
            *([processed(stage, own, len(frame), request)] if stage.output_processors and len(frame) else []),
        ]
        rows = read(Path(stage.on_success(own)) if stage.on_success else selected(stage.output, results))
    except Exception as error:
        cause = str(error) if isinstance(error, Fault) else errors.describe(error) + errors.where(error)
        raise Fault(f"the stage `{stage.name}` cannot pass on its rows: {cause}") from None
    for name, file in combining.files_in(results[-1] / attachments.PROCESSOR_FILES).items() if results[1:] else ():
        combining.combine({"": file}, folder / attachments.PROCESSOR_FILES / name)
    if not len(rows) and not stage.allow_empty:
        raise Fault(f"the stage `{stage.name}` passes on none of its {len(frame)} rows, and has no `allow_empty`")
    return rows


def processed(stage: Any, own: Path, count: int, request: wire.ProcessRowsRequest) -> Path:
    """A second `create` runs them, with the stage's rows as its seed. Only hosted models can answer by now."""
    import data_designer.config as dd
    from data_designer.interface import DataDesigner

    hosted = {each["name"] for each in request["providers"]}
    builder = dd.DataDesignerConfigBuilder([it for it in stage.config_builder.model_configs if it.provider in hosted])
    builder.with_seed_dataset(dd.LocalFileSeedSource(path=str(own / ROWS / attachments.TABLE)))
    for processor in stage.output_processors:
        builder.add_processor(processor)
    providers = [dd.ModelProvider(**each) for each in request["providers"] or [designer.NO_PROVIDER]]
    engine = DataDesigner(own, model_providers=providers, auto_configure_logging=False)
    engine.set_run_config(dd.RunConfig(**{**request["run_config"], "otel_metrics_port": None}))
    result = engine.create(builder, num_records=count, dataset_name="output-processors")
    return Path(result.artifact_storage.base_dataset_path)


def selected(output: str, results: list[Path]) -> Path:
    if output == "final":
        return results[-1] / ROWS
    name = output.removeprefix("processor:")
    paths = [each / attachments.PROCESSOR_FILES / file for each in results for file in (name, f"{name}.parquet")]
    return next((each for each in paths if each.exists()), paths[0])


def read(path: Path) -> Any:
    files = sorted(path.glob("*.parquet")) if path.is_dir() else [path] * path.exists()
    if not files:
        raise Fault(f"there is no Parquet file at `{path.name}`")
    return pd.concat([pd.read_parquet(each, dtype_backend="pyarrow") for each in files], ignore_index=True)
