"""Which files can change a plugin's code while its version stays the same."""

import pytest
from plumbline_worker import plugin_files

PACKAGE = ["toys/__init__.py", "toys/plugin.py", "toys/prompts/judge.txt"]


@pytest.mark.parametrize(
    ("folder", "module", "origin", "expected"),
    [
        ("src", "toys.plugin", False, PACKAGE),
        ("src", "single", False, ["neighbour.py", "single.py"]),
        ("src", "uninstalled", False, []),
        ("site-packages", "toys.plugin", False, []),
        ("site-packages", "toys.plugin", True, ["toys-1.dist-info/direct_url.json"]),
    ],
)
def test_only_code_that_no_index_has_released_is_listed(tmp_path, monkeypatch, folder, module, origin, expected):
    files = dict.fromkeys([*PACKAGE, "toys/__pycache__/plugin.pyc", "single.py", "neighbour.py"], "raise SystemExit")
    files["toys-1.dist-info/METADATA"] = "Name: toys\nVersion: 1\n"
    files["toys-1.dist-info/entry_points.txt"] = f"[data_designer.plugins]\ntoy = {module}:toy\n"
    if origin:
        files["toys-1.dist-info/direct_url.json"] = '{"url": "file:///toys", "dir_info": {}}'
    files["toys-1.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    root = tmp_path / folder
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    monkeypatch.syspath_prepend(root)

    listed = [file for file in plugin_files.main({})["files"] if file.startswith(str(root))]
    assert listed == [str(root / name) for name in expected]
