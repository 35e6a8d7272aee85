"""Makes the records of one shard that the job's dispatcher hands out.

The job sends the shard, and then orders. One of its workers is told to finish, and writes the rows of all.
"""

import asyncio
import logging
import os
import queue
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import Fault, Json, ServiceFault, pipe, scrubber, surroundings, variables
from .engine import designer
from .recipe import live, randomness

if TYPE_CHECKING:
    from .batches import Batches
    from .seeds.records import Seeds

SECONDS_TO_SAVE = 5


def main(preparation: Json) -> Json:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("httpx").setLevel(logging.WARNING)
    with surroundings.prepared(preparation["wheels"]) as scratch:
        live.use_copies(preparation["recipe"])
        inbox = Inbox(scratch)
        try:
            return make_shard(inbox, scratch, preparation["recipe"])
        except Fault as fault:
            return {"event": "fault", "message": str(fault), "is_service": isinstance(fault, ServiceFault)}


class Inbox:
    """The messages from the job. When that stream ends, this process exits, even if it is busy."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.messages: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self.has_rows_to_save = False
        self.has_secrets = threading.Semaphore(0)
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        for message in pipe.requests():
            if "secrets" in message:
                scrubber.use(message["secrets"])
                self.has_secrets.release()
            else:
                self.messages.put(message)
        if self.has_rows_to_save:
            self.messages.put(None)
            time.sleep(SECONDS_TO_SAVE)
        shutil.rmtree(self.scratch, ignore_errors=True)
        os._exit(1)

    def learn_secrets(self, values: dict[str, str]) -> None:
        """Gives the job these variables, and waits for the patterns of all secrets that it knows."""
        pipe.send({"event": "variables", "variables": values})
        self.has_secrets.acquire()

    def next(self) -> Json:
        return self.messages.get() or {}

    def forward(self, loop: asyncio.AbstractEventLoop, orders: "asyncio.Queue[Json | BaseException | None]") -> None:
        def each() -> None:
            while True:
                loop.call_soon_threadsafe(orders.put_nowait, self.messages.get())

        self.has_rows_to_save = True
        threading.Thread(target=each, daemon=True).start()


def make_shard(inbox: Inbox, scratch: Path, recipe: Json | None) -> Json:
    inbox.learn_secrets({})
    variables.watch(inbox.learn_secrets)
    # All up to `ready` takes seconds, and happens while the servers start.
    designer.load_library()
    import data_designer.config as dd

    from . import attachments, combining, output, reuse
    from .batches import BatchWriter
    from .engine import hosted, pipeline
    from .session import Session
    from .usage import Usage

    pipeline.install()
    shard = inbox.next()
    config = designer.in_written_order(shard["builder"], shard["key_order"])
    work, name = Path(shard["work"]), shard["name"]
    readers = live.restore(config, recipe)
    seeds = seeds_of(config["seed_config"], shard, readers) if config.get("seed_config") else None
    seed_columns = seeds.schema.names if seeds else []

    builder = designer.load(config)
    tools = [designer.tool_server(each, scratch) for each in shard["mcp_providers"]]
    engine = designer.create(work, scratch, shard["managed_assets"], seed_columns, providers_of(shard), tools)
    settings = dd.RunConfig(**shard["run_config"])
    engine.set_run_config(settings)
    with pipeline.metrics(engine, settings.otel_metrics_port):
        usage, loop = Usage(lists_answers=shard.get("lists_answers", False)), pipeline.event_loop()
        if shard["surveys"]:
            hosted.check(engine, builder)
        steps = pipeline.Pipeline(engine, builder, name, shard, usage)
        randomness.keep_fresh()  # Plugins are loaded by now, and a seed reader has given each shard the same rows.
        if shard["surveys"]:
            facts = {"takes_batches": steps.takes_batches, "is_divisible": steps.is_divisible}
            missing = saved_batches(shard, [], checks_all_columns=True).missing()
            pipe.send({"event": "surveyed", "missing": missing, **facts})
        reuse.link_images(shard, work / name)
        earlier = reuse.Earlier(shard["start"], shard["count"], shard["reused"])
        session = Session(steps, seeds, earlier, BatchWriter(work / name), usage, settings.buffer_size)
        inbox.forward(loop, session.orders)
        order = asyncio.run_coroutine_threadsafe(session.run(), loop).result()

    if order is None:
        return {"event": "stopped"}
    batches = saved_batches(shard, order["missing"], checks_all_columns=False)
    if batches.missing() != order["missing"]:
        raise RuntimeError("the saved rows are not those of the records that the dispatcher counts as made")
    if not batches.batches:
        return {"event": "finished", "answers": usage.listed}
    folder, works = Path(shard["output"]), [*map(Path, reversed(shard["earlier"])), work]
    gathering = attachments.Gathering(works, shard["start"], folder / attachments.FOLDER, steps.image_columns)
    for record, name, file in reuse.loose_files(shard):
        gathering.sources[name][f"{combining.label(record)}-reused"] = file
    tables = gathering.set_aside(batches.in_order([*seed_columns, *steps.column_order]))
    if steps.marks_cut and order["is_complete"]:
        for column in reused_cuts(shard):
            usage.answer(column, is_cut=True)
        session.count()
    written = output.write(tables, folder, (seeds.schema.metadata if seeds else None) or {})
    return {"event": "finished", **written, "pending_processors": steps.pending_processors, "answers": usage.listed}


def providers_of(shard: Json) -> list[Json]:
    """The job's own endpoints get their key itself, since some plugins send `api_key` without resolving it."""
    own = {model["provider"] for model in shard["builder"]["model_configs"] if model["alias"] in shard["deployed"]}
    return [
        each | {"api_key": os.environ[each["api_key"]]} if each["name"] in own else each for each in shard["providers"]
    ]


def seeds_of(config: Json, shard: Json, readers: Sequence[Any]) -> "Seeds":
    """Only the first worker reads the seed itself, so all workers have the same rows."""
    from .engine import sources
    from .seeds.records import Seeds, copy_rows

    folder = Path(shard["work"], "seed-rows")
    if shard["surveys"]:
        seed = sources.open_seed(config, shard["seed_files"], readers, shard["seed_commit"], shard["seed_copy"])
        copy_rows(*seed, shard, folder)
    return Seeds(folder, shard["start"])


def reused_cuts(shard: Json) -> Iterator[str]:
    """The column of each cut answer that the shard has taken from an earlier run."""
    from .batches import Batches
    from .rows import CUT

    for part in shard["reused"]:
        batches = Batches(shard["start"], shard["count"])
        batches.add_part(part)
        for table in (batches.read(each) for each in batches.batches if CUT in each.piece.schema.names):
            yield from (name for names in table[CUT].to_pylist() for name in names if name in part["columns"])


def saved_batches(shard: Json, left_out: Sequence[Sequence[int]], *, checks_all_columns: bool) -> "Batches":
    """The newest attempt comes first, since it has made the records of any damaged batch again."""
    from .batches import Batches

    batches = Batches(shard["start"], shard["count"], left_out)
    for part in (each for each in shard["reused"] if each["is_whole"]):
        batches.add_part(part)
    for work in [shard["work"], *shard["earlier"]]:
        batches.find(work, checks_all_columns=checks_all_columns)
    return batches
