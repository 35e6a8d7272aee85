"""The graph that a lock records is the one by which a job orders its steps."""

import data_designer.config as dd
from plumbline_worker.engine import designer, graph, pipeline
from plumbline_worker.usage import Usage


@dd.custom_column_generator(required_columns=["answer__trace"], side_effect_columns=["extra"], model_aliases=["judge"])
def whole(df, generator_params, models):
    return df


def test_graph_has_what_each_column_reads_writes_and_calls(tmp_path):
    designer.load_library()
    models = [dd.ModelConfig(alias=alias, model=alias, provider="unused") for alias in ("writer", "judge")]
    builder = dd.DataDesignerConfigBuilder(model_configs=models)
    for column in (
        dd.SamplerColumnConfig(name="id", sampler_type="uuid", params={}),
        dd.ExpressionColumnConfig(name="short", expr="{{ id[:2] }}"),
        dd.LLMTextColumnConfig(
            name="answer",
            model_alias="writer",
            prompt="short {# short #} {{ {'a': {'b': 1}} ~ id }}",
            with_trace="last_message",
        ),
        dd.CustomColumnConfig(name="own", generator_function=whole, generation_strategy="full_column"),
        dd.ExpressionColumnConfig(name="last", expr="{{ extra }}", skip=dd.SkipConfig(when="{{ short == 'a' }}")),
    ):
        builder.add_column(column)

    columns = graph.of(builder.build())["columns"]
    assert [list(each.values()) for each in columns] == [
        ["id", [], ["id"], [], False],
        ["short", ["id"], ["short"], [], False],
        ["answer", ["id"], ["answer", "answer__trace"], ["writer"], False],
        ["own", ["answer__trace"], ["own", "extra"], ["judge"], True],
        ["last", ["extra", "short"], ["last"], [], False],
    ]

    engine = designer.create(tmp_path / "artifacts", tmp_path, "none", [], [], [])
    steps = pipeline.Pipeline(engine, builder, "test", range(1), Usage()).columns
    writers = {name: each["name"] for each in columns[1:] for name in each["writes"]}
    assert {step.name: ({each.name for each in step.needs}, step.takes_batch) for step in steps} == {
        each["name"]: ({writers[name] for name in each["reads"] if name != "id"}, each["takes_batch"])
        for each in columns[1:]
    }
