"""The workloads of the suite. Lengths are means in tokens, and the simulator counts a word as a token."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpu_trial import Json

SPREAD = 0.5  # The simulator's sigma for the lengths of answers.


@dataclass(frozen=True)
class Case:
    columns: Sequence[Json]
    records: int
    document: int = 0  # The length of a seed row.
    records_per_row: int = 1
    repeats_rows: bool = False  # Whether the seed file itself has each row that often.
    servers: str = "like=8b boot=3"

    def times(self, factor: float) -> "Case":
        return replace(self, records=math.ceil(self.records * factor / self.records_per_row) * self.records_per_row)

    @property
    def aliases(self) -> list[str]:
        return list(dict.fromkeys(column["model_alias"] for column in self.columns))

    def seed(self) -> list[str]:
        """Each text is between half and one and a half times the mean length."""
        chance = random.Random(0)
        lengths = (round(self.document * chance.uniform(0.5, 1.5)) for _ in range(self.records // self.records_per_row))
        texts = [words(length, chance) for length in lengths]
        return [text for text in texts for _ in range(self.records_per_row if self.repeats_rows else 1)]


def words(count: int, chance: random.Random) -> str:
    return " ".join(f"w{chance.getrandbits(17)}" for _ in range(count))


def column(name: str, prompt: str, tokens: int, alias: str = "writer") -> Json:
    median = round(tokens / math.exp(SPREAD**2 / 2))
    prompt = f"{prompt}\nReply in about {median} words."
    return {"name": name, "column_type": "llm-text", "model_alias": alias, "prompt": prompt}


INSTRUCTION = words(80, random.Random(1))
REWRITE = Case([column("rewritten", INSTRUCTION + "\n{{ text }}", 360)], 2000, document=1000)
REASONING = Case([column("solution", "{{ text }}", 2000)], 600, document=100)
DOCUMENTS = Case(
    [
        column("question", "{{ text }}\nAsk a question.", 120),
        column("answer", "{{ text }}\n{{ question }}\nAnswer it.", 120),
        column("verdict", "{{ text }}\n{{ question }}\n{{ answer }}\nJudge the answer.", 120),
    ],
    1600,
    document=3000,
    records_per_row=4,
)
# Three minutes of work for an even split of four GPUs.
WRITER_AND_JUDGE = Case(
    [column("answer", "{{ text }}", 200), column("review", "{{ answer }}", 30, "judge")],
    8000,
    document=40,
    servers="like=8b slots=32 boot=3",
)
