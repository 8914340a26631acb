"""The state of an unfinished training, in a folder beside the model."""

import logging
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from nestling.errors import ModelError
from nestling.files import PARTIAL_SUFFIX, replacing
from nestling.runtime.folder import checkpoint_folder
from nestling.settings import (
    AUTO,
    SENTENCE_ENCODER,
    Settings,
    ValueSettings,
    differences,
    from_stored,
    to_stored,
    with_preset_as_begun,
    with_rine_as_begun,
)
from nestling.training.loop.budget import Budget

_FORMAT_VERSION = 2  # its assessment has a version and a sharpness, which that of format 1 lacks
_STATE = "state.pt"
_LOCK = "lock"
_EXPORT = "export"
_TEACHER = "teacher"
_LEAST_SECONDS_BETWEEN = 20
_SECONDS_OF_GRACE = 60
_DIFFERENCES_SHOWN = 3


class Checkpoint:
    def __init__(self, model: Path, data_digest: str, settings: Settings, cuts: Mapping[str, int]) -> None:
        self._data_digest, self._settings, self._cuts = data_digest, settings, cuts
        self.folder = checkpoint_folder(model)
        self.teacher = self.folder / _TEACHER  # where a model that teaches itself keeps its first version
        self._next_save = time.monotonic() + _LEAST_SECONDS_BETWEEN
        self._spared_until = 0.0

    def exists(self) -> bool:
        return (self.folder / _STATE).is_file()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Claim the model for one training. A place that cannot be written to fails here, before any work."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / _LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise ModelError(f"another training is using {self.folder}; wait for it, or change -o") from None
        try:
            self._remove_scraps()
            yield
        finally:
            self._remove_scraps()
            lock.release()
            with suppress(OSError):  # a folder that still holds something stays
                if not self.exists():
                    (self.folder / _LOCK).unlink(missing_ok=True)
                self.folder.rmdir()

    def spare_earlier(self) -> None:
        """Leave time to stop for someone who forgot --resume."""
        self._next_save = self._spared_until = time.monotonic() + _SECONDS_OF_GRACE
        logging.getLogger("nestling").warning(
            "%s holds an unfinished training, which this one replaces in a minute; "
            "to go on with it instead, stop now and add --resume",
            self.folder,
        )

    @property
    def is_spared(self) -> bool:
        """Whether it is still that of an earlier training, which a stop must not replace."""
        return time.monotonic() < self._spared_until

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_save

    def save(self, state: dict[str, Any]) -> None:
        started = time.monotonic()
        try:
            with replacing(self.folder / _STATE) as file:
                job = {"data_digest": self._data_digest, "settings": to_stored(self._settings)}
                job["cuts"] = dict(self._cuts)
                torch.save({"format_version": _FORMAT_VERSION, **job, "state": state}, file)
        except RuntimeError as error:  # how torch reports a failed write
            raise ModelError(f"cannot write a checkpoint to {self.folder}; is the disk full?") from error
        now, self._spared_until = time.monotonic(), 0.0
        self._next_save = now + max(_LEAST_SECONDS_BETWEEN, 50 * (now - started))  # at most 2% of the time

    def load(self) -> dict[str, Any]:
        """The saved state, which must come from a training of the same data and settings."""
        try:
            stored = torch.load(self.folder / _STATE, map_location="cpu", weights_only=True)
            version = stored["format_version"]
        except Exception as error:
            raise ModelError(
                f"the checkpoint in {self.folder} is damaged; train again without --resume"
            ) from error
        if version not in range(1, _FORMAT_VERSION + 1):
            raise ModelError(f"the checkpoint in {self.folder} has format {version!r}; upgrade Nestling")
        changed = ["data"] * (stored["data_digest"] != self._data_digest)
        if other := differences(as_trained(from_stored(stored["settings"])), as_trained(self._settings)):
            more = [f"{len(other) - _DIFFERENCES_SHOWN} more"] * (len(other) > _DIFFERENCES_SHOWN)
            changed.append(f"settings ({', '.join(other[:_DIFFERENCES_SHOWN] + more)})")
        if changed:
            raise ModelError(
                f"the checkpoint in {self.folder} was made with other {' and '.join(changed)}; "
                "repeat the first command with --resume, or start afresh without it"
            )
        state: dict[str, Any] = stored["state"]
        return state

    def export_folder(self) -> Path:
        """Room for the model's files until they are checked."""
        (self.folder / _EXPORT).mkdir(exist_ok=True)
        return self.folder / _EXPORT

    def discard(self) -> None:
        (self.folder / _STATE).unlink(missing_ok=True)
        for path in self.folder.glob(f"{self.teacher.name}*"):  # its own checkpoint too
            shutil.rmtree(path, ignore_errors=True)

    def _remove_scraps(self) -> None:
        shutil.rmtree(self.folder / _EXPORT, ignore_errors=True)
        for path in self.folder.glob(f".{_STATE}.*{PARTIAL_SUFFIX}"):
            path.unlink()


def resumed(settings: Settings, preset: str | None, budget: Budget, model: Path) -> tuple[Settings, Budget]:
    """With what an unfinished training chose: its encoder, and the cuts that its time limit made."""
    for folder in (checkpoint_folder(model), checkpoint_folder(checkpoint_folder(model) / _TEACHER)):
        with suppress(Exception):  # `load` says what is wrong with one
            stored = torch.load(folder / _STATE, map_location="cpu", weights_only=True, mmap=True)
            begun = from_stored(stored["settings"])
            # An earlier release had other presets, another default encoder, and other defaults for RINE.
            settings = with_rine_as_begun(settings, begun)
            if folder == checkpoint_folder(model) or settings.distillation.teacher_encoder is None:
                settings = with_preset_as_begun(settings, preset, begun) if preset else settings
                if settings.encoder == AUTO and begun.encoder == SENTENCE_ENCODER:
                    settings = replace(settings, encoder=SENTENCE_ENCODER)
            elif settings.distillation.teacher_encoder == AUTO and begun.encoder == SENTENCE_ENCODER:
                distillation = replace(settings.distillation, teacher_encoder=SENTENCE_ENCODER)
                settings = replace(settings, distillation=distillation)
            return settings, replace(budget, cuts=dict(stored.get("cuts", {})), repeats_cuts=True)
    return settings, budget


def as_trained(settings: Settings) -> Settings:
    """Without what shapes no weight, and older checkpoints hold otherwise: the penalty on rare intents,
    spelling correction, the types and language that are taken from the data's files, and RINE's settings
    in another family.
    """
    span = replace(settings.span, rare_penalty=0)
    rine = settings.rine if settings.model == "rine" else Settings().rine
    return replace(settings, span=span, rine=rine, correct_spelling=None, values=ValueSettings())
