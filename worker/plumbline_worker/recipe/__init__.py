"""Runs a Python recipe for a lock, and reports its builder, its code and what else it has read."""

import os
import shutil
from pathlib import Path
from typing import Any

from .. import Json, surroundings
from . import entry, export, header, modules
from .choosing import choose_function
from .errors import RecipeError, explained
from .watching import Watch


def main(request: Json) -> Json:
    file = Path(request["file"])
    own_models = Path(os.environ.get("DATA_DESIGNER_HOME") or Path.home() / ".data-designer", "model_configs.yaml")
    with surroundings.prepared(request["wheels"]) as scratch:
        if own_models.is_file():
            (scratch / "home").mkdir()
            shutil.copy(own_models, scratch / "home")
        try:
            with explained(file):
                header.check(file)
                return {**run(file, request, Watch(files={str(own_models)})), "default_models": str(own_models)}
        except RecipeError as error:
            return {"error": error.report()}


def run(file: Path, request: Json, watch: Watch) -> Json:
    function = request["function"] or choose_function(file)
    entry.load_data_designer()
    os.chdir(request["folder"])
    name = modules.add_main(file)

    def exported(builder: Any) -> Json:
        watch.stop()
        return export.of(builder, request, watch)

    watch.start()
    result = entry.call(name, function, request["arguments"], request["seed_readers"], exported)
    entry.seed_readers(name, request["seed_readers"])
    code = modules.local(name, file)
    return {
        **result,
        "module": name,
        "function": function,
        "modules": code,
        "files": sorted(watch.files - watch.written - set(code.values())),
        "variables": sorted(watch.variables),
        "is_watched": watch.is_complete and not modules.read_natively(code.values()),
    }
