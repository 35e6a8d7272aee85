"""What a function can reach: the digest of its values, and whether it may read more in a job."""

import gc
import importlib
import itertools
import sys

import pytest
from plumbline_worker.engine import templates
from plumbline_worker.recipe import modules, randomness
from plumbline_worker.recipe.reach import Reach

HEAD = """
import ast, dataclasses, enum, functools, json, logging, os, random, re, threading, urllib.parse
from collections import Counter, defaultdict
from pathlib import Path
import jinja2, numpy as np, pandas as pd, pyarrow as pa, pydantic
"""
numbers = itertools.count()


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(text, **others):
        for name, source in {"own_recipe": HEAD + text, **others}.items():
            (tmp_path / f"{name}.py").write_text(source)
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("own_recipe")

    return load


@pytest.mark.parametrize(
    "text",
    [
        "T = {WORD: [1, 2.5, None]}\ndef f(row): return T[row]",
        "T = {WORD, 'b'}\ndef g(): return [x for x in T]\ndef f(row): return g()",
        "def make(t): return lambda row: t\nf = make(WORD)",
        "def f(row, t=WORD): return t",
        "f = functools.partial(lambda t, row: t, WORD)",
        "@functools.cache\ndef g(): return WORD\ndef f(row): return g()",
        "T = pd.DataFrame({'a': [WORD], 'n': [1]})\ndef f(row): return T.a[0]",
        "T = pa.table({'a': [WORD]})\ndef f(row): return T['a']",
        "T = np.array([WORD])\ndef f(row): return T[0]",
        "T = re.compile(WORD)\ndef f(row): return T.match(row)",
        "T = defaultdict(list, a=Counter(WORD))\ndef f(row): return T",
        "T = jinja2.Template(WORD + '{{ a }}')\ndef f(row): return T.render(row)",
        "class T(enum.Enum):\n  A = WORD\ndef f(row): return T.A",
        "class T(pydantic.BaseModel):\n  a: str = WORD\n  b: list = pydantic.Field(default_factory=lambda: [])\n"
        "def f(row): return T()",
        "@dataclasses.dataclass\nclass T:\n  a: str\n  def f(self, row): return self.a\nf = T(WORD).f",
        "class T:\n  @property\n  def a(self): return WORD\ndef f(row): return T().a",
        "import own_helper\nown_helper.T = WORD\ndef f(row): return own_helper.g()",
        "R, N, L = random.Random(), np.random.default_rng(), threading.Lock()\nLOG = logging.getLogger('a')\n"
        "def f(row): return R, N, L, LOG, WORD, json.loads(row), Path(row).stem, ast.walk(row), urllib.parse.quote",
    ],
)
def test_digest_follows_the_values_of_a_pure_function(load, monkeypatch, text):
    def digest(word):
        monkeypatch.setenv("WORD", word)
        source = f"WORD, UNUSED = os.environ['WORD'], {next(numbers)}\n{text}"
        reach = Reach(load(source, own_helper="def g(): return T").f)
        assert reach.doubt([]) is None
        return reach.hash.digest()

    assert digest("old") == digest("old") != digest("new")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("def f(row): return open(row).name", "uses `open`"),
        ("def g(p): return Path(p).read_text()\ndef f(row): return g(row)", "uses `read_text`"),
        ("def f(row): return pd.read_csv(row)", "uses `read_csv`"),
        ("from os import listdir as names\ndef f(row): return names(row)", "uses `listdir`"),
        ("import pyarrow.parquet as pq\ndef f(row): return pq.ParquetFile(row)", "uses `pyarrow`"),
        ("import sqlite3\nC = sqlite3.connect(':memory:')\ndef f(row): return C.execute(row)", "uses `sqlite3`"),
        ("def f(row):\n  import duckdb\n  return duckdb.sql(row)", "uses `duckdb`"),
        ("def f(row):\n  from subprocess import run\n  return run(row)", "uses `subprocess`"),
        ("import urllib.request\ndef f(row): return urllib.request.Request(row)", "uses `urllib`"),
        ("def f(row):\n  import own_helper\n  return own_helper.T", "uses `open`"),
        ("def f(row): return os.environ.get('STYLE')", "reads the variable `STYLE`"),
        ("def f(row):\n  from os import environ\n  return environ['STYLE']", "uses `environ`"),
        ("T = []\nfor _ in range(9999): T = [T]\ndef f(row): return T", "uses `T`"),
        ("def f(row): return os.getenv(row)", "uses `environ`"),
        ("def f(row): return os.environ['API_KEY']", None),
        ("T = open(__file__).name\ndef f(row): return T", None),
    ],
)
def test_code_that_may_read_in_a_job_is_named(load, text, doubt):
    assert Reach(load(text, own_helper="T = open('table')").f).doubt(["API_KEY"]) == doubt


def test_secret_is_not_in_the_digest(load, monkeypatch):
    def digest(key):
        monkeypatch.setenv("API_KEY", key)
        recipe = load("H = 'Bearer ' + os.environ['API_KEY']\ndef f(row): return H")
        return Reach(recipe.f, ["API_KEY"]).hash.digest()

    assert digest("first-key") == digest("second-key")


SEEDED = """
from faker import Faker
random.seed(1), np.random.seed(1), Faker.seed(1)
own, legacy, inner, fake = random.Random(1), np.random.RandomState(1), {"a": np.random.default_rng(1)}, Faker()
fake.seed_instance(1)
def draw():
    return [each.random() for each in (random, np.random, own, legacy, inner["a"], fake.random, Faker().random)]
"""


def test_every_seeded_generator_draws_other_values_after_each_load(load):
    def draw():
        recipe = load(SEEDED)
        randomness.reseed()
        return recipe.draw()

    assert len({*draw(), *draw()}) == 14


def test_module_that_a_function_imports_keeps_its_values_but_not_its_seed(tmp_path, monkeypatch):
    texts = {"own_late": "import random\nrandom.seed(1)\nimport own_inner\nFIRST = random.random()", "own_inner": ""}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    copies = modules.Copies({name: dict.fromkeys(("path", "copy"), str(tmp_path / name)) for name in texts})
    monkeypatch.setattr(sys, "meta_path", [copies, *sys.meta_path])
    monkeypatch.setattr(modules.Copy, "after_import", None)
    randomness.keep_fresh()

    def draw():
        late = importlib.import_module("own_late")
        for name in texts:
            del sys.modules[name]
        return late.FIRST, late.random.random()

    gc.freeze()  # As a worker does.
    try:
        assert len({*draw(), *draw()}) == 3
    finally:
        gc.unfreeze()


def test_engine_does_not_change_the_digest_of_a_template(load, monkeypatch):
    def digest():
        return Reach(load("T = jinja2.Environment()\ndef f(row): return T").f).hash.digest()

    before = digest()
    filters = importlib.import_module("jinja2.defaults").DEFAULT_FILTERS
    monkeypatch.setitem(filters, "tojson", templates.with_real_constants(filters["tojson"]))
    assert digest() == before
