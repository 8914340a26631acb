"""From raw text to a tree, around any family's decoder."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from nestling.decoding.chart import ChartDecoder
from nestling.decoding.choosing import ArgumentChooser
from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.insertion import InsertionDecoder
from nestling.decoding.multi_intent import IntentSets
from nestling.decoding.options import NO_OPTIONS, ParseOptions
from nestling.decoding.pointer import PointerDecoder
from nestling.decoding.spelling import Speller
from nestling.decoding.steps import (
    SENTENCE_EMBEDDING,
    Array,
    Arrays,
    Constraints,
    Decoder,
    Steps,
    Words,
    integers,
    remembering,
    with_first_scores,
)
from nestling.decoding.subwords import MAX_WORD_SUBWORDS, WORD_CHARACTERS, SpecialTokens, SubwordTokenizer
from nestling.decoding.template_choices import TemplateChooser
from nestling.decoding.windows import WINDOW_WORDS, Window, decode_windows, windows
from nestling.errors import OptionError, SettingsError, TextTooLongError, nearest
from nestling.outline import Outline, tree_of
from nestling.schema import Schema
from nestling.settings import Family, Settings
from nestling.tree import NO_INTENT, Label, Span, Tree, assemble, in_text_order, single_intents
from nestling.words import word_spans

_DECODERS: dict[Family, Callable[[Schema, Settings, SpecialTokens], Decoder]] = {
    "span": ChartDecoder,
    "rine": InsertionDecoder,
    "seq2seq": PointerDecoder,
}
_WEIGHT_OF_DRAWN_LISTS = 0.5
_NO_CONSTRAINTS = Constraints()
_NO_SCORES = integers([])


class Parse(NamedTuple):
    tree: Tree  # the root's confidence is the network's own, not yet calibrated
    ranking: list[tuple[str, float]]  # on request: the tree's intent first, then the likeliest
    embedding: Array | None = None
    intent_probability: float = 1.0  # of the likeliest, whatever the call allows


class Pipeline:
    """All of a model but its network. It holds no state between texts, so threads may share it."""

    def __init__(
        self,
        schema: Schema,
        settings: Settings,
        tokenizer: SubwordTokenizer,
        gazetteer: Gazetteer,
        speller: Speller | None = None,
    ) -> None:
        self.speller = speller or Speller()
        self._subwords_of = lru_cache(maxsize=2**15)(lambda word: tokenizer.cut(self.speller.corrected(word)))
        self.gazetteer = gazetteer
        self.schema = schema
        self.settings = settings
        self.tokenizer = tokenizer
        self.decoder = _DECODERS[settings.model](schema, settings, tokenizer.special_tokens)
        self.max_subwords = tokenizer.capacity - self.decoder.reserved_subwords
        if self.max_subwords < MAX_WORD_SUBWORDS:
            raise SettingsError(
                f"the encoder has too few positions for the {settings.model} model; choose another"
            )
        self.reads_any_length = schema.has_entities_alone
        self._most_words_cut = None if self.reads_any_length else self.decoder.max_words + 1
        marks = {name.casefold() for name in settings.scope.intents}
        self.marked_intents = frozenset(  # Rasa's `out_of_scope/other` is a kind of `out_of_scope`
            name for name in schema.intents if marks & {name.casefold(), name.casefold().partition("/")[0]}
        )
        self._chooser: ArgumentChooser | TemplateChooser | None = None
        self._intent_sets: IntentSets | None = None
        if schema.tools:  # a function may have any name, and no other intent gives a call
            self._chooser = ArgumentChooser(schema)
            self.marked_intents = frozenset(schema.intents) - {tool.name for tool in schema.tools}
        elif schema.combinations:
            self._intent_sets = IntentSets(schema)
        elif schema.choices or schema.closed_links:
            self._chooser = TemplateChooser(schema)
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
        spans = list(islice(word_spans(text), self._most_words_cut))
        words = list(map(self._subwords_of, [text[start:end][:WORD_CHARACTERS] for start, end in spans]))
        if not self.reads_any_length and not self.fits(words):
            raise TextTooLongError(
                f"the text is too long: this model reads up to {self.decoder.max_words} words and signs, "
                "and fewer if they are long or rare; split it into sentences"
            )
        return spans, words

    def fits(self, words: Words) -> bool:
        """Whether the network can read these words at once."""
        return (
            len(words) <= self.decoder.max_words and sum(self.tokenizer.lengths(words)) <= self.max_subwords
        )

    def windows(self, words: Words) -> list[Window]:
        if self.reads_any_length:
            return list(
                windows(list(self.tokenizer.lengths(words)), self.decoder.max_words, self.max_subwords)
            )
        return [Window(0, len(words), len(words))]

    def parse(
        self, text: str, options: ParseOptions = NO_OPTIONS, lists: Gazetteer | None = None
    ) -> Steps[Parse]:
        """`lists` are the call's own, made from `options.values`."""
        constraints = self._constraints(options)
        spans, words = self.cut(text)
        if not words:
            return Parse(assemble(text, NO_INTENT, (), confidence=1.0), [])
        if gazetteers := [own for own in (lists, self.gazetteer) if own]:
            constraints = constraints._replace(hints=self._hints(text, spans, gazetteers))
        if self.reads_any_length:
            steps = decode_windows(self.decoder, words, self.windows(words), constraints.hints)
            outline, scores = yield from with_first_scores(steps)
            return Parse(tree_of(outline, text, spans), [], scores[SENTENCE_EMBEDDING])

        def finished(outline: Outline) -> Tree:
            if self._chooser and (self.schema.choices or self.schema.closed_links):
                texts = [text[spans[node.start][0] : spans[node.end - 1][1]] for node in outline.nodes]
                outline = self._chooser.choose(
                    outline, words, scores.get("choices", _NO_SCORES), texts, gazetteers
                )
            return tree_of(outline, text, spans)

        memory: dict[Hashable, Arrays] = {}
        steps = self.decoder.decode(words, constraints)
        outline, scores = yield from with_first_scores(
            remembering(steps, memory) if options.alternatives else steps
        )
        if self._intent_sets:
            tree, ranking = self._intent_sets.choose(outline, words, scores["choices"], options, finished)
            return Parse(tree, ranking, scores[SENTENCE_EMBEDDING])
        tree, labels, probabilities = finished(outline), self.schema.roots, outline.root_probabilities
        likeliest = max(probabilities or (1.0,))
        if not (options.with_ranking or options.alternatives):
            return Parse(tree, [], scores[SENTENCE_EMBEDDING], likeliest)
        ranked = sorted(
            constraints.roots or range(len(labels)),
            key=lambda root: (labels[root] != outline.root, -probabilities[root]),
        )
        for root in [root for root in ranked[1:] if labels[root] != NO_INTENT][: options.alternatives]:
            steps = self.decoder.decode(words, constraints._replace(roots=(root,)))
            other = finished((yield from remembering(steps, memory)))
            tree = replace(tree, alternatives=(*tree.alternatives, other))
        ranking = [(name, round(probabilities[root], 4)) for root in ranked if (name := labels[root].name)]
        return Parse(tree, ranking, scores[SENTENCE_EMBEDDING], likeliest)

    def _constraints(self, options: ParseOptions) -> Constraints:
        """The roots and functions that a call allows. Refuses options that the model cannot follow."""
        intents, schema = options.intents, self.schema
        if (intents is not None or options.alternatives) and not self.decoder.obeys_roots:
            raise OptionError(
                "this model's decoder chooses the intent last, so it cannot limit or rank intents"
            )
        if intents is None:
            return _NO_CONSTRAINTS
        known = schema.intents
        for name in intents:
            parts = single_intents(Label("intent", name)) if schema.combinations else [name]
            if not parts or not set(parts) <= set(known):
                hint = f"did you mean {nearest(name[:200], known)!r}?" if known else "it finds entities alone"
                raise OptionError(f"the model has no intent {name[:200]!r} at its root; {hint}")
        if schema.combinations:
            return _NO_CONSTRAINTS
        banned = [label for label in schema.inner if label.kind == "intent" and label.name not in intents]
        names = {*intents, None} if schema.tools else set(intents)  # several calls stand under no intent
        roots = tuple(index for index, root in enumerate(schema.roots) if root.name in names)
        return Constraints(roots, banned=tuple(banned) if schema.tools else ())

    def _hints(
        self, text: str, spans: list[tuple[int, int]], gazetteers: Sequence[Gazetteer]
    ) -> tuple[Span, ...]:
        # Templates have already taught the network their own lists.
        of_own = _WEIGHT_OF_DRAWN_LISTS if self.schema.closed_links else 1.0
        weights = {
            match: of_own if own is self.gazetteer else 1.0
            for own in reversed(gazetteers)
            for match in own.matches(text, spans)
        }
        return in_text_order(
            Span(label, start, end, weight)
            for (name, start, end), weight in weights.items()
            for label in self.slots_named.get(name, ())
        )
