"""The server under load, on loopback: its CPU time for a request, and its memory over swaps and stalls.

It reads the server's own process metrics, which only Linux has.
"""

from __future__ import annotations

import http.client
import json
import re
import resource
import shutil
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from threading import Event
from typing import TYPE_CHECKING

import nestling
from benchmarks.record import ROOT, Result
from benchmarks.rows import TOP
from benchmarks.timing import NESTLING, distinct, joined_texts
from nestling.runtime.folder import WEIGHTS, read_manifest, write_model

if TYPE_CHECKING:
    from benchmarks.accuracy import Bench

_CLIENTS = 32
_ROUNDS = 10
_LONG_CLIENTS, _LONG_WORDS = 8, 256
_PATIENCE_SECONDS = 300
_SWITCHED = 'nestling_model_swaps_total{result="switched"}'
_TOKEN = "sesame"
_UPLOAD = b"POST %b HTTP/1.1\r\nHost: here\r\nContent-Length: %d\r\n\r\n%b"
_STALLS = (
    b"",
    b"GET /health HTTP/1.1\r\nHo",
    _UPLOAD % (b"/model/parse", 100, b"{"),
    _UPLOAD % (b"/model/parse", 2**20, b" " * (2**20 - 1)),
    _UPLOAD % (b"/parse", 2**22, b" " * (2**22 - 1)),
)


def serving(bench: Bench, timed: int = 5000, soaked: int = 50_000, swaps: int = 20) -> Result:
    """`timed` texts give the CPU ratio; then `soaked` distinct ones are sent while the model is replaced."""
    model = bench.model("top-brief")
    sentences = bench.texts(TOP.test)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "served")
        _publish(model, folder, 0)
        with _running(folder) as server:
            cpu = _cpu(server, nestling.load(model), sentences[:timed])
            soak = _soak(server, model, folder, list(islice(distinct(sentences), soaked)), swaps)
            return {**cpu, **soak, "requests": server.sent, "failed": server.failed, "models": ["top-brief"]}


def busy(bench: Bench, timed: int = 1000) -> Result:
    """A short request alone, and beside clients that send the longest texts with no pause, in turns."""
    sentences, alone, beside = bench.texts(TOP.test), [], []
    long_texts = joined_texts(sentences, _LONG_WORDS, 40)
    with TemporaryDirectory() as scratch:
        _publish(bench.model("top-span"), folder := Path(scratch, "served"), 0)
        with _running(folder) as server:
            server.waits(sentences[:100])
            for first in range(_ROUNDS):
                share, stop = sentences[first:timed:_ROUNDS], Event()
                alone += server.waits(share)
                with ThreadPoolExecutor(_LONG_CLIENTS) as pool:
                    clients = [
                        pool.submit(server.waits, _until(stop, long_texts)) for _ in range(_LONG_CLIENTS)
                    ]
                    time.sleep(0.2)
                    try:
                        beside += server.waits(share)
                    finally:
                        stop.set()
                if not all(client.result() for client in clients):
                    raise RuntimeError("a client of long texts was never answered")
    return {
        "ratio": fmean(beside) / fmean(alone),
        "alone_ms": 1000 * fmean(alone),
        "beside_ms": 1000 * fmean(beside),
        "slowest_ms": 1000 * max(beside),
        "models": ["top-span"],
    }


def stalled(_: Bench, connections: int = 2000, waves: int = 3) -> Result:
    """Each wave opens so many connections that have no token and never finish a request, and keeps them."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with TemporaryDirectory() as scratch, ExitStack() as sockets:
        folder = shutil.copytree(ROOT / "tests" / "released" / "format-1" / "span", Path(scratch, "served"))
        with _running(folder, "--token", _TOKEN) as server:
            server.send(["hi"])
            megabytes, waits = [server.megabytes()], []
            for _wave in range(waves):
                for count, start in enumerate(islice(cycle(_STALLS), connections), 1):
                    connection = sockets.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                    with suppress(ConnectionError):
                        connection.sendall(start)
                    if count % 100 == 0:
                        started = time.perf_counter()
                        server.get("/health")
                        waits.append(time.perf_counter() - started)
                        server.send(["hi"])
                megabytes.append(server.megabytes())
            kept, started = server.metric("nestling_connections"), time.perf_counter()
        stopping = time.perf_counter() - started
        warnings = len(folder.with_name("log").read_text().splitlines()) - 1
    return {
        "connections": connections,
        "waves": waves,
        "kept_open": int(kept),
        "slowest_health_ms": 1000 * max(waits),
        "requests": server.sent,
        "failed": server.failed,
        "memory_before_mb": megabytes[0],
        "memory_after_first_mb": megabytes[1],
        "memory_after_last_mb": megabytes[-1],
        "stopping_seconds": stopping,
        "lines_logged": warnings,
    }


def _until(stop: Event, texts: Sequence[str]) -> Iterator[str]:
    return takewhile(lambda _: not stop.is_set(), cycle(texts))


class _Server:
    def __init__(self, port: int) -> None:
        self.port = port
        self.sent = self.failed = 0

    def _connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=_PATIENCE_SECONDS))

    def get(self, path: str) -> str:
        with self._connect() as connection:
            connection.request("GET", f"{path}?token={_TOKEN}")
            if (response := connection.getresponse()).status != 200:
                raise RuntimeError(f"{path} answered {response.status}")
            return response.read().decode()

    def megabytes(self) -> int:
        return round(self.metric("process_resident_memory_bytes") / 1e6)

    def metric(self, name: str) -> float:
        lines = self.get("/metrics").splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(f"{name} "))

    def send(self, texts: Sequence[str]) -> None:
        """One request a text, from clients that each keep a connection and wait for every answer."""
        with ThreadPoolExecutor(_CLIENTS) as pool:
            answered = sum(pool.map(self._client, (texts[first::_CLIENTS] for first in range(_CLIENTS))))
        self.sent += len(texts)
        self.failed += len(texts) - answered

    def waits(self, texts: Iterable[str]) -> list[float]:
        """The seconds until each is answered, one after the other."""
        seconds = []
        with self._connect() as connection:
            for text in texts:
                started = time.perf_counter()
                connection.request("POST", "/parse", json.dumps({"text": text}).encode())
                if (response := connection.getresponse()).status != 200:
                    raise RuntimeError(f"/parse answered {response.status}")
                response.read()
                seconds.append(time.perf_counter() - started)
        return seconds

    def _client(self, texts: Sequence[str]) -> int:
        answered = 0
        with self._connect() as connection:
            for text in texts:
                try:
                    connection.request("POST", f"/parse?token={_TOKEN}", json.dumps({"text": text}).encode())
                    answered += json.load(connection.getresponse()).get("text") == text
                except (OSError, ValueError, http.client.HTTPException):
                    connection.close()
        return answered


@contextmanager
def _running(folder: Path, *flags: str) -> Iterator[_Server]:
    log = folder.with_name("log")
    command = [*NESTLING, "serve", str(folder), "--port", "0", *flags]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as process:
        try:
            while not (address := re.search(r"127\.0\.0\.1:(\d+),", log.read_text())):
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)
            yield _Server(int(address[1]))
        finally:
            process.terminate()


def _cpu(server: _Server, parser: nestling.Parser, texts: Sequence[str]) -> Result:
    """The two sides take turns on the same texts, so that they share any drift. The first turn warms up."""
    turns = []
    for first in range(_ROUNDS):
        share, started = texts[first::_ROUNDS], time.thread_time()
        for text in share:
            parser.parse(text)
        alone = time.thread_time() - started
        before, started = server.metric("process_cpu_seconds_total"), time.perf_counter()
        server.send(share)
        waited = time.perf_counter() - started
        turns.append((len(share), alone, server.metric("process_cpu_seconds_total") - before, waited))
    requests, alone, served, waited = map(sum, zip(*turns[1:], strict=True))
    return {
        "cpu_ratio": served / alone,
        "server_cpu_ms": 1000 * served / requests,
        "parse_cpu_ms": 1000 * alone / requests,
        "requests_per_second": requests / waited,
        "clients": _CLIENTS,
    }


def _soak(server: _Server, model: Path, folder: Path, texts: Sequence[str], swaps: int) -> Result:
    """Each new model is written while the clients send their next share of the texts."""
    megabytes = []
    with ThreadPoolExecutor(1) as background:
        for swap in range(1, swaps + 1):
            sending = background.submit(server.send, texts[swap - 1 :: swaps])
            _publish(model, folder, swap)
            sending.result()
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while server.metric(_SWITCHED) < swap and time.monotonic() < deadline:
                time.sleep(0.1)
            time.sleep(1)  # for the old model to be let go
            megabytes.append(server.megabytes())
    quarter = max(swaps // 4, 1)
    return {
        "distinct_texts": len(set(texts)),
        "swaps": int(server.metric(_SWITCHED)),
        "memory_early_mb": median(megabytes[:quarter]),
        "memory_late_mb": median(megabytes[-quarter:]),
        "memory_after_each_swap_mb": megabytes,
    }


def _publish(model: Path, folder: Path, edition: int) -> None:
    """Write the model as training would, with a manifest that makes it a new one."""
    manifest = read_manifest(model)
    with TemporaryDirectory() as scratch:
        files = [
            Path(shutil.copy(model / stored, Path(scratch, name)))
            for name, stored in manifest.files.items()
            if name != WEIGHTS
        ]
        write_model(folder, replace(manifest, training={**manifest.training, "edition": edition}), files)
