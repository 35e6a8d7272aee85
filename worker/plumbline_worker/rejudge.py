"""Judges an earlier run's values by a new run's `where` and `not_in`, before that run is queued."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from . import Json, surroundings, wire
from .engine import designer
from .failures import RecordFailure
from .recipe import live
from .rows import OUTLINES, as_made
from .saved import pieces
from .saved.writer import text_of

ROWS_AT_ONCE = 1024


def main(request: wire.RejudgeRequest) -> wire.RejudgeReply:
    preparation = request["preparation"]
    with surroundings.prepared(preparation["wheels"]):
        live.use_copies(preparation)
        designer.load_library()
        config = designer.in_written_order(request["builder"], request["key_order"])
        live.restore(config, preparation["recipe"])
        return judge(config, request["rules"], request["segments"])


def judge(config: Json, order: wire.Rules, segments: Sequence[wire.Segment]) -> wire.RejudgeReply:
    from .engine import declared, templates
    from .keep.rules import Rule, Rules

    templates.install()
    built = designer.load(config).build()
    rules = Rules(order, built, {name for each in segments for name in next(pieces.values_of(each)).column_names})
    forms = {name: form for each in built.columns for name, form in declared.forms_of(each).items()}

    def verdicts(segment: wire.Segment) -> Iterator[tuple[int, Rule | None]]:
        """Yields each record that fails a rule or passes all. The job judges the others."""
        for table in pieces.values_of(segment):
            copied, saved = {*(segment["columns"] or ())}, {*table.column_names}
            ready = [each for each in rules.own if rules.columns[each.name] <= copied and saved.issuperset(each.reads)]
            names = {name for each in ready for name in each.reads}
            for records, rows in pieces.rows_of(table, names | (saved & {OUTLINES}), ROWS_AT_ONCE):
                for record, stored in zip(records, rows, strict=True):
                    values = as_made(stored, names, forms)
                    with suppress(RecordFailure):
                        failed = next((each for each in ready if not each.passes(values)), None)
                        if failed or len(ready) == len(rules.own):
                            yield record, failed

    records: defaultdict[str, list[int]] = defaultdict(list)
    for record, failed in (verdict for segment in segments for verdict in verdicts(segment)):
        records[failed.name if failed else ""].append(record)
    return {
        "passed": text_of(records.pop("", [])),
        "failed": {rule: text_of(each) for rule, each in records.items()},
        "needs": rules.needs(),
    }
