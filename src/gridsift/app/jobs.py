"""Commands in child processes. A result appears at its place whole, or not at all."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event as Flag
from threading import Lock

import msgspec

from gridsift.app.commands import Event, Said, in_both_languages
from gridsift.app.workspace import Workspace
from gridsift.core.language import Text
from gridsift.files.os_errors import os_reason
from gridsift.files.output import move

_AT_ONCE = 2  # a study uses every core; the second place lets a short run pass a long one
_RETRY_SECONDS = 30  # a failure is kept long enough to be shown, and may then have passed


class Job:
    """A command whose folder of results becomes ``place``, or whose one ``file`` goes into it."""

    def __init__(self, words: Sequence[str], place: Path, file: str = "") -> None:
        self.words, self.place, self.file = words, place, file
        self.progress: Event | None = None
        self.compiling: Said | None = None
        self.error: Said | None = None
        self.said: list[Event] = []
        self.started: float | None = None
        self.ended, self.cancelled = 0.0, False
        self.over = Flag()
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()

    @property
    def seconds(self) -> int:
        return int(time.monotonic() - self.started) if self.started else 0

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            if self._process and self._process.poll() is None:
                _kill(self._process)

    def run(self, program: Sequence[str], workspace: Workspace, ending: Callable[[], None]) -> None:
        """``ending`` is called before anyone who waits sees the end."""
        work = workspace.scratch()
        try:
            if self._succeeds(
                [*program, *self.words, "--out", str(work / "out" / self.file)],
                workspace.root,
                work,
            ):
                move(work / "out", self.place)
        except OSError as error:
            self.error = in_both_languages(Text("{sentence}.", sentence=os_reason(error)))
        finally:
            shutil.rmtree(work, ignore_errors=True)
            self.ended = time.monotonic()
            with suppress(OSError):
                ending()
            self.over.set()

    def _succeeds(self, command: list[str], folder: Path, work: Path) -> bool:
        work.mkdir(parents=True)
        with (work / "log").open("w+b") as log:
            with self._lock:
                if self.cancelled:
                    return False
                self.started = time.monotonic()
                self._process = process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    # A group of its own keeps it from the Ctrl-C that is meant for the workbench.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            with process:
                assert process.stdout
                for line in process.stdout:
                    with suppress(msgspec.DecodeError):
                        self._hear(msgspec.json.decode(line, type=Event))
            if process.returncode and not (self.error or self.cancelled):
                log.seek(0)
                last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                self.error = in_both_languages(
                    Text(
                        "The work stopped unexpectedly ({cause}). Memory may have run out.",
                        cause=last[-300:] or process.returncode,
                    )
                )
        return not (process.returncode or self.cancelled)

    def _hear(self, event: Event) -> None:
        match event.kind:
            case "progress":
                self.progress = event
            case "compiling":
                self.compiling = event.text
            case "error":
                self.error = event.text
            case _:
                self.said.append(event)


class Jobs:
    """Runs wait for their turn. What a page needs has a queue of its own."""

    def __init__(self, program: Sequence[str], workspace: Workspace) -> None:
        self._program, self._workspace = program, workspace
        self._runs, self._errands = ThreadPoolExecutor(_AT_ONCE), ThreadPoolExecutor(_AT_ONCE + 1)
        self._jobs: dict[Path, Job] = {}
        self._lock = Lock()

    def at(self, place: Path) -> Job | None:
        return self._jobs.get(place)

    def start(self, job: Job, ending: Callable[[], None]) -> None:
        self._jobs[job.place] = job
        self._runs.submit(job.run, self._program, self._workspace, ending)

    def need(
        self, words: Sequence[str], place: Path, file: str = "", long: bool = False
    ) -> Job | None:
        """None if the result is there, and else the job that makes it, or that failed to.

        A ``long`` one waits with the runs.
        """
        with self._lock:
            job = self._jobs.get(place)
            over = job is None or job.over.is_set()
            if place.exists():
                return None
            if over and not (job and job.error and time.monotonic() < job.ended + _RETRY_SECONDS):
                job = self._jobs[place] = Job(words, place, file)
                queue = self._runs if long else self._errands
                queue.submit(job.run, self._program, self._workspace, lambda: None)
            return job

    def close(self) -> None:
        for pool in (self._runs, self._errands):
            pool.shutdown(wait=False, cancel_futures=True)
        for job in list(self._jobs.values()):
            job.cancel()
        for pool in (self._runs, self._errands):
            pool.shutdown()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Where the system can, this ends the processes that compile for it too."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _environment() -> dict[str, str]:
    """A child works in another folder, where a relative PYTHONPATH would lead astray."""
    paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {**os.environ, "PYTHONPATH": os.pathsep.join(str(Path(p).resolve()) for p in paths)}
