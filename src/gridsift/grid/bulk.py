"""Work on a whole model, which is pure Python and makes millions of small objects."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

YARDS_A_PROCESS = 2000
"""Fewer yards take no longer than a process takes to start."""
_YARDS_A_BATCH = 250


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """The objects form no cycles, and searching them for some would take a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def map_yards(task: Callable[[Item], Result], yards: Sequence[Item], n_jobs: int) -> list[Result]:
    """``task`` of each yard. Threads would only take turns, so many yards go to processes."""
    if n_jobs == 1 or (worthwhile := len(yards) // YARDS_A_PROCESS) < 2:
        return _of_batch(task, yards)
    from joblib import Parallel, delayed, effective_n_jobs

    parallel = Parallel(min(effective_n_jobs(n_jobs), worthwhile), prefer="processes")
    batches = (yards[at : at + _YARDS_A_BATCH] for at in range(0, len(yards), _YARDS_A_BATCH))
    done = parallel(delayed(_of_batch)(task, batch) for batch in batches)
    return [result for results in done for result in results]


@no_garbage_collection()
def _of_batch(task: Callable[[Item], Result], yards: Sequence[Item]) -> list[Result]:
    return list(map(task, yards))
