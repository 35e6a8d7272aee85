"""Takes one stage out of Data Designer's `compose_workflow`."""

import re
from dataclasses import dataclass
from typing import Any

from .. import Json, wire
from .errors import RecipeError

HANDOVER = "handover"
FIRST_RECORDS = 10  # Data Designer's default for a first stage.


@dataclass(frozen=True)
class Given:
    """What a recipe has given for one run. `stage` is Data Designer's, and None if the recipe is no workflow."""

    builder: Any
    stage: Any = None
    stages: tuple[wire.RecipeStage, ...] = ()

    def seed_options(self) -> Json:
        """How the stage reads the stage before, if not as by default."""
        if not self.stage:
            return {}
        order, selection = self.stage.sampling_strategy.value, self.stage.selection_strategy
        options = {"sampling_strategy": order, "selection_strategy": selection and selection.model_dump(mode="json")}
        return {key: value for key, value in options.items() if value and value != "ordered"}

    def handover(self) -> Json | None:
        """The settings that decide which rows the stage passes on. None if those are simply its own."""
        stage = self.stage
        if not stage or not (
            stage.output_processors or stage.on_success or stage.output != "final" or stage.allow_empty
        ):
            return None
        return {
            "processors": [
                each.model_dump(mode="json", fallback=lambda it: type(it).__name__) for each in stage.output_processors
            ],
            "output": stage.output,
            "on_success": [bool(stage.on_success), stage.on_success_version],
            "allow_empty": stage.allow_empty,
        }


def is_workflow(value: Any) -> bool:
    from data_designer.interface.composite_workflow import CompositeWorkflow

    return isinstance(value, CompositeWorkflow)


def given(value: Any, index: int | None) -> Given:
    """`value` is a builder or a workflow."""
    if not is_workflow(value):
        return Given(value)
    stages = value._stages
    if (index or 0) >= len(stages):
        raise RecipeError(f"the workflow has {len(stages)} stages", "add the same stages each time that it is loaded")
    outline = [
        wire.RecipeStage(
            name=plain_name(each.name, number), num_records=each.num_records or (None if number else FIRST_RECORDS)
        )
        for number, each in enumerate(stages)
    ]
    if len({each["name"] for each in outline}) < len(outline):
        raise RecipeError("two stages' names differ only in special characters", "rename one of them")
    return Given(stages[index or 0].config_builder, stages[index or 0], tuple(outline))


def plain_name(name: str, number: int) -> str:
    """A stage's name is part of its run's id."""
    return re.sub(r"[^A-Za-z0-9._-]+", "-", name).strip("._-")[:64] or f"stage-{number}"
