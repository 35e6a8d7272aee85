"""Counts what the models were asked and what they answered."""

from collections import Counter, defaultdict

from . import Json

MAX_REMEMBERED_ANSWERS = 100_000
SHORTEST_UNIQUE_ANSWER = 32  # A shorter answer may be a label, such as "positive".


class Usage:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.columns: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.answers: defaultdict[str, set[int]] = defaultdict(set)

    def answer(self, column: str, text: str | None, *, is_cut: bool) -> None:
        counts, seen = self.columns[column], self.answers[column]
        counts["answers"] += 1
        counts["cut"] += is_cut
        if text is None:
            return
        if not text.strip():
            counts["empty"] += not is_cut
        elif hash(text) in seen:
            counts["repeated"] += len(text) >= SHORTEST_UNIQUE_ANSWER or len(seen) == 1
        elif len(seen) < MAX_REMEMBERED_ANSWERS:
            seen.add(hash(text))

    def take(self) -> Json:
        """What has been counted since the last call."""
        counts, columns = self.counts, self.columns
        self.counts, self.columns = Counter(), defaultdict(Counter)
        return {
            **{key: counts[key] for key in ("requests", "prompt_tokens", "output_tokens")},
            "columns": [
                {"column": name, **{key: each[key] for key in ("answers", "cut", "empty", "repeated")}}
                for name, each in columns.items()
            ],
        }
