"""A run that has been submitted."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._command import Reply, options_of, plumb
from ._errors import Diagnostic, PlumblineError
from ._report import Report
from ._rows import Rows
from ._run_file import Where

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Status:
    """`details` is the JSON output of `plumb status`."""

    state: str
    rows: int
    records: int
    dataset: Path | None  # The dataset's folder, once it is merged.
    details: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """`state` and `files` are as they were when this object was made. All else asks the run itself."""

    id: str
    folder: Path
    state: str
    files: list[Path]  # The dataset's files, in order. Empty until the run is merged.

    def status(self) -> Status:
        now = plumb("status", self.folder).accepted()
        return Status(now["state"], now["rows"], now["records"], now["dataset"] and Path(now["dataset"]), now)

    def wait(self, *, progress: bool = True) -> "Run":
        """Returns the run once its dataset is merged, or raises `RunFailedError`."""
        return succeeding(plumb("wait", self.folder, *["--progress"] * progress))

    def cancel(self) -> "Run":
        return of_status(plumb("cancel", self.folder).accepted())

    def accept(self) -> "Run":
        """Makes the dataset without the records that keep failing, and returns the new run that has it."""
        return succeeding(plumb("accept", self.folder))

    def rows(
        self,
        count: int = 5,
        *,
        sample: bool = False,
        filtered: bool = False,
        columns: Sequence[str] = (),
        where: str | None = None,
    ) -> Rows:
        """The first rows or filtered records that are saved so far, or a sample. The run need not have finished."""
        options = options_of(rows=count, columns=",".join(columns) or None, where=where)
        return Rows.of(
            plumb("rows", self.folder, *options, *["--sample"] * sample, *["--filtered"] * filtered).accepted()
        )

    def stage(self, name: str) -> "Run":
        """The run of one of its stages."""
        return of_status(plumb("status", self.folder, f"--stage={name}").accepted())

    def report(self, file: Where | None = None) -> Report:
        """Writes the page, by default as `ID.html` in the working folder. The run need not have finished."""
        return Report(Path(plumb("report", self.folder, *options_of(output=file)).accepted()["report"]))

    @property
    def totals(self) -> dict[str, Any]:
        """The requests, tokens, retries and GPU-hours so far."""
        return dict(self.status().details["totals"])

    @property
    def rejected(self) -> list[dict[str, Any]]:
        """The records that did not become rows, each with its column, cause and message."""
        file = self._dataset() / "rejected.jsonl"
        return [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []

    def load_dataset(self, split: str | None = None) -> "pandas.DataFrame":
        """The rows of one split or of all, with the types that Data Designer's own `load_dataset` gives."""
        import pandas

        files = [each for each in parts_in(self._dataset()) if split in (None, split_of(each))]
        if not files:
            raise PlumblineError(f"the dataset of {self.id} has no rows in a split `{split}`")
        if files[0].suffix == ".parquet":
            return pandas.read_parquet(files, dtype_backend="pyarrow")
        return pandas.DataFrame([json.loads(line) for file in files for line in file.read_bytes().splitlines()])

    def load_processor_dataset(self, name: str) -> "pandas.DataFrame":
        from data_designer.config.utils.io_helpers import load_processor_dataset

        return load_processor_dataset(self._dataset() / "processors-files", name)

    def _dataset(self) -> Path:
        now = self.status()
        if now.dataset is None:
            raise PlumblineError(f"the run {self.id} has no dataset: its state is `{now.state}`")
        return now.dataset


class RunFailedError(PlumblineError):
    """The run has failed or was cancelled. `failures` has the causes, as `plumb status` lists them."""

    def __init__(
        self, reason: str, diagnostics: Sequence[Diagnostic], run: Run, failures: Sequence[dict[str, Any]]
    ) -> None:
        super().__init__(reason, diagnostics)
        self.run, self.failures = run, failures


def of_status(status: dict[str, Any]) -> Run:
    files = parts_in(Path(status["dataset"])) if status.get("dataset") else []
    return Run(status["run_id"], Path(status["run_dir"]), status["state"], files)


def succeeding(reply: Reply) -> Run:
    """The run, unless it has failed or was cancelled."""
    status = reply.accepted()
    run, failures = of_status(status), status.get("failures", [])
    if not reply.holds:
        causes = [*reply.diagnostics, status.get("refusal"), *(each["message"] for each in failures)]
        reason = "\n".join(str(each) for each in [f"the run {run.id} is {run.state}", *causes] if each)
        raise RunFailedError(reason, reply.diagnostics, run, failures)
    return run


def parts_in(dataset: Path) -> list[Path]:
    listed = json.loads((dataset / "collection-result.json").read_bytes())["files"]
    return [dataset / each["relative_path"] for each in listed]


def split_of(file: Path) -> str:
    start = file.name.partition("-")[0]
    return "train" if start == "part" else start
