"""Keeps tacctl alive between calls. client/tacctl/main/persistent_worker.h is the other end."""

import atexit
import contextlib
import os
import select
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from . import _wire
from ._installed import program_folder
from .errors import WorkerError

# A worker that is told to stop first finishes naming its output files.
_SECONDS_TO_STOP = 10
_CHUNK_BYTES = 1 << 16


class Setting(NamedTuple):
    """What a process is given when it starts. A worker serves only calls of its own setting."""

    # None if the working directory has been removed.
    folder: str | None
    # Tells a folder from one that has taken its place.
    folder_inode: int
    environment: dict[bytes, bytes]


class Worker:
    """Runs one command at a time."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        program = program_folder() / "tacctl"
        with contextlib.ExitStack() as files:
            try:
                # What a command reads as its standard input.
                self._input = files.enter_context(tempfile.TemporaryFile(buffering=0))
                # In a session of its own, it is stopped by this class alone, with all its children.
                self._process = subprocess.Popen(
                    [program, f"--library_worker={self._input.fileno()}"],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=[self._input.fileno()],
                    cwd=setting.folder,
                    env=setting.environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise WorkerError(f"cannot start {program}: {error}") from error
            pipes = (self._process.stdin, self._process.stdout, self._process.stderr)
            self._requests, self._responses, self._log = (
                files.enter_context(pipe).fileno() for pipe in pipes if pipe
            )
            self._files = files.pop_all()
        self._outputs = select.poll()
        for descriptor in (self._responses, self._log):
            self._outputs.register(descriptor, select.POLLIN)

    def is_ready(self) -> bool:
        """An idle worker's pipes are silent, unless it has died."""
        return not self._outputs.poll(0)

    def run(
        self, arguments: Sequence[str], given: bytes, on_line: Callable[[str], None]
    ) -> _wire.Response:
        """`given` is the command's standard input, and `on_line` gets its standard error."""
        request = _wire.encode_request(arguments)
        if given:
            _write(self._input.fileno(), given)
            self._input.seek(0)
        with contextlib.suppress(BrokenPipeError):
            _write(self._requests, request)
        response = self._receive(on_line)
        if given:
            self._input.seek(0)
            self._input.truncate()
        return response

    def _receive(self, on_line: Callable[[str], None]) -> _wire.Response:
        received, partial_line, last_line = bytearray(), b"", ""
        while True:
            # A command's log is complete before its response is, so the log is emptied first.
            if self._log in dict(self._outputs.poll()) and (
                log := os.read(self._log, _CHUNK_BYTES)
            ):
                *lines, partial_line = (partial_line + log).split(b"\n")
                for line in lines:
                    on_line(last_line := line.decode(errors="replace"))
                continue
            if not (chunk := os.read(self._responses, _CHUNK_BYTES)):
                raise self._death(partial_line.decode(errors="replace") or last_line)
            received += chunk
            if response := _wire.decode_response(received):
                return response

    def _death(self, last_words: str) -> WorkerError:
        self.stop()
        status = self._process.returncode
        how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
        return WorkerError(f"tacctl ended unexpectedly ({how}){last_words and ': '}{last_words}")

    def stop(self) -> None:
        try:
            self._signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_STOP)
        finally:
            self._signal(signal.SIGKILL)
            self._process.wait()
            self._files.close()

    def _signal(self, number: int) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def disown(self) -> None:
        """In a forked child, which must leave the process to its parent."""
        self._process.returncode = 0
        self._files.close()


def _write(descriptor: int, data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left) :]


class _Pool:
    """Has a worker for each thread that is in a call."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: set[Worker] = set()
        self._idle: list[Worker] = []
        atexit.register(self._stop_all)
        # With the lock held, no child inherits the pipes of a worker that is not yet listed.
        os.register_at_fork(
            before=self._lock.acquire,
            after_in_parent=self._lock.release,
            after_in_child=self._disown_all,
        )

    @contextlib.contextmanager
    def worker(self, setting: Setting) -> Iterator[Worker]:
        """A worker that is left by an exception, such as KeyboardInterrupt, is stopped."""
        with self._lock:
            worker = self._take(setting)
        try:
            yield worker
        except BaseException:
            try:
                worker.stop()
            finally:
                self._all.discard(worker)
            raise
        self._idle.append(worker)

    def _take(self, setting: Setting) -> Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.setting == setting and worker.is_ready():
                return worker
            worker.stop()
            self._all.discard(worker)
        worker = Worker(setting)
        self._all.add(worker)
        return worker

    def _stop_all(self) -> None:
        # A busy worker belongs to a daemon thread. It ends when this process closes its pipe.
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

    def _disown_all(self) -> None:
        for worker in self._all:
            worker.disown()
        self._all.clear()
        self._idle.clear()
        self._lock.release()


pool = _Pool()
