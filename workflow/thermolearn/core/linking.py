"""Call one compiled function from another without compiling it into the caller.

Numba optimises a callee anew within each of its callers, even if it never runs. A large function that only
some inputs need is called through a pointer instead, and is compiled once, when it is first linked.

The function's address comes from Numba's private `CompileResultWAP`; see tests/core/test_numba_names.py.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@cache
def address_of(function: Any, signature: Any) -> int:
    """Compile a `jit` function for this signature, and return the address at which compiled code calls it."""
    function.compile(signature.args)
    return types.CompileResultWAP(function.overloads[signature.args]).__wrapper_address__()


def caller(signature: Any) -> Any:
    """For compiled code: `call(address, arguments)`, which takes the arguments as a tuple."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], _pointer_type(context, signature))
        return _call(builder, function, arguments[1], signature)

    def call(typing_context: Any, address: Any, arguments: Any) -> Any:
        return signature.return_type(types.int64, types.Tuple(signature.args)), generate

    return intrinsic(call)


def linked_later(function: Any, signature: Any) -> tuple[Any, Callable[[], None]]:
    """Returns `call` and `link`. Compiled code uses `call(arguments)`, with the arguments as one tuple.

    `link()` compiles the function and sets the pointer. It must run before the first such call does.
    """
    name, pointer = f"{function.__module__}.{function.__name__}.pointer", ctypes.c_void_p()
    llvm.add_symbol(name, ctypes.addressof(pointer))

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        slot = builder.module.globals.get(name)
        if slot is None:
            slot = ir.GlobalVariable(builder.module, _pointer_type(context, signature), name)
        return _call(builder, builder.load(slot), arguments[0], signature)

    def call(typing_context: Any, arguments: Any) -> Any:
        return signature.return_type(types.Tuple(signature.args)), generate

    def link() -> None:
        pointer.value = address_of(function, signature)

    return intrinsic(call), link


def _pointer_type(context: Any, signature: Any) -> Any:
    result, *kinds = map(context.get_value_type, (signature.return_type, *signature.args))
    return ir.FunctionType(result, kinds).as_pointer()


def _call(builder: Any, function: Any, arguments: Any, signature: Any) -> Any:
    return builder.call(function, [builder.extract_value(arguments, i) for i in range(len(signature.args))])
