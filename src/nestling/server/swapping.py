"""The model that answers, and the switch to each new one that is written to its folder."""

import gc
import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from nestling.errors import NestlingError
from nestling.runtime.allocator import trim_heaps
from nestling.runtime.folder import read_manifest
from nestling.runtime.parser import Parser, load
from nestling.server.log import say, warn
from nestling.server.metrics import Metrics

Listing = dict[str, tuple[int, int, int] | None]  # None for a link that leads nowhere

_POLL_SECONDS = 0.25
_TRIAL = "hello"  # one word, which every model has room for


class Model(NamedTuple):
    id: str
    parser: Parser
    since: int  # when it was opened, in seconds since 1970


class ServedFolder:
    """A request reads `model` once and keeps it, so a switch needs no lock and a batch never mixes models."""

    def __init__(self, folder: Path, metrics: Metrics, turn_away: float | None = None) -> None:
        self.name = folder.absolute().name
        self._folder = folder
        self._metrics = metrics
        self._turn_away = turn_away
        self._seen: Listing = {}
        self._look()
        self._complaint = ""
        self.model = self._open(self._id_on_disk())

    @contextmanager
    def watched(self) -> Iterator[None]:
        stopped = threading.Event()
        thread = threading.Thread(target=self._watch, args=(stopped,), name="nestling-watch")
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _watch(self, stopped: threading.Event) -> None:
        # Polling works alike on network mounts and through a symbolic link that is moved.
        changed = False
        while not stopped.wait(_POLL_SECONDS):
            if changed:  # a turn after the switch, when the old model's requests have mostly ended
                _release_memory()
            if changed := self._look():
                self._consider()

    def _look(self) -> bool:
        """Whether any file has changed."""
        before, self._seen = self._seen, _listing(self._folder)
        for name, facts in self._seen.items():
            if facts is None and before.get(name, ()) is not None:
                warn("%s is a link that leads nowhere", self._folder / name)
        return self._seen != before

    def _consider(self) -> None:
        try:
            if (found := self._id_on_disk()) != self.model.id:
                self.model = self._open(found)
                self._metrics.switched.inc()
                say(f"Switched to model {found}")
            self._complaint = ""
        except Exception as error:  # whatever is wrong with the new model, the old one must go on
            complaint = str(error) if isinstance(error, NestlingError) else f"{self._folder}: {error!r}"
            if complaint != self._complaint:  # a slow copy is looked at many times
                self._complaint = complaint
                self._metrics.refused.inc()
                warn("model %s keeps answering: %s", self.model.id, complaint)

    def _id_on_disk(self) -> str:
        return hashlib.sha256(read_manifest(self._folder).to_json()).hexdigest()[:16]

    def _open(self, model_id: str) -> Model:
        parser = load(self._folder, turn_away=self._turn_away)
        parser.parse(_TRIAL)
        return Model(model_id, parser, int(time.time()))


def _listing(folder: Path) -> Listing:
    """Of every file: a plain copy may write the manifest first, and deserves another try when it ends."""
    listing: Listing = {}
    with suppress(OSError):
        for path in folder.iterdir():
            try:
                stat = path.stat()
                listing[path.name] = stat.st_ino, stat.st_size, stat.st_mtime_ns
            except OSError:
                if path.is_symlink():
                    listing[path.name] = None
    return listing


def _release_memory() -> None:
    gc.collect()  # a parser holds a reference cycle
    trim_heaps()
