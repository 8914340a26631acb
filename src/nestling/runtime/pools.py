"""Lazy maps over all cores, which keep the order and read only a little ahead."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from nestling.errors import NestlingError, OptionError
from nestling.runtime.cores import usable_cpus

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # items for each worker
_LARGEST_BLOCK = 500
_made_here: list[Callable[[Any], Any]] = []  # in a worker process: its function


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    if (threads := _count_of(threads)) == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(lambda item: pool.submit(function, item), items, _AHEAD * threads)


def in_blocks(
    function: Callable[[list[Item]], list[Result]], items: Iterable[Item], threads: int | None, pays: bool
) -> Iterator[Result]:
    """Where that `pays`, a list or array is shared evenly among the threads. Anything else may be live."""
    threads, size, remaining = _count_of(threads), 1, iter(items)
    is_stored = isinstance(items, Sequence) or hasattr(items, "__array__")
    if pays and is_stored and isinstance(items, Sized) and len(items):
        size = math.ceil(len(items) / (threads * math.ceil(len(items) / (threads * _LARGEST_BLOCK))))

    def attempt(block: list[Item]) -> Iterable[Result]:
        try:
            return function(block)
        except Exception:
            if not block[1:]:
                raise
            return (function([item])[0] for item in block)  # so that the fault is raised in its own place

    for results in in_threads(attempt, iter(lambda: list(islice(remaining, size)), []), threads):
        yield from results


def _count_of(threads: int | None) -> int:
    if threads is not None and threads < 1:
        raise OptionError(f"threads must be 1 or more, not {threads}")
    return threads or usable_cpus()


def in_processes(
    make: Callable[[], Callable[[Item], Result]], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    """Each process calls `make` once, for its function. Unlike threads, they run Python side by side."""
    from concurrent.futures import ProcessPoolExecutor  # here, so that parsing one text need not wait for it
    from multiprocessing import get_context

    context = get_context("spawn")  # a fork would copy ONNX Runtime's locks
    try:
        with ProcessPoolExecutor(processes, context, _settle_in) as pool:

            def submit(item: Item) -> Future[Result]:
                with _ctrl_c_put_off():  # this may start a worker
                    return pool.submit(_work, make, item)

            yield from _in_order(submit, items, _AHEAD * processes)
    except BrokenExecutor:
        raise NestlingError("a worker process was killed, perhaps for its memory; lower --threads") from None


def _in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(submit(item))
            if len(running) >= ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for unwanted in running:
            unwanted.cancel()


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Until the end. A process that starts meanwhile inherits the mask, so it is safe before `_settle_in`."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))  # another thread may receive it
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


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
