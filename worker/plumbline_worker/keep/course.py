"""Fits the rules into a pipeline's steps, and says how a record stands with them."""

from .. import Fault, wire
from ..engine.pipeline import Pipeline
from ..engine.steps import BeforeBatch, Draft, Step
from ..rows import DROPPED_FOLDER
from . import words
from .rules import UNIQUE, Rules


class Course:
    def __init__(self, rules: Rules, pipeline: Pipeline) -> None:
        self.rules = rules
        placed = [(step, number) for number, stage in enumerate(pipeline.stages, start=1) for step in stage]
        self.steps: dict[str, list[Step]] = {}
        self.stages: dict[str, int] = {}  # How many stages have the steps that a rule needs.
        for rule, columns in rules.columns.items():
            # A processor of the seed may change what any rule reads.
            own = [each for each in placed if isinstance(each[0], BeforeBatch) or is_column(each[0], columns, pipeline)]
            self.steps[rule] = [step for step, _ in own]
            self.stages[rule] = max((number for _, number in own), default=0)
        self.remade = {
            rule: {step for step in pipeline.columns if step.name in rules.remade(rule)} for rule in rules.columns
        }

    def is_due(self, stage: int, draft: Draft) -> bool:
        """Whether the record must pass some rules before it makes the rest of this stage, counted from 1."""
        return stage in self.stages.values() and stage not in draft.cleared

    def verdict(self, stage: int, draft: Draft) -> wire.Verdict:
        """Judges each rule whose columns are made. Raises `RecordFailure` if one cannot be judged."""
        ready = {rule for rule, steps in self.steps.items() if draft.done.issuperset(steps)}
        failed = None
        for rule in (each for each in self.rules.own if each.name in ready and each.name not in draft.passed):
            if not rule.passes(draft.values):
                failed = rule.name
                break
            draft.passed.add(rule.name)
        tokens, draft.tokens = draft.tokens, {}
        return {
            "record": draft.index,
            "passed": sorted(draft.passed),
            "failed": failed,
            "open": [rule for rule in self.steps if rule not in ready and self.stages[rule] <= stage],
            "texts": words.texts(self.rules.unique, draft.values) if UNIQUE in ready else None,
            "tokens": tokens,
        }

    def undo(self, rule: str, draft: Draft) -> None:
        """Forgets the answers behind the rule, and the verdicts on them."""
        draft.undo(self.remade[rule])
        draft.passed = {each for each in draft.passed if self.remade[rule].isdisjoint(self.steps[each])}
        draft.cleared = set()

    def require_compared(self, draft: Draft) -> None:
        """The merge reads the texts from the saved rows."""
        if lost := self.rules.unique_columns - draft.values.keys() - draft.aside.get(DROPPED_FOLDER, {}).keys():
            raise Fault(f"a processor removes the column `{min(lost)}`, which `keep.unique` compares")


def is_column(step: Step, names: set[str], pipeline: Pipeline) -> bool:
    """A processor may have the name of a column."""
    return step.name in names and step in pipeline.columns
