"""A worker gives the result of its function, with or without a process."""

import os
import sys

import pytest

from ankigen.record import BulkRecord
from ankigen.system.worker import Worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a worker forks only on Linux")


@pytest.fixture(autouse=True)
def allow_fork(monkeypatch):
    """Threads that earlier tests left running, or a single core, would keep the worker from forking."""
    monkeypatch.setattr("ankigen.system.worker.count_usable_cores", lambda: 2)


def call_in_worker(function, argument):
    with Worker(function) as worker:
        worker.submit_argument(argument)
        return worker.get_result()


def test_a_started_worker_calls_the_function_in_another_process():
    argument = "x" * 1_000_000  # more than a pipe holds
    process_id, result = call_in_worker(lambda text: (os.getpid(), text), argument)
    assert process_id != os.getpid()
    assert result == argument


def test_a_worker_that_was_not_started_calls_the_function_itself():
    worker = Worker(lambda offset: os.getpid() + offset)
    worker.submit_argument(0)
    assert worker.get_result() == os.getpid()


def test_the_caller_takes_over_from_a_process_that_exits():
    parent_id = os.getpid()
    assert call_in_worker(lambda value: value if os.getpid() == parent_id else os._exit(1), 7) == 7


def test_an_exception_reaches_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        call_in_worker(int, "x")


class Message(BulkRecord, frozen=True):
    text: str
    number: int


@pytest.mark.parametrize("argument", [Message(text="\udc80", number=1), Message(text="", number=2**64)])
def test_the_caller_takes_over_an_argument_that_cannot_be_sent(argument):
    assert call_in_worker(repr, argument) == repr(argument)
