"""Texts that wait at the same time share the network's passes. None ever waits for company."""

import asyncio
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import groupby, islice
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
        self._waiting: dict[asyncio.Future[bytes], _Job] = {}
        self._lock = threading.Lock()

    def submit(self, work: Batchable, text: str) -> asyncio.Future[bytes]:
        """On the event loop. Every text brings a turn of a thread, so none can be left behind."""
        answer = asyncio.get_running_loop().create_future()
        with self._lock:
            self._waiting[answer] = _Job(work, text, answer)
        self._pool.submit(self._take_turn, answer)
        return answer

    def _take_turn(self, own: asyncio.Future[bytes]) -> None:
        """It takes only its share, or the other threads would stand idle."""
        with self._lock:
            if own not in self._waiting:  # an earlier turn took it along
                return
            share = min(_MOST_TOGETHER, math.ceil(len(self._waiting) / self._threads))
            taken = [self._waiting.pop(own)]
            taken += [self._waiting.pop(other) for other in list(islice(self._waiting, share - 1))]
        wanted = (job for job in taken if not job.answer.cancelled())
        for graphs, of_model in groupby(wanted, lambda job: job.work.graphs):
            jobs = list(of_model)
            try:
                results = run_together([_caught(job) for job in jobs], graphs.answer_all)
            except Exception as error:
                results = [error] * len(jobs)
            own.get_loop().call_soon_threadsafe(_settle, jobs, results)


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
