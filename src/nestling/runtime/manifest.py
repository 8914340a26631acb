"""The manifest: what a model is, and which files it is made of."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from nestling.decoding.subwords import SpecialTokens
from nestling.errors import ModelError
from nestling.runtime.calibration import Calibration
from nestling.schema import Schema
from nestling.settings import Settings, from_stored, to_stored
from nestling.version import __version__

FORMAT_VERSION = 2


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Manifest:
    settings: Settings
    schema: Schema
    special_tokens: SpecialTokens
    encoder: dict[str, Any]  # its configuration, so that further training needs no download
    calibration: Calibration
    files: dict[str, str]  # from a plain name, such as tokenizer.json, to its name in the folder
    training: dict[str, Any]  # a record for people: data digest, library versions, dev scores
    format_version: int = FORMAT_VERSION
    second_encoder: dict[str, Any] | None = None  # of an ensemble

    def to_json(self) -> bytes:
        stored = {
            "format_version": self.format_version,
            "family": self.settings.model,
            "settings": to_stored(self.settings),
            "schema": self.schema.to_dict(),
            "frame": asdict(self.special_tokens),
            "encoder": self.encoder,
            "second_encoder": self.second_encoder,
            "calibration": asdict(self.calibration),
            "files": self.files,
            "training": self.training,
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
        if version not in range(1, FORMAT_VERSION + 1):
            raise ModelError(
                f"it has model format {version!r}, and Nestling {__version__} "
                f"reads formats up to {FORMAT_VERSION}; "
                "upgrade Nestling"
            )
        if stored.pop("digest", None) != digest_of(stored):
            raise ModelError("its manifest was edited or damaged; copy the model again, or train it anew")
        return cls(
            from_stored(stored["settings"]),
            Schema.from_dict(stored["schema"]),
            SpecialTokens.from_dict(stored["frame"]),
            stored["encoder"],
            Calibration(**{"version": 1} | stored["calibration"]),  # which format 1 does not name
            stored["files"],
            stored["training"],
            version,
            stored.get("second_encoder"),
        )
