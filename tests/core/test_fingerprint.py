import itertools

import pytest

from thermolearn.core.fingerprint import fingerprint

MAIN = '''"""Doc."""
def f(x):
    """Doc."""
    from .helper import g
    return g(x, f"{x:>{x}} é")[1:]
'''
HELPER = "def g(x, y=None):\n    return 2 * x\n"
_names = itertools.count()


@pytest.fixture
def parts(tmp_path, monkeypatch):
    """The fingerprint of a two-module package. The cache is emptied since each package has the same name."""
    from thermolearn.core import fingerprint as module

    def of(main=MAIN, helper=HELPER, unused=""):
        folder = tmp_path / str(next(_names)) / "sample"
        folder.mkdir(parents=True)
        for name, text in {"__init__": "", "main": main, "helper": helper, "unused": unused}.items():
            (folder / f"{name}.py").write_text(text, encoding="utf-8")
        monkeypatch.syspath_prepend(folder.parent)
        for cached in (module._file, module._read, fingerprint):
            cached.cache_clear()
        return fingerprint("sample.main")

    return of


def test_it_is_pinned(parts):
    assert parts() == "3925dea75425"


def test_only_behaviour_counts(parts):
    plain = parts()
    assert parts(main=MAIN.replace("Doc.", "Other words.") + "\n# A comment.\n") == plain
    assert parts(helper=HELPER.replace("2 * x", "(2*x)"), unused="x = 1") == plain
    assert parts(helper=HELPER.replace("2 * x", "3 * x")) != plain
    assert parts(helper=HELPER.replace("2 * x", "2.0 * x")) != plain
