"""`parallel_map` gives the results of a plain `map`, whatever its workers do."""

import os
import sys

import pytest

from ankigen.system.parallel import parallel_map

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a worker forks only on Linux")


@pytest.fixture(autouse=True)
def use_three_cores(monkeypatch):
    for module in ("worker", "parallel"):
        monkeypatch.setattr(f"ankigen.system.{module}.count_usable_cores", lambda: 3)


@pytest.mark.parametrize("item_count", [0, 1, 2, 3, 127, 385, 1000])
def test_the_results_are_in_order(item_count):
    assert parallel_map(str, range(item_count), min_items_per_process=1) == list(map(str, range(item_count)))


def test_workers_take_over_the_part_of_a_busy_caller():
    read_descriptor, write_descriptor = os.pipe()

    def get_process_id(_):
        os.write(write_descriptor, b"x")
        return os.getpid()

    with open(read_descriptor, "rb") as pipe:
        process_ids = parallel_map(
            get_process_id, range(30), min_items_per_process=1, concurrent_task=lambda: pipe.read(30)
        )
    os.close(write_descriptor)
    assert len(process_ids) == 30
    assert os.getpid() not in process_ids


def test_the_caller_maps_the_items_of_a_worker_that_exits():
    parent_id = os.getpid()
    results = parallel_map(lambda item: item if os.getpid() == parent_id else os._exit(1), range(3000))
    assert results == list(range(3000))


def test_an_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda item: 1 / (2999 - item), range(3000))


@pytest.mark.parametrize("item_count", [300, 3000])
def test_progress_never_decreases_and_ends_at_the_total(item_count):
    counts = []
    parallel_map(str, range(item_count), lambda count, total_count: counts.append(count))
    assert counts == sorted(counts)
    assert counts[-1] == item_count
