"""Writes a builder that has functions as a recipe, since a job cannot reach the notebook's memory."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from ._source import Module

FOLDER = Path(".plumb/notebook")
SECTIONS = ("columns", "processors")
BUILD = """
def plumbline_builder():
    from data_designer.config.config_builder import BuilderConfig, DataDesignerConfigBuilder

    return DataDesignerConfigBuilder.from_config(BuilderConfig.model_validate({{"data_designer": {}}}))
"""
STAGE = """
def plumbline_stage():
    from data_designer.interface.composite_workflow import CompositeWorkflow

    return CompositeWorkflow(name="stage", data_designer=None).add_stage("stage", plumbline_builder(), **{})
"""


def is_needed(config: Any) -> bool:
    return any(has_code(part) for section in SECTIONS for part in getattr(config, section) or [])


def has_code(value: Any) -> bool:
    if hasattr(value, "model_fields_set") and not isinstance(value, type):
        value = vars(value)
    if isinstance(value, dict | list | tuple):
        return any(map(has_code, value.values() if isinstance(value, dict) else value))
    return callable(value)


def recipe(
    config: Any, body: dict[str, Any], seed_readers: Sequence[Any], stage: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Returns the run file's `builder`. `body` is `config` as JSON, and `stage` has the options of `add_stage`."""
    for section in (each for each in SECTIONS if body[each]):
        pairs = zip(getattr(config, section), body[section], strict=True)
        body[section] = [part if has_code(part) else plain for part, plain in pairs]
    module = Module()
    ending = BUILD.format(module.expression(body, "the builder"))
    ending += STAGE.format(module.expression(stage, "the stage's options")) if stage else ""
    readers = {f"plumbline_reader_{index}": each for index, each in enumerate(seed_readers)}
    ending += "".join(f"{name} = {module.expression(each, 'seed_readers')}\n" for name, each in readers.items())
    file = keep((module.text() + ending).encode(), "notebook.py")
    function = "plumbline_stage" if stage else "plumbline_builder"
    return {"source": f"{file}:{function}", **({"seed_readers": list(readers)} if readers else {})}


def keep(content: bytes, name: str) -> Path:
    """The same content gets the same path, and so the same cells give the same run."""
    file = FOLDER / hashlib.sha256(content).hexdigest()[:16] / name
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(content)
        os.replace(draft.name, file)
    return file
