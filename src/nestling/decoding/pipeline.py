"""From raw text to a tree, around any family's decoder."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from nestling.decoding.chart import ChartDecoder
from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.insertion import InsertionDecoder
from nestling.decoding.options import NO_OPTIONS, ParseOptions
from nestling.decoding.pointer import PointerDecoder
from nestling.decoding.steps import (
    Array,
    Arrays,
    Constraints,
    Decoder,
    Steps,
    Words,
    remembering,
    with_embedding,
)
from nestling.decoding.subwords import MAX_WORD_SUBWORDS, SpecialTokens, SubwordTokenizer
from nestling.decoding.windows import WINDOW_WORDS, Window, decode_windows, windows
from nestling.errors import OptionError, SettingsError, TextTooLongError, nearest
from nestling.outline import Outline, tree_of
from nestling.schema import Schema
from nestling.settings import Family, Settings
from nestling.tree import NO_INTENT, Label, Span, Tree, assemble, in_text_order
from nestling.words import word_spans

_DECODERS: dict[Family, Callable[[Schema, Settings, SpecialTokens], Decoder]] = {
    "span": ChartDecoder,
    "rine": InsertionDecoder,
    "seq2seq": PointerDecoder,
}


class Parse(NamedTuple):
    tree: Tree  # the root's confidence is the network's own, not yet calibrated
    ranking: list[
        tuple[str, float]
    ]  # on request: intents' probabilities, the tree's first, then the likeliest
    embedding: Array | None = None


class Pipeline:
    """All of a model but its network. It holds no state between texts, so threads may share it."""

    def __init__(
        self, schema: Schema, settings: Settings, tokenizer: SubwordTokenizer, gazetteer: Gazetteer
    ) -> None:
        self.gazetteer = gazetteer
        self.schema = schema
        self.settings = settings
        self.tokenizer = tokenizer
        self.decoder = _DECODERS[settings.model](schema, settings, tokenizer.special_tokens)
        self.max_subwords = tokenizer.special_tokens.capacity - self.decoder.reserved_subwords
        if self.max_subwords < MAX_WORD_SUBWORDS:
            raise SettingsError(
                f"the encoder has too few positions for the {settings.model} model; choose another"
            )
        self.reads_any_length = schema.roots == (NO_INTENT,)
        marks = {name.casefold() for name in settings.scope.intents}
        self.marked_intents = frozenset(  # Rasa's `out_of_scope/other` is a kind of `out_of_scope`
            root.name
            for root in schema.roots
            if root.name and marks & {root.name.casefold(), root.name.casefold().partition("/")[0]}
        )
        self.slots_named: dict[str | None, list[Label]] = defaultdict(list)  # roles and groups share a name
        for label in schema.labels:
            if label.kind == "slot" and label in schema.inner:
                self.slots_named[label.name].append(label)

    @property
    def limit(self) -> str:
        if self.reads_any_length:
            window = min(WINDOW_WORDS, self.decoder.max_words)
            return f"texts of any length, with entities of up to {window // 4} words and signs"
        return f"up to {self.decoder.max_words} words and signs, in {self.max_subwords} encoder subwords"

    def cut(self, text: str) -> tuple[list[tuple[int, int]], Words]:
        """Each word's offsets and subwords. Refuses a text past the limit."""
        spans = list(islice(word_spans(text), None if self.reads_any_length else self.decoder.max_words + 1))
        words = [self.tokenizer.encode(text[start:end]) for start, end in spans]
        if not self.reads_any_length and not self.fits(words):
            raise TextTooLongError(
                f"the text is too long: this model reads {self.limit}; split it into sentences"
            )
        return spans, words

    def fits(self, words: Words) -> bool:
        """Whether the network can read these words at once."""
        return len(words) <= self.decoder.max_words and sum(map(len, words)) <= self.max_subwords

    def windows(self, words: Words) -> list[Window]:
        if self.reads_any_length:
            return list(windows(words, self.decoder.max_words, self.max_subwords))
        return [Window(0, len(words), len(words))]

    def parse(self, text: str, options: ParseOptions = NO_OPTIONS) -> Steps[Parse]:
        alternatives = options.alternatives
        roots = self._roots(options.intents, alternatives)
        spans, words = self.cut(text)
        if not words:
            return Parse(assemble(text, NO_INTENT, (), confidence=1.0), [])
        hints = self._hints(text, spans)
        if self.reads_any_length:
            steps = decode_windows(self.decoder, words, self.windows(words), hints)
            outline, embedding = yield from with_embedding(steps)
            return Parse(tree_of(outline, text, spans), [], embedding)

        memory: dict[Hashable, Arrays] = {}

        def decode(roots: tuple[int, ...] | None) -> Steps[Outline]:
            steps = self.decoder.decode(words, Constraints(roots, hints))
            return remembering(steps, memory) if alternatives else steps

        outline, embedding = yield from with_embedding(decode(roots))
        tree, labels, probabilities = (
            tree_of(outline, text, spans),
            self.schema.roots,
            outline.root_probabilities,
        )
        if not (options.with_ranking or alternatives):
            return Parse(tree, [], embedding)
        ranked = sorted(
            roots or range(len(labels)), key=lambda root: (labels[root] != outline.root, -probabilities[root])
        )
        for root in [root for root in ranked[1:] if labels[root] != NO_INTENT][:alternatives]:
            other = tree_of((yield from decode((root,))), text, spans)
            tree = replace(tree, alternatives=(*tree.alternatives, other))
        ranking = [(name, round(probabilities[root], 4)) for root in ranked if (name := labels[root].name)]
        return Parse(tree, ranking, embedding)

    def _roots(self, intents: Sequence[str] | None, alternatives: int) -> tuple[int, ...] | None:
        """The roots that a call allows. Refuses options that the model cannot follow."""
        if (intents is not None or alternatives) and not self.decoder.obeys_roots:
            raise OptionError(
                "this model's decoder chooses the intent last, so it cannot limit or rank intents"
            )
        if intents is None:
            return None
        known = [root.name for root in self.schema.roots if root.name]
        for intent in intents:
            if intent not in known:
                hint = (
                    f"did you mean {nearest(intent[:200], known)!r}?" if known else "it finds entities alone"
                )
                raise OptionError(f"the model has no intent {intent[:200]!r} at its root; {hint}")
        return tuple(index for index, root in enumerate(self.schema.roots) if root.name in intents)

    def _hints(self, text: str, spans: list[tuple[int, int]]) -> tuple[Span, ...]:
        if not self.gazetteer:
            return ()
        matches = dict.fromkeys(self.gazetteer.matches(text, spans))
        return in_text_order(
            Span(label, start, end)
            for name, start, end in matches
            for label in self.slots_named.get(name, ())
        )
