"""Clocks for the speed rows. Run those on an idle machine: a ratio comes from one run, taken in turns."""

import compileall
import gc
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeVar

import nestling
from nestling.words import word_spans

Item = TypeVar("Item")

NESTLING = (sys.executable, "-m", "nestling")
# A child's peak memory starts at its parent's, so a small process stands between.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
"""


def mean_milliseconds(
    rivals: Mapping[str, Callable[[Item], object]], items: Sequence[Item], turn: int = 100, warm_up: int = 20
) -> dict[str, float]:
    """Rivals take turns on blocks of items, so that they share any drift and still keep their caches."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    gc.freeze()  # or whichever rival allocates is charged for sweeping torch, which no parser loads
    for start in range(0, len(items), turn):
        for name, rival in rivals.items():
            for item in items[start : start + turn]:
                started = time.perf_counter()
                rival(item)
                seconds[name].append(time.perf_counter() - started)
    return {name: round(1000 * fmean(taken[warm_up:]), 3) for name, taken in seconds.items()}


def distinct(sentences: Sequence[str]) -> Iterator[str]:
    """Each with a word that no other has, so that a cache of words or texts has to grow or forget."""
    return (f"{sentences[number % len(sentences)]} {number}" for number in count())


def joined_texts(sentences: Sequence[str], words: int, texts: int) -> list[str]:
    """Texts of so many words each, cut from the sentences joined."""
    joined = " ".join(sentences)
    spans = list(islice(word_spans(joined), words * texts))
    return [joined[spans[at][0] : spans[at + words - 1][1]] for at in range(0, len(spans), words)]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # resident, at the peak, in the largest of its processes


def cost_of(*command: str | Path) -> Cost:
    """Of a whole process, on Linux."""
    printed = subprocess.check_output([sys.executable, "-c", _WATCHER, *command], stdin=subprocess.DEVNULL)
    return Cost(*(round(float(figure), 3) for figure in printed.split()))


def median_costs(commands: Mapping[str, Sequence[str | Path]], turns: int) -> dict[str, Cost]:
    compileall.compile_dir(Path(nestling.__file__).parent, quiet=1)  # as an install does
    costs = [[cost_of(*command) for command in commands.values()] for _ in range(turns)]
    return {
        name: sorted(own)[turns // 2] for name, own in zip(commands, zip(*costs, strict=True), strict=True)
    }
