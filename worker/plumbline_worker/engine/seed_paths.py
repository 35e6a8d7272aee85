"""Lets a recipe's `LocalFileSeedSource` name any seed that Plumbline reads, such as a folder or a compressed file."""

import functools
import os
from pathlib import Path


@functools.cache
def install() -> None:
    """The lock judges the seed. Only a path that names nothing is still refused in the recipe, on its own line."""
    from data_designer.config import seed_source

    require_file = seed_source.validate_dataset_file_path
    require_files = seed_source.validate_path_contains_files_of_type
    resolve = seed_source._resolve_local_file_runtime_path

    def require_any(path: str) -> None:
        if not os.path.exists(path) and "*" not in Path(path).name:
            require_file(path)

    def require_some(start: str, ending: str) -> None:
        if not os.path.basename(start):
            require_files(start, ending)

    def resolve_pattern(path: str) -> str:
        """Data Designer would take the `part-` of `part-*.jsonl` for a folder."""
        folder, name = os.path.split(path)
        return os.path.join(resolve(folder or "."), name) if "*" in name else str(resolve(path))

    seed_source.validate_dataset_file_path = require_any
    seed_source.validate_path_contains_files_of_type = require_some
    seed_source._resolve_local_file_runtime_path = resolve_pattern
