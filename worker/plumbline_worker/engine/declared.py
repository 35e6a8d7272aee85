"""The forms that follow from a column's settings. Those of other columns are inferred from their values."""

import json
from typing import Any

from data_designer.engine.column_generators.utils.prompt_renderer import create_response_recipe

from .. import forms
from ..inference import Misfit

TYPED_COLUMNS = ("llm-text", "llm-code", "llm-structured", "llm-judge", "expression")
EXPRESSION_FORMS = {"str": forms.TEXT, "int": forms.INTEGER, "float": forms.NUMBER, "bool": forms.BOOLEAN}


def forms_of(config: Any) -> dict[str, forms.Form]:
    if config.column_type not in TYPED_COLUMNS:
        return {}
    form = own_form(config)
    try:
        if config.skip:
            form.encode(config.skip.value)
    except Misfit:
        form = forms.JSON_TEXT
    thoughts = {name: forms.TEXT for name in config.side_effect_columns if name == f"{config.name}__reasoning_content"}
    return {config.name: form, **thoughts}


def own_form(config: Any) -> forms.Form:
    if config.column_type == "expression":
        return EXPRESSION_FORMS[config.dtype]
    if config.column_type in ("llm-text", "llm-code"):
        return forms.TEXT
    schema = json.loads(create_response_recipe(config).schema)
    return forms.of_schema(schema, schema)
