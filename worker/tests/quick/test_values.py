"""How values reach a prompt, and how they are stored."""

import jinja2
import pyarrow as pa
import pytest
from plumbline_worker import forms
from plumbline_worker.engine.templates import for_templates
from plumbline_worker.failures import RecordFailure
from plumbline_worker.rows import Encoder


@pytest.mark.parametrize("text", ["1.50", "null", "true", '{"a":  1}', "[1,2]", "007", "plain"])
def test_text_that_is_json_prints_as_it_is_written(text):
    assert jinja2.Template("{{ value }}").render(for_templates({"value": text})) == text


def test_text_that_is_json_still_has_its_fields():
    assert jinja2.Template("{{ value.a + 1 }}").render(for_templates({"value": '{"a": 1}'})) == "2"


def test_column_keeps_its_declared_type_when_all_its_values_are_missing():
    encoder = Encoder({"count": forms.INTEGER}, None)
    assert encoder.table([encoder.row(0, {"count": None}, {})])["count"].type == pa.int64()


def test_value_that_does_not_fit_its_column_fails_only_its_record():
    encoder = Encoder({"count": forms.INTEGER}, None)
    with pytest.raises(RecordFailure) as raised:
        encoder.row(0, {"count": 2**70}, {})
    assert (raised.value.column, raised.value.cause) == ("count", "bad_value")
    assert encoder.table([encoder.row(1, {"count": 2**62}, {})])["count"].to_pylist() == [2**62]
