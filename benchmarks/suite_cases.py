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
    judged: Sequence[Sequence[str]] = ()  # A row is good if one column of each group passes.
    tries: int = 1
    target: int = 0
    shards: int = 1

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


def passes(name: str) -> str:
    """The simulator's answers end with a random digit, so 80% pass."""
    return f"{name}[-1] > '1'"


def reading(name: str, tokens: int, *columns: str) -> Json:
    return column(
        name, "\n".join([words(200, random.Random(name)), *(f"{{{{ {each} }}}}" for each in columns)]), tokens
    )


def with_skips(case: Case, conditions: dict[str, str]) -> Case:
    """What a user of plain Data Designer can write by hand. A column that reads a skipped one is skipped too."""
    skips = {name: {"skip": {"when": f"{{{{ {condition} }}}}"}} for name, condition in conditions.items()}
    return replace(case, columns=[each | skips.get(each["name"], {}) for each in case.columns])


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
SQL = Case(
    [
        reading("request", 100, "text"),
        reading("schema", 1200, "request"),
        reading("query", 300, "request", "schema"),
        reading("judge1", 300, "request"),
        reading("judge2", 300, "request", "schema"),
        *(reading(f"judge{number}", 300, "request", "schema", "query") for number in (3, 4, 5)),
    ],
    1200,
    document=20,
    judged=[[f"judge{number}"] for number in range(1, 6)],
)
SQL_BY_HAND = with_skips(
    SQL,
    {
        name: f"not {passes(judge)}"
        for name, judge in {"schema": "judge1", "query": "judge2", "judge4": "judge3", "judge5": "judge4"}.items()
    },
)
UP_TO_THREE = Case([column("answer", "{{ text }}", 1000)], 1500, document=100, judged=[["answer"]], tries=3)
THREE = replace(
    UP_TO_THREE,
    columns=[column(name, "{{ text }}", 1000) for name in ("first", "second", "third")],
    judged=[["first", "second", "third"]],
)
THREE_BY_HAND = with_skips(THREE, {"second": passes("first"), "third": passes("second")})
TARGET = Case(
    [column("answer", "{{ text }}", 100), column("first", "{{ answer }}", 30), column("second", "{{ answer }}.", 30)],
    40_000,
    document=20,
    judged=[["first"], ["second"]],
    target=10_000,
    shards=8,
)
