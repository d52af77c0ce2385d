"""Sixteen numbers at a time, for loops that a compiler vectorizes slowly or not at all.

*Lanes* hold 32-bit whole numbers, 32-bit floats or truths, and exist only inside kernels. They take
Python's operators, with lanes or a number on the right. They are LLVM's own vectors, which it fits
to any processor. Only `multiply_add` rounds differently on some.

``at`` is a position in a contiguous array, counted through all its axes. The array must have room
for all sixteen lanes from there, even where fewer are wanted.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from gridsift.core.compiled import helper

i64: Any = np.intp  # a cast for kernels; a helper would compile anew for a literal or another width

LANES = 16
_HALF = LANES // 2
_I32 = ir.IntType(32)
# For each byte, the places of its bits: first those that are set.
_SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(_HALF) & 1, kind="stable")

_numba: Any = extending  # these have no types
_utils: Any = cgutils
_Type: Any = types.Type
_PrimitiveModel: Any = _numba.models.PrimitiveModel


class _Lanes(_Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


class _Model(_PrimitiveModel):
    def __init__(self, models: Any, lanes: _Lanes) -> None:
        element = models.lookup(lanes.dtype).get_value_type()
        super().__init__(models, lanes, ir.VectorType(element, LANES))


_numba.register_model(_Lanes)(_Model)
_INTS, _FLOATS, _TRUTHS = _Lanes(types.int32), _Lanes(types.float32), _Lanes(types.boolean)


class _Writer:
    """Writes the instructions of one operation, whose arguments have the types ``kinds``."""

    def __init__(self, context: Any, builder: Any, signature: Any) -> None:
        self.context, self.build = context, builder
        self.kinds, self.result = signature.args, signature.return_type

    def as_lanes(self, position: int, value: Any, lanes: _Lanes) -> Any:
        """An argument as it is, or if it is a number, in every lane."""
        if isinstance(self.kinds[position], _Lanes):
            return value
        number = self.context.cast(self.build, value, self.kinds[position], lanes.dtype)
        empty = self.context.get_value_type(lanes)(None)
        return self.shuffle(self.build.insert_element(empty, number, _I32(0)), [0] * LANES)

    def shuffle(self, lanes: Any, places: Sequence[int]) -> Any:
        """The lanes at these places. Places past the last hold 0."""
        return self.build.shuffle_vector(lanes, lanes.type(None), _constant(places))

    def pointer(self, array: Any, at: Any, count: int) -> Any:
        """To so many elements of the array that is the first argument."""
        if self.kinds[0].layout != "C":
            raise TypeError("lanes need a contiguous array")
        if self.context.enable_boundscheck:
            size = self._field(array, "nitems")
            for end in (at, self.build.add(at, at.type(count - 1))):
                _utils.do_boundscheck(self.context, self.build, end, size)
        first = self.build.gep(self._field(array, "data"), [at])
        element = self.context.get_data_type(self.kinds[0].dtype)
        vector = ir.VectorType(element, count)
        return self.build.bitcast(first, vector.as_pointer()) if count > 1 else first

    def _field(self, array: Any, name: str) -> Any:
        return self.context.data_model_manager[self.kinds[0]].get(self.build, array, name)

    def resized(self, lanes: Any, bits: int) -> Any:
        if not isinstance(lanes.type.element, ir.IntType):
            return lanes
        resize = self.build.zext if lanes.type.element.width < bits else self.build.trunc
        return resize(lanes, ir.VectorType(ir.IntType(bits), lanes.type.count))

    def compare(self, sign: str, a: Any, b: Any) -> Any:
        whole = isinstance(a.type.element, ir.IntType)
        return (self.build.icmp_signed if whole else self.build.fcmp_ordered)(sign, a, b)

    def extreme(self, sign: str, lanes: Any) -> Any:
        return self.reduce(lambda a, b: self.build.select(self.compare(sign, a, b), a, b), lanes)

    def reduce(self, combine: Callable[[Any, Any], Any], lanes: Any) -> Any:
        for step in (8, 4, 2, 1):
            lanes = combine(lanes, self.shuffle(lanes, [lane ^ step for lane in range(LANES)]))
        return self.build.extract_element(lanes, _I32(0))

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.context.codegen().magic_tuple()[2].split(",")

    def call(self, name: str, *arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [each.type for each in arguments])
        function = _utils.get_or_insert_function(self.build.module, kind, name)
        return self.build.call(function, arguments)


def _constant(numbers: Sequence[int]) -> Any:
    return ir.VectorType(_I32, len(numbers))(list(numbers))


def _operation(typer: Callable[..., Any], sign: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Teach numba a function, or an operator. ``typer`` gives its type from its arguments'."""

    def define(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return write(_Writer(context, builder, signature), *arguments)

        kinds = (_Lanes, types.Any) if sign else (types.Any,) * typer.__code__.co_argcount
        _numba.type_callable(sign or write)(lambda _: typer)
        _numba.lower_builtin(sign or write, *kinds)(generate)
        return write

    return define


def _arithmetic(sign: Any, for_whole: str, for_floats: str = "") -> None:
    @_operation(lambda a, b: a if isinstance(a, _Lanes) else None, sign)
    def write(w: _Writer, a: Any, b: Any) -> Any:
        instruction = getattr(w.build, for_floats if w.result == _FLOATS else for_whole)
        return instruction(a, w.as_lanes(1, b, w.result))


def _comparison(sign: Any, written: str) -> None:
    @_operation(lambda a, b: _TRUTHS if isinstance(a, _Lanes) else None, sign)
    def write(w: _Writer, a: Any, b: Any) -> Any:
        return w.compare(written, a, w.as_lanes(1, b, w.kinds[0]))


_arithmetic(operator.add, "add", "fadd")
_arithmetic(operator.sub, "sub", "fsub")
_arithmetic(operator.mul, "mul", "fmul")
_arithmetic(operator.truediv, "", "fdiv")
_arithmetic(operator.and_, "and_")
_arithmetic(operator.or_, "or_")
_arithmetic(operator.xor, "xor")
_arithmetic(operator.rshift, "lshr")
_arithmetic(operator.lshift, "shl")
_comparison(operator.lt, "<")
_comparison(operator.gt, ">")
_comparison(operator.eq, "==")


@_operation(lambda number: _FLOATS if isinstance(number, types.Float) else _INTS)
def spread(w: _Writer, number: Any) -> Any:
    """One number in every lane."""
    return w.as_lanes(0, number, w.result)


@_operation(lambda first: _INTS)
def count_from(w: _Writer, first: Any) -> Any:
    return w.build.add(w.as_lanes(0, first, _INTS), _constant(range(LANES)))


@helper(allocates=False)
def first_lanes(count: int) -> Any:
    """Truths for so many lanes."""
    return count_from(0) < count


@_operation(lambda lanes: _FLOATS)
def as_floats(w: _Writer, lanes: Any) -> Any:
    return w.build.sitofp(lanes, w.context.get_value_type(_FLOATS))


@_operation(lambda lanes: _INTS)
def as_whole(w: _Writer, lanes: Any) -> Any:
    """Rounded toward 0."""
    return w.build.fptosi(lanes, w.context.get_value_type(_INTS))


@_operation(lambda lanes: _INTS if lanes == _FLOATS else _FLOATS)
def same_bits(w: _Writer, lanes: Any) -> Any:
    """The bits of floats as whole numbers, or the reverse."""
    return w.build.bitcast(lanes, w.context.get_value_type(w.result))


@_operation(lambda lanes, factor, term: _FLOATS)
def multiply_add(w: _Writer, lanes: Any, factor: Any, term: Any) -> Any:
    factor, term = w.as_lanes(1, factor, _FLOATS), w.as_lanes(2, term, _FLOATS)
    return w.call("llvm.fmuladd.v16f32", lanes, factor, term)


@_operation(lambda lanes: types.float32)
def sum_of(w: _Writer, lanes: Any) -> Any:
    return w.reduce(w.build.fadd, lanes)


@_operation(lambda truths, lanes, otherwise: lanes)
def where(w: _Writer, truths: Any, lanes: Any, otherwise: Any) -> Any:
    return w.build.select(truths, lanes, w.as_lanes(2, otherwise, w.result))


@_operation(lambda lanes: lanes.dtype)
def least(w: _Writer, lanes: Any) -> Any:
    return w.extreme("<", lanes)


@_operation(lambda lanes: lanes.dtype)
def greatest(w: _Writer, lanes: Any) -> Any:
    return w.extreme(">", lanes)


@_operation(lambda truths: types.boolean)
def any_of(w: _Writer, truths: Any) -> Any:
    bits = w.build.bitcast(truths, ir.IntType(LANES))
    return w.build.icmp_unsigned("!=", bits, bits.type(0))


@_operation(lambda lanes: _INTS)
def running_sums(w: _Writer, lanes: Any) -> Any:
    for step in (1, 2, 4, 8):
        lanes = w.build.add(lanes, w.shuffle(lanes, [LANES] * step + [*range(LANES - step)]))
    return lanes


@_operation(lambda array, at: _FLOATS if array.dtype == types.float32 else _INTS)
def load(w: _Writer, array: Any, at: Any) -> Any:
    """``array[at : at + 16]``, of float32 or of whole numbers. Those under 32 bits are unsigned."""
    return w.resized(w.build.load(w.pointer(array, at, LANES), align=1), 32)


@_operation(lambda array, at, lanes: types.none)
def store(w: _Writer, array: Any, at: Any, lanes: Any) -> Any:
    w.build.store(w.resized(lanes, w.kinds[0].dtype.bitwidth), w.pointer(array, at, LANES), align=1)
    return w.context.get_dummy_value()


@_operation(lambda array, at, places: _INTS)
def take(w: _Writer, array: Any, at: Any, places: Any) -> Any:
    """``array[at + places]``, by single loads, since many processors are slow to gather."""
    lanes = ir.VectorType(w.context.get_data_type(w.kinds[0].dtype), LANES)(None)
    for lane in map(_I32, range(LANES)):
        place = w.build.add(at, w.build.zext(w.build.extract_element(places, lane), at.type))
        lanes = w.build.insert_element(lanes, w.build.load(w.pointer(array, place, 1)), lane)
    return w.resized(lanes, 32)


@_operation(lambda array, at, lanes, wanted: types.intp)
def append(w: _Writer, array: Any, at: Any, lanes: Any, wanted: Any) -> Any:
    """Write the wanted lanes side by side, and return where they end. Other lanes may follow."""
    build = w.build
    bits = build.zext(build.bitcast(wanted, ir.IntType(LANES)), at.type)
    if w.has("avx512f"):
        packed = w.call("llvm.x86.avx512.mask.compress.v16i32", lanes, lanes, wanted)
        build.store(packed, w.pointer(array, at, LANES), align=1)
        return build.add(at, build.ctpop(bits))
    if w.has("avx2"):
        table = w.context.insert_const_bytes(build.module, _SET_BITS.astype("u1").tobytes(), "bits")
        table = build.bitcast(table, ir.VectorType(ir.IntType(8), _HALF).as_pointer())
        for start in (0, _HALF):
            byte = build.and_(build.lshr(bits, at.type(start)), at.type(255))
            places = w.resized(build.load(build.gep(table, [byte]), align=1), 32)
            packed = w.call(
                "llvm.x86.avx2.permd", w.shuffle(lanes, range(start, start + _HALF)), places
            )
            build.store(packed, w.pointer(array, at, _HALF), align=1)
            at = build.add(at, build.ctpop(byte))
        return at
    for lane in range(LANES):
        build.store(build.extract_element(lanes, _I32(lane)), w.pointer(array, at, 1))
        at = build.add(at, build.and_(build.lshr(bits, at.type(lane)), at.type(1)))
    return at
