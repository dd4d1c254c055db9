"""Terminal output that all commands share: diagnostics, counts and the progress line."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ankigen.diagnostics import Diagnostic
from ankigen.patterns import define_pattern

if TYPE_CHECKING:
    from ankigen.system.parallel import ProgressCallback

_CONTROL_CHARACTER = define_pattern(r"[\x00-\x1f\x7f-\x9f]")
_PROGRESS_DELAY_SECONDS = 1
_PROGRESS_INTERVAL_SECONDS = 0.25
_DEFAULT_PROGRESS_LABEL = "Working"


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        print(replace_control_characters(str(diagnostic)), file=sys.stderr)


def replace_control_characters(text: str) -> str:
    """Return `text` without terminal escape sequences, which a file name or a note can contain."""
    return _CONTROL_CHARACTER.sub("?", text)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def show_progress() -> Iterator["ProgressCallback | None"]:
    """Display a progress line while the block runs. Yield its callback, or None if stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    line = _ProgressLine()
    call_periodically = _call_from_timer_signal if hasattr(signal, "setitimer") else _call_from_thread
    try:
        with call_periodically(line.draw_text):
            yield line.set_progress
    finally:
        line.erase_text()


class _ProgressLine:
    """The elapsed time, and the percentage of a stage that reports one. It appears after `_PROGRESS_DELAY_SECONDS`."""

    def __init__(self) -> None:
        self._start_time = time.monotonic()
        self._label = _DEFAULT_PROGRESS_LABEL
        self._visible_text = ""

    def set_progress(self, completed_count: int, total_count: int) -> None:
        self._label = _DEFAULT_PROGRESS_LABEL
        if completed_count < total_count:
            self._label = f"Processing notes: {completed_count * 100 // total_count}%"
        self.draw_text()

    def draw_text(self) -> None:
        seconds = time.monotonic() - self._start_time
        text = f"{self._label} ({int(seconds)} s)"
        if seconds >= _PROGRESS_DELAY_SECONDS and text != self._visible_text:
            self._replace_text(text)

    def erase_text(self) -> None:
        if self._visible_text:
            self._replace_text("")

    def _replace_text(self, text: str) -> None:
        padded_text = text.ljust(len(self._visible_text))
        self._visible_text = text
        with suppress(OSError):  # unbuffered, since a signal handler cannot enter `sys.stderr` while it is in use
            os.write(sys.stderr.fileno(), f"\r{padded_text}\r".encode())


@contextmanager
def _call_from_timer_signal(function: Callable[[], None]) -> Iterator[None]:
    """Call `function` periodically. A thread would prevent forking worker processes."""
    previous_handler = signal.signal(signal.SIGALRM, lambda *_: function())
    signal.setitimer(signal.ITIMER_REAL, _PROGRESS_DELAY_SECONDS, _PROGRESS_INTERVAL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


@contextmanager
def _call_from_thread(function: Callable[[], None]) -> Iterator[None]:
    """Call `function` periodically on Windows, which has no timer signal."""
    is_finished = threading.Event()

    def call_until_finished() -> None:
        while not is_finished.wait(_PROGRESS_INTERVAL_SECONDS):
            function()

    thread = threading.Thread(target=call_until_finished, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_finished.set()
        thread.join()
