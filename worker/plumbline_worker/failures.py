"""Why one record failed."""

import re

LONGEST_MESSAGE = 20_000  # The job takes the secrets out, and only then cuts a message to a readable length.


class RecordFailure(Exception):
    """`cause` is one of the dispatcher's words. `is_outage` if nothing shows that the record itself is to blame."""

    def __init__(self, column: str, cause: str, message: str, *, is_outage: bool = False) -> None:
        super().__init__(message)
        self.column, self.cause, self.is_outage = column, cause, is_outage
        self.message = one_line(message)


def one_line(text: str) -> str:
    """Without the box that Data Designer draws round an error, and without its general advice."""
    line = " ".join(re.sub(r"(?m)(^\s*\| |\|-{5,})", "", text).split())
    line = re.sub(r"^(🛑|Cause:) | Solution: .*", "", line).encode(errors="replace").decode()
    return line if len(line) <= LONGEST_MESSAGE else line[:LONGEST_MESSAGE] + "..."
