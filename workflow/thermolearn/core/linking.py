"""Call one compiled function from another without compiling it into the caller.

Numba optimises a callee anew within each of its callers, even if it never runs. A large function that only
some inputs need is called through a pointer instead, and is compiled once, when it is first linked.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def linked_later(function: Any, signature: Any) -> tuple[Any, Callable[[], None]]:
    """`call(arguments)`, which takes a tuple in compiled code, and `link()`, which must have run before."""
    name, pointer = f"{function.__module__}.{function.__name__}.pointer", ctypes.c_void_p()
    llvm.add_symbol(name, ctypes.addressof(pointer))

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        result, *kinds = map(context.get_value_type, (signature.return_type, *signature.args))
        slot = builder.module.globals.get(name)
        if slot is None:
            slot = ir.GlobalVariable(builder.module, ir.FunctionType(result, kinds).as_pointer(), name)
        return builder.call(
            builder.load(slot), [builder.extract_value(*arguments, i) for i in range(len(kinds))]
        )

    def call(typing_context: Any, arguments: Any) -> Any:
        return signature.return_type(types.Tuple(signature.args)), generate

    @cache
    def link() -> None:
        function.compile(signature.args)
        pointer.value = types.CompileResultWAP(function.overloads[signature.args]).__wrapper_address__()

    return intrinsic(call), link
