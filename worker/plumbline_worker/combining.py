"""Makes one folder of the files that several batches or shards have written."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from . import Fault, schemas, tables

THREADS = 8  # Each file waits for the disk.


def files_in(folder: Path) -> dict[str, Path]:
    return {str(path.relative_to(folder)): path for path in sorted(folder.rglob("*")) if path.is_file()}


def sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def write(sources: Mapping[str, Mapping[str, Path]], folder: Path) -> None:
    """`sources` has, for each name, the files that were written under it, in record order and each under its label."""
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(lambda name: combine(sources[name], folder / name), sources))


def label(first_record: int) -> str:
    """No two batches or shards with files of one name have the same label, and labels sort in record order."""
    return f"{first_record:010}"


def combine(labelled: Mapping[str, Path], target: Path) -> None:
    """Tables are joined. Other files are kept side by side, each with its label, unless they are all the same."""
    files = list(labelled.values())
    is_table = target.suffix in (".parquet", ".jsonl")
    if not is_table and not all(filecmp.cmp(files[0], each, shallow=False) for each in files[1:]):
        for name, file in labelled.items():
            combine({name: file}, target.with_stem(f"{target.stem}-{name}"))
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        raise Fault(f"two different files of the builder would be `{target.parent.name}/{target.name}`") from None
    if len(files) == 1 or not is_table:
        shutil.copyfile(files[0], target)
    else:
        (join_tables if target.suffix == ".parquet" else join_lines)(files, target)
    sync(target)


def join_tables(files: Sequence[Path], target: Path) -> None:
    schema, pieces = schemas.joined([(f"`{file}`", file) for file in files])
    with target.open("wb") as output:
        tables.write_file(pieces, schema, output)


def rewrite(file: Path, pieces: Iterable[pa.Table]) -> None:
    """Replaces a table's rows. `pieces` may still be reading the file."""
    with file.open("rb") as old:
        schema = pq.read_schema(old)
    with file.with_suffix(".tmp").open("wb") as output:
        tables.write_file(pieces, schema, output)
    sync(file.with_suffix(".tmp").replace(file))


def join_lines(files: Sequence[Path], target: Path) -> None:
    with target.open("wb") as output:
        for file in files:
            with file.open("rb") as lines:
                output.writelines(line if line.endswith(b"\n") else line + b"\n" for line in lines)
