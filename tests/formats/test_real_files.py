"""Public data, as its makers and their tools wrote it."""

import json

import pytest
from formats.checks import lines_of, refusal

from nestling.formats import read, read_predictions


@pytest.mark.parametrize(
    ("name", "texts", "not_whole"),
    [
        ("topv2/low_resource_splits/reminder_train_25spis.tsv", 493, 2),
        ("topv2/low_resource_splits/weather_train_25spis.tsv", 176, 0),
        ("mtop/test.jsonl", 1000, 0),
        ("snips/dev", 700, 0),
        ("genia/dev.jsonlines", 1765, 0),
        ("germeval2014/germ.test.iob2", 5100, 2),
        ("formats/rasa", 1707, 0),
        ("formats/snips", 29, 0),
        ("formats/luis/Pizza_v4.json", 99, 0),
        ("formats/clu/HomeAutomationDemo.json", 491, 0),
        ("formats/dialogflow", 28, 0),
        ("formats/wit", 5, 0),
        ("formats/snips-yaml", 15, 0),
        ("formats/doccano", 457, 0),
        ("formats/label-studio", 1, 0),
        ("formats/prodigy", 20, 0),
        ("formats/slurp", 200, 0),
        ("nlupp/hotels", 1009, 0),
    ],
)
def test_every_text_is_read(shared, name, texts, not_whole):
    dataset = read(shared / "data" / name)
    assert (len(dataset), sum(not example.whole for example in dataset.examples)) == (texts, not_whole)


def test_luis_entities_are_all_kept_four_deep(shared):
    dataset = read(shared / "data/formats/luis/Pizza_v7.json")
    entities = sum(node.kind == "slot" for tree in dataset for node in tree.walk())
    assert (len(dataset), entities, max(tree.depth for tree in dataset) - 1) == (168, 1286, 4)
    assert lines_of(dataset, "patterns")


@pytest.mark.parametrize(
    ("name", "count"), [("lex/reminder", 47), ("lex/hotel", 4), ("alexa/travel_booking.json", 236)]
)
def test_every_sample_utterance_is_drawn_from(shared, name, count):
    dataset = read(shared / "data/formats" / name, language="en")
    assert len({example.template for example in dataset.examples}) == count


def test_a_models_guesses_are_not_labels(shared):
    assert "guesses" in refusal(shared / "data/formats/label-studio/official.tasks.json")


def test_predictions_agree_with_the_official_scorer(shared):
    official = json.loads((shared / "checks/top-official-scores.json").read_text())
    gold = read(shared / "checks/top-gold.tsv")
    predictions = read_predictions(shared / "checks/top-predictions.txt", gold)
    assert sum(tree is not None for tree in predictions) == round(1000 * official["tree_validity"])
    assert (
        sum(tree == wanted for tree, wanted in zip(predictions, gold, strict=True))
        == 1000 * official["exact_match"]
    )
