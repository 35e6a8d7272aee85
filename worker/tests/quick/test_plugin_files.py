"""Which files can change a plugin's code while its version stays the same."""

import pytest
from plumbline_worker import plugin_files

PACKAGE = ["toys/__init__.py", "toys/plugin.py", "toys/prompts/judge.txt"]
SCRATCH = ["toys/__pycache__/plugin.pyc", "toys/.plugin.py.swp", "toys/#plugin.py#", "toys/plugin.py~", ".#single.py"]
RECEIPT = "toys-1.dist-info/RECORD"


@pytest.mark.parametrize(
    ("folder", "module", "expected"),
    [
        ("src", "toys.plugin", [*PACKAGE, "toys/linked/judge.txt"]),
        ("src", "single", ["neighbour.py", "single.py"]),
        ("src", "uninstalled", []),
        ("site-packages", "toys.plugin", []),
    ],
)
def test_sources_count_only_outside_site_packages(tmp_path, monkeypatch, folder, module, expected):
    files = dict.fromkeys([*PACKAGE, *SCRATCH, "single.py", "neighbour.py"], "raise SystemExit")
    files["toys-1.dist-info/METADATA"] = "Name: toys\nVersion: 1\n"
    files["toys-1.dist-info/entry_points.txt"] = f"[data_designer.plugins]\ntoy = {module}:toy\n"
    files[RECEIPT] = f"{RECEIPT},,\n"
    root = tmp_path / folder
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "toys/linked").symlink_to("prompts")
    monkeypatch.syspath_prepend(root)

    listed = {file for file in plugin_files.main({})["files"] if file.startswith(str(root))}
    assert listed == {str(root / name) for name in [*expected, RECEIPT]}


def test_packages_that_an_installed_plugin_imports_count(tmp_path, monkeypatch):
    files = {
        "site-packages/toys-1.dist-info/METADATA": "Name: toys\nVersion: 1\n",
        "site-packages/toys-1.dist-info/entry_points.txt": "[data_designer.plugins]\ntoy = toys:toy\n",
        "site-packages/toys/__init__.py": "def later():\n    from words.first import WORD",
        "site-packages/other-1.dist-info/RECORD": "",
        "src/words/__init__.py": "import letters",
        "src/letters/__init__.py": "",
        "src/unused/__init__.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / "src")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")

    listed = {file for file in plugin_files.main({})["files"] if file.startswith(str(tmp_path))}
    assert listed == {str(tmp_path / name) for name in list(files)[3:6]}
