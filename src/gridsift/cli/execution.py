"""Where a long command runs: here or on a cluster, with a word on any compiling."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from threading import Event, Thread
from typing import Any

from gridsift.cli.console import Console
from gridsift.core.errors import InputError
from gridsift.core.language import Text

_CONNECT_SECONDS = 5  # a scheduler answers at once, and a mistyped address never
_PATIENCE_SECONDS = 30  # enough for a worker that died to be started again


@contextmanager
def execution(cluster: str | None, console: Console) -> Iterator[None]:
    tell_once = cache(console.compiling)

    def notice(_: logging.LogRecord) -> bool:
        tell_once()
        return True

    compiling = logging.getLogger("gridsift.compiling")
    compiling.setLevel(logging.INFO)
    compiling.addFilter(notice)
    try:
        with _connected(cluster, console) if cluster else nullcontext():
            yield
    finally:
        compiling.removeFilter(notice)


@contextmanager
def _connected(address: str, console: Console) -> Iterator[None]:
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs Dask. In gridsift\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(
            "No Dask scheduler answers at {address}. Check the address, or start one with 'dask "
            "scheduler'.",
            address=address,
        ) from None
    with _without_logs(), client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                "The scheduler at {address} has no workers. Start one: dask worker {address}",
                address=address,
            ) from None
        with parallel_config(backend="dask"), _watched(client, address, console):
            yield


@contextmanager
def _watched(client: Any, address: str, console: Console) -> Iterator[None]:
    """End the wait for a cluster that can no longer work, which Dask would keep up for ever."""
    over = Event()

    def watch() -> None:
        deadline = None
        while not over.wait(1):
            if _is_working(client):
                deadline = None
            elif deadline is None:
                deadline = time.monotonic() + _PATIENCE_SECONDS
                waiting = Text(
                    "The cluster has stopped working. Waiting up to {n} seconds.",
                    n=_PATIENCE_SECONDS,
                )
                console.note(waiting)
            elif time.monotonic() > deadline:
                for future in list(client.futures.values()):
                    client.loop.add_callback(future.cancel)

    Thread(target=watch, daemon=True).start()
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if _is_working(client) and not type(error).__module__.startswith("distributed"):
            raise
        raise InputError(
            "The cluster at {address} lost its workers or its scheduler. Start them again, or "
            "leave out --cluster.",
            address=address,
        ) from None
    finally:
        over.set()


def _is_working(client: Any) -> bool:
    try:
        return bool(client.sync(client.scheduler.ncores, callback_timeout=_CONNECT_SECONDS))
    except Exception:  # a lost connection shows in many ways
        return False


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask logs a traceback for each thing that a lost connection breaks."""
    libraries = "distributed", "tornado", "asyncio"
    names = [name for name in list(logging.root.manager.loggerDict) if name.startswith(libraries)]
    logs = [log for log in map(logging.getLogger, names) if not log.disabled]
    for log in logs:
        log.disabled = True
    try:
        yield
    finally:
        for log in logs:
            log.disabled = False
