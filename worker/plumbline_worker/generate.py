"""Makes one shard with Data Designer, which drops the rows that fail. Those are made again, in further rounds."""

import logging
import os
import re
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

import pyarrow.parquet as pq

from . import Json, pipe, schemas, surroundings
from .batches import Batches, finished, number_dropped_columns, ranges
from .seeds import Seeds

# Rounds that add no row have stopped helping once there are so many, or they have asked for so many rows.
MOST_BARREN_ROUNDS = 10
MOST_BARREN_ROWS = 300
MOST_LISTED_RANGES = 100_000
MOST_NAMED_RECORDS = 3
SECONDS_BEFORE_CHECKS = (0, 1, 2, 4, 8, 16, 32)
# A plugin's processor may change a seed column on purpose.
PROCESSORS_THAT_CHANGE_NO_VALUE = {"drop_columns", "schema_transform"}


def main(preparation: Json) -> Json:
    with surroundings.prepared(preparation["wheels"]):
        import data_designer.interface  # noqa: F401  # It takes seconds, which pass while the servers start.

        request = pipe.receive()
        pipe.end_when_closed()
        try:
            return Shard(request).make()
        except schemas.Conflict as conflict:
            return {"fault": str(conflict)}


class Shard:
    def __init__(self, request: Json) -> None:
        self.request = request
        self.work = Path(request["work"])
        self.builder = load(request["builder"])
        self.seeds = Seeds(self.builder.get_seed_config(), request)
        processors = {each["processor_type"] for each in request["builder"].get("processors") or []}
        mend = self.seeds.restore if processors <= PROCESSORS_THAT_CHANGE_NO_VALUE else lambda table: table
        self.batches = Batches(request["start"], request["count"], mend)
        self.batches.inherit(request["earlier"], self.work)
        self.kept = self.reported = self.batches.rows
        self.tokens = 0
        self.reporting = threading.Lock()
        self.complaints = Complaints()
        self.designer = designer(request, self.work)

    def make(self) -> Json:
        from data_designer.engine.models.usage_events import subscribe_token_usage

        columns = [*self.seeds.columns, *(column.name for column in self.builder.get_column_configs())]
        if any(not model.skip_health_check for model in self.builder.model_configs):
            self.designer.check_models(self.builder, max_attempts=4, retry_backoff_seconds=2)
        subscribe_token_usage(self.count)
        self.report(0)

        rounds = barren_rounds = barren_rows = 0
        while len(missing := self.batches.missing()) and barren_rounds < MOST_BARREN_ROUNDS:
            rounds += 1
            self.make_round(f"round-{rounds:04}", self.seeds.of(missing))
            is_barren = len(self.batches.missing()) == len(missing)
            barren_rounds, barren_rows = (barren_rounds + 1, barren_rows + len(missing)) if is_barren else (0, 0)
            if is_barren:
                self.await_models()
            if barren_rounds > 1 and barren_rows >= MOST_BARREN_ROWS:
                break

        missing = self.batches.missing()
        gaps = ranges(missing)
        reply = self.batches.write(Path(self.request["output"]), columns) if self.batches.rows else {}
        if len(missing):
            reply["fault"] = self.name(missing) + self.complaints.last
            reply["missing"] = gaps if len(gaps) <= MOST_LISTED_RANGES else []
        return reply

    def name(self, records: Any) -> str:
        first = ", ".join(self.seeds.describe(record) for record in records[:MOST_NAMED_RECORDS])
        more = len(records) - MOST_NAMED_RECORDS
        return (
            first + (f" and {more} more" if more > 0 else "") + (" keep" if len(records) > 1 else " keeps") + " failing"
        )

    def await_models(self) -> None:
        """Rows are not to blame for an outage. A short one is waited out, and a long one ends the attempt."""
        models = [
            {**model, "skip_health_check": False} if str(model.get("provider")).startswith("slurm-") else model
            for model in self.request["builder"]["model_configs"]
        ]
        for seconds in SECONDS_BEFORE_CHECKS:
            time.sleep(seconds)
            try:
                self.designer.check_models(load({**self.request["builder"], "model_configs": models}))
                return
            except Exception as error:
                reason = one_line(str(error))
        raise SystemExit(f"a model has stopped answering: {reason}")

    def make_round(self, name: str, seed: Any) -> None:
        from data_designer.interface import DataDesignerGenerationError, DataDesignerProfilingError

        path = self.work / f"{name}.seed.parquet"
        self.work.mkdir(exist_ok=True)
        pq.write_table(seed, path, row_group_size=self.request["run_config"]["buffer_size"])
        config = {**self.request["builder"], "seed_config": {"source": {"seed_type": "local", "path": str(path)}}}
        config["model_configs"] = [{**model, "skip_health_check": True} for model in config["model_configs"]]
        try:
            self.designer.create(
                load(config),
                num_records=len(seed),
                dataset_name=name,
                on_batch_complete=self.finish_batch,
            )
        except DataDesignerProfilingError:
            pass  # Its statistics are of one round of one shard, and nobody reads them.
        except DataDesignerGenerationError as error:
            if isinstance(error.__cause__, OSError) and error.__cause__.errno in surroundings.DISK_FULL:
                raise
            self.complaints.last = self.complaints.last or f": {one_line(str(error))}"
        path.unlink()
        for batch in finished(self.work):
            if batch.parent.parent.name == name:
                self.batches.add(batch)

    def finish_batch(self, batch: Path) -> None:
        number_dropped_columns(Path(batch))
        self.report(pq.read_metadata(batch).num_rows)

    def count(self, usage: Any) -> None:
        with self.reporting:
            self.tokens += usage.output_tokens

    def report(self, more: int) -> None:
        with self.reporting:
            self.reported += more
            pipe.send({"progress": min(self.reported, self.request["count"]), "kept": self.kept, "tokens": self.tokens})


class Complaints(logging.Handler):
    """Data Designer says why it drops a row only in its log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.last = ""
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger("httpx").setLevel(logging.WARNING)
        logging.getLogger("data_designer.engine.dataset_builders").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        message = one_line(record.getMessage())
        if refusal := re.search(r"failure on (.+?)\[rg=\d+, row=\w+\]: (.*?)(?: Solution: .*)?$", message):
            self.last = f", in the column `{refusal[1]}`: {refusal[2]}"
        elif "failure" in message or "error: kind" in message:
            self.last = f": {message}"


def one_line(text: str) -> str:
    """Without the box that Data Designer draws round an error."""
    return " ".join(re.sub(r"(?m)(^\s*\| |\|-{5,})", "", text).split())


def load(config: Json) -> Any:
    import data_designer.config as dd

    return dd.DataDesignerConfigBuilder.from_config({"data_designer": config})


def designer(request: Json, work: Path) -> Any:
    import data_designer.config as dd
    import tiktoken
    from data_designer.interface import DataDesigner

    tiktoken.get_encoding = refuse_download
    assets = request["managed_assets"]
    result = DataDesigner(
        work,
        model_providers=[dd.ModelProvider(**each) for each in request["providers"] or [surroundings.NO_PROVIDER]],
        mcp_providers=[tool_server(each) for each in request["mcp_providers"]],
        managed_assets_path=assets if Path(assets).is_dir() else None,
        auto_configure_logging=False,
    )
    result.set_run_config(dd.RunConfig(**request["run_config"]))
    return result


def tool_server(provider: Json) -> Any:
    import data_designer.config as dd

    if provider["provider_type"] != "stdio":
        return dd.MCPProvider(**{**provider, "api_key": provider["api_key"] and provider["api_key"]["environment"]})
    values = {
        name: binding["value"] if binding["type"] == "literal" else os.environ[binding["environment"]]
        for name, binding in provider["environment"].items()
    }
    return dd.LocalStdioMCPProvider(
        name=provider["name"], command=provider["command"], args=provider["args"], env=values
    )


def refuse_download(_: str) -> NoReturn:
    raise RuntimeError("token statistics are off, since they would download a vocabulary")
