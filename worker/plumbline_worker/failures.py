"""Why one record failed."""

import re

from . import scrubber, wire

LONGEST_MESSAGE = 20_000


class RecordFailure(Exception):
    """`pause` is how many seconds the server wants before the next try."""

    def __init__(
        self, column: str, cause: wire.Cause, message: str, *, blame: wire.Blame = "record", pause: float = 0
    ) -> None:
        super().__init__(message)
        self.column, self.cause, self.blame, self.pause = column, cause, blame, pause
        self.message = one_line(message)


def one_line(text: str) -> str:
    """Returns an error as one line, without the box and the general advice that Data Designer adds."""
    line = " ".join(re.sub(r"(?m)(^\s*\| |\|-{5,})", "", scrubber.scrub(text)).split())
    line = re.sub(r"^(🛑|Cause:) | Solution: .*", "", line).encode(errors="replace").decode()
    return line if len(line) <= LONGEST_MESSAGE else line[:LONGEST_MESSAGE] + "..."


def causes_of(error: BaseException) -> list[BaseException]:
    """The error, and those that led to it. Data Designer replaces a server's message with general advice."""
    chain = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) is not None and earlier not in chain:
        chain.append(earlier)
    return chain
