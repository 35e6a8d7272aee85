"""Checks every reply of a model before it becomes a value, whatever its column type and its provider."""

import json
import math
import re
from typing import Any

from data_designer.engine.models.clients.errors import ProviderError, ProviderErrorKind

from .. import scrubber, wire
from . import reasoning, tries

# A reply's `finish_reason`. Any other word also fails its try.
WHOLE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "tool_calls", "tool_use", "function_call"}
CUT = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
WITHHELD = {"content_filter", "refusal"}
SERVER_FAULTS = {"abort", "aborted", "error", "insufficient_system_resource"}

TOOL_CALL_MARKS = re.compile(
    r"<(?:\w+:)?tool_?calls?>|\[TOOL_CALLS]|<\|python_tag\|>|<function=|<｜tool▁call|<\|tool_call|to=functions\.", re.I
)
# A model whose numbers have overflowed repeats its first token, which is often `!`.
ONE_SYMBOL = re.compile(r"\s*([^\w\s])\1{99,}\s*")
LONGEST_UNIT, REPEATS_OF_A_LOOP = 16, 150
NO_TEXT = re.compile(r"(?:[\s\u200b-\u200d\ufeff\ufffd]|<\|(?:im_end|eot_id|endoftext)\|>)*")
LARGER_LIMIT = 4


class BadAnswer(ProviderError):  # type: ignore[misc]
    def __init__(self, cause: wire.Cause, message: str) -> None:
        super().__init__(ProviderErrorKind.API_ERROR, message, status_code=200)
        self.cause = cause


class Checker:
    """Checks the replies of one model."""

    def __init__(self, *, keeps_cut: bool, keeps_reasoning: bool) -> None:
        self.keeps_cut, self.keeps_reasoning = keeps_cut, keeps_reasoning
        self.gives_reasons = False  # Some gateways never send a `finish_reason`.

    def check(self, request: Any, response: Any) -> None:
        """Raises unless the reply is a whole answer. Moves reasoning from the answer to its own field."""
        if isinstance(response.raw, dict) and (error := response.raw.get("error")):
            words = error.get("message", error) if isinstance(error, dict) else error
            raise ProviderError(ProviderErrorKind.API_ERROR, str(words), status_code=200)
        if hasattr(response, "vectors"):
            check_vectors(response.vectors, len(request.inputs))
        for choice in getattr(response, "choices", []):
            message = choice.message
            self.gives_reasons |= bool(choice.finish_reason)
            reason = reason_of(choice, request, response)
            check_loop(message.content or "", is_cut=reason in CUT)
            self.check_ending(reason, request, response)
            if problem := scrubber.objection([message.content, message.reasoning_content]):
                raise BadAnswer("bad_answer", f"the answer {problem}")
            if not (self.keeps_reasoning or tries.current().asks_for_reasoning):
                move_reasoning(message)
            if not (message.tool_calls and request.tools):
                check_text(message, request.tools, is_cut=reason in CUT)

    def check_ending(self, reason: str | None, request: Any, response: Any) -> None:
        if reason in WHOLE or (reason in CUT and self.keeps_cut) or not (reason or self.gives_reasons):
            return
        if reason in CUT:
            raise BadAnswer("cut", describe_cut(request, response.usage and response.usage.output_tokens))
        if reason in SERVER_FAULTS:
            raise ProviderError(ProviderErrorKind.API_ERROR, f"the server ended the answer with `{reason}`")
        ending = f"with `{reason}`" if reason else "without a `finish_reason`"
        raise BadAnswer("no_answer" if reason in WITHHELD else "bad_answer", f"the server ended the answer {ending}")


def reason_of(choice: Any, request: Any, response: Any) -> str | None:
    if choice.finish_reason:
        return str(choice.finish_reason).lower()
    limit, tokens = limit_of(request), response.usage and response.usage.output_tokens
    return "length" if limit and tokens and tokens >= limit * len(response.choices) else None


def is_cut(request: Any, response: Any) -> bool:
    return any(reason_of(choice, request, response) in CUT for choice in getattr(response, "choices", []))


def limit_of(request: Any) -> int | None:
    extra = request.extra_body or {}
    limit: int | None = extra.get("max_completion_tokens") or extra.get("max_tokens") or request.max_tokens
    return limit


def describe_cut(request: Any, tokens: int | None) -> str:
    limit = limit_of(request)
    if limit and (not tokens or tokens >= limit):
        return f"the answer was cut at `max_tokens`, which is {limit}; it needs more, such as {LARGER_LIMIT * limit}"
    more = f", such as {LARGER_LIMIT * size}," if (size := limit or tokens) else ""
    where = f" after {tokens} tokens" if tokens else ""
    return f"the answer was cut{where}; it needs a larger `max_tokens`{more} and a context with room for that"


def check_vectors(vectors: list[list[float]], texts: int) -> None:
    if len(vectors) != texts:
        raise BadAnswer("no_answer", f"the server's reply has {len(vectors)} vectors for {texts} texts")
    if not all(any(vector) and math.isfinite(sum(vector)) for vector in vectors):
        raise BadAnswer("bad_answer", "the embedding is all zeros, or has a number that is not finite")


def check_loop(text: str, *, is_cut: bool) -> None:
    """The dispatcher has its own rules for an answer that loops until it is cut."""
    end = text.rstrip()
    units = [] if is_cut else [end[-size:] for size in range(1, LONGEST_UNIT + 1) if len(end) > size]
    loop = next((unit for unit in units if end.endswith(unit * REPEATS_OF_A_LOOP)), None)
    if loop or ONE_SYMBOL.fullmatch(text):
        raise BadAnswer("bad_answer", f"the answer repeats `{(loop or end[-1]).strip()}`, again and again")


def move_reasoning(message: Any) -> None:
    try:
        thought, message.content = reasoning.split(message.content, is_parsed=bool(message.reasoning_content))
    except reasoning.Unclear as error:
        raise BadAnswer("bad_answer", str(error)) from None
    message.reasoning_content = "\n".join(filter(None, [message.reasoning_content, thought])) or None


def check_text(message: Any, tools: list[Any] | None, *, is_cut: bool) -> None:
    text = message.content
    if text is None or NO_TEXT.fullmatch(text):
        if is_cut:
            raise BadAnswer("no_answer", "the model used up `max_tokens` before it began its answer")
        if message.reasoning_content:
            raise BadAnswer("no_answer", "the reply has only reasoning, and no answer")
        if text is None:
            raise BadAnswer("no_answer", "the server's reply has no content")
        raise BadAnswer("no_answer", "the answer is empty; if that may be right, ask for a word such as NONE instead")
    if tools and is_raw_tool_call(text, [tool["function"]["name"] for tool in tools]):
        raise BadAnswer("bad_answer", "the answer is a tool call that the server has not parsed; check its tool parser")


def is_raw_tool_call(text: str, names: list[str]) -> bool:
    """Some models mark a call, and others write it as bare JSON or as a Python list."""
    bare = text.strip().removeprefix("```json").removesuffix("```").strip()
    if TOOL_CALL_MARKS.search(text) or any(bare.startswith(f"[{name}(") for name in names):
        return True
    try:
        value = json.loads(bare)
    except ValueError:
        return False
    call = value[0] if isinstance(value, list) and value else value
    return isinstance(call, dict) and call.get("name") in names and bool({"arguments", "parameters"} & call.keys())
