"""One try at one step of a record, as the code below Data Designer sees it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

Replica = tuple[str, int]  # An alias, and a position among its servers.


@dataclass
class Try:
    column: str = ""
    record: int = 0
    avoided: set[Replica] = field(default_factory=set)  # Their answers to this record were unusable.
    asks_for_reasoning: bool = False
    on_answer: Callable[[int], None] | None = None  # It is told the record. A function may go on to ask another model.
    replica: Replica | None = None  # It gave the latest answer.
    tokens: int = 0  # What its answers have cost.
    has_cut_answer: bool = False
    has_repeated_answer: bool = False
    has_trimmed_answer: bool = False


_current: ContextVar[Try] = ContextVar("try")


def begin(one: Try) -> Try:
    _current.set(one)
    return one


def current() -> Try:
    """A thread that a plugin starts by itself belongs to no try."""
    return _current.get(None) or Try()
