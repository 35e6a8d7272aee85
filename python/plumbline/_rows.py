"""A few rows: those of a preview, or of a run in any state."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Rows:
    """`details` is the command's JSON output. A preview's also has `estimate`, `cut` and `warnings`.

    Each item of `filtered` has a `record`, the `rule` of `keep` that removed it with its `text`, and its `values`.
    """

    rows: list[dict[str, Any]]
    rejects: list[dict[str, Any]]
    details: dict[str, Any]
    filtered: list[dict[str, Any]]

    @staticmethod
    def of(output: dict[str, Any]) -> "Rows":
        in_order = [{name: row[name] for name in output["columns"] if name in row} for row in output["rows"]]
        return Rows(in_order, output["rejects"], output, output["filtered"])

    def to_pandas(self) -> "pandas.DataFrame":
        """The index has each row's record."""
        import pandas

        return pandas.DataFrame(self.rows, index=self.details["record_indices"])
