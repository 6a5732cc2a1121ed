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

# Four sums of this width fill half the registers. Wider ones would spill to memory.
WIDEST = 32
WIDTH = WIDEST if binding.get_host_cpu_features().get("avx512f") else WIDEST // 2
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


@_operation
def splat(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)([0] * WIDTH))

    return _LANES(types.float32), emit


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


add_product = _of_three(_add_product)  # total + a * b
add_mismatch = _of_three(_add_mismatch)  # total + (a != b)
add_lesser = _of_three(lambda builder, total, a, b: builder.fadd(total, _lesser(builder, a, b)))
lesser = _of_two(_LANES, _lesser)  # the second, where the first is NaN
not_above = _of_two(types.int64, _not_above)  # a bit per lane; set for NaN too


@_operation
def lowest_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, values: builder.cttz(values[0], ir.IntType(1)(0))


@_operation
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, values: builder.ctpop(values[0])
