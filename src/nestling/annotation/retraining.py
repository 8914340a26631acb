"""Training on the file in a process of its own, so that the page stays quick and torch stays out of it."""

import logging
import multiprocessing
import os
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Literal, NamedTuple

from nestling.annotation.recipe import Recipe, retrain
from nestling.errors import NestlingError
from nestling.runtime.folder import checkpoint_folder

_NICENESS = 5


class Progress(NamedTuple):
    state: Literal["unavailable", "idle", "running", "done", "failed"]
    share: float = 0.0
    message: str = ""


class Retraining:
    def __init__(self, recipe: Recipe, on_trained: Callable[[Path], None]) -> None:
        self._recipe, self._on_trained = recipe, on_trained
        self.progress = Progress("idle")
        if not all(map(find_spec, ("torch", "transformers"))):
            remedy = 'Retraining needs the train extra: in Nestling\'s folder, run pip install ".[train]"'
            self.progress = Progress("unavailable", message=remedy)
        self._running: tuple[BaseProcess, threading.Thread] | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        with self._lock:
            if self.progress.state in ("unavailable", "running"):
                return
            context = multiprocessing.get_context("spawn")
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_train_and_report, args=(self._recipe, sender))
            with sender:
                process.start()
            self.progress = Progress("running", message="Starting")
            follower = threading.Thread(target=self._follow, args=(process, receiver), daemon=True)
            self._running = process, follower
            follower.start()

    def stop(self) -> None:
        with self._lock:
            if self._running is None or self.progress.state != "running":
                return
            process, follower = self._running
            has_begun = self.progress.share > 0  # until then, a checkpoint there may be another training's
            process.kill()
            follower.join()
            self.progress = Progress("idle")
            if has_begun:
                shutil.rmtree(checkpoint_folder(self._recipe.output), ignore_errors=True)

    def _follow(self, process: BaseProcess, reports: Connection) -> None:
        last = self.progress
        with reports, suppress(EOFError):
            while (last := reports.recv()).state == "running":
                self.progress = last
        process.join()
        if last.state == "running":
            last = Progress("failed", message=f"training ended with status {process.exitcode}")
        elif last.state == "done":
            try:
                self._on_trained(self._recipe.output)
            except NestlingError as error:
                last = Progress("failed", message=str(error))
        self.progress = last


class _Forwarding(logging.Handler):
    def __init__(self, reports: Connection) -> None:
        super().__init__()
        self._reports = reports

    def emit(self, record: logging.LogRecord) -> None:
        share = vars(record)["share"]
        self._reports.send(Progress("running", share, "Training" if share < 1 else "Saving"))


def _train_and_report(recipe: Recipe, reports: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)
        os.setsid()  # Ctrl-C is for the parent, which then ends this process
    updates = logging.getLogger("nestling.updates")
    updates.handlers, updates.propagate = [_Forwarding(reports)], False
    updates.setLevel(logging.DEBUG)
    try:
        reports.send(Progress("done", 1, retrain(recipe)))
    except (NestlingError, OSError) as error:
        reports.send(Progress("failed", message=str(error)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
