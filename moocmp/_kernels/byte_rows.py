"""Rows of 128 bytes as single values, which kernels keep in vector registers.

A loop over an array would store every intermediate row. LLVM splits a row into whatever vectors the processor has.
Outside a kernel a row is a NumPy array, and the functions' bodies say what they do. Elements are unsigned and wrap.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

ROW_BYTES = 128


def aligned_zeros(size: int, dtype: type[np.unsignedinteger]) -> np.ndarray:
    """A flat array that starts at a cache line, so that no vector of a row straddles two."""
    spare = np.zeros(size + ROW_BYTES, dtype)
    start = -spare.__array_interface__["data"][0] % 64 // spare.itemsize
    return spare[start : start + size]


def load(array: Any, row: Any) -> Any:
    """A row of a flat array."""
    return array.reshape(-1, ROW_BYTES // array.itemsize)[row].copy()


def store(array: Any, row: Any, lanes: Any) -> None:
    """Overwrite a row of a flat array."""
    array.reshape(-1, len(lanes))[row] = lanes


def add(first: Any, second: Any) -> Any:
    return first + second


def subtract(first: Any, second: Any) -> Any:
    return first - second


def larger(first: Any, second: Any) -> Any:
    return np.maximum(first, second)


def smaller(first: Any, second: Any) -> Any:
    return np.minimum(first, second)


def both(first: Any, second: Any) -> Any:
    return first & second


def either(first: Any, second: Any) -> Any:
    return first | second


class _Row(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"ByteRow({bits})")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Row) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.IntType(lanes.bits), 8 * ROW_BYTES // lanes.bits))


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    vector = context.get_value_type(_Row(signature.args[0].dtype.bitwidth))
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.udiv(array.nitems, row.type(vector.count)))
    return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [row], source_etype=vector)


type_callable(load)(lambda context: lambda array, row: _Row(array.dtype.bitwidth))
type_callable(store)(lambda context: lambda array, row, lanes: types.none)


@lower_builtin(load, types.Array, types.Integer)
def _lower_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    return builder.load(_row_pointer(context, builder, signature, arguments), align=1, typ=vector)


@lower_builtin(store, types.Array, types.Integer, _Row)
def _lower_store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=1)
    return context.get_dummy_value()


def _lane_by_lane(function: Any, instruction: Any) -> None:
    type_callable(function)(lambda context: lambda first, second: first if first == second else None)
    lower_builtin(function, _Row, _Row)(lambda context, builder, signature, rows: instruction(builder, *rows))


_lane_by_lane(add, ir.IRBuilder.add)
_lane_by_lane(subtract, ir.IRBuilder.sub)
_lane_by_lane(both, ir.IRBuilder.and_)
_lane_by_lane(either, ir.IRBuilder.or_)
_lane_by_lane(larger, lambda builder, a, b: builder.select(builder.icmp_unsigned(">", a, b), a, b))
_lane_by_lane(smaller, lambda builder, a, b: builder.select(builder.icmp_unsigned("<", a, b), a, b))
