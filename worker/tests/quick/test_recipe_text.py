"""What is decided from a recipe's text, and how files of one name are combined."""

import pytest
from plumbline_worker import combining
from plumbline_worker.recipe.choosing import choose_function
from plumbline_worker.recipe.errors import RecipeError

BASE = "def base() -> dd.DataDesignerConfigBuilder:\n    return more(new())\ndef more(b):\n    return b.add_column(1)\n"


@pytest.mark.parametrize(
    ("main", "function"),
    [
        ("designer.create(base(), num_records=1)", "base"),
        ("designer.create(base().add_column(2), num_records=1)", "__main__"),
        ("def build_config(): return base()", "build_config"),
    ],
)
def test_function_is_chosen_only_if_it_gives_the_whole_builder(tmp_path, main, function):
    (tmp_path / "recipe.py").write_text(BASE + main)
    assert choose_function(tmp_path / "recipe.py") == function


def test_script_with_two_datasets_is_refused(tmp_path):
    (tmp_path / "recipe.py").write_text("d.create(a, num_records=1)\nd.create(b, num_records=2)")
    with pytest.raises(RecipeError, match="several datasets.*line 2"):
        choose_function(tmp_path / "recipe.py")


def test_files_of_one_name_keep_their_order_through_shards_and_the_merge(tmp_path):
    merged = {}
    for shard in ([0, 2], [4], [6]):
        for record in shard:
            (tmp_path / str(record)).write_text(str(record))
        batches = {combining.label(record): tmp_path / str(record) for record in shard}
        combining.write({"x.csv": batches, "x.jsonl": batches}, tmp_path / f"shard{shard[0]}")
        for name, file in combining.files_in(tmp_path / f"shard{shard[0]}").items():
            merged.setdefault(name, {})[combining.label(shard[0])] = file
    combining.write(merged, tmp_path / "all")
    assert [file.read_text() for file in combining.files_in(tmp_path / "all").values()] == [*"0246", "0\n2\n4\n6\n"]
