"""All that one training is given."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

from nestling.calls.tools import Tool
from nestling.choices import intent_group
from nestling.dataset import Example, Place, templates_of
from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.spelling import Speller
from nestling.errors import DataError
from nestling.outline import outline_of
from nestling.runtime.folder import read_manifest
from nestling.runtime.manifest import digest_of
from nestling.schema import Schema
from nestling.settings import LSTM, Settings
from nestling.training.data.samples import words_in
from nestling.training.data.splits import Split, split_data
from nestling.training.data.template_schema import with_template_choices
from nestling.training.loop.budget import Budget
from nestling.training.networks.base import Encoder
from nestling.training.networks.warm_start import WarmStart


@dataclass(frozen=True)
class Job:
    examples: Sequence[Example]
    dev: Sequence[Example] | None
    gazetteer: Gazetteer
    settings: Settings
    output: Path
    init: Path | None = None
    tools: tuple[Tool, ...] = ()
    messages: Mapping[Place, str] = field(default_factory=dict)  # unlabelled
    teacher: Path | None = None  # with none, one is trained where it is needed
    resume: bool = False
    student_split: Split | None = None  # for a teacher, which takes its student's dev data as its own
    keeps_combinations: bool = False  # of intents, as labels of their own, where a checkpoint began so
    budget: Budget = field(default_factory=Budget)

    @property
    def distils(self) -> bool:
        return bool(self.messages or self.settings.distillation.augmented_texts)

    @property
    def learns_trees(self) -> bool:
        """Whether it is the span model, on labelled trees and not on calls or templates."""
        return self.settings.model == "span" and not self.tools and not templates_of(self.examples)

    @cached_property
    def chooses_intents(self) -> bool:
        """Whether the intents that are joined by `+` are learnt one by one."""
        can_choose = self.settings.model == "span" and not self.tools and not self.keeps_combinations
        return can_choose and intent_group(each.tree.full_label for each in self.examples) is not None

    def split(self, warm_start: WarmStart | None) -> Split:
        seen = warm_start.seen if warm_start else set()
        return self.student_split or split_data(
            self.examples, self.dev, self.settings.seed, seen, self.chooses_intents
        )

    def pipeline(self, examples: Sequence[Example], encoder: Encoder) -> Pipeline:
        """With the labels of these examples."""
        outlines = [outline_of(each.tree) for each in examples]
        schema = (
            Schema.with_choices(outlines, self.tools)
            if self.tools or self.chooses_intents
            else Schema.learn(outlines)
        )
        if (templates := templates_of(examples)) and not self.tools and not self.chooses_intents:
            schema = with_template_choices(schema, templates, can_choose=self.settings.model == "span")
        if self.learns_trees and not self.chooses_intents and not schema.has_entities_alone:
            schema = schema.with_siblings(outlines)
        if len(schema.labels) == 1 and not schema.inner and not schema.choices:
            raise DataError("there is nothing to learn: the examples need two intents, or a slot")
        return Pipeline(
            schema, self.settings, encoder.tokenizer, self.gazetteer, self._speller(schema, encoder)
        )

    def _speller(self, schema: Schema, encoder: Encoder) -> Speller:
        # Among entities alone, an unknown word is mostly a name. The LSTM knows too few words to tell a typo.
        is_usual = not schema.has_entities_alone and self.settings.encoder != LSTM
        if not (is_usual if self.settings.correct_spelling is None else self.settings.correct_spelling):
            return Speller()
        listed = (word for key in self.gazetteer.wordings() for word in key.split())
        return Speller.learn(chain(words_in(self.examples), listed), encoder.tokenizer.whole_words())

    def digest(self) -> str:
        """Of all that the model learns from."""
        models = [model and read_manifest(model).files for model in (self.init, self.teacher)]
        examples = [_listed(self.examples), _listed(self.dev or ())]
        if self.tools:
            trees = [example.tree.to_dict() for example in self.examples]
            examples += [trees, [tool.to_dict() for tool in self.tools]]  # type: ignore[list-item]
        elif templates_of(self.examples):
            examples += [[example.tree.to_dict() for example in self.examples]]
        return digest_of([examples, asdict(self.gazetteer), list(self.messages.values()), models])


def _listed(examples: Sequence[Example]) -> list[object]:
    return [
        [example.tree.text, [(node.full_label, node.start, node.end) for node in example.tree.walk()]]
        for example in examples
    ]
