"""The progress line appears in any stage that is slow, and is erased afterwards."""

import os
import select
import sys

import pytest

from ankigen.cli import terminal

READ_TIMEOUT_SECONDS = 30


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("has_timer_signal", [True, False])
def test_a_stage_without_a_callback_shows_the_elapsed_time(monkeypatch, has_timer_signal):
    if not has_timer_signal:
        monkeypatch.delattr("signal.setitimer")
    controller, device = os.openpty()
    with open(controller, "rb", buffering=0) as screen, open(device, "w") as stderr:

        def read_until(expected):
            output = b""
            while expected not in output:
                assert select.select([screen], [], [], READ_TIMEOUT_SECONDS)[0], output
                output += screen.read(1000)

        monkeypatch.setattr(sys, "stderr", stderr)
        monkeypatch.setattr(terminal, "_PROGRESS_DELAY_SECONDS", 0.01)
        with terminal.show_progress() as progress:
            read_until(b"\rWorking (")
            progress(1, 4)
            read_until(b"\rProcessing notes: 25% (")
        read_until(b"\r" + b" " * len("Processing notes: 25% (0 s)"))


def test_there_is_no_progress_without_a_terminal(capsys):
    with terminal.show_progress() as progress:
        assert progress is None
