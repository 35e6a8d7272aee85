"""An outline says what Parquet does not keep of a value: each object's keys in order, and each number's type.

With it, a saved value reads back exactly as it was made, and so gives the same text in a later prompt.
"""

from typing import Any

import numpy as np

Outline = dict[str, "Outline"] | list["Outline"] | str | None
INTEGER, FLOAT = "i", "f"


def of(value: Any) -> Outline:
    """None if nothing can be lost. A list whose items all have the same outline has only one."""
    if isinstance(value, dict):
        return {key: of(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        if set(map(type, value)) == {float}:  # An embedding has thousands.
            return [FLOAT]
        items = [of(each) for each in value]
        if any(repr(each) != repr(items[0]) for each in items if each is not items[0]):  # `==` ignores key order.
            return items
        return items[:1] if items and items[0] is not None else None
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return INTEGER
    return FLOAT if isinstance(value, float) and value.is_integer() else None


def restore(stored: Any, outline: Outline) -> Any:
    if isinstance(outline, dict):
        return {key: restore(stored.get(key), each) for key, each in outline.items()}
    if isinstance(outline, list):
        return [restore(each, outline[index % len(outline)]) for index, each in enumerate(stored)]
    return stored if outline is None else int(stored) if outline == INTEGER else float(stored)
