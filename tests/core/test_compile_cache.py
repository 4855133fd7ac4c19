"""Whatever is wrong with the compile cache costs a compilation and no more."""

import errno
import fcntl
import importlib
import os
import shutil
import subprocess

import pytest
from numba.core import caching

from thermolearn.core import compile_cache
from thermolearn.core.jit import jit

pytestmark = pytest.mark.core


@pytest.fixture
def start(tmp_path, monkeypatch):
    """A function that is compiled as in a new process."""
    (tmp_path / "halving.py").write_text("def half(x):\n    return x // 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(compile_cache, "fingerprint", lambda module: module)
    half = importlib.reload(importlib.import_module("halving")).half

    def start():
        compile_cache._folder.cache_clear()
        return jit(half)

    yield start
    compile_cache._folder.cache_clear()


def loads(function, x=7):
    """Whether the code came from the cache."""
    assert function(x) == x // 2
    return bool(function.stats.cache_hits)


def refuse(code):
    def call(*arguments):
        raise OSError(code, os.strerror(code))

    return call


DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "one byte changed": lambda content: content[:-40] + bytes([content[-40] ^ 255]) + content[-39:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_written_again(start, tmp_path, pattern, damage):
    assert not loads(start())
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [loads(start()), loads(start())] == [False, True]


def test_a_full_quota_costs_only_the_caching(start, monkeypatch):
    with monkeypatch.context() as full:
        full.setattr(caching.IndexDataCacheFile, "_open_for_write", refuse(errno.EDQUOT))
        assert not loads(start())
    assert [loads(start()), loads(start())] == [False, True]


def test_the_code_of_another_signature_is_never_loaded(start, tmp_path):
    function = start()
    function(7), function(7.5)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    shutil.copy(for_integers, for_floats)
    assert not loads(start(), 7.5)


def test_code_compiled_with_other_settings_is_kept_apart(start, monkeypatch):
    assert not loads(start())
    monkeypatch.setattr(compile_cache.config, "BOUNDSCHECK", 1)
    assert not loads(start())


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
def test_without_locks_it_says_so_once_and_waits_for_no_old_lock_file(start, code, monkeypatch, capsys):
    monkeypatch.setattr(fcntl, "flock", refuse(code))
    monkeypatch.setattr(compile_cache, "_LOCK_SECONDS", 1)
    function = start()
    (compile_cache._folder("halving") / "lock").write_text("4242\nanother-host\n")
    assert [loads(function), loads(start())] == [False, True]
    assert capsys.readouterr().err.count("has no locks") == 1


@pytest.mark.parametrize(("threads", "is_started"), [(2, True), (1, False)])
def test_another_process_compiles_meanwhile_unless_there_is_one_core(
    start, tmp_path, monkeypatch, threads, is_started
):
    (tmp_path / "ahead.py").write_text(f"def run():\n    open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    importlib.invalidate_caches()
    run, processes, popen = importlib.import_module("ahead").run, [], subprocess.Popen
    monkeypatch.setattr(compile_cache, "thread_count", lambda: threads)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: processes.append(popen(*a, **k)) or processes[-1]
    )
    function = start()
    with compile_cache.compiling_meanwhile(run, "halving"):
        assert [one.wait() for one in processes] == [0] * is_started
    assert (tmp_path / "ran").exists() == is_started
    function(7)
    with compile_cache.compiling_meanwhile(run, "halving"):
        assert len(processes) == is_started
