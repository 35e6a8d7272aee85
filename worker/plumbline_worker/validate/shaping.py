"""Tries `expand`, `output.messages` and `output.split_by` on the rehearsed rows, long before the merge does."""

import difflib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from .. import Json, wire
from ..engine import designer, graph
from ..keep import words
from ..privacy import SOURCE_PATH
from ..recipe.workflows import HANDOVER
from ..rows import CUT
from ..shaping.templates import JINJA, MESSAGES, Chat, Expansion, Gap, Template, Unfit
from . import answers, handover, references
from .findings import Steps, finding, suggest
from .keeping import is_dropped
from .seed import Rows

ROLES = ("system", "user", "assistant", "tool", "developer")
FREE_TEXT = ("llm-text", "llm-code", "expression")
OPAQUE = ("custom", "validation")


def about_shaping(path: Steps, cause: object, advice: str, *, is_error: bool = True, word: str = "") -> wire.Finding:
    return finding(path, cause, advice, is_error=is_error, word=word, about="shaping")


class Trial:
    def __init__(self, config: Json, request: wire.ValidateRequest, seed: Rows) -> None:
        self.config, self.request, self.seed, self.shaping = config, request, seed, request["shaping"]
        columns = graph.of(designer.load(config).build())["columns"]
        kinds = {each["name"]: each["column_type"] for each in config["columns"]}
        self.kinds = {name: kinds[each["name"]] for each in columns for name in each["writes"]}
        self.dropped = {name for name in (*seed.columns, *self.kinds) if is_dropped(name, config)}
        self.made = sorted({*self.kinds} - self.dropped)
        recipe = request["preparation"]["recipe"]
        self.are_columns_known = (
            request["reads_seed"]
            and all(each["processor_type"] in designer.KNOWN_PROCESSORS for each in config.get("processors") or [])
            and not (recipe and HANDOVER in recipe["live"])
        )
        self.fixed = {*seed.fixed, *(each["name"] for each in config["columns"] if references.has_fixed_fields(each))}

    def origin(self) -> list[str] | None:
        """The columns that tell which first row a row comes from. One that `expand` replaces no longer does."""
        first = self.request["earlier"]["origin"] if self.request["earlier"] else self.first_row()
        return None if first is None else [name for name in first if name not in self.shaping.get("expand", {})]

    def first_row(self) -> list[str] | None:
        """The first stage's seed row, or its whole row if it has no seed."""
        seeded = self.seed.columns
        if {SOURCE_PATH, "relative_path"} <= {*seeded}:
            # A document keeps its split when its file is moved or copied.
            seeded = ["content"] if "content" in seeded else [name for name in seeded if name != SOURCE_PATH]
        return (seeded or self.made) if self.request["reads_seed"] else None

    def form_findings(self) -> Iterator[wire.Finding]:
        """What needs no rows."""
        try:
            expansion, chat = Expansion(self.shaping), Chat(self.shaping)
        except Unfit as unfit:
            yield about_shaping(unfit.path, unfit, "correct it")
            return
        for role, _ in chat.turns:
            meant = difflib.get_close_matches(role.text.lower(), ROLES, n=1)
            if meant and not role.reads and role.text not in ROLES:
                yield about_shaping(
                    role.path, f"chat templates know no role `{role.text}`", f"did you mean `{meant[0]}`?"
                )
        if "splits" in self.shaping and "split_by" not in self.shaping and self.origin() == []:
            cause = "rows with the same first seed row stay together, but `expand` replaces all its columns"
            yield about_shaping(["output", "splits"], cause, "give the items another name, or set `split_by`")
        if not self.are_columns_known:
            return
        before = [*self.seed.columns, *self.kinds]
        after = [*before, *expansion.lists]
        for templates, known in ((expansion.templates, before), (chat.templates, after)):
            yield from (
                it for each in templates for name in sorted(each.reads) for it in self.unknown(each.path, name, known)
            )
        for role, content in chat.turns:
            if role.text != "system" and not content.reads:
                yield from self.constant(content, after)
        for index, path in enumerate(self.shaping.get("split_by", [])):
            yield from self.unknown(["output", "split_by", index], words.column_of(path, after), after)
        if "splits" in self.shaping and "split_by" not in self.shaping:
            usable = {*after} - (set() if self.request["keeps_dropped"] else self.dropped)
            for name in sorted({*(self.origin() or [])} - usable)[:1]:
                cause = (
                    f"rows with the same first seed row stay together, but its column `{name}` is dropped on the way"
                )
                yield about_shaping(["output", "splits"], cause, "set `split_by` to a column such as the document's id")
        if chat.turns and MESSAGES in {*after} - self.dropped:
            cause = f"the rows have a column `{MESSAGES}` already"
            yield about_shaping(["output", MESSAGES], cause, "rename that column, or give it `drop: true`")
        if chat.turns and "prompt" in {*after} - self.dropped:
            cause = "TRL takes a dataset with a column `prompt` for prompts and completions, and ignores `messages`"
            yield about_shaping(["output", MESSAGES], cause, "rename that column, or drop it", is_error=False)

    def unknown(self, path: Steps, name: str, known: Sequence[str]) -> Iterator[wire.Finding]:
        if name not in known and name != CUT:
            yield about_shaping(path, f"there is no column `{name}`", suggest(name, known), word=name)
        elif name in self.dropped and not self.request["keeps_dropped"]:
            cause = f"`{name}` is dropped and not saved, so the merge cannot read it"
            yield about_shaping(path, cause, "remove `preserve_dropped_columns: false`", word=name)

    @staticmethod
    def constant(content: Template, known: Collection[str]) -> Iterator[wire.Finding]:
        """A column's name without its braces would be trained on as it stands."""
        if (name := content.text.strip("{} \n")).partition(".")[0] in known:
            yield about_shaping(
                content.path, f"every row would get the text `{content.text}`", f'write `"{{{{ {name} }}}}"`'
            )

    def rehearse(self, rows: Sequence[Json]) -> tuple[list[wire.Finding], str | None]:
        """Also returns the rows for the next stage, if all their columns are known."""
        rows = [row for row in rows if row.keys() >= self.kinds.keys() - self.optional(rows)]
        if not (rows and self.are_columns_known):
            return [], None
        expansion, chat = Expansion(self.shaping), Chat(self.shaping)
        found = list(self.failures(expansion.of, expansion.templates, rows))
        if expansion.lists:
            expanded = [row | item for row in rows for item in attempt(expansion.of, row) or []]
            self.fixed |= {name for name, each in expansion.lists.items() if expanded and each.reads <= self.fixed}
            self.kinds |= {name: "item" if name in self.fixed else "expression" for name in expansion.lists}
            rows = expanded or [row | dict.fromkeys(expansion.lists, answers.TEXTS[0]) for row in rows]
        found += self.failures(chat.of, chat.templates, rows)
        found += self.empty_keys(rows)
        if not self.request["has_next"]:
            return found, None
        kept = [
            {name: value for name, value in row.items() if name not in self.dropped - {*expansion.lists}}
            for row in rows
        ]
        with_chat = [
            row | {MESSAGES: attempt(chat.of, whole)} if chat.turns else row
            for row, whole in zip(kept, rows, strict=True)
        ]
        return found, handover.encode(with_chat, self.fixed)

    def optional(self, rows: Sequence[Json]) -> set[str]:
        """Side-effect columns that no rehearsed row has, though their own columns were made."""
        own = {each["name"] for each in self.config["columns"]}
        return {name for name in self.kinds if name not in own and not any(name in row for row in rows)}

    def failures(
        self, make: Callable[[Json], Any], templates: Sequence[Template], rows: Sequence[Json]
    ) -> Iterator[wire.Finding]:
        opaque = [name for name, kind in self.kinds.items() if kind in OPAQUE]
        parsed = [(each.path, JINJA.parse(each.text)) for each in templates]
        if missing := list(references.missing_fields(self.config, parsed, rows, opaque, self.fixed)):
            for each in missing:
                yield {**each, "about": "shaping"}
            return
        unfit: list[Unfit] = []
        for row in rows:
            try:
                make(row)
            except Unfit as error:
                unfit.append(error)
        if not unfit:
            return
        reads = {name for each in templates if each.path[: len(unfit[0].path)] == unfit[0].path for name in each.reads}
        kinds = {self.kinds.get(name, "expression" if self.seed.is_stand_in else "seed") for name in reads - self.fixed}
        is_guess = bool(kinds & {*OPAQUE}) or (bool(kinds & {*FREE_TEXT}) and not isinstance(unfit[0].__context__, Gap))
        is_every = len(unfit) == len(rows)
        if is_every or not is_guess:
            how_many = "every rehearsed row" if is_every else f"{len(unfit)} of {len(rows)} rehearsed rows"
            advice = "correct it" if is_every else "correct it, or remove such rows with `keep.where`"
            is_sure = not is_guess and (is_every or not (self.request["rules"]["where"] or self.seed.is_stand_in))
            yield about_shaping(unfit[0].path, f"this fails for {how_many}: {unfit[0]}", advice, is_error=is_sure)

    def empty_keys(self, rows: Sequence[Json]) -> Iterator[wire.Finding]:
        for index, path in enumerate(self.shaping.get("split_by", [])):
            if all(words.value_at(path, row) is None for row in rows):
                cause = f"no rehearsed row has a value for `{path}`, so all would get the same split"
                is_sure = words.column_of(path, rows[0]) in self.fixed
                yield about_shaping(["output", "split_by", index], cause, "correct the name", is_error=is_sure)


def attempt(make: Callable[[Json], list[Json]], row: Json) -> list[Json] | None:
    with suppress(Unfit):
        return make(row)
    return None
