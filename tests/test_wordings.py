"""An enum's value is known in the ways that people say it, and training shows it in those."""

import random
from typing import Literal

import pytest
import tiny
from pydantic import BaseModel

import nestling
from nestling.decoding.pipeline import Pipeline
from nestling.outline import outline_of
from nestling.reading import with_tools
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.training.augmentation.arguments import ArgumentReplacer
from nestling.training.data.samples import samples_of
from nestling.training.networks.pretrained import PretrainedEncoder
from nestling.values.declared import learn_gazetteer


class Side(BaseModel):
    name: Literal["green_pea", "cherry", "light"]
    amount: Literal["extra"] | None = None


def order(dish: Literal["fish_pie", "tomato_soup"], sides: list[Side]): ...


def row(dish, *sides):
    return [{"name": "order", "arguments": {"dish": dish, "sides": list(sides)}}]


ROWS = {
    "a tomatosoupe with cherry": row("tomato_soup", {"name": "cherry"}),
    "one tomatosoupe with extra green pea": row("tomato_soup", {"name": "green_pea", "amount": "extra"}),
    "a fish pye with cherry by the lights": row("fish_pie", {"name": "cherry"}),
}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return with_tools(
        nestling.read(tiny.save_calls(tmp_path_factory.mktemp("rows") / "calls.jsonl", ROWS)), [order]
    )


@pytest.fixture(scope="module")
def gazetteer(dataset):
    return learn_gazetteer(dataset, dataset.examples, pytest.fail)


@pytest.mark.parametrize(
    ("label", "text", "value"),
    [
        ("name", "Cherries", "cherry"),
        ("name", "greenpeas", "green_pea"),
        ("dish", "fish pies", "fish_pie"),
        ("dish", "tomatosoupe", "tomato_soup"),
        ("dish", "tomatosoupes", "tomato_soup"),
        ("dish", "fish pye", None),  # one row may be a slip
        ("name", "lights", None),  # an example uses it in another sense
    ],
)
def test_a_value_is_listed_as_it_is_said(label, text, value, gazetteer):
    assert gazetteer.value(label, text) == value


def test_augmented_examples_shorten_names_and_keep_their_values_true(dataset, gazetteer, encoder):
    settings = Settings(encoder=str(encoder("roberta")))
    tokenizer = PretrainedEncoder.fetch(settings).tokenizer
    schema = Schema.with_choices([outline_of(tree) for tree in dataset], dataset.tools)
    pipeline = Pipeline(schema, settings, tokenizer, gazetteer)
    samples, rng = samples_of(dataset.examples, pipeline), random.Random(0)
    meanings = {"fish pye": "fish_pie", "fish": "fish_pie", "pies": "fish_pie", "green": "green_pea"}
    meanings |= {"peas": "green_pea"} | dict.fromkeys(("tomato", "soup", "soups"), "tomato_soup")
    meanings |= {key: value for own in gazetteer.listed.values() for key, value in own.items()}
    by_subwords = {tuple(map(tokenizer.encode, key.split())): key for key in meanings}
    replacer, said, sizes = ArgumentReplacer(samples, 0.6, pipeline), set(), set()
    for _ in range(300):
        words, outline = replacer.augment(samples[0], rng)
        sizes.add(len(outline.nodes))
        for node in (node for node in outline.nodes if node.label.name != "sides"):
            said.add(key := by_subwords[tuple(words[node.start : node.end])])
            assert node.value == meanings[key]
    assert {"soup", "cherries"} <= said and sizes == {3, 4}
