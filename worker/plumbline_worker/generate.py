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
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import Json, pipe, scrubber, surroundings, variables, wire
from .engine import designer
from .recipe import live, randomness

if TYPE_CHECKING:
    from .orders import Orders
    from .seeds.records import Seeds

SECONDS_TO_SAVE = 5


def main(preparation: wire.Preparation) -> wire.FinishedEvent | None:
    """None if the job has stopped."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("httpx").setLevel(logging.WARNING)
    with surroundings.prepared(preparation["wheels"]) as scratch:
        live.use_copies(preparation)
        return make_shard(Inbox(scratch), scratch, preparation["recipe"])


class Inbox:
    """The messages from the job. When that stream ends, this process exits, even if it is busy."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.messages: queue.SimpleQueue[wire.ToWorker | None] = queue.SimpleQueue()
        self.has_rows_to_save = False
        self.has_secrets = threading.Semaphore(0)
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        for message in pipe.orders():
            if message["order"] == "secrets":
                scrubber.use(message["patterns"])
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
        pipe.send({"event": "variables", "values": values})
        self.has_secrets.acquire()

    def assignment(self) -> tuple[wire.ShardOrder, wire.StartOrder]:
        shard, start = self.messages.get(), self.messages.get()
        if not (shard and shard["order"] == "shard" and start and start["order"] == "start"):
            raise RuntimeError("the job's first messages are not the shard and the start")
        return shard, start

    def forward(self, loop: asyncio.AbstractEventLoop, orders: "Orders") -> None:
        def each() -> None:
            while True:
                loop.call_soon_threadsafe(orders.put_nowait, self.messages.get())

        self.has_rows_to_save = True
        threading.Thread(target=each, daemon=True).start()


def make_shard(inbox: Inbox, scratch: Path, recipe: wire.RecipeCode | None) -> wire.FinishedEvent | None:
    inbox.learn_secrets({})
    variables.watch(inbox.learn_secrets)
    # All up to `ready` takes seconds, and happens while the servers start.
    designer.load_library()
    import data_designer.config as dd

    from . import finishing
    from .engine import hosted, pipeline
    from .keep.rules import Rules
    from .orders import OrderLoop
    from .saved import reused
    from .saved.writer import SegmentWriter
    from .usage import Usage

    pipeline.install()
    shard, start = inbox.assignment()
    config = designer.in_written_order(shard["builder"], shard["key_order"])
    folder, records = Path(start["folder"]), range(shard["start"], shard["start"] + shard["count"])
    readers = live.restore(config, recipe)
    seeds = seeds_of(config["seed_config"], shard, start, readers) if config.get("seed_config") else None
    seed_columns = seeds.schema.names if seeds else []

    builder = designer.load(config)
    tools = [designer.tool_server(each, scratch) for each in shard["mcp_providers"]]
    engine = designer.create(folder.parent, scratch, shard["managed_assets"], seed_columns, providers_of(shard), tools)
    settings = dd.RunConfig(**shard["run_config"])
    engine.set_run_config(settings)
    with pipeline.metrics(engine, settings.otel_metrics_port):
        usage, loop = Usage(lists_answers=shard["lists_answers"]), pipeline.event_loop()
        if start["is_first"]:
            hosted.check(engine, builder)
        steps = pipeline.Pipeline(engine, builder, folder.name, records, usage, shard)
        randomness.keep_fresh()  # Plugins are loaded by now, and a seed reader has given each shard the same rows.
        rules = Rules(shard["rules"], builder.build(), seed_columns)
        if start["is_first"]:
            pipe.send(
                {
                    "event": "surveyed",
                    "takes_batches": steps.takes_batches,
                    "is_divisible": steps.is_divisible,
                    "rules": rules.needs(),
                }
            )
        reused.link_images(shard["reused"]["images"], folder)
        earlier = reused.ReusedValues(records, shard["reused"]["segments"])
        writer = SegmentWriter(Path(start["segment_list"]))
        orders = OrderLoop(steps, rules, seeds, earlier, writer, usage, settings.buffer_size)
        inbox.forward(loop, orders.orders)
        order = asyncio.run_coroutine_threadsafe(orders.run(), loop).result()

    if order is None:
        return None
    rows, filtered = finishing.write(order, shard, steps, seeds)
    orders.count()
    return {
        "event": "finished",
        "rows": rows,
        "filtered": filtered,
        "pending_processors": steps.pending_processors,
        "answers": usage.listed,
    }


def providers_of(shard: wire.ShardOrder) -> list[wire.Provider]:
    """The job's own endpoints get their key itself, since some plugins send `api_key` without resolving it."""
    own = {model["provider"] for model in shard["builder"]["model_configs"] if model["alias"] in shard["deployed"]}
    return [
        {**each, "api_key": os.environ[key]} if (key := each.get("api_key")) and each["name"] in own else each
        for each in shard["providers"]
    ]


def seeds_of(config: Json, shard: wire.ShardOrder, start: wire.StartOrder, readers: Sequence[Any]) -> "Seeds":
    """Only the first worker reads the seed itself, so all workers have the same rows."""
    from .engine import sources
    from .seeds.records import Seeds, copy_rows

    seed = shard["seed"]
    folder, records = Path(shard["rows_folder"]), range(shard["start"], shard["start"] + shard["count"])
    if start["is_first"]:
        table, settings = sources.open_seed(
            config, seed["files"], readers, seed["commit"], seed["copy"], converted_seeds=seed["converted"]
        )
        copy_rows(table, settings, records, folder, seed["shuffle_id"], seed["records_per_row"], lanes=seed["lanes"])
    return Seeds(folder, records.start, seed["records_per_row"])
