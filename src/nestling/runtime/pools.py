"""Lazy maps over all cores, which keep the order and read only a little ahead."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from nestling.errors import NestlingError, OptionError

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # items for each worker
_made_here: list[Callable[[Any], Any]] = []  # in a worker process: its function


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    threads = usable_cpus() if threads is None else threads
    if threads < 1:
        raise OptionError(f"threads must be 1 or more, not {threads}")
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(pool, function, items, _AHEAD * threads)


def in_processes(
    make: Callable[[], Callable[[Item], Result]], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    """Each process calls `make` once, for its function. Unlike threads, they run Python side by side."""
    from concurrent.futures import ProcessPoolExecutor  # here, so that parsing one text need not wait for it
    from multiprocessing import get_context

    context = get_context("spawn")  # a fork would copy ONNX Runtime's locks
    try:
        with ProcessPoolExecutor(processes, context, _settle_in) as pool:
            yield from _in_order(pool, partial(_work, make), items, _AHEAD * processes)
    except BrokenExecutor:
        raise NestlingError("a worker process was killed, perhaps for its memory; lower --threads") from None


def _in_order(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    for item in items:
        running.append(pool.submit(function, item))
        if len(running) >= ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _settle_in() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(make: Callable[[], Callable[[Any], Any]], item: Any) -> Any:
    if not _made_here:
        _made_here.append(make())
    return _made_here[0](item)
