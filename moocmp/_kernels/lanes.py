"""A row of ``WIDTH`` doubles as one value, which stays in vector registers.

LLVM's vectorizer gives up on loops with an early exit, and on a short inner loop over objectives. These operations
are LLVM's portable vector instructions, so each processor gets its own widest code. Lanes add, subtract, multiply and
divide with the usual operators. Outside a kernel they are NumPy arrays.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = np.ndarray
Function = TypeVar("Function", bound=Callable[..., Any])

WIDTH = 16  # Four AVX2 registers. Twice as many would not leave room for a second operand.
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_LANES = _LanesType("lanes")


def _compiled_as(result: Any, *parameters: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """In kernels, replace calls with these classes of arguments by ``emit(builder, *arguments)``.

    An array and the two indices that follow it are replaced by their address.
    """

    def register(function: Function) -> Function:
        def result_of(*given: Any) -> Any:
            fits = len(given) == len(parameters) and all(map(isinstance, given, parameters))
            return result if fits else None

        typers = {  # Numba binds arguments by the typer's signature.
            1: lambda a: result_of(a),
            2: lambda a, b: result_of(a, b),
            3: lambda a, b, c: result_of(a, b, c),
            4: lambda a, b, c, d: result_of(a, b, c, d),
        }
        type_callable(function)(lambda context: typers[len(parameters)])

        @lower_builtin(function, *parameters)
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            if parameters[0] is types.Array:
                arguments = [*_locate(context, builder, signature.args, arguments), *arguments[3:]]
            value = emit(builder, *arguments)
            return context.get_dummy_value() if result is types.none else value

        return function

    return register


def _locate(context: Any, builder: Any, kinds: Any, arguments: Any) -> list[Any]:
    """The address of ``array[i, j]``: a row of lanes or, in a matrix, the top of a column, with its stride."""
    if kinds[0].dtype != types.float64 or kinds[0].layout != "C":
        raise TypeError(f"lanes come from C-ordered float64 arrays, not from {kinds[0]}")
    array = context.make_array(kinds[0])(context, builder, arguments[0])
    i, j = (context.cast(builder, arguments[k], kinds[k], types.intp) for k in (1, 2))
    shape, last_lane = cgutils.unpack_tuple(builder, array.shape), i.type(WIDTH - 1)
    if context.enable_boundscheck:
        for corner in [(i, j, last_lane)] if len(shape) == 3 else [(i, j), (builder.add(i, last_lane), j)]:
            for axis, index in enumerate(corner):
                cgutils.do_boundscheck(context, builder, index, shape[axis], axis)
    offset = builder.add(builder.mul(i, shape[1]), j)
    if len(shape) == 3:
        return [builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [offset])]
    return [builder.gep(array.data, [offset]), shape[1]]


def _gather(builder: Any, address: Any, stride: Any) -> Any:
    lanes = _VECTOR(ir.Undefined)
    for lane in range(WIDTH):
        lanes = builder.insert_element(lanes, builder.load(address), _INDEX(lane))
        address = builder.gep(address, [stride])
    return lanes


def _shuffle(builder: Any, lanes: Any, sources: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.Constant(ir.VectorType(_INDEX, len(sources)), sources))


def _spread(builder: Any, value: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0)), [0] * WIDTH)


def _choose(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        while half := lanes.type.count // 2:
            low, high = (_shuffle(builder, lanes, list(range(start, start + half))) for start in (0, half))
            lanes = combine(builder, low, high)
        return builder.extract_element(lanes, _INDEX(0))

    return emit


def _intrinsic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *lanes: Any) -> Any:
        signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(lanes))
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{WIDTH}f64"), lanes)

    return emit


def _mask(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))


def _at_most(builder: Any, lanes: Any, bound: Any) -> Any:
    return _mask(builder, builder.fcmp_ordered("<=", lanes, _spread(builder, bound)))


def _nonzero(builder: Any, lanes: Any) -> Any:
    return _mask(builder, builder.icmp_unsigned("!=", builder.bitcast(lanes, _WORDS), _WORDS(None)))


def _common(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.and_(builder.bitcast(a, _WORDS), builder.bitcast(b, _WORDS)), _VECTOR)


_ROW = types.Array, types.Integer, types.Integer
_compiled_as(_LANES, _LanesType, _LanesType, emit=ir.IRBuilder.fadd)(operator.add)
_compiled_as(_LANES, _LanesType, _LanesType, emit=ir.IRBuilder.fsub)(operator.sub)
_compiled_as(_LANES, _LanesType, _LanesType, emit=ir.IRBuilder.fmul)(operator.mul)
_compiled_as(_LANES, _LanesType, _LanesType, emit=ir.IRBuilder.fdiv)(operator.truediv)


@_compiled_as(_LANES, *_ROW, emit=lambda builder, address: builder.load(address, align=8))
def load(blocks: np.ndarray, block: int, row: int) -> Lanes:
    """One row of an array of the shape (blocks, rows, WIDTH). The indices are not negative."""
    return blocks[block, row].copy()


@_compiled_as(types.none, *_ROW, _LanesType, emit=lambda builder, to, lanes: builder.store(lanes, to, align=8))
def store(blocks: np.ndarray, block: int, row: int, lanes: Lanes) -> None:
    """The reverse of :func:`load`."""
    blocks[block, row] = lanes


@_compiled_as(_LANES, *_ROW, emit=_gather)
def column(points: np.ndarray, row: int, k: int) -> Lanes:
    """Column k of a matrix, for ``WIDTH`` rows from the given one on."""
    return points[row : row + WIDTH, k].copy()


@_compiled_as(_LANES, types.Float, emit=_spread)
def spread(value: float) -> Lanes:
    """The same double in every lane."""
    return np.full(WIDTH, value)


@_compiled_as(_LANES, _LanesType, _LanesType, emit=_choose("<"))
def lesser(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a < b, a, b)


@_compiled_as(_LANES, _LanesType, _LanesType, emit=_choose(">"))
def greater(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a > b, a, b)


@_compiled_as(_LANES, _LanesType, _LanesType, _LanesType, emit=_intrinsic("llvm.fmuladd"))
def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """``a * b + c``, in one instruction where the processor has it."""
    return a * b + c


@_compiled_as(_LANES, _LanesType, emit=_intrinsic("llvm.sqrt"))
def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


@_compiled_as(types.float64, _LanesType, emit=_fold(_choose("<")))
def least(lanes: Lanes) -> float:
    return float(lanes.min())


@_compiled_as(types.float64, _LanesType, emit=_fold(_choose(">")))
def greatest(lanes: Lanes) -> float:
    return float(lanes.max())


@_compiled_as(types.float64, _LanesType, emit=_fold(ir.IRBuilder.fadd))
def total(lanes: Lanes) -> float:
    return float(lanes.sum())


@_compiled_as(types.int64, _LanesType, types.Float, emit=_at_most)
def at_most(lanes: Lanes, bound: float) -> int:
    """A word whose bit i says whether lane i is at most the bound."""
    return sum(1 << lane for lane in np.flatnonzero(lanes <= bound).tolist())


@_compiled_as(_LANES, _LanesType, _LanesType, emit=_common)
def common_bits(a: Lanes, b: Lanes) -> Lanes:
    """The bitwise and, for lanes that hold sets."""
    return (a.view(np.int64) & b.view(np.int64)).view(np.float64)


@_compiled_as(types.int64, _LanesType, emit=_nonzero)
def nonempty(lanes: Lanes) -> int:
    """A word whose bit i says whether lane i has any bit set."""
    return sum(1 << lane for lane in np.flatnonzero(lanes.view(np.int64)).tolist())
