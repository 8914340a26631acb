"""A student that learns its teacher's scores, on texts that are drawn afresh."""

import json
import shutil
from copy import deepcopy
from dataclasses import replace

import pytest
import tiny
import torch
from safetensors.torch import load_file

import nestling
from nestling.training.loop.muon import Muon
from nestling.training.progress import Reporter

GOLD = tiny.trees(tiny.ASSISTANT)
SOFT = {"augmented_texts": 400, "soft_targets": True}


def manifest(folder):
    return json.loads((folder / "nestling.json").read_text())


def weights(folder):
    return load_file(next(folder.glob("*.safetensors")))


@pytest.fixture
def taught(model, encoder, tmp_path):
    def taught(name, updates, examples=GOLD, distillation=SOFT, **given):
        training = {"updates": updates, "batch_size": 32, "muon": True}
        config = tiny.small(distillation=distillation, training=training)
        given = {"teacher": model, "encoder": encoder(), "dev": GOLD} | given
        return nestling.train(examples, output=tmp_path / name, config=config, **given)

    return taught


def test_a_student_learns_its_teachers_trees_and_not_its_examples_labels(taught, model, tmp_path, caplog):
    other = {"GO": "EVENT", "EVENT": "HELLO", "HELLO": "GO"}
    student = taught("student", 300, [*GOLD, *(replace(tree, label=other[tree.label]) for tree in GOLD * 2)])
    assert [student.parse(tree.text) for tree in GOLD] == GOLD
    texts, teacher = (
        [f"{tree.text} {last}" for tree in GOLD for last in ("today", "rome")],
        nestling.load(model),
    )
    assert sum(student.parse(text) == teacher.parse(text) for text in texts) >= 0.7 * len(texts)
    assert "gets this example wrong (20 of 30 in all)" in caplog.text
    assert weights(tmp_path / "student").keys() == weights(model).keys()
    assert manifest(tmp_path / "student")["training"]["dev_source"].startswith("known to the teacher")


def test_a_stopped_student_resumes_to_the_same_weights(taught, tmp_path, monkeypatch, capsys):
    updated = Reporter.updated

    def stop_halfway(reporter, position, *rest):
        if position == 11:
            raise KeyboardInterrupt
        updated(reporter, position, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("nestling.training.loop.checkpoint.Checkpoint.is_due", lambda _: True)
        patch.setattr(Reporter, "updated", stop_halfway)
        taught("stopped", 20)
    taught("stopped", 20, resume=True)
    assert "Resuming after update 10" in capsys.readouterr().err
    taught("unbroken", 20)
    resumed, unbroken = weights(tmp_path / "stopped"), weights(tmp_path / "unbroken")
    assert all(resumed[name].equal(weight) for name, weight in unbroken.items())


@pytest.mark.parametrize("obstacle", ["cuts words", "lacks its file", "has no score"])
def test_a_teacher_that_cannot_be_imitated_labels_texts(
    obstacle, taught, model, encoder, tmp_path, capsys, caplog
):
    teacher = shutil.copytree(model, tmp_path / "teacher")
    if obstacle == "lacks its file":
        next(teacher.glob("*.safetensors")).unlink()
    new_chain = tiny.trees(["[IN:GO to [SL:TIME [IN:EVENT dinner ] ] ]"]) * (obstacle == "has no score")
    own = encoder("roberta" if obstacle == "cuts words" else "bert")
    taught("student", 1, GOLD + new_chain, teacher=teacher, encoder=own)
    assert "augmented copies of the examples" in capsys.readouterr().err
    assert f"since the teacher {obstacle}" in caplog.text


def test_muon_takes_the_steps_of_torchs_own():
    torch.manual_seed(0)
    ours = [torch.nn.Parameter(torch.zeros(shape)) for shape in ((8, 24), (24, 8), (8, 24))]
    theirs = deepcopy(ours)
    optimisers = (
        Muon([{"params": ours, "lr": 0.1}], 0.5, torch.autocast("cpu", enabled=False)),
        torch.optim.Muon(theirs, 0.1, 0.5, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        for own, other in zip(ours, theirs, strict=True):
            own.grad = other.grad = torch.randn(own.shape)
        for optimiser in optimisers:
            optimiser.step()
    assert all((own - other).norm() < 0.05 * other.norm() for own, other in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("model_type", ["bert", "distilbert"])
def test_a_shallow_encoder_gets_more_layers_and_keeps_them(model_type, taught, encoder, tmp_path):
    taught("student", 1, distillation=SOFT | {"least_layers": 3}, encoder=encoder(model_type))
    nestling.train(GOLD, output=tmp_path / "later", init=tmp_path / "student", epochs=1)
    for folder in ("student", "later"):
        layers = {name.split("layer.")[1][0] for name in weights(tmp_path / folder) if "layer." in name}
        assert layers == {"0", "1", "2"}


def test_with_no_teacher_given_one_learns_all_the_examples_first(encoder, tmp_path, capsys):
    examples = tiny.trees(
        line.replace(" ", f" {first} ", 1) for line in tiny.ASSISTANT for first in "abcdefgh"
    )
    config = tiny.small(encoder=str(encoder()), distillation=SOFT, training={"updates": 10})
    nestling.train(examples, output=tmp_path / "student", config=config, unlabelled=["drive to rome today"])
    said = capsys.readouterr().err
    assert said.count("held-out examples too") == 2 and "augmented copies" not in said
