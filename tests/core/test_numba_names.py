"""The private names of Numba on which core/ relies. An override of a name that is gone would never run."""

import inspect
import re

import numba
import pytest
from numba import types
from numba.core import cgutils, codegen, compiler_lock, cpu
from numba.core.caching import FunctionCache, IndexDataCacheFile

from folders import ROOT
from thermolearn.core import compile_cache, inner_compiler
from thermolearn.core.jit import inner

pytestmark = pytest.mark.core


def half(x):
    return x / 2


@pytest.mark.parametrize(
    "ours", [compile_cache._Cache, compile_cache._CheckedFiles, inner_compiler._UnoptimisedLibrary]
)
def test_each_method_of_our_classes_overrides_one_with_the_same_arguments(ours):
    (base,) = ours.__bases__
    methods = {name: method for name, method in vars(ours).items() if inspect.isfunction(method)}
    assert methods
    for name, method in methods.items():
        assert len(inspect.signature(method).parameters) == len(
            inspect.signature(getattr(base, name)).parameters
        )


def test_the_attributes_that_the_cache_reads_or_replaces_exist():
    cache = FunctionCache(half)
    assert isinstance(cache._cache_file, IndexDataCacheFile) and callable(cache._cache_file._dump)
    assert cache.cache_path and cache._impl.filename_base and cache._impl.locator.get_source_stamp()
    assert isinstance(numba.njit(cache=True)(half)._cache, FunctionCache)
    assert all(
        hasattr(numba.config, name) for name in (*compile_cache._CODE_SETTINGS, "CPU_NAME", "CACHE_DIR")
    )
    with compiler_lock.global_compiler_lock, compiler_lock.global_compiler_lock:  # it can be taken twice
        assert compiler_lock.global_compiler_lock.is_locked()


def test_a_compiled_function_has_an_address_and_an_entry_point():
    compiled, signature = numba.njit(half), (types.float64,)
    assert compiled.compile(signature)(3.0) == 1.5
    assert types.CompileResultWAP(compiled.overloads[signature]).__wrapper_address__() > 0
    assert hasattr(cpu.CPUTargetOptions, "no_cfunc_wrapper") and hasattr(cpu.CPUTargetOptions, "_nrt")


def test_an_inner_function_is_optimised_only_within_its_caller(monkeypatch):
    @inner
    def third(x):
        if x < 0:
            raise ValueError("negative")
        return x / 3

    optimised, optimise = [], codegen.CPUCodeLibrary._optimize_final_module
    outer = numba.njit(lambda x: third(x) + 1)
    numba.njit(half)(1.0)  # Numba's first compilation includes libraries of its own
    monkeypatch.setattr(
        codegen.CPUCodeLibrary, "_optimize_final_module", lambda one: optimised.append(one) or optimise(one)
    )
    assert outer(6.0) == 3 and len(optimised) == 1
    with pytest.raises(ValueError, match="negative"):
        outer(-1.0)


def test_the_helpers_of_the_vector_code_exist():
    source = (ROOT / "workflow/thermolearn/core/simd.py").read_text(encoding="utf-8")
    used = re.findall(r"cgutils\.(\w+)", source)
    assert used and all(hasattr(cgutils, name) for name in used)


def test_no_other_module_imports_from_numbas_core():
    sources = (ROOT / "workflow").rglob("*.py")
    users = {path.name for path in sources if "numba.core" in path.read_text(encoding="utf-8")}
    assert users == {"compile_cache.py", "inner_compiler.py", "simd.py"}
