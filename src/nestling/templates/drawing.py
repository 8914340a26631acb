"""Drawing trees from templates, by a random walk: the sentences of one template can run to billions."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from nestling.templates.grammar import (
    MULTIPLIER,
    Expression,
    Group,
    NumberRange,
    Slot,
    Template,
    Value,
    multiplied,
    slots_of,
)
from nestling.templates.stand_ins import everyday_words
from nestling.tree import Label, Span, Tree, assemble
from nestling.words import has_words

_LEAST_SAMPLE, _SAMPLE_FOR_EACH_TEMPLATE, _LARGEST_SAMPLE = 600, 4, 5000
_TRIES, _TRIES_FOR_A_SLOT = 20, 200
_SKIP_WORD_SHARE, _SPELT_OUT_SHARE, _FRACTION_SHARE = 0.15, 0.35, 0.2
_LOW_NUMBER_SHARE, _LOW_NUMBERS = 0.4, 12  # people say the first few of a range far more often than the rest
_WILDCARD_LENGTHS = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
_COINED_SHARE = 0.15  # of a wildcard's words, which stand for names that no vocabulary has
_QUOTED_SHARE = 0.12  # of wildcards, which hold another request, as in "{command} in five minutes"


@dataclass
class _Sentence:
    text: str = ""
    spans: list[Span] = field(default_factory=list)

    def add(self, words: str) -> None:
        """Brackets leave spaces side by side, which become one."""
        if words[:1].isspace() and self.text[-1:].strip():
            self.text += " "
        if inner := " ".join(words.split()):
            self.text += inner + " " * words[-1].isspace()


class Drawer:
    """`words` are what wildcards are filled with, beside a few hundred everyday ones."""

    def __init__(self, templates: Iterable[Template], rng: random.Random, words: Sequence[str] = ()) -> None:
        self._rng, self._words = rng, words
        self._templates = list(templates)
        self._of_intent: dict[str, list[Template]] = defaultdict(list)
        for template in self._templates:
            self._of_intent[template.intent].append(template)

    def even_over_intents(self) -> Iterator[Template]:
        """Each intent in turn, and within it each template, without end."""
        turns = [self._in_turn(templates) for templates in self._of_intent.values()]
        while True:
            yield from map(next, turns)

    def even_over_templates(self) -> Iterator[Template]:
        return self._in_turn(self._templates)

    def _in_turn(self, templates: Sequence[Template]) -> Iterator[Template]:
        while True:
            yield from self._rng.sample(templates, len(templates))

    def sample(self) -> dict[Template, list[Tree]]:
        """Sentences to look at: even over intents, with every template and slot, and with no repeats."""
        size = min(_LARGEST_SAMPLE, max(_LEAST_SAMPLE, _SAMPLE_FOR_EACH_TEMPLATE * len(self._templates)))
        trees: dict[Template, dict[str, Tree]] = {template: {} for template in self._templates}

        def add(template: Template) -> None:
            for _ in range(3):
                if (tree := self.draw(template)) and tree.text not in trees[template]:
                    trees[template][tree.text] = tree
                    return

        for template, _ in zip(self.even_over_intents(), range(size), strict=False):
            add(template)
        seen = {
            (own.label, slot.label)
            for found in trees.values()
            for own in found.values()
            for slot in own.walk()
        }
        for template, own in trees.items():
            wanted = {(template.intent, slot.name) for slot in slots_of([template])}
            for _ in range(_TRIES_FOR_A_SLOT):
                if (own and wanted <= seen) or not (tree := self.draw(template)):
                    break
                links = {(tree.label, slot.label) for slot in tree.walk()}
                if not own or not links <= seen:
                    own[tree.text] = tree
                    seen |= links
        return {template: list(own.values()) for template, own in trees.items()}

    def draw(self, template: Template) -> Tree | None:
        """None for a template that gives no words."""
        for _ in range(_TRIES):
            if has_words((sentence := self._sentence(template)).text):
                label, said = Label("intent", template.intent), {span.label.name for span in sentence.spans}
                fixed = {name: value for name, value in template.fixed_slots.items() if name not in said}
                return assemble(sentence.text.rstrip(), label, sentence.spans, choices=fixed)
        return None

    def _sentence(self, template: Template) -> _Sentence:
        sentence, rng = _Sentence(), self._rng
        skips = template.skip_words and rng.random() < _SKIP_WORD_SHARE
        skipped, comes_first = rng.choice(template.skip_words) if skips else "", rng.random() < 0.7
        sentence.add(f"{skipped} " * comes_first)
        before = sentence.text
        self._walk(template.expression, sentence, template)
        if sentence.text == before:
            return _Sentence()
        sentence.add(f" {skipped}" * (not comes_first))
        return sentence

    def _walk(self, part: Expression, sentence: _Sentence, template: Template | None) -> None:
        """With no template, this is a sentence inside a wildcard."""
        if isinstance(part, str):
            sentence.add(part)
        elif isinstance(part, Slot):
            self._fill(part, sentence, template)
        else:
            assert isinstance(part, Group)
            if part.kind == "alternatives":
                items: Sequence[Expression] = [self._rng.choice(part.items)]
            else:
                items = (
                    part.items if part.kind == "sequence" else self._rng.sample(part.items, len(part.items))
                )
            for item in items:
                self._walk(item, sentence, template)

    def _fill(self, slot: Slot, sentence: _Sentence, template: Template | None) -> None:
        filler, rng, start, index = slot.filler, self._rng, len(sentence.text), len(sentence.spans)
        value: Value | None = None
        choices = {}
        if filler.entries and (not (filler.numbers or filler.built_in) or rng.random() < 0.5):
            entry = rng.choice(filler.entries)
            self._walk(entry.said, sentence, template)
            value = entry.value
        elif numbers := filler.numbers:
            said, value = self._number(numbers, template.language if template else "en")
            sentence.add(said)
            choices = {MULTIPLIER: numbers.multiplier} if numbers.multiplier != 1 else {}
        elif slot.stand_in is not None:
            self._walk(slot.stand_in, sentence, template)
        else:
            sentence.add(self._any_words(template))
        words = sentence.text[start:]
        if slot.name is not None and has_words(words):
            start, end = start + len(words) - len(words.lstrip()), start + len(words.rstrip())
            sentence.spans.insert(index, Span(Label("slot", slot.name), start, end, None, value, choices))

    def _number(self, numbers: NumberRange, language: str) -> tuple[str, Value]:
        rng, whole = self._rng, numbers.numbers
        number: float = rng.choice(whole[:_LOW_NUMBERS] if rng.random() < _LOW_NUMBER_SHARE else whole)
        if numbers.fractions and rng.random() < _FRACTION_SHARE:
            number = round(number + rng.choice(numbers.fractions), 1)
        is_spelt = numbers.in_words and (not numbers.in_digits or rng.random() < _SPELT_OUT_SHARE)
        said = str(number)
        if is_spelt and (speller := _speller(numbers.language or language)):
            said = speller.format_number(number).text.replace("-", rng.choice("- "))
        return said, multiplied(number, numbers.multiplier)

    def _any_words(self, template: Template | None) -> str:
        rng = self._rng
        if template and rng.random() < _QUOTED_SHARE:
            other, quoted = rng.choice(rng.choice(list(self._of_intent.values()))), _Sentence()
            self._walk(other.expression, quoted, None)
            is_short = len(quoted.text.split()) <= 6
            if other.intent != template.intent and is_short and has_words(quoted.text):
                return quoted.text.strip()
        return " ".join(self._any_word() for _ in range(rng.choice(_WILDCARD_LENGTHS)))

    def _any_word(self) -> str:
        rng = self._rng
        if self._words and rng.random() < _COINED_SHARE:
            return rng.choice(self._words)[:4] + rng.choice(self._words)[-4:]
        return rng.choice(rng.choice([everyday_words(), self._words or everyday_words()]))


@cache
def _speller(language: str) -> Any:
    """None for a language whose number words are not known."""
    from unicode_rbnf import RbnfEngine

    code = language.replace("_", "-").partition("-")[0].lower()
    return RbnfEngine.for_language(code) if code in RbnfEngine.get_supported_languages() else None
