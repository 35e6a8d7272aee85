"""Rows for each simulated GPU-hour, beside plain Data Designer at its best concurrency.

Name the parts to run, such as `suite.py rewrite documents`. All of them take about an hour.
A time lasts from the first server's start to the last one's end.
"""

import os
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from suite_cases import (
    DOCUMENTS,
    REASONING,
    REWRITE,
    SQL,
    SQL_BY_HAND,
    TARGET,
    THREE,
    THREE_BY_HAND,
    UP_TO_THREE,
    WRITER_AND_JUDGE,
    Case,
)
from suite_clients import Result, plain, plumbline
from timing import row

ONE, FOUR = {"writer": 1}, {"writer": 4}
HEADLINES: dict[str, float] = {}  # Each case's ratio, with the keys that are made for it.


def together(*trials: Callable[[], Result]) -> list[Result]:
    """Only for trials that leave the CPUs mostly idle."""
    with ThreadPoolExecutor(len(trials)) as threads:
        return list(threads.map(lambda trial: trial(), trials))


def show(case: str, client: str, result: Result, gpus: int, rival: Result | None = None, rivals_gpus: int = 0) -> float:
    """Returns the ratio to the rival."""
    ratio = result.rate / gpus / (rival.rate / (rivals_gpus or gpus)) if rival else 1
    rate = f"{3600 * result.rate / gpus:,.0f}"
    row(case, client, rate, f"{result.cached:.0%}", result.starts, f"{ratio:.2f}" if rival else "")
    return ratio


def on_one_gpu(name: str, case: Case, concurrencies: Sequence[int], theirs: Case | None = None) -> Result:
    """Returns the rival's best."""
    rivals = (partial(plain, theirs or case, ONE, each) for each in concurrencies)
    ours, *sweep = together(partial(plumbline, case, ONE), *rivals)
    for concurrency, result in zip(concurrencies, sweep, strict=True):
        show(name, f"Data Designer at {concurrency}", result, 1)
    best = max(sweep, key=lambda result: result.rate)
    HEADLINES[name] = show(name, "Plumbline", ours, 1, best)
    return best


def rewrite() -> None:
    on_one_gpu("rewrite", REWRITE, (128, 256, 384, 512))


def reasoning() -> None:
    on_one_gpu("reasoning", REASONING, (128, 192, 256, 384))


def documents() -> None:
    best = on_one_gpu("documents", DOCUMENTS, (32, 64, 96, 256))
    larger = DOCUMENTS.times(4)
    four, grouped, grouped_on_four, *repeated = together(
        partial(plumbline, larger, FOUR),
        partial(plumbline, DOCUMENTS, ONE, groups_records=True),
        partial(plumbline, larger, FOUR, groups_records=True),
        *(partial(plain, replace(DOCUMENTS, repeats_rows=True), ONE, each) for each in (128, 256)),
    )
    show("documents", "Plumbline on four replicas", four, 4, best, 1)
    HEADLINES["documents"] = show("documents", "Plumbline with `records_per_seed_row`", grouped, 1, best)
    show("documents", "the same on four replicas", grouped_on_four, 4, best, 1)
    show("documents", "Data Designer with each seed row repeated", max(repeated, key=lambda each: each.rate), 1, best)


def best_on(case: Case, split: Mapping[str, int]) -> Result:
    """Short runs find Data Designer's concurrency. Plumbline gets the split too, which shows what a pool adds."""
    name = f"{split['writer']} + {split['judge']} GPUs"
    concurrency = max((24, 32, 40, 64), key=lambda each: plain(case.times(0.08), split, each).rate)
    theirs, ours = plain(case, split, concurrency), plumbline(case, split)
    show("writer and judge", f"Data Designer on {name}, at {concurrency} for each", theirs, 4)
    show("writer and judge", f"Plumbline on {name}", ours, 4, theirs)
    return theirs


def pool() -> None:
    even, best = (best_on(WRITER_AND_JUDGE, {"writer": each, "judge": 4 - each}) for each in (2, 3))
    pooled = plumbline(WRITER_AND_JUDGE, {}, pool=4)
    HEADLINES["pool"] = show("writer and judge", "a pool, against Data Designer on 2 + 2", pooled, 4, even)
    show("writer and judge", "a pool, against Data Designer on 3 + 1", pooled, 4, best)


def turns() -> None:
    case = WRITER_AND_JUDGE.times(0.45)
    answers, reviews = case.columns
    first = replace(case, columns=[answers])
    second = replace(case, columns=[reviews | {"prompt": reviews["prompt"].replace("answer", "text")}], document=200)
    concurrencies = (24, 32, 40, 64)
    pooled, *writing = together(
        partial(plumbline, case, {}, pool=1), *(partial(plain, first, ONE, each) for each in concurrencies)
    )
    judging = [plain(second, {"judge": 1}, each) for each in concurrencies]
    seconds = sum(min(each.seconds for each in sweep) for sweep in (writing, judging))
    separate = Result(case.records, seconds, 0, 2)
    show("writer and judge", "Data Designer twice, on one GPU", separate, 1)
    show("writer and judge", "a pool of one GPU", pooled, 1, separate)


def by_hand(name: str, case: Case, concurrencies: Sequence[int], rival: Result) -> None:
    sweep = together(*(partial(plain, case, ONE, each) for each in concurrencies))
    show(name, "Data Designer with `skip` conditions", max(sweep, key=lambda each: each.rate), 1, rival)


def sql() -> None:
    by_hand("sql", SQL_BY_HAND, (256, 384), on_one_gpu("sql", SQL, (192, 256, 384, 512)))


def best_of_three() -> None:
    best = on_one_gpu("best of three", UP_TO_THREE, (256, 384, 512, 768), THREE)
    by_hand("best of three", THREE_BY_HAND, (384, 512), best)


def target() -> None:
    """Only rows and the filtered records before them are needed. Each takes two requests, and 80% a third."""
    made = plumbline(TARGET, ONE)
    needed = round((made.rows + made.totals["filtered_rows"]) * 2.8)
    row(
        "target", f"{made.rows:,} rows, {made.requests:,} requests", f"{made.requests / needed - 1:.1%} beyond the need"
    )


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["NEMO_TELEMETRY_ENABLED"] = "false"
    parts = {part.__name__: part for part in (rewrite, reasoning, documents, pool, turns, sql, best_of_three, target)}
    row("Case", "Client", "Rows for each GPU-hour", "Prompt tokens cached", "Starts", "Ratio")
    row(*["---"] * 6)
    for part in sys.argv[1:] or parts:
        parts[part]()
    if len(HEADLINES) > 1:
        row(
            f"geometric mean of {len(HEADLINES)}",
            "",
            "",
            "",
            "",
            f"{statistics.geometric_mean(HEADLINES.values()):.2f}",
        )
