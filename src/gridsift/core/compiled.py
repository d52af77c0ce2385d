"""The one way that inner loops are compiled."""

import gc
import inspect
import logging
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough to vectorize sums, without the assumption that no value is NaN.
REORDER = {"reassoc", "contract", "nsz", "arcp"}


class _OnCompiling(event.Listener):
    """Calls ``action`` with each function of ours that is not in the cache."""

    def __init__(self, action: Callable[[Any], None]) -> None:
        self._action = action

    def on_start(self, started: event.Event) -> None:
        compiled = started.data["dispatcher"]
        if str(compiled.py_func.__module__).startswith("gridsift."):
            self._action(compiled)

    def on_end(self, _: event.Event) -> None:
        pass


def _announce(compiled: Any) -> None:
    """So that a front can explain the wait."""
    logging.getLogger("gridsift.compiling").info("Compiling %s", compiled.py_func.__name__)


class _WithoutCollector(event.Listener):
    """Pauses the garbage collector, whose sweeps are a tenth of compiling. Compiling nests."""

    def __init__(self) -> None:
        self._was_enabled: list[bool] = []

    def on_start(self, _: event.Event) -> None:
        self._was_enabled.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: event.Event) -> None:
        if self._was_enabled and self._was_enabled.pop():
            gc.enable()


event.register("numba:compile", _OnCompiling(_announce))
event.register("numba:compile", _WithoutCollector())


def on_first_compiling(action: Callable[[], None]) -> AbstractContextManager[object]:
    """Within a block, call ``action`` once if a kernel is compiled that the cache will keep."""
    once = cache(action)
    listener = _OnCompiling(lambda kernel: once() if isinstance(kernel._cache, _Cache) else None)
    listening: AbstractContextManager[object] = event.install_listener("numba:compile", listener)
    return listening


_FunctionCache: Any = FunctionCache  # it has no types


class _Cache(_FunctionCache):
    """The cache only saves time: if a file is cut short or the disk is full, it is done without."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            return self._forget()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            self._forget()  # or the index would name a file that holds older code

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def kernel(*, allocates: bool = True, **options: Any) -> Callable[[Function], Function]:
    """Compile a function on its first call; it releases the GIL and is cached on disk.

    ``allocates=False`` promises that it neither makes nor returns an array. That spares counting
    references to each array that it slices or passes on, which can cost more than a short loop.
    """
    options = {"nogil": True, **_common_options(allocates), **options}

    def decorate(function: Function) -> Function:
        compiled: Any = numba.njit(**options)(function)
        with suppress(RuntimeError, OSError):  # no folder can be written, or no source read
            function.__qualname__ += _source_digest(function)
            compiled._cache = _Cache(function)  # as numba's own cache=True does
        return cast(Function, compiled)

    return decorate


def helper(*, allocates: bool = True, **options: Any) -> Callable[[Function], Function]:
    """Compile a function that only kernels call: with no Python entry it compiles sooner."""
    # Left as a call, reordered sums would round one way when fresh and another when cached.
    options = {"forceinline": "fastmath" in options, **_common_options(allocates), **options}
    options |= _if_supported(no_cpython_wrapper=True)
    return cast(Callable[[Function], Function], numba.njit(**options))


def _source_digest(function: Callable[..., Any]) -> str:
    """A suffix for a kernel's name in the cache: the state of its file and of its helpers' files.

    numba watches only the kernel's own file, and only after reading the old index, which fails if
    that names a class that an upgrade has since renamed.
    """
    files = {str(Path(__file__).with_name("lanes.py"))}  # its operations are no helpers
    pending = [function]
    while pending:
        if (file := inspect.getfile(each := pending.pop())) not in files:
            files.add(file)
            pending += [value.py_func for value in each.__globals__.values() if is_jitted(value)]
    return f"_{zlib.crc32(b''.join(Path(file).read_bytes() for file in sorted(files))):x}"


def _common_options(allocates: bool) -> dict[str, Any]:
    uncounted = {} if allocates else _if_supported(_nrt=False)
    return {"error_model": "numpy", **_if_supported(no_cfunc_wrapper=True), **uncounted}


def _if_supported(**options: bool) -> dict[str, bool]:
    """Those of numba's undocumented options that this numba has. They only save time."""
    return {name: value for name, value in options.items() if hasattr(_known_options(), name)}


@cache
def _known_options() -> object:
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return None
    return CPUTargetOptions
