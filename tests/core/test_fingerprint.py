"""An edit changes a fingerprint if it may change a result, and leaves it alone if it plainly cannot."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import thermolearn
from thermolearn.core.fingerprint import fingerprint, outline, reach
from thermolearn.pipeline.config.registry import stages

MAIN = '''"""Doc."""
from dataclasses import dataclass
from functools import lru_cache
from math import sin
from typing import ClassVar
import numpy as np
import xarray as xr
from thermolearn.core.parameter import Parameter
from thermolearn.core.sweep import Variable
from . import plugin, tools
from .helper import TABLE, double
from .tools import half

SCALE: float = 3.0
UNUSED = 7
RATE = Parameter("rate", "learning rate", "1/s", 0.25, symbol="nu")
HEAT = Variable("heat given off", "nats", ("t",))

@dataclass
class State:
    Q: float
    R: float = 0.5

    def __post_init__(self):
        self.Q += 11

    @property
    def overlap(self):
        return self.R / 12

    def idle(self):
        return 13

def unused():
    return 14

@lru_cache(maxsize=15)
def stage(x: float, shift=16) -> float:
    """Doc."""
    from .lazy import late
    if x < 0:
        raise ValueError(f"negative: {tools.worded(x)}")
    unused = [sin(x) for x in np.ones(2)]
    data = xr.Variable("cell", [17])
    values = double(x), half(x), tools.third(x), late(), State(x).overlap, SCALE, TABLE, RATE, HEAT
    return values, unused, data, f"{x:>{x}} é", "ok"
'''
DOUBLE = "def double(x):\n    return 2 * x\n"
FILES = {
    "__init__": "",
    "main": MAIN,
    "helper": f"TABLE = {{}}\nTABLE['a'] = 18\nTABLE.update(b=19)\n{DOUBLE}def half(x): return x * 0.5\n",
    "tools": """
def half(x): return x / 2
def third(x): return x / 3
def worded(x): return f"it is {x}"
def spare(): return 20
def double(x): return x + x
""",
    "lazy": "def late():\n    return 21\n",
    "plugin": """
from .helper import TABLE
def enter(function):
    TABLE[function.__name__] = function
@enter
def decorated(): return 22
def passed(): return 23
entry = enter(passed)
""",
}
MOVABLE = {
    "__init__": "",
    "main": "from .a import f\ndef stage(): return f()",
    "a": "def f(): return 1",
    "b": "",
}


def forget():
    for cached in (
        outline.source_file,
        outline.outline,
        outline._outline_folder,
        reach.shared_names,
        fingerprint,
    ):
        cached.cache_clear()


@pytest.fixture
def of(tmp_path, tmp_path_factory, monkeypatch):
    """The fingerprint of a small package, written to a new folder each time."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "outlines"))
    numbers = itertools.count()

    def of(files, reference="sample.main:stage", wording=False):
        folder = tmp_path / str(next(numbers)) / "sample"
        folder.mkdir(parents=True)
        for name, text in ({"__init__": ""} | files).items():
            (folder / f"{name}.py").write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(folder.parent)
        forget()
        return fingerprint(reference, wording=wording)

    yield of
    forget()


def edited(files, old, new):
    assert any(old in text for text in files.values())
    return {name: text.replace(old, new) for name, text in files.items()}


WORDS = [
    ("negative: ", "below zero: "),
    ("it is", "you gave"),
    ("learning rate", "step"),
    ('symbol="nu"', 'symbol="eta", description="More."'),
    ('"heat given off"', '"heat"'),
]
IDLE = [
    ("Doc.", "Other words."),
    ("2 * x", "(2*x)  # twice"),
    ("x: float", "x: int"),
    ("-> float", ""),
    ("SCALE: float", "SCALE"),
    ("Q: float", "Q: complex"),
    ("UNUSED = 7", "UNUSED = 8"),
    ("13", "0"),
    ("14", "0"),
    ("20", "0"),
    ("x * 0.5", "x * 0.6"),
    ("def unused", "import os\ndef added(): return os.sep\ndef unused"),
    ("    def idle", "    def added(self): pass\n    def idle"),
    ("half(x), tools", "tools.half(x), tools"),
]
CHANGES = [
    *((str(number), "99") for number in (11, 12, 15, 16, 17, 18, 19, 21, 22, 23)),
    ("3.0", "3"),
    ("0.25", "0.75"),
    ("1/s", "Hz"),
    ("nats", "bits"),
    ('"rate"', '"speed"'),
    ('("t",)', '("s",)'),
    ('"cell"', '"row"'),
    ('"ok"', '"fine"'),
    ("2 * x", "2.0 * x"),
    ("x / 3", "x / 4"),
    ("x < 0", "x <= 0"),
    ("ValueError", "KeyError"),
    ("R: float = 0.5", "R: float = 0.6"),
    ("R: float", "R: ClassVar[float]"),
    ("Q: float", "Q: float\n    P: float"),
    ("@dataclass", "@dataclass(frozen=True)"),
    ("@property", ""),
    ("from math import sin", "from math import cos as sin"),
    ("import numpy as np", "import jax.numpy as np"),
    ("double\nfrom .tools import half", "half\nfrom .tools import double"),
    ("import plugin, tools", "import tools"),
    ("UNUSED = 7", "SCALE *= 2"),
    ("UNUSED = 7", "if sin(1): SCALE = 4"),
    ("UNUSED = 7", "np.seterr(all='raise')"),
    ("UNUSED = 7", "before = np.seterr(all='raise')"),
    ("UNUSED = 7", "tools.third = sin"),
    ("TABLE['a'] = 18\nTABLE.update(b=19)", "TABLE.update(b=19)\nTABLE['a'] = 18"),
]


@pytest.mark.parametrize(("old", "new"), IDLE)
def test_what_cannot_matter_stays_out(of, old, new):
    assert of(edited(FILES, old, new)) == of(FILES)


@pytest.mark.parametrize(("old", "new"), WORDS)
def test_wording_counts_only_where_words_are_output(of, old, new):
    assert of(edited(FILES, old, new)) == of(FILES)
    assert of(edited(FILES, old, new), wording=True) != of(FILES, wording=True)


@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_what_may_matter_counts(of, old, new):
    assert of(edited(FILES, old, new)) != of(FILES)


METHOD = "class A:\n def m(self): return 1\n"
FAILS = "class BadError(ValueError): pass\ndef f(): raise BadError('1')\ndef stage():\n try: f()\n"


@pytest.mark.parametrize(
    "main",
    [
        "from . import other\ndef stage(name): return getattr(other, name)()",
        "import sample.other\ndef stage(): return sample.other.f()",
        "from .other import *\ndef stage(): return f()",
        "from importlib import import_module\ndef stage(name): return import_module(name).f()",
        "import sys\ndef stage(name): return sys.modules[name].f()",
        "try:\n from .other import f\nexcept ImportError:\n f = None\ndef stage(): return f()",
        "def stage():\n from . import other\n return lambda: other.f()",
        "from .other import f\ndef stage(f=f): return f()",
        "from .other import f\ndef stage(): return [f for f in f()]",
        "from .other import f\nclass A:\n f = f\ndef stage(): return A",
        "def g(): return 1\ndef stage(name): return globals()[name]()",
        "def g(): return 1\ndef stage(name): return eval(name)",
        "X = 0\ndef g():\n global X\n X = 1\n_ = g()\ndef stage(): return X",
        "class R:\n def put(self, x): self.x = x\nr = R()\ny = r.put(1)\ndef stage(): return r.x",
        "class A: pass\nclass B(A): x = 1\ndef stage(): return A.__subclasses__()",
        METHOD + "def stage(name): return getattr(A(), name)()",
        METHOD + " def run(self, name): return getattr(self, name)()\ndef stage(n): return A().run(n)",
        METHOD + " __call__ = m\ndef stage(): return A()()",
        "import ast\nclass A(ast.NodeVisitor):\n def visit_Name(self, n): return 1\ndef stage(): return A()",
        FAILS + " except BadError as error: return str(error)",
        FAILS + " except ValueError as error: return str(error)",
        FAILS + " except Exception as error: return error.args",
        "class Stop(Exception): pass\ndef stage():\n try: raise Stop(1)\n except Stop as e: return e.args",
        "class SolverError(ArithmeticError): pass\ndef stage():\n try: raise SolverError(1)\n"
        " except SolverError as e: return e.args",
        "from xarray import Variable\ndef stage(): return Variable('x', [1])",
    ],
)
def test_indirect_routes_count(of, main):
    files = {"main": main, "other": "def f(): return 1"}
    assert of(edited(files, "1", "2")) != of(files)


def test_the_order_of_rebinding_counts(of):
    first, second = "from math import e as X\n", "from math import pi as X\n"
    early = of({"main": f"{first}Y = X\n{second}def stage(): return Y"})
    assert early != of({"main": f"{first}{second}Y = X\ndef stage(): return Y"})


def test_where_a_definition_lives_stays_out(of):
    plain = of(MOVABLE)
    assert of(MOVABLE | {"a": "from .b import f", "b": MOVABLE["a"]}) == plain
    assert of({"main": "def stage(): return f()\ndef f(): return 1"}) == plain
    assert of(MOVABLE | {"main": "", "b": MOVABLE["main"]}, "sample.b:stage") == plain


def test_a_module_is_covered_whole(of):
    for number in ("13", "14"):
        assert of(edited(FILES, number, "0"), "sample.main") != of(FILES, "sample.main")


def test_it_is_the_same_on_every_python(of):
    main = "def stage(x, *, y=None):\n    return [f'{x:>{y}} é' for x in x[1:]], lambda: -1.5"
    assert of({"main": main}) == "ab4cc1b10f50"


def test_damaged_or_unwritable_outlines_cost_only_time(of, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    plain = of(FILES)
    assert of(FILES) == plain
    kept = list((tmp_path / "cache").rglob("*.json"))
    for path in kept:
        path.write_text(path.read_text()[:20])
    assert of(FILES) == plain
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(kept[0]))
    assert of(FILES) == plain


def python(code, *folders, **variables):
    path = os.pathsep.join(map(str, [*folders, Path(thermolearn.__file__).parents[1]]))
    environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"} | variables
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)


def test_edits_to_the_package_itself(tmp_path):
    code = """
import json
from thermolearn.pipeline.config.registry import stages
print(json.dumps({name: stage.fingerprint for name, stage in stages().items()}))
"""
    copy = Path(shutil.copytree(Path(thermolearn.__file__).parent, tmp_path / "thermolearn"))

    def edit(file, old, new):
        text = (copy / file).read_text("utf-8")
        assert old in text
        (copy / file).write_text(text.replace(old, new), "utf-8")

    def changed():
        found = json.loads(python(code, tmp_path, PYTHONHASHSEED="1"))
        return {name for name, stage in stages().items() if stage.fingerprint != found[name]}

    edit("core/errors.py", "Did you mean", "Perhaps")
    edit("core/parameter.py", "def rounded(value: float)", "def rounded(value: int | float)")
    edit("core/parameter.py", "def rounded(", "def uncalled():\n    return 1\n\n\ndef rounded(")
    edit("core/parameter.py", "is out of range", "is too large or too small")
    assert changed() == set()
    edit("core/jit.py", '"error_model": "numpy"', '"error_model": "python"')
    assert {"simulation", "steady_state", "excess_heat"} <= changed() < set(stages())


@pytest.mark.slow
def test_compiled_code_follows_a_constant_in_another_file(tmp_path):
    package = tmp_path / "sample"
    package.mkdir()
    start = "from thermolearn.core.jit import jit\n"
    (package / "__init__.py").touch()
    (package / "main.py").write_text(f"{start}from .helper import g\n@jit\ndef f(): return g()")
    code = "from sample.main import f; print(f(), len(f.stats.cache_hits))"
    for constant, unused, printed in [(1, 0, "1 0"), (1, 5, "1 1"), (2, 5, "2 0")]:
        (package / "helper.py").write_text(f"{start}C = {constant}\nD = {unused}\n@jit\ndef g(): return C")
        assert python(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")).strip() == printed
