"""One comparison of many neighboring numbers, which LLVM maps to whatever vectors the processor has."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from moocmp._validation import Floats

LANES = 16


def lanes_above(table: Floats, row: int, start: int, value: float) -> int:
    """A word whose bit i tells whether ``table[row, start + i] > value``, for each i below ``LANES``."""
    return sum(int(table[row, start + lane] > value) << lane for lane in range(LANES))


@type_callable(lanes_above)
def _type(context: Any) -> Any:
    return lambda table, row, start, value: types.int64 if (table.dtype, table.layout) == (types.float64, "C") else None


@lower_builtin(lanes_above, types.Array, types.int64, types.int64, types.float64)
def _lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table, row, start, value = arguments
    kind, vector = signature.args[0], ir.VectorType(ir.DoubleType(), LANES)
    array = context.make_array(kind)(context, builder, table)
    for column in (builder.add(start, start.type(LANES - 1)), start):  # The last lane is only for the bounds check.
        first = cgutils.get_item_pointer(
            context, builder, kind, array, [row, column], boundscheck=context.enable_boundscheck
        )
    lanes = builder.load(builder.bitcast(first, vector.as_pointer()), align=8)
    values = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    values = builder.shuffle_vector(values, values, ir.VectorType(ir.IntType(32), LANES)(None))
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">", lanes, values), ir.IntType(LANES)), ir.IntType(64))
