"""Turns a recipe's builder into the JSON that a lock keeps."""

import difflib
import filecmp
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from .. import Json, wire
from ..seeds.streams import ending
from ..validate.findings import below
from .errors import RecipeError
from .watching import Watch
from .workflows import HANDOVER, Given

SECTIONS = ("columns", "processors")
OUTPUT_WORDS = {"cache", "log", "logfile", "logs", "out", "outfile", "output", "outputs"}
GENERATION_TYPES = {"embedding": "embedding", "image": "image"}


class Exported(NamedTuple):
    builder: Json
    key_order: Json
    live: dict[str, str]
    has_profilers: bool


def of(given: Given, request: wire.RecipeRequest, watch: Watch) -> Exported:
    config = given.builder.build()
    secrets = request["secrets"]
    whole = as_json(config, secrets)
    whole["model_configs"] = list(models(config, whole, request["deployed"], is_stage=request["stage"] is not None))
    whole["profilers"] = None
    named = {name: set(files_named_by(item)) for name, item in parts(config).items()}
    watch.files.update(*named.values())
    # A part that names a file is taken from the code too, so that the file is pinned and the folder is the same.
    live = {name: digest(item, secrets) for name, item in parts(config).items() if needs_code(item) or named[name]}
    if handover := given.handover():
        live[HANDOVER] = hashlib.sha256(json.dumps(handover).encode()).hexdigest()
    if request["stage"] or not config.seed_config:  # The stage before takes the place of a seed.
        whole["seed_config"] = (given.seed_options() or None) if request["stage"] or len(given.stages) == 1 else None
    else:
        whole["seed_config"]["source"] |= seed_source(config.seed_config.source, Path(request["seeds"]), watch)
        if live or request["seed_readers"]:
            refuse_rewritten(whole["seed_config"]["source"].get("path"), watch)
    written = {key: value for key, value in whole.items() if value is not None}
    return Exported(written, dict(integer_options(config)), live, has_profilers=bool(config.profilers))


def parts(config: Any) -> dict[str, Any]:
    return {f"{section}/{each.name}": each for section in SECTIONS for each in getattr(config, section) or []}


def as_json(model: Any, secrets: Sequence[str]) -> Json:
    """The value of each of these variables becomes a reference to it."""
    plain = model.model_dump(mode="json", fallback=lambda each: getattr(each, "__name__", type(each).__name__))
    text = json.dumps(plain)
    for name in sorted(secrets, key=lambda name: -len(os.environ.get(name, ""))):
        if value := os.environ.get(name, "").strip():
            text = text.replace(json.dumps(value)[1:-1], f"${{secret:{name}}}")
    result: Json = json.loads(text, parse_constant=str)
    return result


def digest(item: Any, secrets: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(as_json(item, secrets)).encode()).hexdigest()


def is_plugin(item: Any) -> bool:
    return not type(item).__module__.startswith("data_designer.config.")


def files_named_by(item: Any) -> Iterator[str]:
    """The input files in the settings of a plugin or a custom column, such as a `rubric_path`."""
    settings = as_json(item, [])
    for steps, value in below(settings if is_plugin(item) else settings.get("generator_params")):
        is_path = isinstance(value, str) and re.search(r"[./]\w", value) and os.path.isfile(value)
        if is_path and not OUTPUT_WORDS.intersection(re.findall("[a-z]+", str(steps[-1]))):
            yield os.path.abspath(value)


def needs_code(item: Any) -> bool:
    """Whether a column or processor has a part that JSON cannot hold, such as a function."""
    if not is_plugin(item):
        return hasattr(item, "generator_function") or getattr(item, "validator_type", "") == "local_callable"
    try:
        return bool(type(item).model_validate(as_json(item, [])) != item)
    except Exception:
        return True


def models(config: Any, whole: Json, deployed: Sequence[str], *, is_stage: bool) -> Iterator[Json]:
    """Leaves out the aliases that nothing uses. A deployment can serve an alias that the recipe does not declare."""
    users = {alias: column for column in config.columns for alias in column.get_model_aliases()}
    plugins = [each for each in parts(config).values() if is_plugin(each)]
    named = [value for each in plugins for _, value in below(as_json(each, []))]
    declared = {each["alias"]: each for each in whole["model_configs"] or []}
    wanted = [*users, *named, *([] if is_stage else deployed)]  # A stage starts only the deployments that it uses.
    yield from (each for alias, each in declared.items() if alias in wanted)
    for alias, column in users.items():
        if alias in deployed and alias not in declared:
            parameters = {"generation_type": GENERATION_TYPES.get(column.column_type, "chat-completion")}
            yield {"alias": alias, "model": alias, "provider": "deployment", "inference_parameters": parameters}
        elif alias not in declared and (column.column_type == "custom" or set(deployed) - set(declared)):
            cause = f"the column `{column.name}` uses the model alias `{alias}`, which the recipe does not declare"
            close = difflib.get_close_matches(alias, [*deployed, *declared], n=1)
            advice = f"add a deployment with `model_alias: {alias}`"
            raise RecipeError(
                cause, f"is `{close[0]}` the same model? If not, {advice}" if close else advice, key="source"
            )


def integer_options(config: Any) -> Iterator[tuple[str, list[Any]]]:
    """JSON turns a judge's integer options into text, so they are listed beside it."""
    for index, column in enumerate(config.columns):
        for position, score in enumerate(column.scores if column.column_type == "llm-judge" else []):
            yield f"/columns/{index}/scores/{position}/options", list(score.options)


def seed_source(source: Any, folder: Path, watch: Watch) -> Json:
    """A table that the recipe has made itself is saved in `folder`, under its digest."""
    if source.seed_type == "df":
        watch.is_complete = False
        return {"seed_type": "local", "path": keep(source.df, ".parquet", folder)}
    path = getattr(source, "runtime_path", None) or getattr(source, "path", None)
    if source.seed_type == "hf" or not isinstance(path, str) or not os.path.exists(os.path.dirname(path) or "."):
        return {}
    path = os.path.abspath(path)
    if source.seed_type == "local" and path in watch.written:
        watch.is_complete = False
        return {"path": keep(path, ending(path), folder)}
    if source.seed_type == "local" and os.path.isfile(path):
        # A recipe that writes its seed only if it is missing must give the same builder the second time.
        for copy in folder.glob("*" + ending(path)):
            if filecmp.cmp(copy, path, shallow=False):
                watch.files.add(path)
                return {"path": str(copy)}
    if "*" in path:
        watch.files.discard(os.path.dirname(path))  # Data Designer has listed it. The seed has a pin of its own.
    return {"path": path}


def refuse_rewritten(seed: str | None, watch: Watch) -> None:
    if seed and any(each.startswith(seed + "/") or fnmatch(each, seed) for each in watch.written):
        cause = f"the recipe writes its seed `{seed}`, and each job would write it again while the others read it"
        raise RecipeError(cause, "write those files before the run, or only if they are missing", key="source")


def keep(table: Any, suffix: str, folder: Path) -> str:
    """`table` is a path or a DataFrame."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        draft = Path(scratch, "seed")
        if isinstance(table, str):
            shutil.copyfile(table, draft)
        else:
            table.to_parquet(draft, index=False)
        content = hashlib.sha256()
        with draft.open("rb") as file:
            while block := file.read(1 << 20):
                content.update(block)
            os.fsync(file.fileno())
        target = folder / (content.hexdigest() + suffix)
        if not target.exists():
            draft.replace(target)
        return str(target)
