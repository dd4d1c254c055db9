"""Maps a function over a long sequence in forked worker processes."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import BinaryIO, TypeVar

from ankigen.system.worker import Worker, count_usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")
ProgressCallback = Callable[[int, int], None]  # receives the completed count and the total count

_MIN_ITEMS_PER_PROCESS = 1000
_MAX_PROCESS_COUNT = 8
_CHUNKS_PER_PROCESS = 128  # at most 256, since a queue holds each as one byte


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    progress: ProgressCallback | None = None,
    min_items_per_process: int = _MIN_ITEMS_PER_PROCESS,
    concurrent_task: Callable[[], object] | None = None,
) -> list[Result]:
    """Return `function(item)` for each of `items`, in order. Results must be picklable.

    Each process maps a contiguous part, since neighbouring items share cached work, and then helps with the other
    parts. If there are workers, the calling process first runs `concurrent_task`.
    """
    process_count = max(1, min(count_usable_cores(), _MAX_PROCESS_COUNT, len(items) // min_items_per_process))
    chunk_count = process_count * _CHUNKS_PER_PROCESS

    def map_chunk(index: int) -> list[Result]:
        start, end = index * len(items) // chunk_count, (index + 1) * len(items) // chunk_count
        return [function(item) for item in items[start:end]]

    chunks: dict[int, list[Result]] = {}

    def add_chunk(index: int) -> None:
        if progress:
            progress(min(len(chunks) * process_count, chunk_count - 1) * len(items) // chunk_count, len(items))
        chunks[index] = map_chunk(index)

    if process_count > 1:
        with ExitStack() as stack:
            queues = [stack.enter_context(_create_queue()) for _ in range(process_count)]

            def map_queued_chunks(part: int) -> dict[int, bytes]:
                # Pickling all chunks at the end would keep the caller waiting.
                return {index: pickle.dumps(map_chunk(index)) for index in _take_chunks(queues, part)}

            workers = [stack.enter_context(Worker(map_queued_chunks)) for _ in range(1, process_count)]
            for part, worker in enumerate(workers, 1):
                worker.submit_argument(part)
            if concurrent_task:
                concurrent_task()
            for index in _take_chunks(queues, 0):
                add_chunk(index)
            for worker in workers:
                chunks |= {index: pickle.loads(data) for index, data in worker.get_result().items()}
    for index in range(chunk_count):
        if index not in chunks:  # there is no worker, or it failed
            add_chunk(index)
    if progress:
        progress(len(items), len(items))
    return [result for index in range(chunk_count) for result in chunks[index]]


def _create_queue() -> BinaryIO:
    """Return a pipe that holds the number of each chunk of one part. Only one process can read each byte."""
    read_descriptor, write_descriptor = os.pipe()
    with open(write_descriptor, "wb") as writer:
        writer.write(bytes(range(_CHUNKS_PER_PROCESS)))
    return open(read_descriptor, "rb", buffering=0)


def _take_chunks(queues: Sequence[BinaryIO], first_part: int) -> Iterator[int]:
    """Yield the index of each chunk that no other process has taken, starting with those of `first_part`."""
    for part in (*range(first_part, len(queues)), *range(first_part)):
        while number := queues[part].read(1):
            yield part * _CHUNKS_PER_PROCESS + number[0]
