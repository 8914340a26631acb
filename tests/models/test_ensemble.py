import numpy as np
import pytest
import tiny
from safetensors.numpy import load_file

import nestling
from nestling.runtime.parser import model_of

GOLD = tiny.trees(tiny.ASSISTANT)
FROZEN = {"training": {"updates": 1, "learning_rate": 0, "head_learning_rate": 0}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("ensemble")
    nestling.train(GOLD, output=folder, encoder=encoder(), config=tiny.small(span={"ensemble": 3}))
    return folder


def root_scores(parser):
    model = model_of(parser)
    return model.graphs(next(model.pipeline.parse("drive to the jazz")))["roots"]


def test_each_member_learns_weights_of_its_own(folder):
    weights, name = (
        load_file(next(folder.glob("weights-*"))),
        "encoder.model.encoder.layer.1.output.dense.weight",
    )
    assert len({weights[prefix + name].tobytes() for prefix in ("", "peers.0.", "peers.1.")}) == 3


def test_a_new_model_starts_from_all_the_members_or_from_the_first(folder, tmp_path):
    whole = nestling.train(GOLD, output=tmp_path / "whole", init=folder, config=FROZEN)
    first = nestling.train(
        GOLD, output=tmp_path / "one", init=folder, config=FROZEN | {"span": {"ensemble": 1}}
    )
    wanted = root_scores(nestling.load(folder))
    assert np.allclose(root_scores(whole), wanted, atol=1e-4)
    assert not np.allclose(root_scores(first), wanted, atol=1e-2)
    assert list(first.parse_many([tree.text for tree in GOLD])) == GOLD


@pytest.mark.parametrize("kind", ["lstm", "bert"])
def test_an_ensemble_may_have_more_members_than_examples(kind, encoder, tmp_path):
    config = tiny.small(training={"updates": 3, "batch_size": 1}, span={"ensemble": 4})
    parser = nestling.train(
        GOLD[:2], output=tmp_path, encoder=kind if kind == "lstm" else encoder(), config=config
    )
    assert parser.parse("way to oslo").label == "GO"
