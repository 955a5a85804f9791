"""Two SIMD loops written in LLVM's vector types, callable from compiled code only.

numba widens small integers to 64 bits, and its own vectoriser then loses most of the speed.
Arrays must be in C order; offsets count elements from the array's start and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, offset: Any, lanes: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def row_adder(lanes: int) -> Any:
    """`add(out, at, table, offsets, count, column)` adds `lanes` values from each of `count`
    offsets of `table`, shifted by `column`, to `out`. The sum stays in registers."""

    def typed(_: Any, out: Any, at: Any, table: Any, offsets: Any, count: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            target = _pointer(context, builder, out, values[0], values[1], lanes)
            total = cgutils.alloca_once_value(builder, builder.load(target, align=1))
            starts = context.make_array(offsets)(context, builder, values[3]).data
            with cgutils.for_range(builder, values[4]) as loop:
                start = builder.add(builder.load(builder.gep(starts, [loop.index])), values[5])
                row = _pointer(context, builder, table, values[2], start, lanes)
                builder.store(builder.add(builder.load(total), builder.load(row, align=1)), total)
            builder.store(builder.load(total), target, align=1)

        return types.void(out, types.int64, table, offsets, types.int64, types.int64), generate

    return intrinsic(typed)


def dot_product(lanes: int) -> Any:
    """`dot(inputs, at, weights, weights_at)` of `lanes` uint8 inputs and int16 weights."""
    wide = ir.VectorType(_INT32, lanes)

    def typed(_: Any, inputs: Any, at: Any, weights: Any, weights_at: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            left, right = (
                builder.load(_pointer(context, builder, kind, array, offset, lanes), align=1)
                for kind, array, offset in ((inputs, *values[:2]), (weights, *values[2:]))
            )
            products = builder.mul(builder.zext(left, wide), builder.sext(right, wide))
            reduce = cgutils.get_or_insert_function(
                builder.module,
                ir.FunctionType(_INT32, [wide]),
                f"llvm.vector.reduce.add.v{lanes}i32",
            )
            return builder.sext(builder.call(reduce, [products]), _INT64)

        return types.int64(inputs, types.int64, weights, types.int64), generate

    return intrinsic(typed)
