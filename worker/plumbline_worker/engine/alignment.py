"""Finds each record's row in a table that a function has sorted or shuffled, and given a new index."""

from collections import Counter, defaultdict, deque

from .. import Fault, Json


def in_input_order(given: list[Json], returned: list[Json], source: str) -> list[Json]:
    """Goes by the columns that the function was given, and whose values it has not changed."""
    if len(given) == 1:
        return returned
    names = [name for name in given[0] if name in returned[0]]
    before = {name: [repr(row[name]) for row in given] for name in names}
    after = {name: [repr(row[name]) for row in returned] for name in names}
    unchanged = [name for name in names if Counter(before[name]) == Counter(after[name])]
    in_place = [name for name in unchanged if before[name] == after[name]]
    # A column that tells all rows apart shows that they have not moved, even if another was shuffled on purpose.
    if in_place == unchanged or any(len(set(before[name])) == len(given) for name in in_place):
        return returned
    rows: defaultdict[tuple[str, ...], deque[Json]] = defaultdict(deque)
    for position, row in enumerate(returned):
        rows[tuple(after[name][position] for name in unchanged)].append(row)
    keys = [tuple(before[name][position] for name in unchanged) for position in range(len(given))]
    # Rows that are alike in these columns may differ in one that the function has changed.
    is_ambiguous = len(rows) < len(given) and len(unchanged) < len(names)
    if is_ambiguous or Counter(keys) != {key: len(each) for key, each in rows.items()}:
        raise Fault(f"{source} has moved its rows, and they cannot be matched to their records; keep the table's index")
    return [rows[key].popleft() for key in keys]
