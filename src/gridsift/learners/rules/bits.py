"""Sets of rows as lines of 64-bit words: what the search's kernels do with them."""

from collections.abc import Callable
from typing import Any

from numba import extending, types
from numpy import uint64 as u64

from gridsift.core.compiled import helper
from gridsift.learners.rules.workspace import BINS, Table, Words

intrinsic: Callable[[Any], Any] = extending.intrinsic


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.uint64(types.uint64), generate


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(word), generate


@helper(allocates=False)
def narrow(rows: Words, below: Words, bins: int) -> None:
    """Keep the ``rows`` that lie in a set of ``bins``, by taking out each run of the others."""
    failing = u64(bins) ^ u64((1 << BINS) - 1)
    edges = failing ^ failing << u64(1)
    while edges:
        start = lowest_bit(edges)
        edges &= edges - u64(1)
        end = lowest_bit(edges)
        edges &= edges - u64(1)
        for w in range(len(rows)):
            rows[w] &= below[start, w] | ~below[end, w]


@helper(allocates=False)
def weigh(rows: Words, unless: Words, weights: Table, enough: float) -> int:
    """The weight of the ``rows`` that are not in ``unless``, or of more than ``enough`` of them."""
    total = 0
    for w in range(len(rows)):
        word = rows[w] & ~unless[w]
        if word:
            while word:
                total += weights[u64(64 * w) + lowest_bit(word)]
                word &= word - u64(1)
            if total > enough:
                break
    return total
