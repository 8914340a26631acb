"""The manifest: what a model is, and which files it is made of."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from nestling.decoding.pieces import Frame
from nestling.errors import ModelError
from nestling.runtime.trust import Calibration
from nestling.schema import Schema
from nestling.settings import Settings, stored_settings
from nestling.version import __version__

FORMAT_VERSION = 1


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Manifest:
    settings: Settings
    schema: Schema
    frame: Frame
    encoder: dict[str, Any]  # its configuration, so that further training needs no download
    calibration: Calibration
    files: dict[str, str]  # from a plain name, such as tokenizer.json, to its name in the folder
    training: dict[str, Any]  # a record for people: data digest, library versions, dev scores

    def to_json(self) -> bytes:
        stored = {
            "format_version": FORMAT_VERSION,
            "family": self.settings.model,
            **asdict(self),
            "schema": self.schema.to_dict(),
        }
        return json.dumps({**stored, "digest": digest_of(stored)}, indent=1).encode()

    @classmethod
    def from_json(cls, content: bytes) -> Manifest:
        try:
            stored = json.loads(content)
            version = stored["format_version"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ModelError(
                "its manifest is cut short, or is not Nestling's; copy the model again"
            ) from None
        if version != FORMAT_VERSION:
            raise ModelError(
                f"it has model format {version!r}, and Nestling {__version__} reads format {FORMAT_VERSION}; "
                "upgrade Nestling"
            )
        if stored.pop("digest", None) != digest_of(stored):
            raise ModelError("its manifest was edited or damaged; copy the model again, or train it anew")
        return cls(
            stored_settings(stored["settings"]),
            Schema.from_dict(stored["schema"]),
            Frame(**stored["frame"]),
            stored["encoder"],
            Calibration(**stored["calibration"]),
            stored["files"],
            stored["training"],
        )
