"""Lazy maps over all cores, which keep the order and read only a little ahead."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from nestling.errors import NestlingError, OptionError
from nestling.runtime.cores import usable_cpus

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # items for each worker
_SORTED_TOGETHER, _LARGEST_BLOCK = 1000, 125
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
    function: Callable[[list[Item]], list[Result]],
    items: Iterable[Item],
    threads: int | None,
    length_of: Callable[[Item], int] | None,
) -> Iterator[Result]:
    """Given `length_of`, a list or array goes in blocks of like length. Anything else may be live."""
    is_stored = isinstance(items, Sequence) or hasattr(items, "__array__")
    if length_of is None or not is_stored:
        yield from in_threads(lambda item: function([item])[0], items, threads)
        return

    def attempt(block: dict[int, Item]) -> dict[int, tuple[Item, Result | None]]:
        own = list(block.values())
        results: Sequence[Result | None] = [None] * len(own)
        with suppress(Exception):  # it is raised again below, in its own place
            results = function(own)
        return dict(zip(block, zip(own, results, strict=True), strict=True))

    finished, place = {}, 0
    for results in in_threads(attempt, _like_length_blocks(items, length_of, _count_of(threads)), threads):
        finished.update(results)
        while place in finished:
            item, result = finished.pop(place)
            yield function([item])[0] if result is None else result
            place += 1


def _like_length_blocks(
    items: Iterable[Item], length_of: Callable[[Item], int], threads: int
) -> Iterator[dict[int, Item]]:
    """Each item under its place. The longest come first, so that the threads end together."""
    remaining = enumerate(items)
    while window := list(islice(remaining, _SORTED_TOGETHER)):
        window.sort(key=lambda own: -length_of(own[1]))
        size = min(_LARGEST_BLOCK, math.ceil(len(window) / threads))
        yield from (dict(window[start : start + size]) for start in range(0, len(window), size))


def _count_of(threads: int | None) -> int:
    if threads is not None and (isinstance(threads, str) or threads < 1):
        raise OptionError(f"threads must be 1 or more, not {threads!r}")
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

    def submitted() -> Iterator[Future[Result]]:
        try:
            yield from map(submit, items)
        except Exception as error:  # it waits its turn, so that the earlier results are not lost
            failed: Future[Result] = Future()
            failed.set_exception(error)
            yield failed

    try:
        for future in submitted():
            running.append(future)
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
