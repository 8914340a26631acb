"""Texts that wait at the same time share the network's passes. None ever waits for company."""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from nestling.decoding.steps import Steps, run, run_together
from nestling.runtime.session import Graphs

_MOST_TOGETHER = 32


@dataclass(frozen=True)
class Batchable:
    """Work on a text that asks one model's graphs for its scores."""

    graphs: Graphs
    steps: Callable[[str], Steps[bytes]]

    def __call__(self, text: str) -> bytes:
        return run(self.steps(text), self.graphs)


class _Job(NamedTuple):
    work: Batchable
    text: str
    answer: asyncio.Future[bytes]


class Batcher:
    def __init__(self, pool: Executor, threads: int) -> None:
        self._pool, self._threads = pool, threads
        self._waiting: deque[_Job] = deque()

    def submit(self, work: Batchable, text: str) -> asyncio.Future[bytes]:
        """On the event loop. Every text brings a turn of a thread, so none can be left behind."""
        loop = asyncio.get_running_loop()
        self._waiting.append(job := _Job(work, text, loop.create_future()))
        self._pool.submit(self._take_turn, loop)
        return job.answer

    def _take_turn(self, loop: asyncio.AbstractEventLoop) -> None:
        """It takes only its share, or the other threads would stand idle."""
        taken = []
        with suppress(IndexError):  # another thread was quicker
            for _ in range(min(_MOST_TOGETHER, math.ceil(len(self._waiting) / self._threads))):
                taken.append(self._waiting.popleft())
        wanted = (job for job in taken if not job.answer.cancelled())
        for graphs, of_model in groupby(wanted, lambda job: job.work.graphs):
            jobs = list(of_model)
            try:
                results = run_together([_caught(job) for job in jobs], graphs.answer_all)
            except Exception as error:
                results = [error] * len(jobs)
            loop.call_soon_threadsafe(_settle, jobs, results)


def _caught(job: _Job) -> Steps[bytes | Exception]:
    """One request's fault must not reach the others."""
    try:
        return (yield from job.work.steps(job.text))
    except Exception as error:
        return error


def _settle(jobs: Sequence[_Job], results: Sequence[bytes | Exception]) -> None:
    for job, result in zip(jobs, results, strict=True):
        if job.answer.cancelled():
            continue
        if isinstance(result, Exception):
            job.answer.set_exception(result)
        else:
            job.answer.set_result(result)
