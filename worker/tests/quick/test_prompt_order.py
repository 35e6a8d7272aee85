"""What `check` says that another order within a prompt would save."""

import re

import data_designer.config as dd
import pyarrow as pa
import pytest
from plumbline_worker.engine import designer
from plumbline_worker.validate import order
from plumbline_worker.validate.rehearsal import Rehearsal
from plumbline_worker.validate.seed import Rows

# A document has 2,000 tokens, and the rules have 1,000.
SEED = pa.table(
    {
        "document": [f"d{n} " * 2666 for n in range(8)],
        "title": [f"title {n}" for n in range(8)],
        "language": ["en", "de"] * 4,
    }
)
RULES = "Be brief. " * 400
SAMPLERS = [
    {"name": "id", "column_type": "sampler", "sampler_type": "uuid", "params": {}},
    {"name": "style", "column_type": "sampler", "sampler_type": "category", "params": {"values": ["a", "b", "c"]}},
    {"name": "text", "column_type": "expression", "expr": "{{ document }}!"},
]


@pytest.fixture
def advice(tmp_path_factory):
    def of(*prompts, records=1000, per_row=1):
        """The column, the key, the marked word and the tokens saved for each record."""
        columns = [
            {"name": f"c{n}", "column_type": "llm-text", "model_alias": "writer"}
            | (each if isinstance(each, dict) else {"prompt": each})
            for n, each in enumerate(prompts)
        ]
        config = {"columns": columns + SAMPLERS, "seed_config": {"source": designer.PLACEHOLDER_SOURCE}}
        config["model_configs"] = [{"alias": each, "model": each, "provider": "unused"} for each in ("writer", "judge")]
        designer.load_library()
        scratch = tmp_path_factory.mktemp("scratch")
        engine = designer.create(scratch / "artifacts", scratch, str(scratch), SEED.column_names, [], [])
        engine.set_run_config(dd.RunConfig(jinja_rendering_engine="native"))
        rehearsal = Rehearsal(config, engine, Rows(SEED, range(8), []))
        rehearsal.run()
        assert rehearsal.findings == [] and len(rehearsal.sizes) == len(prompts)
        request = {"records": records, "records_per_seed_row": per_row, "seed_rows": 5000}
        return [
            (*each["path"][1:], each["word"], int(saved.replace(",", "")) / records)
            for each in order.findings(rehearsal, request)
            for saved in re.findall(r"save about ([\d,]+)", each["message"])
        ]

    return of


def test_document_that_several_columns_read_is_saved_for_all_but_one(advice):
    found = advice("Ask: {{ document }}", "Sum up: {{ document }}", "Answer {{ c0 }}: {{ document }}")
    assert found == [(0, "prompt", "", 4000), (1, "prompt", "", 4000), (2, "prompt", "c0", 4000)]


def test_only_the_column_that_starts_differently_is_marked(advice):
    odd = {"system_prompt": "You judge.", "prompt": "Text: {{ document }} Judge it."}
    assert advice("Text: {{ document }} Ask.", "Text: {{document}} Sum up.", odd) == [(2, "system_prompt", "", 2000)]
    assert advice("Text: {{ document }} Ask.", "Text: {{ document }} Sum up.", "{{ document }}") == [
        (2, "prompt", "", 2000)
    ]


def test_two_answers_differ_although_their_placeholders_do_not(advice):
    found = advice("{{ id }}", "{{ id }}", "{{ c0 }} {{ document }}", "{{ c1 }} {{ document }}")
    assert found == [(2, "prompt", "c0", 2000), (3, "prompt", "c1", 2000)]


def test_document_is_saved_for_all_but_one_record_of_its_seed_row(advice):
    assert advice("For {{ id }}: {{ text }}", per_row=4) == [(0, "prompt", "id", 1500)]
    # Four records have 2.4 of the three styles.
    assert advice("As {{ style }}: {{ document }}", per_row=4) == [(0, "prompt", "style", 700)]


def test_fixed_instructions_are_saved_for_every_record(advice):
    assert advice("On {{ title }}. " + RULES) == [(0, "prompt", "title", 1000)]
    assert advice({"system_prompt": "You are {{ id }}.", "prompt": RULES}) == [(0, "system_prompt", "id", 1000)]
    assert advice("{{ id }}", "{% set it = c0 %}Judge {{ it }}. " + RULES) == [(1, "prompt", "c0", 1000)]


@pytest.mark.parametrize(
    ("prompts", "run"),
    [
        (["{{ document }} Ask {{ id }}.", "{{ document }} Answer {{ c0 }}."], {"per_row": 4}),
        (["For {{ id }}: {{ document }}"], {}),
        (["{{ title }}: {{ document }} {{ id }}"], {"per_row": 4}),
        (["Ask: {{ document }}", {"model_alias": "judge", "prompt": "Judge: {{ document }}"}], {}),
        ([RULES + "{{ id }}"], {}),
        (["As {{ style }}, in {{ language }}. " + RULES + "{{ id }}"], {}),
        (["{{ document }} " + RULES], {}),
        (["For {{ id }}. " + RULES[:1500]], {}),
        (["For {{ id }}. " + RULES], {"records": 50}),
        (["For {{ id }}. " + RULES + "{{ document }}{{ text }}"], {}),
    ],
)
def test_good_order_or_small_saving_gives_no_warning(advice, prompts, run):
    assert advice(*prompts, **run) == []
