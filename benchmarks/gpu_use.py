"""How much of simulated GPUs a job uses, beside fixed settings and plain Data Designer.

Name the parts to run, such as `gpu_use.py use cpu`. All of them take about 45 minutes.
"""

import os
import sys
from pathlib import Path

from gpu_trial import ANSWER, TOPIC, Servers, plain, plumbline
from timing import row

SHAPES = [
    Servers(slots=16, tokens=20),
    Servers(slots=16, tokens=20, replicas=8),
    Servers(slots=64, tokens=400, replicas=8),
    Servers(),
    Servers(replicas=2),
    Servers(slots=1024),
    Servers(has_metrics=False),
]
SWEEP = (1, 2)  # Times the slots.


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def use() -> None:
    header("Servers", "An answer", "Steady", "Ready to stopped", "To 90%")
    for servers in SHAPES:
        auto = plumbline(servers, servers.records_in(115))
        figures = f"{auto.steady:.2f}", f"{auto.whole:.2f}", f"{auto.seconds_to_peak:.1f} s"
        row(servers, f"{servers.answer_seconds:.1f} s", *figures)


def sweep() -> None:
    header("Servers", "`auto`", "The best fixed number", "Ratio")
    for servers in SHAPES:
        records = servers.records_in(max(15, 5 * servers.answer_seconds))
        numbers = [round(factor * servers.slots * servers.replicas) for factor in SWEEP]
        best, number = max((plumbline(servers, records + each, each).steady, -each) for each in numbers)
        auto = plumbline(servers, records + numbers[-1]).steady
        row(servers, f"{auto:.2f}", f"{best:.2f} at {-number:,}", f"{auto / best:.2f}")


def rival() -> None:
    header("Client", "Steady", "CPU for a request")
    servers = Servers()
    for number in (None, 128, 256, 384, 1024):
        trial = plain(servers, 4000 if number else 40, number)
        name = f"Data Designer at {number:,}" if number else "Data Designer's default"
        row(name, f"{trial.steady:.2f}", f"{trial.cpu_millis_per_request:.1f} ms")
    trial = plumbline(servers, 4000)
    row("Plumbline with `auto`", f"{trial.steady:.2f}", f"{trial.cpu_millis_per_request:.1f} ms")


def cpu() -> None:
    header("Open requests", "Answers a second", "CPU for a request")
    for number, tokens in ((64, 14), (512, 71), (2048, 129)):  # These lengths give the same rate.
        trial = plumbline(Servers(slots=number, tokens=tokens), 12_000, number, cpus=1)
        row(f"{number:,}", f"{trial.answers_per_second:.0f}", f"{trial.cpu_millis_per_request:.1f} ms")


def workers() -> None:
    header("Builder", "One worker", "Two workers", "Ratio")
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in ("question", "answer")}}
    structured = {**ANSWER, "column_type": "llm-structured", "output_format": schema}
    for name, column, records in (("a text column", ANSWER, 30_000), ("a structured column", structured, 9000)):
        one, two = (
            plumbline(Servers(slots=1024, tokens=3), records, cpus=cpus, columns=(TOPIC, column)).answers_per_second
            for cpus in (1, 2)
        )
        row(name, f"{one:.0f} a second", f"{two:.0f} a second", f"{two / one:.2f}")


def memory() -> None:
    header("Records", "Peak memory of the job and its worker")
    for records in (6000, 60_000):
        row(f"{records:,}", f"{plumbline(Servers(tokens=10), records, cpus=1).megabytes} MB")


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["NEMO_TELEMETRY_ENABLED"] = "false"
    parts = {part.__name__: part for part in (use, sweep, rival, cpu, workers, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()
