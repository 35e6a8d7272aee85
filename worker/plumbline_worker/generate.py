"""Makes the records of one shard that the job's dispatcher hands out.

The job sends the shard, and later the model providers once their servers are ready. Then it sends orders, until one
says to finish.
"""

import asyncio
import logging
import os
import queue
import shutil
import threading
import time
from pathlib import Path

from . import Fault, Json, pipe, surroundings

SECONDS_TO_SAVE = 5


def main(preparation: Json) -> Json:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("httpx").setLevel(logging.WARNING)
    with surroundings.prepared(preparation["wheels"]) as scratch:
        inbox = Inbox(scratch)
        try:
            return make_shard(inbox, scratch)
        except Fault as fault:
            return {"event": "fault", "message": str(fault)}


class Inbox:
    """The messages from the job. When that stream ends, this process exits, even if it is busy."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.messages: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self.has_rows_to_save = False
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        for message in pipe.requests():
            self.messages.put(message)
        if self.has_rows_to_save:
            self.messages.put(None)
            time.sleep(SECONDS_TO_SAVE)
        shutil.rmtree(self.scratch, ignore_errors=True)
        os._exit(1)

    def next(self) -> Json:
        return self.messages.get() or {}

    def forward(self, loop: asyncio.AbstractEventLoop, orders: "asyncio.Queue[Json | BaseException | None]") -> None:
        def each() -> None:
            while True:
                loop.call_soon_threadsafe(orders.put_nowait, self.messages.get())

        self.has_rows_to_save = True
        threading.Thread(target=each, daemon=True).start()


def make_shard(inbox: Inbox, scratch: Path) -> Json:
    # These imports and reading the seed take seconds, so both happen while the servers start.
    import data_designer.config as dd
    import data_designer.interface  # noqa: F401

    from . import output
    from .batches import Batches
    from .engine import designer, pipeline, sources
    from .seeds.records import Seeds
    from .session import Session
    from .usage import Usage

    shard = inbox.next()
    config = designer.in_written_order(shard["builder"], shard["key_order"])
    seeds = None
    if config.get("seed_config"):
        seed = sources.open_seed(config["seed_config"], shard["seed_files"], shard["seed_commit"], shard["seed_copy"])
        seeds = Seeds(*seed, shard)
    seed_columns = seeds.rows.column_names if seeds else []
    work, name = Path(shard["work"]), shard["name"]
    batches = Batches(shard["start"], shard["count"], work / name)
    batches.inherit([shard["work"], *shard["earlier"]])

    builder = designer.load(config)
    tools = [designer.tool_server(each) for each in shard["mcp_providers"]]
    engine = designer.create(work, scratch, shard["managed_assets"], seed_columns, inbox.next()["providers"], tools)
    settings = dd.RunConfig(**shard["run_config"])
    engine.set_run_config(settings)
    with pipeline.metrics(engine, settings.otel_metrics_port):
        engine.check_models(builder, max_attempts=4, retry_backoff_seconds=2)
        usage, loop = Usage(), pipeline.event_loop()
        steps = pipeline.Pipeline(engine, builder, name, shard, usage)
        session = Session(steps, seeds, batches, usage, settings.buffer_size)
        inbox.forward(loop, session.orders)
        pipe.send({"event": "ready", "missing": batches.missing(), "takes_batches": steps.takes_batches})
        order = asyncio.run_coroutine_threadsafe(session.run(), loop).result()

    if order is None:
        return {"event": "stopped"}
    if batches.missing() != order["missing"]:
        raise RuntimeError("the saved rows are not those of the records that the dispatcher counts as made")
    if not batches.rows:
        return {"event": "finished"}
    tables = output.set_aside(batches.in_order([*seed_columns, *steps.column_order]), work / name)
    metadata = (seeds.rows.schema.metadata if seeds else None) or {}
    return {"event": "finished", **output.write(steps.after_generation(tables), Path(shard["output"]), metadata)}
