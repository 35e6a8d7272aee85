"""A notebook's functions give the same values from the module that is written for them."""

import subprocess
import sys
from pathlib import Path

NOTEBOOK = """
import functools, os, re, subprocess, sys, xml.dom.minidom
from random import random
from typing import Any
import pydantic
from plumbline._source import Module

Row = dict[str, Any] | None
HEADER = "Bearer " + os.environ["OPENAI_KEY"]
WORDS = {"b": re.compile("b+"), "a": (1.5, None)}

class Limits:
    most = 1
Limits.most = 5

class Style(pydantic.BaseModel):
    size: int = pydantic.Field(1, alias="Size")
    tags: list[str] = []
style = Style(Size=7)
style.tags.append("x")

@functools.cache
def factorial(n):
    return n * factorial(n - 1) if n else 1

def adder(k):
    return lambda n, step=k + 1: n + k + step
adders = [adder(1), adder(2)]

def everything(row: Row = None):
    text = xml.dom.minidom.parseString("<a/>").firstChild.tagName
    return repr([HEADER, WORDS, Limits.most, style, factorial(4), [add(0) for add in adders], random() < 1, text])

module = Module()
call = module.expression(everything, "everything")
assert "hunter2" not in module.text()
again = subprocess.check_output([sys.executable, "-c", f"{module.text()}print({call}(), end='')"], text=True)
assert again == everything(), again
"""


def test_functions_keep_their_helpers_and_values(tmp_path):
    (tmp_path / "notebook.py").write_text(NOTEBOOK)
    environment = {"PYTHONPATH": str(Path(__file__).parents[3] / "python"), "OPENAI_KEY": "hunter2-0a9f3"}
    subprocess.run([sys.executable, "notebook.py"], cwd=tmp_path, env=environment, check=True)
