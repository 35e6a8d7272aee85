"""Cuts each rehearsed prompt into the pieces that its templates are made of, in the order that a server reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

from data_designer.engine.processing.ginja.environment import NativeJinjaSandboxEnvironment
from jinja2 import nodes

from .. import Json
from ..engine import steps
from ..engine.templates import for_templates
from .lengths import BYTES_PER_TOKEN
from .rehearsal import Rehearsal, ancestors
from .templates import names_in

ANSWER_TOKENS = 250  # What a prompt is taken to quote of an answer, since a placeholder is short.
CUT = "\0plumb\0"


@dataclass(frozen=True)
class Piece:
    """Fixed text, one `{{ }}`, or a whole block such as an `if`. Two pieces are equal if they give the same texts."""

    key: str  # `system_prompt` or `prompt`.
    texts: tuple[int, ...]  # A hash for each rehearsed record.
    tokens: int = field(compare=False)
    names: tuple[str, ...] = field(compare=False)  # The columns that it reads.
    reads_seed: bool = field(compare=False)
    reads_answer: bool = field(compare=False)  # Its texts are then placeholders, and real ones all differ.

    @property
    def is_fixed(self) -> bool:
        return not self.reads_answer and len(set(self.texts)) == 1


@dataclass(frozen=True)
class Prompt:
    column: str
    start: tuple[str, str | None]  # The model and its tools, which come before any text.
    pieces: tuple[Piece, ...]
    added_tokens: int  # Data Designer's own instructions, which come last.
    asked: float  # The share of the records that do not skip it.


def prompts_of(rehearsal: Rehearsal) -> Iterator[Prompt]:
    """Leaves out a column that sends media, which come before its prompt, and one whose template fails."""
    rows = [for_templates(row) for row in rehearsal.rows]
    for name, sizes in rehearsal.sizes.items():
        column, step = rehearsal.columns[name], rehearsal.asking[name]
        if not (isinstance(step, steps.Text) or step.is_structured) or column.get("multi_modal_context"):
            continue
        try:
            pieces = [each for key in ("system_prompt", "prompt") for each in cut(rehearsal, step, key, rows)]
        except Exception:
            continue  # The rehearsal has reported it, unless the record skips the column.
        added = median_low(sizes.values()) // BYTES_PER_TOKEN - sum(each.tokens for each in pieces)
        start = (column["model_alias"], column.get("tool_alias"))
        yield Prompt(name, start, tuple(pieces), max(0, added), len(sizes) / len(rows))


def cut(rehearsal: Rehearsal, step: steps.Column, key: str, rows: Sequence[Json]) -> Iterator[Piece]:
    sandbox = NativeJinjaSandboxEnvironment()
    parts = list(parts_of(sandbox.parse(getattr(step.config, key) or "")))
    marked = nodes.Template([each for part in parts for each in (part, nodes.Output([nodes.TemplateData(CUT)]))])
    template = sandbox.from_string(marked.set_lineno(1).set_environment(sandbox))
    rendered = [template.render(row).split(CUT)[:-1] for row in rows]
    sources = {name: sources_of(rehearsal, step, name) for name in step.config.required_columns}
    defined: set[str] = set()  # What a `set` or a macro reads may come out in any later piece.
    for part, texts in zip(parts, zip(*rendered, strict=True), strict=True):
        used = names_in([part])
        names = (used & sources.keys()) | (defined if used - sources.keys() else set())
        if not any(texts):
            defined |= names
            continue
        kinds = {kind for name in names for kind in sources[name]}
        tokens = median_low(len(text.encode(errors="replace")) for text in texts) // BYTES_PER_TOKEN
        yield Piece(
            key,
            # Two columns have the same placeholders, but not the same answers.
            tuple(hash((text, *sorted(names)) if "answer" in kinds else text) for text in texts),
            max(tokens, ANSWER_TOKENS) if "answer" in kinds else tokens,
            tuple(sorted(names)),
            reads_seed="seed" in kinds,
            reads_answer="answer" in kinds,
        )


def parts_of(template: nodes.Template) -> Iterator[Any]:
    for statement in template.body:
        if isinstance(statement, nodes.Output):
            yield from (nodes.Output([each]) for each in statement.nodes)
        else:
            yield statement


def sources_of(rehearsal: Rehearsal, reader: steps.Column, name: str) -> set[str]:
    """Whether a column's value comes from the `seed`, from an `answer` of a model or a function, or from neither."""
    maker = next((each for each in ancestors(reader) if name in each.outputs), None)
    if maker is None:
        return {"seed"} if name in rehearsal.seed.columns else set()
    if not isinstance(maker, steps.Expression):
        return {"answer"}
    return {kind for each in maker.config.required_columns for kind in sources_of(rehearsal, maker, each)}
