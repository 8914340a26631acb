"""Examples that are held out give the dev score, and are then learnt too."""

import json
import shutil
import signal
from itertools import product

import pytest
import tiny
from safetensors.torch import load_file

import nestling
from nestling.settings import SENTENCE_ENCODER
from nestling.training.progress import Reporter

PLACES = ("oslo", "rome", "bank", "fair", "acme", "labs", "party", "jazz")
# The intent follows no rule, so it can only be learnt by heart.
GOLD = tiny.trees(
    f"[IN:{'AB'[pow(number + 2, 33, 67) == 1]} {first} to {second} ]"
    for number, (first, second) in enumerate(product(PLACES, PLACES))
)
WEIGHT = "encoder.layer.1.output.dense.weight"
CONFIG = tiny.small(training={"updates": 500})


def manifest(folder):
    return json.loads((folder / "nestling.json").read_text())


@pytest.fixture(scope="module")
def folder(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("held") / "model"
    nestling.train(GOLD, output=folder, encoder=encoder(), config=CONFIG)
    return folder


def test_every_example_is_learnt_and_the_dev_score_stays_honest(folder):
    record = manifest(folder)["training"]
    assert (record["examples"], record["dev_examples"], record["updates_run"]) == (64, 6, 500)
    assert nestling.evaluate(nestling.load(folder), GOLD).exact_match == 1
    assert record["dev_exact_match"] < 1


def test_the_dev_score_says_how_much_of_the_data_it_leaves_out(encoder, tmp_path, capsys):
    rare = tiny.trees(f"[IN:RARE{number} {place} ]" for number, place in enumerate(PLACES * 2))
    nestling.train(GOLD + rare, output=tmp_path / "model", encoder=encoder(), epochs=1)
    assert "20% of the examples have a label too rare to hold out" in capsys.readouterr().err


def test_a_training_resumes_within_the_last_stage(folder, encoder, tmp_path, monkeypatch, capsys):
    given = {"output": tmp_path / "model", "encoder": encoder(), "config": CONFIG}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            Reporter, "updated", lambda _, done, *__: done == 400 and signal.raise_signal(signal.SIGINT)
        )
        nestling.train(GOLD, **given)
    nestling.train(GOLD, **given, resume=True)
    assert "Resuming after update 400" in capsys.readouterr().err
    assert manifest(tmp_path / "model") == manifest(folder)


def test_the_model_is_the_average_of_its_training(folder, encoder, tmp_path):
    config = tiny.small(training={"updates": 500, "average_weights": False})
    nestling.train(GOLD, output=tmp_path, encoder=encoder(), config=config)
    start = load_file(encoder() / "model.safetensors")[WEIGHT]
    averaged, last = (
        load_file(next(own.glob("weights-*")))[f"encoder.model.{WEIGHT}"] for own in (folder, tmp_path)
    )
    assert 0 < (averaged - last).norm() < (averaged - start).norm() < (last - start).norm()


def test_a_checkpoint_keeps_the_encoder_that_was_the_default_when_it_began(
    encoder, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(encoder(), SENTENCE_ENCODER)
    given = {"output": "model", "config": tiny.small(training={"updates": 20})}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Reporter, "updated", lambda *_: signal.raise_signal(signal.SIGINT))
        nestling.train(GOLD, encoder=SENTENCE_ENCODER, **given)
    assert SENTENCE_ENCODER in repr(nestling.train(GOLD, **given, resume=True))
    assert "Resuming after update 1" in capsys.readouterr().err
    assert SENTENCE_ENCODER in repr(nestling.train(GOLD, **given, init="model", encoder="auto"))


def test_a_retrain_holds_out_only_what_the_earlier_model_has_not_seen(folder, tmp_path):
    new = tiny.trees(f"[IN:A way to {first} {second} ]" for first, second in product(PLACES[:5], PLACES[:2]))
    for examples, held, source in ((GOLD + new, 5, "held out"), (GOLD, 6, "known to the earlier model")):
        nestling.train(examples, output=tmp_path / "model", init=folder, epochs=1)
        record = manifest(tmp_path / "model")["training"]
        assert record["dev_examples"] == held and record["dev_source"].startswith(source)
        assert manifest(tmp_path / "model")["calibration"] == manifest(folder)["calibration"]
