"""Bit counts of a 64-bit word, signed or not. Each is one instruction in a kernel, and plain Python outside one.

The counts are ``int64``. Keep words in ``int64`` too where you can: ``uint64`` mixed with a literal changes type.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

_ALL_ONES = 2**64 - 1
_DEFINED_AT_ZERO = ir.Constant(ir.IntType(1), 0)  # Otherwise LLVM may return anything for an empty word.


def _compiled_as(instruction: Callable[[Any, Any], Any]) -> Callable[[Callable[[Any], int]], Callable[[Any], int]]:
    """In kernels, replace calls of a function by ``instruction(builder, word)``. That costs no compilation."""

    def register(function: Callable[[Any], int]) -> Callable[[Any], int]:
        @type_callable(function)
        def typer(context: Any) -> Any:
            return lambda word: types.int64 if isinstance(word, types.Integer) else None

        @lower_builtin(function, types.Integer)
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return instruction(builder, context.cast(builder, arguments[0], signature.args[0], types.int64))

        return function

    return register


@_compiled_as(lambda builder, word: builder.ctpop(word))
def popcount(word: Any) -> int:
    """The number of set bits."""
    return (int(word) & _ALL_ONES).bit_count()


@_compiled_as(lambda builder, word: builder.cttz(word, _DEFINED_AT_ZERO))
def trailing_zeros(word: Any) -> int:
    """The position of the lowest set bit; 64 if there is none."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


@_compiled_as(lambda builder, word: builder.ctlz(word, _DEFINED_AT_ZERO))
def leading_zeros(word: Any) -> int:
    """63 minus the position of the highest set bit; 64 if there is none."""
    return 64 - (int(word) & _ALL_ONES).bit_length()
