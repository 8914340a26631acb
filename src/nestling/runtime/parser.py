"""A trained model, ready to parse."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nestling.decoding.lexicon import Lexicon
from nestling.decoding.pieces import Pieces
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.decoding.steps import run
from nestling.errors import TextTooLongError
from nestling.runtime.folder import LEXICON, TOKENIZER, checked_file, read_manifest, read_trust
from nestling.runtime.manifest import Manifest
from nestling.runtime.pools import in_threads
from nestling.runtime.session import Device, Graphs
from nestling.runtime.trust import Judge, Trust
from nestling.tree import Tree
from nestling.values.filling import Resolver, Values


class Model(NamedTuple):
    pipeline: Pipeline
    graphs: Graphs
    trust: Trust


class Parser:
    """Made by `nestling.load` or `nestling.train`. Threads may share one."""

    def __init__(
        self, model: Model, resolvers: Mapping[str, Resolver] | None = None, turn_away: float | None = None
    ) -> None:
        self._pipeline, self._graphs, trust = model
        self._values = Values(self._pipeline, resolvers or {})
        turn_away = self._pipeline.settings.scope.turn_away if turn_away is None else turn_away
        self._judge = Judge(trust, self._pipeline.marked_intents, turn_away)

    def parse(
        self,
        text: str,
        *,
        intents: Sequence[str] | None = None,
        alternatives: int = 0,
        now: datetime | None = None,
        zone: str | None = None,
    ) -> Tree:
        """The tree of one text. Raises `TextTooLongError` past the model's limit.

        `intents` limits the root to those named. `alternatives` adds the best tree under each of so many next
        intents. Dates are resolved against `now`, in the time zone named `zone`.
        """
        return ranked_parse(self, text, intents, alternatives, now, zone, with_ranking=False).tree

    def parse_many(
        self,
        texts: Iterable[str],
        *,
        intents: Sequence[str] | None = None,
        alternatives: int = 0,
        now: datetime | None = None,
        zone: str | None = None,
        threads: int | None = None,
    ) -> Iterator[Tree]:
        """The trees of many texts, lazily and in order; on all cores unless `threads` says otherwise."""
        if isinstance(texts, str):
            raise TypeError("parse_many takes several texts; parse takes one")
        parse = partial(self.parse, intents=intents, alternatives=alternatives, now=now, zone=zone)
        return in_threads(parse, texts, threads)

    def __repr__(self) -> str:
        settings, labels = self._pipeline.settings, self._pipeline.schema.labels
        return f"<nestling.Parser: {settings.model} on {settings.encoder}, {len(labels)} labels>"


def load(
    folder: str | os.PathLike[str],
    *,
    resolvers: Mapping[str, Resolver] | None = None,
    turn_away: float | None = None,
    device: Device = "cpu",
) -> Parser:
    """Open a model folder. This needs neither torch nor a network, and runs no code from the folder.

    `resolvers` maps a slot's label to a function of its text and the reference time, which gives its value.
    `turn_away` is the share of real requests that may be called out of scope; more catches more strays.
    """
    return Parser(open_model(Path(folder), device), resolvers, turn_away)


def open_model(folder: Path, device: Device = "cpu") -> Model:
    manifest = read_manifest(folder)
    while True:
        try:
            return _open(folder, manifest, device)
        except Exception:
            # A new model may have replaced this one, and its files, while they were being opened.
            tried, manifest = manifest, read_manifest(folder)
            if manifest == tried:
                raise


def _open(folder: Path, manifest: Manifest, device: Device) -> Model:
    pieces = Pieces(checked_file(folder, manifest, TOKENIZER).read_text("utf-8"), manifest.frame)
    lexicon = Lexicon()
    if LEXICON in manifest.files:
        lexicon = Lexicon.from_json(checked_file(folder, manifest, LEXICON).read_text("utf-8"))
    graphs = {
        name.removesuffix(".onnx"): checked_file(folder, manifest, name)
        for name in manifest.files
        if name.endswith(".onnx")
    }
    pipeline = Pipeline(manifest.schema, manifest.settings, pieces, lexicon)
    return Model(pipeline, Graphs(graphs, device), read_trust(folder, manifest))


def ranked_parse(
    parser: Parser,
    text: str,
    intents: Sequence[str] | None = None,
    alternatives: int = 0,
    now: datetime | None = None,
    zone: str | None = None,
    with_ranking: bool = True,
) -> Parse:
    """`Parser.parse`, with the ranking of intents."""
    if not isinstance(text, str):
        raise TypeError(f"parse takes one str, not {type(text).__name__}; parse_many takes several")
    if now is not None and not isinstance(now, datetime):
        raise TypeError(f"now is a datetime, not {type(now).__name__}")
    reference_time = parser._values.reference_time(now, zone)
    steps = parser._pipeline.parse(text, intents, alternatives, with_ranking)
    tree, ranking, gist = run(steps, parser._graphs)
    return Parse(parser._values.fill(parser._judge(tree, gist), reference_time), ranking, gist)


def pipeline_of(parser: Parser) -> Pipeline:
    """For this package's own use: a parser's public face stays two methods."""
    return parser._pipeline


def parse_or_refuse(parser: Parser, texts: Iterable[str], threads: int | None = None) -> Iterator[Tree | str]:
    """Like `parse_many`, with the reason in place of each text that is refused."""

    def attempt(text: str) -> Tree | str:
        try:
            return parser.parse(text)
        except TextTooLongError as refusal:
            return str(refusal)

    return in_threads(attempt, texts, threads)
