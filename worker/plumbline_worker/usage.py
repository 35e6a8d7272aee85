"""Counts what the models were asked and what they answered."""

from collections import Counter, defaultdict
from typing import Any

from . import wire

MAX_REMEMBERED_ANSWERS = 100_000
SHORTEST_UNIQUE_ANSWER = 32  # A shorter answer may be a label, such as "positive".


class Usage:
    def __init__(self, *, lists_answers: bool = False) -> None:
        self.lists_answers = lists_answers
        self.listed: list[wire.AnswerSize] = []
        self.counts: Counter[str] = Counter()
        self.columns: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.answers: defaultdict[str, set[int]] = defaultdict(set)
        self.replicas: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        self.has_passed_test = False

    def answer(self, column: str, *, is_cut: bool, is_empty: bool = False) -> None:
        self.columns[column].update(answers=1, cut=int(is_cut), empty=int(is_empty and not is_cut))

    def is_repeated(self, column: str, text: str) -> bool:
        """Counts and remembers a whole answer."""
        seen = self.answers[column]
        is_repeated = hash(text) in seen and (len(text) >= SHORTEST_UNIQUE_ANSWER or len(seen) == 1)
        self.columns[column]["repeated"] += is_repeated
        if len(seen) < MAX_REMEMBERED_ANSWERS:
            seen.add(hash(text))
        return is_repeated

    def judge(self, replica: tuple[str, int] | None, *, is_bad: bool) -> None:
        """A bad answer is unusable or repeated. The job takes out a replica that gives far more than its peers."""
        if replica:
            self.replicas[replica]["bad" if is_bad else "good"] += 1

    def list_answer(self, record: int, column: str, tokens: Any, *, is_cut: bool) -> None:
        """A preview has few answers, and keeps the size of each."""
        if self.lists_answers:
            prompt, output = (tokens.input_tokens or 0, tokens.output_tokens or 0) if tokens else (0, 0)
            self.listed.append(
                {"record": record, "column": column, "prompt_tokens": prompt, "output_tokens": output, "is_cut": is_cut}
            )

    def take(self, pace: wire.Pace) -> wire.CountedEvent:
        """What has been counted since the last call."""
        counts, self.counts = self.counts, Counter()
        columns, self.columns = self.columns, defaultdict(Counter)
        replicas, self.replicas = self.replicas, defaultdict(Counter)
        has_passed_test, self.has_passed_test = self.has_passed_test, False
        return {
            "event": "counted",
            "pace": pace,
            "usage": {
                "requests": counts["requests"],
                "prompt_tokens": counts["prompt_tokens"],
                "output_tokens": counts["output_tokens"],
                "columns": [
                    {
                        "column": name,
                        "answers": each["answers"],
                        "cut": each["cut"],
                        "empty": each["empty"],
                        "repeated": each["repeated"],
                        "trimmed": each["trimmed"],
                    }
                    for name, each in columns.items()
                ],
            },
            "replicas": [
                {"alias": alias, "replica": number, "good": each["good"], "bad": each["bad"]}
                for (alias, number), each in replicas.items()
            ],
            "has_passed_test": has_passed_test,
        }
