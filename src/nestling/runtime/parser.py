"""The public face of a trained model."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from nestling.calls.answers import Answer
from nestling.decoding.options import NO_OPTIONS, ParseOptions, ValueLists
from nestling.errors import TextTooLongError
from nestling.runtime.model import Model, open_model
from nestling.runtime.session import Device
from nestling.tree import Tree
from nestling.values.filling import Resolver


class Parser:
    """Made by `nestling.load` or `nestling.train`. Threads may share one."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def parse(
        self,
        text: str,
        *,
        intents: Sequence[str] | None = None,
        alternatives: int = 0,
        now: datetime | None = None,
        zone: str | None = None,
        values: ValueLists | None = None,
    ) -> Tree:
        """The tree of one text. Raises `TextTooLongError` past the model's limit.

        `intents` limits the root to those named. `alternatives` adds the best tree under each of so many next
        intents. Dates are resolved against `now`, in the time zone named `zone`. `values` lists what
        slots may hold in this call alone, such as today's contacts.
        """
        is_plain = intents is None and now is None and zone is None and values is None and not alternatives
        options = NO_OPTIONS if is_plain else ParseOptions(intents, alternatives, now, zone, values)
        return self._model.parse(text, options).tree

    def parse_many(
        self,
        texts: Iterable[str],
        *,
        intents: Sequence[str] | None = None,
        alternatives: int = 0,
        now: datetime | None = None,
        zone: str | None = None,
        values: ValueLists | None = None,
        threads: int | None = None,
    ) -> Iterator[Tree]:
        """The trees of many texts, lazily and in order; on all cores unless `threads` says otherwise.

        A list is parsed in batches, and so faster than a generator.
        """
        if isinstance(texts, str):
            raise TypeError("parse_many takes several texts; parse takes one")
        options = ParseOptions(intents, alternatives, now, zone, values)
        return _unless_refused(self._model.parse_each(texts, options, threads=threads))

    def call(
        self,
        text: str,
        *,
        intents: Sequence[str] | None = None,
        now: datetime | None = None,
        zone: str | None = None,
        values: ValueLists | None = None,
    ) -> Answer:
        """The function calls of one text. `intents` limits the functions; the rest is as in `parse`."""
        return self._model.call(text, ParseOptions(intents, 0, now, zone, values))

    def __repr__(self) -> str:
        settings, labels = self._model.pipeline.settings, self._model.pipeline.schema.labels
        return f"<nestling.Parser: {settings.model} on {settings.encoder_names}, {len(labels)} labels>"


def _unless_refused(results: Iterable[Tree | TextTooLongError]) -> Iterator[Tree]:
    for result in results:
        if isinstance(result, TextTooLongError):
            raise result
        yield result


def load(
    folder: str | os.PathLike[str],
    *,
    resolvers: Mapping[str, Resolver] | None = None,
    turn_away: float | None = None,
    device: Device = "cpu",
) -> Parser:
    """Open a model folder. This needs neither torch nor a network, and runs no code from the folder.

    `resolvers` maps a slot's label to a function of its text and the reference time, which gives its value.
    `turn_away` is the share of real requests that may be called out of scope; more catches more.
    """
    return Parser(open_model(Path(folder), device, resolvers, turn_away))


def model_of(parser: Parser) -> Model:
    """For this package's own use, so that a parser's public face stays small."""
    return parser._model
