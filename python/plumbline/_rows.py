"""A few rows: those of a preview, or of a run in any state."""

import html
import json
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

    def _repr_html_(self) -> str:
        """A notebook shows the rows as a table, and then the records that are filtered or rejected."""
        records = [
            *({"record": record, **row} for record, row in zip(self.details["record_indices"], self.rows, strict=True)),
            *({"record": each["record"], **each["values"], "filtered by": each["text"]} for each in self.filtered),
            *({"record": each["record"], "rejected since": each["message"]} for each in self.rejects),
        ]
        names = dict.fromkeys(name for record in records for name in record)
        lines = ["".join(f"<th>{html.escape(name)}</th>" for name in names)]
        lines += ["".join(cell(record.get(name, "")) for name in names) for record in records]
        # Without these classes, a notebook would set the text between two dollar signs as a formula.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(f"<tr>{each}</tr>" for each in lines)}</table>'


def cell(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=1)
    style = "max-height: 14em; overflow: auto; white-space: pre-wrap; text-align: left"
    return f'<td style="vertical-align: top"><div style="{style}">{html.escape(text)}</div></td>'
