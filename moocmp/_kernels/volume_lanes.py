"""Steps of the volume kernels that work on a short row of numbers at once.

LLVM does not vectorize loops as short as these. So each function has its definition in Python, and beside it the same
in LLVM's portable vector instructions, which kernels use. Tables are C-ordered, and indices are not negative.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

Shorts: TypeAlias = NDArray[np.uint16]
Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 8  # Of doubles.
SHORT_LANES = 16
_INDEX, _WORD = ir.IntType(32), ir.IntType(64)


class _Call:
    """Emits the instructions of one call. Tables are named by their position among its arguments."""

    def __init__(self, context: Any, builder: Any, kinds: Any, arguments: Any) -> None:
        self.context, self.builder, self.kinds, self.arguments = context, builder, kinds, arguments

    def address(self, table: int, row: Any, start: Any, count: int) -> Any:
        context, builder, kind = self.context, self.builder, self.kinds[table]
        array = context.make_array(kind)(context, builder, self.arguments[table])
        checked = context.enable_boundscheck
        for column in (builder.add(start, _WORD(count - 1)), start):  # The last lane serves the bounds check.
            first = cgutils.get_item_pointer(context, builder, kind, array, [row, column], boundscheck=checked)
        return builder.bitcast(first, ir.VectorType(context.get_data_type(kind.dtype), count).as_pointer())

    def load(self, table: int, row: Any) -> Any:
        return self.builder.load(self.address(table, row, _WORD(0), SHORT_LANES), align=2)

    def store(self, table: int, row: Any, lanes: Any) -> None:
        self.builder.store(lanes, self.address(table, row, _WORD(0), SHORT_LANES), align=2)

    def spread(self, value: Any, count: int) -> Any:
        lanes = self.builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INDEX(0))
        return self.builder.shuffle_vector(lanes, lanes, ir.VectorType(_INDEX, count)(None))

    def word(self, flags: Any) -> Any:
        return self.builder.zext(self.builder.bitcast(flags, ir.IntType(flags.type.count)), _WORD)


def _compiled_as(emit: Callable[..., Any], typer: Callable[..., Any]) -> Callable[[Function], Function]:
    """In kernels, replace calls of a function by ``emit(call, *arguments)``. Whole numbers must be ``int64``."""

    def register(function: Function) -> Function:
        type_callable(function)(lambda context: typer)

        @lower_builtin(function, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(_Call(context, builder, signature.args, arguments), *arguments)

        return function

    return register


def _above(call: _Call, table: Any, row: Any, start: Any, value: Any) -> Any:
    lanes = call.builder.load(call.address(0, row, start, LANES), align=8)
    return call.word(call.builder.fcmp_ordered(">", lanes, call.spread(value, LANES)))


@_compiled_as(_above, lambda table, row, start, value: types.int64)
def lanes_above(table: np.ndarray, row: int, start: int, value: float) -> int:
    """A word whose bit i tells whether ``table[row, start + i] > value``, for each i below ``LANES``."""
    return sum(int(table[row, start + lane] > value) << lane for lane in range(LANES))


def _copy(call: _Call, table: Any, source: Any, target: Any) -> Any:
    call.store(0, target, call.load(0, source))
    return call.context.get_dummy_value()


@_compiled_as(_copy, lambda table, source, target: types.none)
def copy_row(table: Shorts, source: int, target: int) -> None:
    table[target] = table[source]


def _meet(call: _Call, ranks: Any, point: Any, bounds: Any, bound: Any, d: Any, box: Any) -> Any:
    builder, own = call.builder, call.load(0, point)
    axes, zeros = own.type(list(range(SHORT_LANES))), own.type(None)
    lower, upper, rivals, k = (cgutils.alloca_once_value(builder, lanes) for lanes in (own, zeros, own, zeros))

    def raise_to(slot: Any, lanes: Any) -> None:
        held = builder.load(slot)
        builder.store(builder.select(builder.icmp_unsigned(">", lanes, held), lanes, held), slot)

    with cgutils.for_range(builder, d) as loop:
        defining = builder.extract_element(builder.load(call.address(2, bound, loop.index, 1)), _INDEX(0))
        other = call.load(0, builder.zext(defining, _WORD))
        raise_to(upper, other)
        for slot, relation in ((lower, ">"), (rivals, "!=")):
            mask = builder.sext(builder.icmp_signed(relation, axes, builder.load(k)), own.type)
            raise_to(slot, builder.and_(other, mask))
        builder.store(builder.add(builder.load(k), own.type([1] * SHORT_LANES)), k)
    call.store(5, _WORD(0), builder.load(lower))
    call.store(5, _WORD(1), builder.load(upper))
    used = builder.icmp_signed("<", axes, builder.load(k))
    return call.word(builder.and_(used, builder.icmp_unsigned("==", builder.load(rivals), own)))


@_compiled_as(_meet, lambda ranks, point, bounds, bound, d, box: types.int64)
def meet(ranks: Shorts, point: int, bounds: Shorts, bound: int, d: int, box: Shorts) -> int:
    """What a point does to the local upper bound that the points ``bounds[bound, :d]`` define.

    The rows of ``box`` become the lower and the upper corner of what it takes. Bit j of the result tells whether a
    new bound arises in coordinate j.
    """
    arising = 0
    for j in range(d):
        column = ranks[bounds[bound, :d], j]
        box[:, j] = column[:j].max(initial=ranks[point, j]), column[j]
        arising |= int((np.delete(column, j) <= ranks[point, j]).all()) << j
    return arising
