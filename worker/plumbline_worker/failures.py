"""Why one record failed."""

import re

LONGEST_MESSAGE = 20_000  # The job removes secrets first, and then shortens the message for display.


class RecordFailure(Exception):
    """`cause` is one of the dispatcher's cause names.

    `is_outage` is true if nothing shows that the record itself caused the failure. `pause` is how many seconds the
    server wants before the next try.
    """

    def __init__(self, column: str, cause: str, message: str, *, is_outage: bool = False, pause: float = 0) -> None:
        super().__init__(message)
        self.column, self.cause, self.is_outage, self.pause = column, cause, is_outage, pause
        self.message = one_line(message)


def one_line(text: str) -> str:
    """Returns an error as one line, without the box and the general advice that Data Designer adds."""
    line = " ".join(re.sub(r"(?m)(^\s*\| |\|-{5,})", "", text).split())
    line = re.sub(r"^(🛑|Cause:) | Solution: .*", "", line).encode(errors="replace").decode()
    return line if len(line) <= LONGEST_MESSAGE else line[:LONGEST_MESSAGE] + "..."
