"""Two registers of float32 as one numba value, for the loops that the compiler will not vectorise well.

LLVM lowers them to whatever registers the processor has. numba's cache misses edits to this file, so each
kernel file that uses it quotes its checksum, and a test keeps the quotes current.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDEST = 32
WIDTH = WIDEST if binding.get_host_cpu_features().get("avx512f") else WIDEST // 2
# A block is a tuple of this many sums, which fill half the registers. More would spill to memory.
HEIGHT = WIDTH // 4
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)


_LANES = _Lanes()
_BLOCK = types.UniTuple(_LANES, HEIGHT)
_operation: Callable[..., Any] = intrinsic  # numba's own annotation counts the typing context as an argument


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


@_operation
def load(_: Any, array: Any, start: Any) -> Any:
    """Lanes from a C-ordered float32 array, at a flat position. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(array, types.intp), emit


@_operation
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, _LANES), emit


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)([0] * WIDTH))


@_operation
def splat(_: Any, value: Any) -> Any:
    return _LANES(types.float32), lambda context, builder, signature, values: _splat(builder, values[0])


def _of_two(result: Any, build: Callable[..., Any]) -> Any:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return result(_LANES, _LANES), lambda context, builder, signature, values: build(builder, *values)

    return intrinsic(typed)


def _of_three(build: Callable[..., Any]) -> Any:
    def typed(_: Any, a: Any, b: Any, c: Any) -> Any:
        return _LANES(_LANES, _LANES, _LANES), lambda context, builder, _, values: build(builder, *values)

    return intrinsic(typed)


def _add_product(builder: Any, total: Any, a: Any, b: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f32")
    return builder.call(fused, [a, b, total])


def _add_mismatch(builder: Any, total: Any, a: Any, b: Any) -> Any:
    raised = builder.fadd(total, _VECTOR([1.0] * WIDTH))
    return builder.select(builder.fcmp_ordered("!=", a, b), raised, total)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _not_above(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(
        builder.bitcast(builder.fcmp_unordered("<=", a, b), ir.IntType(WIDTH)), ir.IntType(64)
    )


def _to_block(build: Callable[..., Any]) -> Any:
    """An operation (block, array, start, lanes) that meets sum i with the number array[start + i]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block, array, start, lanes = arguments
        first = builder.gep(context.make_array(signature.args[1])(context, builder, array).data, [start])
        sums = [
            build(builder, total, _splat(builder, builder.load(builder.gep(first, [_INT(i)]))), lanes)
            for i, total in enumerate(cgutils.unpack_tuple(builder, block))
        ]
        return context.make_tuple(builder, _BLOCK, sums)

    def typed(_: Any, block: Any, array: Any, start: Any, lanes: Any) -> Any:
        return _BLOCK(_BLOCK, array, types.intp, _LANES), emit

    return intrinsic(typed)


def _of_two_blocks(build: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, blocks: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, block) for block in blocks), strict=True)
        return context.make_tuple(builder, _BLOCK, [build(builder, a, b) for a, b in pairs])

    def typed(_: Any, a: Any, b: Any) -> Any:
        return _BLOCK(_BLOCK, _BLOCK), emit

    return intrinsic(typed)


@_operation
def block_of(_: Any, lanes: Any) -> Any:
    return _BLOCK(_LANES), lambda context, builder, _, values: context.make_tuple(
        builder, _BLOCK, [*values] * HEIGHT
    )


add_blocks = _of_two_blocks(lambda builder, a, b: builder.fadd(a, b))
lesser_blocks = _of_two_blocks(_lesser)
add_products = _to_block(_add_product)
add_mismatches = _to_block(_add_mismatch)
add_product = _of_three(_add_product)  # total + a * b
add_mismatch = _of_three(_add_mismatch)  # total + (a != b)
add_lesser = _of_three(lambda builder, total, a, b: builder.fadd(total, _lesser(builder, a, b)))
lesser = _of_two(_LANES, _lesser)  # the second, where the first is NaN
not_above = _of_two(types.int64, _not_above)  # a bit per lane; set for NaN too


@_operation
def load_block(_: Any, array: Any, start: Any) -> Any:
    """Its sums lie one after another, from a flat position."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _address(context, builder, signature, arguments)
        sums = [builder.load(builder.gep(first, [_INT(i)]), align=4) for i in range(HEIGHT)]
        return context.make_tuple(builder, _BLOCK, sums)

    return _BLOCK(array, types.intp), emit


@_operation
def store_block(_: Any, array: Any, start: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _address(context, builder, signature, arguments)
        for i, total in enumerate(cgutils.unpack_tuple(builder, arguments[2])):
            builder.store(total, builder.gep(first, [_INT(i)]), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, _BLOCK), emit


@_operation
def lowest_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, values: builder.cttz(values[0], ir.IntType(1)(0))


@_operation
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, values: builder.ctpop(values[0])
