"""Tells a model's reasoning from its answer, where the server has no parser for that."""

import re

MARKS = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]
# The last pair, if the server has left out the special tokens.
BARE_CHANNELS = re.compile(r"(?s)analysis(.*?)assistantfinal(.*)")
# What stands around a mark that a sentence mentions.
BEFORE_MENTION = re.compile(r"""(?:[`'"(\[*_“‘「（]|(?<![.!?]) )\Z""")
AFTER_MENTION = re.compile(r"""[ `'".,;:!?)\]*_”’」）。，]""")
AFTER_SUBJECT = re.compile(r" (is|and|tags?|tokens?|blocks?|marks|opens|starts|begins)\b")
FENCE = re.compile(r"(?m)^\s*```")


class Unclear(Exception):
    """A mark may end the reasoning, or be a part of the answer."""


def is_asked_for(template: str) -> bool:
    """A prompt that shows both marks asks for them, as when the dataset is to teach reasoning."""
    return any(opening in template and closing in template for opening, closing in MARKS)


def split(text: str | None, *, is_parsed: bool = False) -> tuple[str, str | None]:
    """The reasoning and the answer. `is_parsed` means that the server has already taken some reasoning out."""
    rest = (text or "").lstrip()
    if channels := BARE_CHANNELS.fullmatch(rest):
        return channels[1].strip(), channels[2]
    for opening, closing in MARKS:
        if rest.startswith(opening) and not AFTER_SUBJECT.match(rest, len(opening)):
            inside = rest.removeprefix(opening)
            end = next(iter(ends(inside, opening, closing)), inside.find(closing))
            thought, answer = (inside, "") if end < 0 else (inside[:end], inside[end + len(closing) :])
            more, last = split(answer, is_parsed=True)
            return f"{thought.strip()}\n{more}".strip(), last
        # A chat template may have written the first mark itself.
        for end in [] if is_parsed else ends(rest, opening, closing):
            thought, answer = rest[:end], rest[end + len(closing) :]
            if thought.rstrip().endswith(":") or (thought[-1:].isalpha() and answer[:1].isalpha()):
                advice = "if answers mention it, write `allow: [reasoning-in-answer]`"
                raise Unclear(f"the answer has `{closing}` within a sentence; {advice}")
            return thought.strip(), answer
    return "", text


def ends(text: str, opening: str, closing: str) -> list[int]:
    """The positions of the closing marks that the text does not only mention."""
    return [
        mark.start()
        for mark in re.finditer(re.escape(closing), text)
        if not is_in_block(text[: mark.start()], opening, closing)
        and not (
            BEFORE_MENTION.search(text, max(0, mark.start() - 1), mark.start())
            and AFTER_MENTION.match(text, mark.end())
        )
    ]


def is_in_block(before: str, opening: str, closing: str) -> bool:
    """Whether the text ends inside code, JSON, or an example that has both marks."""
    _, is_open, inside = before.rpartition(closing)[2].rpartition(opening)
    is_example = bool(is_open) and (inside.startswith("\n") or not inside.endswith("\n"))
    return is_example or len(FENCE.findall(before)) % 2 == 1 or before.startswith(("{", '["'))
