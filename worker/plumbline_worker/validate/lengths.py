"""Measures the rehearsed prompts, and counts the rows whose prompt does not fit the server's context."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import Json, wire
from ..engine import steps
from ..engine.sources import open_seed
from ..seeds.records import selection, take
from .rehearsal import ROWS, Rehearsal
from .seed import Rows, seed_rows_wanted

BYTES_PER_TOKEN = 4  # Usual for English. Code and other languages have fewer, so tokens are undercounted.
MOST_BYTES_PER_TOKEN = 6


def of(rehearsal: Rehearsal, request: wire.ValidateRequest, readers: Sequence[Any]) -> list[wire.Prompt]:
    """Each column's longest prompt, and the columns whose answers will make it longer."""
    rooms = {name: room for name, room in request["rooms"].items() if name in rehearsal.sizes}
    sample = rehearsal
    if rehearsal.seed.numbers and any(
        max(rehearsal.sizes[name].values()) > room * BYTES_PER_TOKEN for name, room in rooms.items()
    ):
        # The first rehearsal has picked the longest rows, which say nothing of how many are long.
        sample = Rehearsal(rehearsal.config, rehearsal.engine, spread_rows(rehearsal.config, request, readers))
        sample.run()
    return [measure(rehearsal, sample, name, room) for name, room in rooms.items()]


def measure(rehearsal: Rehearsal, sample: Rehearsal, name: str, room: int) -> wire.Prompt:
    tried = len(sample.seed.numbers) or ROWS
    sampled = [size for record, size in sample.sizes.get(name, {}).items() if record < tried]
    step, sizes = rehearsal.asking[name], rehearsal.sizes[name]
    record = max(sizes, key=sizes.__getitem__)
    quoted = [each for each in step.needs if isinstance(each, steps.Text) and each.name in step.config.required_columns]
    return {
        "column": name,
        "tokens": sizes[record] // BYTES_PER_TOKEN,
        "seed_row": rehearsal.seed_row(record) if rehearsal.reads_seed(step) else None,
        "answers": [each.name for each in quoted],
        "tried": tried,
        "over": sum(size // BYTES_PER_TOKEN > room for size in sampled),
        "surely_over": sum(size // MOST_BYTES_PER_TOKEN > room for size in sampled),
    }


def spread_rows(config: Json, request: wire.ValidateRequest, readers: Sequence[Any]) -> Rows:
    """Rows from all over the part of the seed that the run uses."""
    seed, settings = open_seed(
        config["seed_config"], request["seed_files"], readers, converted_seeds=request["converted_seeds"]
    )
    first, size = selection(settings.get("selection_strategy"), seed.size)
    if settings.get("sampling_strategy") != "shuffle":
        size = min(size, seed_rows_wanted(request))
    numbers = np.linspace(first, first + size - 1, min(size, ROWS)).round().astype(int)
    return Rows(take(seed, numbers), numbers.tolist(), [])
