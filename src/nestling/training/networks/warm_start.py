"""Warm start, or transfer learning: an earlier model as the starting point of a new one."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load
from torch import Tensor

from nestling.decoding.subwords import SubwordTokenizer
from nestling.errors import ModelError
from nestling.runtime.folder import (
    WEIGHTS,
    checked_file,
    read_manifest,
    read_scope,
    read_tokenizer,
)
from nestling.runtime.manifest import Manifest
from nestling.runtime.scope import Scope
from nestling.schema import Schema
from nestling.training.networks.base import Encoder, Network, Rows, Tensors

SEEN = "seen"  # beside the weights: the fingerprints of all the texts that they were trained on


@dataclass(frozen=True)
class WarmStart:
    manifest: Manifest
    tokenizer: SubwordTokenizer
    weights: Tensors
    scope: Scope | None

    @classmethod
    def open(cls, folder: Path) -> "WarmStart":
        manifest = read_manifest(folder)
        if not (folder / manifest.files[WEIGHTS]).exists():
            raise ModelError(
                f"{folder} was deployed without {manifest.files[WEIGHTS]}, which training needs; "
                "give --init the whole folder that training wrote"
            )
        # Read, not mapped: the new model may replace this one, and Windows cannot delete a mapped file.
        weights = load(checked_file(folder, manifest, WEIGHTS).read_bytes())
        return cls(manifest, read_tokenizer(folder, manifest), weights, read_scope(folder, manifest))

    @property
    def seen(self) -> set[int]:
        return set(self.weights[SEEN].tolist())

    def initialise_encoder(self, encoder: Encoder) -> None:
        _copy(
            self.weights,
            encoder.named_parameters("encoder"),
            encoder.rows(self.tokenizer),
            encoder.rows(encoder.tokenizer),
        )

    def initialise_head(self, network: Network, schema: Schema) -> None:
        head = (named for named in network.named_parameters() if not named[0].startswith("encoder."))
        _copy(self.weights, head, network.rows(self.manifest.schema), network.rows(schema))
        tags = getattr(network, "tags", None)
        if tags is not None and "tags.weight" not in self.weights:
            torch.nn.init.zeros_(tags.weight)  # or random tags would overrule what it has learnt


@torch.no_grad()
def _copy(source: Tensors, targets: Iterable[tuple[str, Tensor]], old_rows: Rows, new_rows: Rows) -> None:
    """Each weight that still fits; of those with a row for each label or word, the rows that both have."""
    for name, new in targets:
        old, layer = source.get(name), name.rpartition(".")[0]
        if old is None or old.shape[1:] != new.shape[1:]:
            continue
        if layer in new_rows:
            ours, theirs = _shared(new_rows[layer], old_rows[layer])
            if f"{layer}.bias" in source:  # scores: a new label starts at the mean, and so outscores none
                new[:] = old.mean(0)
            new[ours] = old[theirs]
        elif old.shape == new.shape:
            new.copy_(old)


def _shared(new: Sequence[Hashable], old: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    old_places = {key: place for place, key in enumerate(old)}
    places = [place for place, key in enumerate(new) if key in old_places]
    return places, [old_places[new[place]] for place in places]
