"""Result files, and the circumstances that go with each figure."""

import json
import platform
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nestling.files import replacing
from nestling.runtime.cores import usable_cpus

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"

Result = dict[str, Any]


def read_result(name: str) -> Result | None:
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else None


def read_seeds(name: str) -> list[Result]:
    """A row's result for each seed that was run."""
    names = [name, *sorted(path.stem for path in RESULTS.glob(f"{name}-seed*.json"))]
    return [result for result in map(read_result, names) if result]


def write_result(name: str, result: Result) -> None:
    libraries = {library: version(library) for library in ("torch", "transformers", "onnxruntime")}
    circumstances = {"date": str(date.today()), "hardware": _hardware(), "libraries": libraries}
    with replacing(RESULTS / f"{name}.json") as file:
        file.write(json.dumps({"commit": commit(), **result, **circumstances}, indent=1).encode() + b"\n")


def commit() -> str:
    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True).stdout.strip()

    changed = git("status", "--porcelain", "--", "src", "benchmarks/*.py")
    return (git("rev-parse", "--short", "HEAD") or "unknown") + (" with changes" if changed else "")


def _hardware() -> str:
    import torch

    cpuinfo = Path("/proc/cpuinfo")
    facts = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", facts)
    features = [
        feature
        for feature in ("avx2", "avx512f", "avx512_vnni", "avx_vnni", "avx512_bf16")
        if feature in facts.split()
    ]
    gpu = [torch.cuda.get_device_name()] if torch.cuda.is_available() else []
    return ", ".join([name[1] if name else platform.machine(), f"{usable_cpus()} cores", *features, *gpu])


@contextmanager
def stopwatch(path: Path) -> Iterator[None]:
    """Add the seconds that pass to those in a file, often enough that a killed run's time still counts."""
    started = time.monotonic() - (float(path.read_text()) if path.exists() else 0)
    stopped = threading.Event()

    def keep_noting() -> None:
        finished = False
        while not finished:
            finished = stopped.wait(5)
            with replacing(path) as file:
                file.write(f"{time.monotonic() - started:.0f}".encode())

    thread = threading.Thread(target=keep_noting)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
