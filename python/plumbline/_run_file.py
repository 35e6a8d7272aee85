"""Turns a config builder into the run file that `plumb` reads."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Protocol, runtime_checkable

from . import _notebook
from ._errors import RefusedError

Where = str | os.PathLike[str]
COUNTS = ("num_records", "records_per_seed_row")  # Keys of `invocation` that need no enclosing section.
HANDOVER = ("output_processors", "output", "on_success", "on_success_version", "allow_empty")


class ConfigBuilder(Protocol):
    """Data Designer's `DataDesignerConfigBuilder`."""

    def build(self) -> Any: ...


@runtime_checkable
class Workflow(Protocol):
    """What Data Designer's `compose_workflow` returns."""

    name: str
    _stages: list[Any]


Builder = ConfigBuilder | Workflow


def is_run_file(source: Builder | Where) -> bool:
    return isinstance(source, str | os.PathLike) and not re.search(r"\.py(:\w+)?$", os.fspath(source))


@contextmanager
def run_file(source: Builder | Where, keys: Mapping[str, Any]) -> Iterator[Where]:
    """Yields the path of the run file.

    For a builder, this is a temporary file in the working folder, because the builder's paths are relative to that
    folder.
    """
    if isinstance(source, str | os.PathLike) and is_run_file(source):
        if keys:
            raise RefusedError(f"`{next(iter(keys))}` goes with a builder; a run file has its own keys")
        yield source
        return
    text, suffix = serialize(document(source, dict(keys)))
    kept = lock_of(text)
    with NamedTemporaryFile("w", dir=".", prefix=".plumb-", suffix=suffix) as file:
        file.write(text)
        file.flush()
        lock = Path(file.name).with_suffix(".lock.json")
        try:
            if kept.exists():
                lock.write_bytes(kept.read_bytes())
            yield file.name
        finally:
            if lock.exists():
                kept.parent.mkdir(parents=True, exist_ok=True)
                lock.replace(kept)


def lock_of(text: str) -> Path:
    """A call's lock is kept, so that the same call gives the same run even after a model on the Hub is updated."""
    return Path(".plumb/locks", hashlib.sha256(text.encode()).hexdigest() + ".json")


def has_lock(source: Builder | Where, keys: Mapping[str, Any]) -> bool:
    return lock_of(serialize(document(source, dict(keys)))[0]).exists()


@contextmanager
def named_file(name: str) -> Iterator[Where]:
    """Yields a run file in the working folder that has nothing but a name."""
    with NamedTemporaryFile("w", dir=".", prefix=".plumb-", suffix=".json") as file:
        json.dump({"name": name}, file)
        file.flush()
        yield file.name


def serialize(run: dict[str, Any]) -> tuple[str, str]:
    """Returns the file's text and suffix. Only YAML can represent the integer keys of a judge's options."""
    import yaml  # Data Designer needs it too.

    text = json.dumps(run, indent=2, default=as_plain)
    plain = json.loads(text)
    for written, given in zip(inline_builders(plain), inline_builders(run), strict=True):
        written["columns"] = given["columns"]
    return (text, ".json") if plain == json.loads(text) else (yaml.safe_dump(plain, sort_keys=False), ".yaml")


def inline_builders(run: dict[str, Any]) -> list[dict[str, Any]]:
    builders = (each.get("builder", {}) for each in (run, *run.get("stages", [])))
    return [each["inline"] for each in builders if "columns" in each.get("inline", {})]


def as_plain(value: object) -> Any:
    """A path is text, and one of Data Designer's settings is its fields. `plumb` then checks both like any key."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_unset=True)
    raise RefusedError(f"a {type(value).__name__} cannot be part of a run file; give text, numbers, lists and dicts")


def document(source: Builder | Where, keys: dict[str, Any]) -> dict[str, Any]:
    name = keys.pop("name", plain_name(source.name) if isinstance(source, Workflow) else "dataset")
    invocation = {"dataset_name": name, **keys.pop("invocation", {})}
    invocation |= {key: keys.pop(key) for key in COUNTS if key in keys}
    of_recipe: dict[str, Any] = {key: keys.pop(key) for key in ("arguments", "seed_readers") if key in keys}
    if isinstance(source, Workflow):
        stages = stages_of(source, {each["name"]: each for each in keys.pop("stages", [])}, of_recipe)
        if invocation.keys().isdisjoint(COUNTS):
            invocation["num_records"] = 10  # Data Designer's default for the first stage.
        return {"schema_version": 1, "name": name, "invocation": invocation, **keys, "stages": stages}
    if isinstance(source, str | os.PathLike):
        builder = {"source": os.fspath(source), **of_recipe}
    elif not hasattr(source, "build"):
        raise RefusedError(
            f"a {type(source).__name__} cannot be run; give a builder, a workflow, a recipe or a run file"
        )
    else:
        config = source.build()
        body = as_json(config)
        if _notebook.is_needed(config) or "seed_readers" in of_recipe:
            builder = {**of_recipe, **_notebook.recipe(config, body, of_recipe.get("seed_readers", []))}
        else:
            builder = {**of_recipe, "inline": inline(body, invocation, keys)}
    return {"schema_version": 1, "name": name, "builder": builder, "invocation": invocation, **keys}


def stages_of(workflow: Workflow, added: dict[str, Any], of_recipe: dict[str, Any]) -> list[dict[str, Any]]:
    """Each stage gets a builder of its own, so that an edit to one leaves the others' runs as they are."""
    if unknown := added.keys() - {each.name for each in workflow._stages}:
        raise RefusedError(f"the workflow has no stage `{min(unknown)}`")
    stages = []
    for index, stage in enumerate(workflow._stages):
        keys = dict(added.get(stage.name, {}))
        config = stage.config_builder.build()
        body = as_json(config.model_copy(update={"seed_config": None}) if index else config)
        invocation = {"num_records": stage.num_records} if stage.num_records else {}
        invocation |= keys.pop("invocation", {}) | {key: keys.pop(key) for key in COUNTS if key in keys}
        seed_options = {"sampling_strategy": stage.sampling_strategy, "selection_strategy": stage.selection_strategy}
        options = {key: value for key in HANDOVER if (value := getattr(stage, key)) and value != "final"}
        readers = [] if index else of_recipe.get("seed_readers", [])
        if options or readers or _notebook.is_needed(config):
            builder = _notebook.recipe(config, body, readers, options | (seed_options if index else {}))
        else:
            builder = {"inline": inline(body, invocation, keys)}
            body["seed_config"] = seed_options if index else body["seed_config"]
        stages.append({**keys, "name": plain_name(stage.name), "builder": builder, "invocation": invocation})
    return stages


def plain_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("._-")


def as_json(config: Any) -> dict[str, Any]:
    body: dict[str, Any] = config.model_dump(mode="json", fallback=repr)
    for column, dumped in zip(config.columns, body["columns"], strict=True):
        for score, dumped_score in zip(getattr(column, "scores", []), dumped.get("scores", []), strict=True):
            dumped_score["options"] = score.options  # The dump has turned integer keys into text.
    if config.seed_config is not None and hasattr(config.seed_config.source, "df"):
        table = _notebook.keep(config.seed_config.source.df.to_parquet(index=False), "seed.parquet")
        body["seed_config"]["source"] = {"seed_type": "local", "path": os.fspath(table)}
    return body


def inline(body: dict[str, Any], invocation: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    """Also binds the seed in `invocation`."""
    # A builder starts with Data Designer's default models, whose keys the run would otherwise need.
    mentions = json.dumps([{**body, "model_configs": []}, invocation, keys], default=as_plain)
    body["model_configs"] = [each for each in body["model_configs"] or [] if json.dumps(each["alias"]) in mentions]
    seed = body.get("seed_config") or {}
    if seed.get("source", {}).get("seed_type") == "local" and not seed.get("selection_strategy"):
        invocation["input_bindings"] = {
            "seed_path": os.path.abspath(seed["source"]["path"]),
            **invocation.get("input_bindings", {}),
        }
    return body
