"""Runs a Python recipe for a lock, and reports its builder, its code and what else it has read."""

import json
import os
import shutil
from pathlib import Path

from .. import Json, surroundings, wire
from . import entry, export, header, modules, reach
from .choosing import choose_function
from .errors import explained
from .watching import Watch
from .workflows import Given


def main(request: wire.RecipeRequest) -> wire.RecipeReply:
    file = Path(request["file"])
    own_models = Path(os.environ.get("DATA_DESIGNER_HOME") or Path.home() / ".data-designer", "model_configs.yaml")
    with surroundings.prepared(request["wheels"]) as scratch:
        if own_models.is_file():
            (scratch / "home").mkdir()
            shutil.copy(own_models, scratch / "home")
        with explained(file):
            header.check(file)
            return run(file, request, own_models)


def run(file: Path, request: wire.RecipeRequest, own_models: Path) -> wire.RecipeReply:
    watch = Watch(files={str(own_models)})
    function = request["function"] or choose_function(file)
    entry.load_data_designer()
    os.chdir(request["folder"])
    name = modules.add_main(file)

    def exported(given: Given) -> tuple[export.Exported, Json, list[wire.RecipeStage]]:
        watch.stop()
        return export.of(given, request, watch), export.parts(given.builder.build()), list(given.stages)

    watch.start()
    result, parts, stages = entry.call(
        name, function, request["arguments"], request["seed_readers"], request["stage"], exported
    )
    readers = entry.seed_readers(name, request["seed_readers"])
    code = modules.local(name, file)
    live = {key: part for key, part in parts.items() if key in result.live}
    text = json.dumps(result.builder)
    secrets = [each for each in request["secrets"] if each in watch.variables or f"${{secret:{each}}}" in text]
    is_all_read = watch.looked_at <= watch.files | watch.written | set(code.values())
    return {
        "builder": result.builder,
        "key_order": result.key_order,
        "live": result.live,
        "has_profilers": result.has_profilers,
        "default_models": str(own_models),
        "module": name,
        "stages": stages,
        "function": function,
        "modules": code,
        "files": sorted(watch.files - watch.written - set(code.values())),
        "variables": sorted(watch.variables),
        "is_watched": watch.is_complete and is_all_read and not modules.may_read_unseen(code),
        "values": None if watch.copies_environment else reach.digest(live, readers, secrets),
    }
