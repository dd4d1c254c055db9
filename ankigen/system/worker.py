"""Calls a function once in a forked process, while the caller continues."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, Generic, Self, TypeVar

from ankigen.record import Record

Argument = TypeVar("Argument")
Result = TypeVar("Result")


class _Process(Record, frozen=True):
    id: int
    argument_pipe: BinaryIO
    result_pipe: BinaryIO


def count_usable_cores() -> int:
    """Return the number of processes that can work at once, including this one."""
    # Only fork starts quickly and without running the caller's script again. It is unsafe on macOS and with threads.
    core_count = 1
    if sys.platform == "linux" and threading.active_count() == 1:
        core_count = len(os.sched_getaffinity(0))
    return core_count


class Worker(Generic[Argument, Result]):
    """One call of `function`, whose argument and result must be picklable.

    The `with` statement forks a process, which calls `prepare` and waits for the argument. Without that process, or
    if it fails, `get_result` calls `function` itself, and so raises the same exception.
    """

    def __init__(self, function: Callable[[Argument], Result], prepare: Callable[[], object] | None = None) -> None:
        self._function = function
        self._prepare = prepare
        self._process: _Process | None = None

    def __enter__(self) -> Self:
        if count_usable_cores() > 1:
            with suppress(OSError):
                self._process = self._fork_process()
        return self

    def __exit__(self, *_: object) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with suppress(OSError):  # a caller that ignores SIGCHLD has no process to wait for
            os.kill(process.id, signal.SIGKILL)
            os.waitpid(process.id, 0)
        for pipe in (process.argument_pipe, process.result_pipe):
            with suppress(OSError):
                pipe.close()

    def submit_argument(self, argument: Argument) -> None:
        self._argument = argument
        if self._process:
            # The last two are for a string or an integer that a `BulkRecord` cannot encode.
            with suppress(OSError, ValueError, OverflowError), self._process.argument_pipe as pipe:
                pickle.dump(argument, pipe)

    def get_result(self) -> Result:
        """Wait for the result of the submitted argument."""
        if self._process:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                result: Result = pickle.load(self._process.result_pipe)
                return result
        return self._function(self._argument)

    def _fork_process(self) -> _Process:
        argument_reader, argument_writer = _open_pipe()
        result_reader, result_writer = _open_pipe()
        with argument_reader, result_writer:
            if process_id := os.fork():
                return _Process(id=process_id, argument_pipe=argument_writer, result_pipe=result_reader)
            try:
                argument_writer.close()
                result_reader.close()
                self._serve_call(argument_reader, result_writer)
            finally:
                os._exit(0)

    def _serve_call(self, argument_pipe: BinaryIO, result_pipe: BinaryIO) -> None:
        if self._prepare:
            self._prepare()
        result = self._function(pickle.load(argument_pipe))
        result_pipe.write(pickle.dumps(result))  # all of it is pickled while the parent is still busy
        result_pipe.flush()


def _open_pipe() -> tuple[BinaryIO, BinaryIO]:
    read_descriptor, write_descriptor = os.pipe()
    return open(read_descriptor, "rb"), open(write_descriptor, "wb")
