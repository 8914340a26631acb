"""A student that learns its teacher's scores, on texts that are drawn afresh."""

import json
import shutil
from dataclasses import replace

import pytest
import tiny
from safetensors.torch import load_file

import nestling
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


def test_a_student_learns_its_teachers_trees_and_not_its_examples_labels(taught, model, tmp_path):
    other = {"GO": "EVENT", "EVENT": "HELLO", "HELLO": "GO"}
    student = taught("student", 300, [*GOLD, *(replace(tree, label=other[tree.label]) for tree in GOLD * 2)])
    assert [student.parse(tree.text) for tree in GOLD] == GOLD
    texts, teacher = (
        [f"{tree.text} {last}" for tree in GOLD for last in ("today", "rome")],
        nestling.load(model),
    )
    assert sum(student.parse(text) == teacher.parse(text) for text in texts) >= 0.7 * len(texts)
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


@pytest.mark.parametrize("obstacle", ["other subwords", "no weights"])
def test_a_teacher_that_cannot_be_imitated_labels_texts(obstacle, taught, model, encoder, tmp_path, capsys):
    teacher = shutil.copytree(model, tmp_path / "teacher")
    if obstacle == "no weights":
        next(teacher.glob("*.safetensors")).unlink()
    taught("student", 1, teacher=teacher, encoder=encoder("bert" if obstacle == "no weights" else "roberta"))
    assert "augmented copies of the examples" in capsys.readouterr().err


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
