"""Estimates the prompt tokens that a server reads, if it keeps the starts of recent prompts in its cache."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .pieces import Piece, Prompt

FEW = 64  # So many different starts all stay in the cache, for the whole run.


@dataclass(frozen=True)
class Cache:
    records: int
    records_per_row: int
    used_rows: int  # Of the seed, in the whole run.
    tried_rows: int  # Of the seed, in the rehearsal. Its record i has row i modulo this.

    def tokens(self, prompts: Iterable[Prompt]) -> float:
        """For one record. A start that several of its prompts have is read once."""
        asked: defaultdict[tuple[object, tuple[Piece, ...]], float] = defaultdict(float)
        added = 0.0
        for prompt in prompts:
            for end in range(1, len(prompt.pieces) + 1):
                start = (prompt.start, prompt.pieces[:end])
                asked[start] = max(asked[start], prompt.asked)
            added += prompt.asked * prompt.added_tokens * self.share(prompt.pieces)
        return added + sum(part * pieces[-1].tokens * self.share(pieces) for (_, pieces), part in asked.items())

    def share(self, start: Sequence[Piece]) -> float:
        """The share of the records for which no other record has put this start into the cache."""
        if any(each.reads_answer for each in start):
            return 1
        texts = list(zip(*(each.texts for each in start), strict=True))
        kinds = len(set(texts))
        in_run = kinds * (self.used_rows / self.tried_rows if any(map(self.differs_by_row, start)) else 1)
        if in_run <= FEW and 2 * kinds <= len(texts):
            return min(1, in_run / self.records)
        of_one_row = texts[:: self.tried_rows]
        choices, draws = len(set(of_one_row)), self.records_per_row
        if 1 < choices == len(of_one_row):
            return 1
        return choices * (1 - (1 - 1 / choices) ** draws) / draws

    def differs_by_row(self, piece: Piece) -> bool:
        """Whether most seed rows have a text of their own, unlike with a label that many rows share."""
        return piece.reads_seed and 2 * len(set(piece.texts[: self.tried_rows])) > self.tried_rows
