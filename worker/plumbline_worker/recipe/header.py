"""Checks the requirements in a recipe's PEP 723 header against this Python."""

import ast
import platform
import re
from importlib import metadata
from pathlib import Path

from .errors import RecipeError, line_to_add

BLOCK = re.compile(r"(?m)^# /// script\s*$((?:\n#(?: .*)?)+?)\n# ///\s*$")
# TOML's strings and lists of strings are also Python's. Python 3.10 has no TOML reader.
DEPENDENCIES = re.compile(r"""(?m)^dependencies\s*=\s*(\[(?:"[^"]*"|'[^']*'|#.*|[\s,])*\])""")
PYTHON = re.compile(r"""(?m)^requires-python\s*=\s*["'](.*?)["']""")
OWN_PYTHON = "set the profile's `python` to an environment that has it"


def check(file: Path) -> None:
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

    text = source(file)
    wanted = PYTHON.search(block(text))
    if wanted and not SpecifierSet(wanted[1]).contains(platform.python_version(), prereleases=True):
        cause = f"the recipe needs Python {wanted[1]}, and the client has {platform.python_version()}"
        raise unmet(cause, OWN_PYTHON, text, "requires-python")
    needs = [each for each in map(Requirement, listed(text)) if each.marker is None or each.marker.evaluate()]
    if absent := [each for each in needs if installed(each.name) is None]:
        names = [str(each).partition(";")[0] for each in absent]
        cause = f"the recipe needs {', '.join(f'`{each}`' for each in names)}, which the client's Python does not have"
        raise unmet(cause, line_to_add('", "'.join(names)), text, absent[0].name)
    for each in needs:
        if not each.specifier.contains(installed(each.name) or "", prereleases=True):
            cause = f"the recipe needs `{each}`, and the client's Python has version {installed(each.name)}"
            raise unmet(cause, OWN_PYTHON, text, each.name)


def source(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")


def block(text: str) -> str:
    found = BLOCK.search(text)
    return re.sub(r"(?m)^# ?", "", found[1]) if found else ""


def listed(text: str) -> list[str]:
    found = DEPENDENCIES.search(block(text))
    return list(ast.literal_eval(found[1])) if found else []


def installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def unmet(cause: str, advice: str, text: str, word: str) -> RecipeError:
    start = text.index("# /// script")
    line = text.count("\n", 0, max(start, text.find(word, start))) + 1
    return RecipeError(cause, advice, code="requirement-unmet", line=line)
