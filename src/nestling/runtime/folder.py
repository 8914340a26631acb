"""The model folder. Files are named by their digest and the manifest is replaced last, so a reader sees the
old model or the new one, never a mix."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from nestling.decoding.spelling import Speller
from nestling.decoding.subwords import SubwordTokenizer
from nestling.errors import ModelError
from nestling.files import PARTIAL_SUFFIX, replacing
from nestling.runtime.manifest import Manifest
from nestling.runtime.scope import Scope

MANIFEST = "nestling.json"
TOKENIZER = "tokenizer.json"
SECOND_TOKENIZER = "second_tokenizer.json"
GAZETTEER = "lexicon.json"
SPELLER = "words.txt"
SCOPE = "scope.npz"
WEIGHTS = "weights.safetensors"

_DIGEST = "[0-9a-f]{16}"
_NAMED = (
    re.escape(name).replace(r"\.", rf"-{_DIGEST}\.")
    for name in (TOKENIZER, SECOND_TOKENIZER, GAZETTEER, SPELLER, SCOPE, WEIGHTS)
)
_STORED = rf"{'|'.join(_NAMED)}|\w+-{_DIGEST}\.onnx"
_OURS = re.compile(rf"{re.escape(MANIFEST)}|{_STORED}|\..+{re.escape(PARTIAL_SUFFIX)}")
_LEFT_BY_FILE_MANAGERS = {".DS_Store", "Thumbs.db", "desktop.ini"}


def checkpoint_folder(model: Path) -> Path:
    return Path(f"{os.path.realpath(model)}.checkpoint")  # `resolve` raises on a loop of links


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        if folder.is_file():
            raise ModelError(f"{folder} is a file, and a model is a folder; are the arguments swapped?")
        if checkpoint_folder(folder).is_dir():
            raise ModelError(
                f"{folder} is not a model yet: its training has not finished; "
                "if that was stopped, repeat its command with --resume"
            )
        cause = f"it holds no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise ModelError(f"{folder} is not a model: {cause}; make one with `nestling train DATA -o MODEL`")
    try:
        return Manifest.from_json((folder / MANIFEST).read_bytes())
    except ModelError as error:
        raise ModelError(f"cannot open the model {folder}: {error}") from None


def checked_file(folder: Path, manifest: Manifest, name: str) -> Path:
    """The path of one of the model's files, which must be as it was written."""
    path = folder / Path(manifest.files[name]).name
    try:
        if _stored_name(name, path) == path.name:
            return path
        cause = "is cut short or was changed"
    except FileNotFoundError:
        cause = "is missing"
    raise ModelError(f"cannot open the model {folder}: {path.name} {cause}; copy the whole folder again")


def read_scope(folder: Path, manifest: Manifest) -> Scope | None:
    """A model of entities alone has none."""
    return Scope.load(checked_file(folder, manifest, SCOPE)) if SCOPE in manifest.files else None


def read_speller(folder: Path, manifest: Manifest) -> Speller:
    if SPELLER not in manifest.files:
        return Speller()
    return Speller.from_text(checked_file(folder, manifest, SPELLER).read_text("utf-8"))


def read_tokenizer(folder: Path, manifest: Manifest) -> SubwordTokenizer:
    def content(name: str) -> str:
        return checked_file(folder, manifest, name).read_text("utf-8")

    tokens = manifest.special_tokens
    second = SubwordTokenizer(content(SECOND_TOKENIZER), tokens.second) if tokens.second else None
    return SubwordTokenizer(content(TOKENIZER), tokens, second)


def check_replaceable(folder: Path) -> None:
    """Refuse a place that holds anything but an earlier model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ModelError(f"{folder} is a file; a model is a folder, so choose another name")
    for path in sorted(folder.iterdir()):
        is_ours = _OURS.fullmatch(path.name) and (
            path.name != MANIFEST or b"format_version" in path.read_bytes()
        )
        if not is_ours and path.name not in _LEFT_BY_FILE_MANAGERS:
            raise ModelError(
                f"{folder} holds {path.name!r}, which is no part of a model; choose another folder"
            )


def write_model(folder: Path, manifest: Manifest, files: Iterable[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name: (path, _stored_name(path.name, path)) for path in files}
    for path, stored_name in names.values():
        with path.open("rb") as source, replacing(folder / stored_name) as target:
            shutil.copyfileobj(source, target)
    manifest = replace(manifest, files={name: stored_name for name, (_, stored_name) in names.items()})
    with replacing(folder / MANIFEST) as target:
        target.write(manifest.to_json())
    for path in folder.iterdir():
        if _OURS.fullmatch(path.name) and path.name not in (MANIFEST, *manifest.files.values()):
            path.unlink()


def _stored_name(name: str, path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return name.replace(".", f"-{digest[:16]}.")
