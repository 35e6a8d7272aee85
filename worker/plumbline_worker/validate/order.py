"""Says what another order within a prompt would save. A server reuses only what a prompt shares from its start."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from .. import wire
from .caching import Cache
from .findings import finding
from .pieces import Piece, Prompt, prompts_of
from .rehearsal import Rehearsal
from .seed import seed_rows_wanted

LONG_TOKENS = 100  # A shorter text is likely to belong where it is, as a label does.
# A saving must reach all three. The share is of what the server reads for the prompts that have the text.
LEAST_FOR_A_RECORD, LEAST_IN_ALL, LEAST_SHARE = 500, 100_000, 0.3


@dataclass(frozen=True)
class Move:
    """These columns' prompts would start with `lead`, and then have `texts`."""

    columns: Sequence[str]
    lead: tuple[Piece, ...]
    texts: tuple[Piece, ...]

    def applied(self, prompt: Prompt) -> Prompt:
        if prompt.column not in self.columns:
            return prompt
        rest = list(prompt.pieces)
        for each in (*self.lead, *self.texts):
            if each in rest:
                rest.remove(each)
        return replace(prompt, pieces=(*self.lead, *self.texts, *rest))

    def passed(self, prompt: Prompt) -> list[Piece]:
        """The pieces that would no longer come before the texts."""
        before = prompt.pieces[: prompt.pieces.index(self.texts[-1])]
        return [each for each in before if each not in (*self.lead, *self.texts)]


def findings(rehearsal: Rehearsal, request: wire.ValidateRequest) -> Iterator[wire.Finding]:
    wanted = seed_rows_wanted(request)
    used = min(wanted, request["seed_rows"] or wanted)
    cache = Cache(request["records"], request["records_per_seed_row"], used, len(rehearsal.seed.numbers) or 1)
    prompts = {each.column: each for each in prompts_of(rehearsal)}
    settled: set[str] = set()  # The columns that have their advice, with which no other may conflict.
    for move in list(moves(list(prompts.values()))):
        sharing = [prompts[name] for name in move.columns]
        changed = [each for each in sharing if move.applied(each) != each]
        length = sum(each.tokens for each in move.texts)
        if settled.intersection(move.columns) or any(
            sum(it.tokens for it in move.passed(each)) >= length for each in changed
        ):
            continue
        after = {name: move.applied(each) for name, each in prompts.items()}
        saved, now = cache.tokens(prompts.values()) - cache.tokens(after.values()), cache.tokens(sharing)
        if saved >= max(LEAST_FOR_A_RECORD, LEAST_IN_ALL / cache.records, LEAST_SHARE * now):
            prompts = after
            settled.update(move.columns)
            saving = f"about {rounded(saved * cache.records)} prompt tokens, {saved / now:.0%} of"
            yield from (warning(rehearsal, move, each, saving, cache) for each in changed)


def moves(prompts: Sequence[Prompt]) -> Iterator[Move]:
    """First each long text of the seed, the longest first, and then each prompt's long instructions."""
    of_seed = {
        (prompt.start, piece): None
        for prompt in prompts
        for piece in prompt.pieces
        if piece.reads_seed and not piece.reads_answer and not piece.is_fixed and piece.tokens >= LONG_TOKENS
    }
    for start, text in sorted(of_seed, key=lambda each: -each[1].tokens):
        sharing = [each for each in prompts if each.start == start and text in each.pieces]
        yield Move([each.column for each in sharing], lead_of(sharing, text), (text,))
    for prompt in prompts:
        lead = fixed_start(prompt)
        if texts := [each for each in prompt.pieces[len(lead) :] if each.is_fixed and each.tokens >= LONG_TOKENS]:
            yield Move([prompt.column], lead, tuple(texts))


def fixed_start(prompt: Prompt) -> tuple[Piece, ...]:
    return tuple(takewhile(lambda each: each.is_fixed, prompt.pieces))


def lead_of(sharing: Sequence[Prompt], text: Piece) -> tuple[Piece, ...]:
    """The fixed start after which several prompts have the text already, or else the one that all have."""
    leads = Counter(lead for each in sharing if each.pieces[len(lead := fixed_start(each))] == text)
    for lead, count in leads.most_common(1):
        if count > 1:
            return lead
    by_position = zip(*map(fixed_start, sharing), strict=False)
    return tuple(same[0] for same in takewhile(lambda pieces: len(set(pieces)) == 1, by_position))


def warning(rehearsal: Rehearsal, move: Move, prompt: Prompt, saving: str, cache: Cache) -> wire.Finding:
    passed = move.passed(prompt)
    varying = next((each for each in passed if not each.is_fixed), None)
    word = varying.names[0] if varying and varying.names else ""
    cause = f"`{word}` comes before" if word else "text that differs comes before"
    tokens = rounded(sum(each.tokens for each in move.texts))
    others = ", ".join(f"`{name}`" for name in move.columns if name != prompt.column)
    if move.texts[0].is_fixed:
        shared = f"about {tokens} tokens of fixed text"
        advice = "put the fixed text first, and what varies after it"
    else:
        name = f"`{move.texts[0].names[0]}`"
        sharers = [others] if others else []
        sharers += [f"the {cache.records_per_row} records of a seed row"] if cache.records_per_row > 1 else []
        shared = f"{name} (about {tokens} tokens), which is the same for {' and '.join(sharers) or 'other records'}"
        advice = f"put {name} before all that varies"
        advice += (
            ", with the same system prompt and the same words before it in each of these columns" if others else ""
        )
    whose = f"these {len(move.columns)} columns together" if others else "this column"
    return finding(
        ["columns", list(rehearsal.columns).index(prompt.column), (varying or [*passed, *move.texts][0]).key],
        f"{cause} {shared}, so the server cannot take that from its cache; "
        f"the other order would save {saving} what it reads for {whose}",
        f"{advice}; then compare some rows, since the order can change the answers",
        word=word,
        code="prompt-order",
    )


def rounded(number: float) -> str:
    """To two digits, since it is an estimate."""
    return f"{float(f'{number:.2g}'):,.0f}"
