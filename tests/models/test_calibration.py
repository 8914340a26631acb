"""Calibrated confidence, and texts that are out of scope."""

import json
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import tiny

import nestling
from nestling.dataset import Example, Place
from nestling.runtime.parser import model_of
from nestling.scoring import score
from nestling.training.calibration.assessment import fit_calibration, fit_scope

OUT_OF_SCOPE = ["qzx vkj wpf", "zzz zzz zzz zzz", "bmw xkcd"]


def requests(places, times):
    verbs = ("drive to", "way to", "way to the", "any way to")
    return [
        f"[IN:GO {verb} [SL:PLACE {place} ] [SL:TIME {time} ] ]"
        for verb, place, time in product(verbs, places, times)
    ]


@pytest.fixture(scope="module")
def trained(encoder, tmp_path_factory):
    lines = requests(("oslo", "rome", "bank", "fair", "acme", "labs"), ("today", "tonight", "morning"))
    random.Random(0).shuffle(lines)
    marked = ["[IN:none he likes jazz ]", "[IN:none she is cold ]"]
    folder = tmp_path_factory.mktemp("trust") / "model"
    dev, config = tiny.trees(lines[50:]), tiny.small(training={"updates": 60})
    nestling.train(tiny.trees(lines[:50] + marked), dev=dev, output=folder, encoder=encoder(), config=config)
    return folder, dev


def test_a_stray_text_is_out_of_scope_and_keeps_its_best_guess(trained):
    folder, dev = trained
    parser = nestling.load(folder)
    assert nestling.evaluate(parser, dev).out_of_scope <= 2
    for tree in parser.parse_many(OUT_OF_SCOPE):
        assert tree.to_dict()["out_of_scope"] is True and tree.label is not None
    assert "out_of_scope" not in parser.parse("").to_dict()


def test_a_stray_is_pointed_out_where_the_form_cannot_mark_it(trained, run):
    status, _, said = run("parse", trained[0], "zzz qqq xxx", "--to", "rasa", "--turn-away", 0.9)
    assert status == 0 and "seems out of scope" in said


def test_the_share_turned_away_can_be_changed(trained, run):
    folder, dev = trained
    assert nestling.evaluate(nestling.load(folder, turn_away=0.9), dev).out_of_scope > len(dev) / 2
    _, printed, _ = run("parse", folder, OUT_OF_SCOPE[0], "--intents", "GO", "--turn-away", 0)
    assert "out_of_scope" not in json.loads(printed)
    assert "out of scope" in run("parse", folder, OUT_OF_SCOPE[0], "--to", "tree")[1]
    with pytest.raises(nestling.OptionError, match="from 0 to below 1"):
        nestling.load(folder, turn_away=2)


def test_few_training_texts_show_how_far_new_ones_will_fall(trained):
    rng, sizes = np.random.default_rng(0), np.linspace(0.1, 1, 128) ** 3

    asked, twins = [], [Example(tree, Place("text")) for tree in tiny.trees(["[IN:GO GO 7 ]"])]

    def embed_texts(texts):
        asked.append(len(texts))
        return rng.normal(size=(len(texts), 128)) * sizes * rng.lognormal(0, 0.2, (len(texts), 1))

    examples = [Example(tree, Place("text")) for tree in tiny.trees(f"[IN:GO go {n} ]" for n in range(150))]
    scope = fit_scope(model_of(nestling.load(trained[0])).pipeline, embed_texts, examples + twins)
    assert asked[0] == 150
    distances = np.array([scope.distance(embedding) for embedding in embed_texts(range(2000))])
    assert 0.01 < np.mean(distances > scope.threshold(0.02)) < 0.04


def test_what_the_user_marked_is_out_of_scope_at_any_threshold(trained):
    tree = nestling.load(trained[0], turn_away=0).parse("he likes jazz")
    assert (tree.label, tree.out_of_scope) == ("none", True)


def test_confidence_follows_how_often_the_model_is_right_on_dev_data(trained, encoder, tmp_path, capsys):
    gold = tiny.trees(requests(("oslo", "rome"), ("today",)))
    wrong = [
        replace(tree, children=()) for tree in tiny.trees(requests(("oslo", "rome"), ("today ?", "today .")))
    ]
    config = tiny.small(training={"updates": 40})
    parser = nestling.train(gold, dev=wrong, output=tmp_path / "model", encoder=encoder(), config=config)
    assert "Confidence and out-of-scope answers are rough" in capsys.readouterr().err
    assert all(parser.parse(tree.text).confidence < 0.4 for tree in wrong)
    assert nestling.load(trained[0]).parse(gold[0].text).confidence > 0.9


def test_calibration_recovers_the_true_line():
    rng = np.random.default_rng(0)
    odds = rng.normal(3, 4, 20_000).clip(-12, 12)
    right = rng.random(len(odds)) < 1 / (1 + np.exp(1 - 0.3 * odds))
    fitted = fit_calibration(1 / (1 + np.exp(-odds)), right)
    assert (fitted.slope, fitted.shift) == pytest.approx((0.3, -1), abs=0.04)


@pytest.mark.parametrize("right", [[], [1] * 5, [0] * 5, [1, 1, 0, 0, 0]])
def test_a_few_dev_examples_leave_confidence_rising_and_short_of_certainty(right):
    fitted = fit_calibration([0.2, 0.5, 0.9, 0.99, 1][: len(right)], right)
    assert 0 < fitted(0.5) < fitted(0.99) < 0.99


@pytest.mark.parametrize("sharpness", [None, 4, 12])
def test_on_any_small_dev_set_confidence_reaches_down_to_nothing(sharpness):
    rng = np.random.default_rng(0)
    for _ in range(50):
        fitted = fit_calibration(rng.beta(2, 0.3, 20), rng.random(20) < rng.random(), sharpness)
        assert fitted(0) == 0 and fitted(0.03) < 0.1 and fitted(0.5) < fitted(0.999)


def test_a_forced_wrong_intent_is_doubted_and_alternatives_leave_room_for_each_other(model):
    parser = nestling.load(model)
    for text in ("good morning", "drive to oslo today", "any party", "the", "rome jazz hi"):
        tree = parser.parse(text, alternatives=5)
        assert sum(own.confidence for own in (tree, *tree.alternatives)) <= 1 + 1e-9
    assert parser.parse("drive to oslo today", intents=["HELLO"]).confidence < 0.1


def test_scores_show_what_each_threshold_answers():
    right, wrong = tiny.trees(["[IN:A hi ]", "[IN:B hi ]"])
    guesses = [(right, 1.0), (right, 0.9), (wrong, 0.7), (right, 0.74), (wrong, 0.1)]
    predictions = [*(replace(tree, confidence=confidence) for tree, confidence in guesses), None]
    figures = score([Example(right, Place("gold"))] * 6, predictions).to_dict()
    assert figures["calibration_error"] == pytest.approx((0.1 + 0.44 + 0.1) / 5)
    assert [tuple(row.values()) for row in figures["thresholds"]] == [
        (0, 5 / 6, 3 / 5),
        (0.5, 4 / 6, 3 / 4),
        (0.7, 4 / 6, 3 / 4),
        (0.8, 2 / 6, 1),
        (0.9, 2 / 6, 1),
    ]
