"""A model folder, opened: from a text to its tree, with calibrated confidence, scope and values."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nestling.calls.answers import Answer
from nestling.calls.grammar import required_enums
from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.options import NO_OPTIONS, ParseOptions
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.decoding.steps import Array, Steps, run, run_together
from nestling.decoding.value_lists import CallGazetteers
from nestling.errors import ModelError, OptionError, TextTooLongError
from nestling.runtime.folder import (
    GAZETTEER,
    checked_file,
    read_manifest,
    read_scope,
    read_speller,
    read_tokenizer,
)
from nestling.runtime.manifest import Manifest
from nestling.runtime.pools import in_blocks
from nestling.runtime.session import Device, Graphs
from nestling.settings import Settings
from nestling.tree import Tree, rounded
from nestling.values.filling import Resolver, Values
from nestling.words import words_of

_SURE_VALUE, _SHARE_OF_VALUES = 0.8, 0.33


class Model:
    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        device: Device,
        resolvers: Mapping[str, Resolver],
        turn_away: float | None,
    ) -> None:
        turn_away = manifest.settings.scope.turn_away if turn_away is None else turn_away
        if not 0 <= turn_away < 1:
            raise OptionError(f"turn_away is a share of requests, from 0 to below 1; not {turn_away}")
        tokenizer, gazetteer = read_tokenizer(folder, manifest), Gazetteer()
        if GAZETTEER in manifest.files:
            gazetteer = Gazetteer.from_json(checked_file(folder, manifest, GAZETTEER).read_text("utf-8"))
        graphs = {
            name.removesuffix(".onnx"): checked_file(folder, manifest, name)
            for name in manifest.files
            if name.endswith(".onnx")
        }
        self._folder, self.manifest = folder, manifest
        speller = read_speller(folder, manifest)
        self.pipeline = Pipeline(manifest.schema, _as_calibrated(manifest), tokenizer, gazetteer, speller)
        self._call_gazetteers = CallGazetteers(manifest.schema)
        self.graphs = Graphs(graphs, device)
        self.scope = read_scope(folder, manifest)
        self._scope_threshold = self.scope.threshold(turn_away) if self.scope else math.inf
        self._least_intent = self.scope.least_intent_probability if self.scope and turn_away else 0.0
        self._telling = {name for _, name in required_enums(manifest.schema.tools)}
        self._values = Values(self.pipeline, resolvers)
        self._opened_with = folder.absolute(), device, dict(resolvers), turn_away

    def __reduce__(self) -> tuple[Any, ...]:
        """A session cannot be pickled, so the other process opens the folder again."""
        return _reopen, (self.manifest.files, *self._opened_with)

    @property
    def description(self) -> str:
        """Enough to tell it from another model."""
        settings, examples = self.manifest.settings, self.manifest.training["examples"]
        return (
            f"{self._folder} ({settings.model} on {settings.encoder_names}, trained on {examples:,} examples)"
        )

    def parse(self, text: str, options: ParseOptions = NO_OPTIONS) -> Parse:
        return run(self.steps(text, options), self.graphs)

    def parse_block(
        self, texts: Iterable[str], options: ParseOptions = NO_OPTIONS
    ) -> list[Tree | TextTooLongError]:
        """In batches, where the graph takes them. The refusal stands in for a text that is too long."""
        parses = run_together([self.steps(text, options) for text in texts], self.graphs.answer_all)
        return [parse if isinstance(parse, TextTooLongError) else parse.tree for parse in parses]

    def steps(self, text: str, options: ParseOptions) -> Steps[Parse]:
        if not isinstance(text, str):
            raise TypeError(
                f"a text is a str, not {type(text).__name__}; parse takes one, and parse_many several"
            )
        reference_time = self._values.reference_time(options.now, options.zone)
        lists = None if options.values is None else self._call_gazetteers.of(options.values)
        parse = yield from self.pipeline.parse(text, options, lists)
        self._values.fill(parse.tree, reference_time, lists)
        if parse.embedding is not None:  # a text with no words has none, and its tree is certain
            self._judge(parse.tree, parse.embedding, parse.intent_probability)
        return parse

    def call(self, text: str, options: ParseOptions = NO_OPTIONS) -> Answer:
        return self.answer(self.parse(text, options).tree)

    def answer(self, tree: Tree) -> Answer:
        return self._values.answer(tree)

    def parse_each(
        self, texts: Iterable[str], options: ParseOptions = NO_OPTIONS, *, threads: int | None = None
    ) -> Iterator[Tree | TextTooLongError]:
        """With the refusal in place of each text that is too long."""
        length_of = rough_length if self.graphs.takes_batches else None
        return in_blocks(partial(self.parse_block, options=options), texts, threads, length_of)

    def _judge(self, tree: Tree, embedding: Array, intent_probability: float) -> None:
        """Fills in a new tree, which nobody holds yet: a copy would be checked all over again."""
        is_far = self.scope is not None and self.scope.distance(embedding) > self._scope_threshold
        is_far = is_far or intent_probability < self._least_intent
        is_far = is_far and not (self._telling and _is_mostly_arguments(tree, self._telling))
        left = ceiling = 1.0  # only one of these trees can be right
        for own in (tree, *tree.alternatives):
            confidence = min(self.manifest.calibration(own.confidence or 0.0), left, ceiling)
            object.__setattr__(own, "confidence", confidence)
            left = rounded(left - confidence)
            if own is tree and self.manifest.schema.siblings:  # their penalty may have made it less likely
                ceiling = confidence
        object.__setattr__(tree, "out_of_scope", bool(is_far) or tree.label in self.pipeline.marked_intents)


def rough_length(text: object) -> int:
    """In words. What is no text is refused later, in its own place."""
    return text.count(" ") if isinstance(text, str) else 0


def _is_mostly_arguments(tree: Tree, telling: set[str]) -> bool:
    """An order of "two cokes" is far from whole sentences, but it names a value that tells its function."""
    sure = [node for node in tree.walk() if node.value is not None and (node.confidence or 0) >= _SURE_VALUE]
    share = sum(len(words_of(node.text)) for node in sure) / len(words_of(tree.text))
    return share >= _SHARE_OF_VALUES and any(node.label in telling for node in sure)


def _as_calibrated(manifest: Manifest) -> Settings:
    """The settings under which the decoder gives the probabilities that the calibration was fitted to."""
    settings = manifest.settings
    is_local = manifest.calibration.version == 1
    return replace(settings, span=replace(settings.span, crf_loss=False)) if is_local else settings


def _reopen(files: Mapping[str, str], folder: Path, *options: Any) -> Model:
    model = open_model(folder, *options)
    if model.manifest.files != files:  # or one job's trees would come from two models
        raise ModelError(f"the model in {folder} has been replaced since it was opened; start again")
    return model


def open_model(
    folder: Path,
    device: Device = "cpu",
    resolvers: Mapping[str, Resolver] | None = None,
    turn_away: float | None = None,
) -> Model:
    manifest = read_manifest(folder)
    while True:
        try:
            return Model(folder, manifest, device, resolvers or {}, turn_away)
        except Exception:
            # A new model may have replaced this one, and its files, while they were being opened.
            tried, manifest = manifest, read_manifest(folder)
            if manifest == tried:
                raise
