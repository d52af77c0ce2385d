"""A node with its test, as a record that NumPy and the kernels share, and how rows pass it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridsift.core.compiled import helper, kernel
from gridsift.core.types import Floats, Ints, Mask, Singles
from gridsift.learners.records import Records, record_type

POOL = 32
"""The most columns that a sum chooses its terms from. A Newton step costs their square."""

NODE = record_type(
    children=(np.uint32, 2),  # left and right, or 0 in a leaf
    right_share=float,  # of the weight, by which a row that lacks a value is shared
    attempts=int,  # how often a test was sought
    # What the last pruning found.
    answer=int,  # the heaviest class
    price=float,  # of its test, before its size counts
    prices=float,  # of all tests from here down
    errors=float,  # of all leaves from here down
    # The test is a sum of standardized columns of the pool, most of which have no weight.
    # With the bias that is a row's margin, and a row with a positive one goes right.
    columns=(np.uint32, POOL),
    centers=(np.float32, POOL),
    inverse_spreads=(np.float32, POOL),
    entry_costs=(np.float32, POOL),  # what each must gain to enter, beyond a term's price
    weights=(float, POOL),
    bias=float,
    terms=(np.uint8, POOL),  # the places in the pool that have a weight
    n_terms=int,
    size=float,  # what its price is multiplied by
    # A nominal test's sum is the value's place in ``goes_right``, the list of all subsets.
    nominal=int,
    extra_values=int,  # those beyond two that it sorts
    # Refinement leaves it alone: it is nominal, or a nearly constant sum that would be blurred.
    fixed=int,
)
Nodes = Records

FRAME = record_type(node=np.uint32, start=int, end=int, done=int)
"""A node on a kernel's path: where its rows lie in a stack, and how many children are done."""


def set_sums(tests: Nodes, weights: Floats, bias: Floats) -> None:
    """Give each test its line of ``weights``, one for each column of the pool."""
    width, unused = weights.shape[-1], weights == 0
    tests["weights"][..., :width], tests["bias"] = weights, bias
    tests["terms"][..., :width] = unused.argsort(kind="stable")
    tests["n_terms"] = width - unused.sum(axis=-1)


@helper(allocates=False, fastmath={"contract"})
def margin_of(node: Any, goes_right: Mask, Z: Singles, row: np.uint32) -> tuple[float, float]:
    """A row's margin, which is NaN if it lacks a term, and the sum of its squared values."""
    margin, squares = node["bias"], 0.0
    for t in range(node["n_terms"]):
        place = node["terms"][t]
        value = np.float64(Z[row, node["columns"][place]]) - node["centers"][place]
        value *= node["inverse_spreads"][place]
        margin += node["weights"][place] * value
        squares += value * value
    if node["nominal"] and margin == margin:
        return goes_right[np.uint64(margin)] - 0.5, 0.0
    return margin, squares


def follow(nodes: Nodes, goes_right: Mask, Z: Singles, at: Ints, rows: Ints, steps: int) -> Floats:
    """Move rows down from the nodes that they are ``at``, and return each one's last margin.

    A row stops after so many steps, at a leaf, or at a test whose value it lacks.
    """
    margins = np.empty(len(rows))
    _follow(nodes, goes_right, Z, at, rows, steps, margins, np.arange(len(rows), dtype=np.uint64))
    return margins


@kernel(allocates=False)
def _follow(
    nodes: Nodes, goes_right: Mask, Z: Singles, at: Ints, rows: Ints, steps: int, margins: Floats,
    moving: NDArray[np.uint64],
) -> None:  # fmt: skip
    n_moving = len(moving)
    for _ in range(steps):  # all rows take a step in turn, or each would wait for its last margin
        places, n_moving = moving[:n_moving], 0
        for i in places:
            node = nodes[np.uint64(at[i])]
            margins[i] = margin = margin_of(node, goes_right, Z, np.uint32(rows[i]))[0]
            child = node["children"][np.uint64(margin > 0)] * (margin == margin)
            at[i], moving[n_moving] = child or at[i], i
            n_moving += child > 0
