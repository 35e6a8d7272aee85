"""Runs the processors that need all the rows, in the merge."""

from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from . import Fault, Json, attachments, combining, output, privacy, scrubber, surroundings, survivors, tables, wire
from .engine import designer
from .recipe import errors, handover, live
from .recipe.workflows import HANDOVER
from .rows import DROPPED_FOLDER


def main(request: wire.ProcessRowsRequest) -> wire.ProcessRowsReply:
    """Writes the processed rows to one file, outside the dataset's folder."""
    folder, preparation = Path(request["folder"]), request["preparation"]
    scrubber.use(request["secrets"])
    with surroundings.prepared(preparation["wheels"]) as scratch:
        live.use_copies(preparation)
        designer.load_library()
        config = designer.in_written_order(request["builder"], request["key_order"])
        live.restore(config, preparation["recipe"])
        storage, processors = open_processors(config, request, scratch, folder)
        inputs = {each: Path(each) for each in request["inputs"]}
        combining.combine(inputs, rows := storage.final_dataset_path / "batch_00000.parquet")
        before = set(combining.files_in(folder))
        frame = storage.load_dataset()
        beside = tables_beside(config, folder)
        generated = survivors.cells_of(frame) if beside else {}
        recipe = preparation["recipe"]
        stage = live.load(recipe, lambda given: given.stage) if recipe and HANDOVER in recipe["live"] else None
        for processor in processors:
            frame = apply(processor, frame, allows_empty=bool(stage and stage.allow_empty))
        if stage:
            frame = handover.apply(stage, frame, folder, scratch, request)
        if beside and (origins := survivors.origins(generated, frame)):
            for file in beside:
                survivors.keep(file, origins)
        rows.unlink()
        rows.parent.rmdir()
        for name, file in combining.files_in(folder).items():
            if name not in before:
                (target := folder / attachments.deliverable(name)).parent.mkdir(parents=True, exist_ok=True)
                privacy.remove_secrets(file)
                combining.sync(file.rename(target))
        table = pa.Table.from_pandas(frame, preserve_index=False)
        privacy.refuse_secrets(tables.regrouped([table]), "a row that a processor has written")
        survivors.remove_unnamed_images(folder, chain(tables.regrouped([table]), *map(tables.read_file, beside)))
    return output.write(iter([table]), Path(request["output"]), {})


def tables_beside(config: Json, folder: Path) -> list[Path]:
    """The files that have one row for each generated row."""
    transforms = [
        each["name"] for each in config.get("processors") or [] if each["processor_type"] == "schema_transform"
    ]
    folders = [folder / DROPPED_FOLDER, *(folder / attachments.PROCESSOR_FILES / name for name in transforms)]
    return [each / attachments.TABLE for each in folders if (each / attachments.TABLE).exists()]


def open_processors(
    config: Json, settings: wire.ProcessRowsRequest, scratch: Path, folder: Path
) -> tuple[Any, list[Any]]:
    import data_designer.config as dd
    from data_designer.engine.registry.data_designer_registry import DataDesignerRegistry

    hosted = {each["name"] for each in settings["providers"]}
    config["model_configs"] = [each for each in config.get("model_configs") or [] if each["provider"] in hosted]
    builder = designer.load({**config, "seed_config": None, "tool_configs": None})
    engine = designer.create(scratch / "artifacts", scratch, settings["managed_assets"], [], settings["providers"], [])
    engine.set_run_config(dd.RunConfig(**settings["run_config"]))
    # The processors write their files into the dataset's folder itself.
    (scratch / "artifacts").mkdir()
    (scratch / "artifacts/dataset").symlink_to(folder)
    resources = engine._create_resource_provider(
        "dataset", builder, resume=dd.ResumeMode.IF_POSSIBLE, client_concurrency_mode="sync"
    )
    kind_of = DataDesignerRegistry().processors.get_for_config_type
    pending = [each for each in builder.build().processors or [] if each.name in settings["processors"]]
    return resources.artifact_storage, [kind_of(type(each))(each, resources) for each in pending]


def apply(processor: Any, frame: Any, *, allows_empty: bool) -> Any:
    try:
        result = processor.process_after_generation(frame)
        is_empty = len(result) == 0
    except Exception as error:
        cause = errors.describe(error) + errors.where(error)
        raise Fault(f"the processor `{processor.config.name}` has failed: {cause}") from None
    if is_empty and not allows_empty:
        raise Fault(f"the processor `{processor.config.name}` leaves none of the {len(frame)} rows")
    return result
