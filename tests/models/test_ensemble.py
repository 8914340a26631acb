import numpy as np
import pytest
import tiny

import nestling
from nestling.runtime.parser import model_of

GOLD = tiny.trees(tiny.ASSISTANT)
FROZEN = {"training": {"updates": 1, "learning_rate": 0, "head_learning_rate": 0}}


def with_second(folder, **changes):
    return tiny.small(span={"second_encoder": str(folder)}, **changes)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("ensemble")
    nestling.train(GOLD, output=folder, encoder=encoder(), config=with_second(encoder("roberta")))
    return folder


def root_scores(parser):
    model = model_of(parser)
    return model.graphs(next(model.pipeline.parse("drive to the jazz")))["roots"]


def test_the_second_encoder_reads_what_the_first_cannot(encoder, tmp_path):
    gold = tiny.trees(["[IN:LOUD go 🎉 ]", "[IN:QUIET go 🤫 ]"])  # one unknown token, to the first
    config = with_second(encoder("roberta"), augmentation={"word_masking": 0.1, "spoken_form": 1})
    parser = nestling.train(gold, output=tmp_path, encoder=encoder(), config=config)
    assert [parser.parse(tree.text) for tree in gold] == gold


def test_a_new_model_starts_from_both_networks_or_from_the_first(folder, tmp_path):
    whole = nestling.train(GOLD, output=tmp_path / "whole", init=folder, config=FROZEN)
    alone = FROZEN | {"span": {"second_encoder": ""}}
    first = nestling.train(GOLD, output=tmp_path / "one", init=folder, config=alone)
    wanted = root_scores(nestling.load(folder))
    assert np.allclose(root_scores(whole), wanted, atol=1e-4)
    assert not np.allclose(root_scores(first), wanted, atol=1e-2)
    assert list(first.parse_many([tree.text for tree in GOLD])) == GOLD


def test_another_second_encoder_cannot_start_from_it(folder, encoder, tmp_path):
    with pytest.raises(nestling.NestlingError, match="the earlier model's second encoder is"):
        nestling.train(GOLD, output=tmp_path, init=folder, config=with_second(encoder("distilbert")))


def test_a_text_must_fit_both_encoders(folder):
    with pytest.raises(nestling.TextTooLongError):
        nestling.load(folder).parse("🎉 " * 200)  # four subwords each, to the second


def test_a_long_text_of_entities_is_cut_for_both_encoders(encoder, tmp_path):
    config = with_second(encoder("roberta"), training={"updates": 3})
    parser = nestling.train(tiny.trees(tiny.ENTITIES), output=tmp_path, encoder=encoder(), config=config)
    assert parser.parse("🎉 " * 400).end == 800


def test_both_networks_learn_the_choices_of_calls(encoder, tmp_path):
    calls = tiny.save_calls(tmp_path / "calls.jsonl")
    config = with_second(encoder("roberta"), training={"updates": 300})
    parser = nestling.train(calls, tools=tiny.TOOLS, output=tmp_path / "m", encoder=encoder(), config=config)
    assert nestling.evaluate(parser, calls).exact_match == 1


@pytest.mark.parametrize(("first", "second"), [("lstm", "bert"), ("bert", "mpnet"), ("mpnet", "bert")])
def test_encoders_of_any_kind_go_together(first, second, encoder, tmp_path):
    config = with_second(encoder(second))
    parser = nestling.train(
        GOLD, output=tmp_path, encoder=first if first == "lstm" else encoder(first), config=config
    )
    assert list(parser.parse_many([tree.text for tree in GOLD])) == GOLD


def test_another_family_takes_the_second_encoder_in_place_of_the_default(encoder, tmp_path):
    config = with_second(encoder("roberta"), model="rine", training={"updates": 1})
    assert f"rine on {encoder('roberta')}, " in repr(nestling.train(GOLD, output=tmp_path, config=config))
