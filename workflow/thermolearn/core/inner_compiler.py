"""A compiler for functions that only compiled code calls. It leaves all optimisation to the caller.

Numba turns every function into machine code, and then does so again within each of its callers. For
functions nested a few deep that is a third of the time of a compilation.

Numba documents `pipeline_class`, but not the methods that are replaced here. tests/core/test_numba_names.py
lists them.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _UnoptimisedLibrary(JITCodeLibrary):
    """LLVM code that is only ever linked into another library."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class InnerCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # A function's entry from Python is only its key here, so any unique built-in method will do.
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=lambda *_: object().__dir__)
        self.state.library = _UnoptimisedLibrary(self.state.targetctx.codegen(), "inner")
