"""Learning from more than the user's examples: an earlier model, and a teacher."""

import json
import shutil
from dataclasses import replace

import pytest
import tiny

import nestling
from nestling.training.progress import Reporter

GOLD = tiny.trees(tiny.ASSISTANT)
# Their labels sort before the others, so every row moves.
NEW_LABELS = tiny.trees(["[IN:AA ask [SL:AA zebra ] ]", "[IN:AB [SL:AB [SL:AA quux ] ] ]"])
STANDING_STILL = {"updates": 1, "learning_rate": 0, "head_learning_rate": 0}


def record(folder):
    return json.loads((folder / "nestling.json").read_text())["training"]


@pytest.mark.parametrize(
    "changes",
    [
        {"span": {"edges": True}},
        {"encoder": "lstm", "training": {"learning_rate": 2e-2, "head_learning_rate": 2e-2}},
        {"model": "rine"},
        {"model": "seq2seq"},
    ],
    ids=["edges", "lstm", "rine", "seq2seq"],
)
def test_what_a_model_knows_survives_new_labels_and_words(changes, encoder, tmp_path):
    own_encoder, folder = shutil.copytree(encoder(), tmp_path / "encoder"), tmp_path / "model"
    nestling.train(GOLD, output=folder, config=tiny.small(**{"encoder": str(own_encoder), **changes}))
    shutil.rmtree(own_encoder)
    parser = nestling.train(
        GOLD + NEW_LABELS, output=folder, init=folder, config={"training": STANDING_STILL}
    )
    assert [parser.parse(tree.text) for tree in GOLD] == GOLD
    assert parser.parse("ask", intents=["AA"]).label == "AA"


def test_another_family_learns_other_labels_from_an_earlier_model(model, tmp_path):
    gold = tiny.trees(tiny.ENTITIES)
    config = {section: tiny.SMALL[section] for section in ("training", "augmentation")}
    parser = nestling.train(gold, output=tmp_path / "model", init=model, model="rine", config=config)
    assert [parser.parse(tree.text) for tree in gold] == gold


def test_an_earlier_model_that_cannot_serve_is_refused(model, tmp_path):
    with pytest.raises(nestling.SettingsError, match="so lstm cannot start from it"):
        nestling.train(GOLD, output=tmp_path / "new", init=model, encoder="lstm")
    deployed = shutil.copytree(model, tmp_path / "deployed")
    next(deployed.glob("weights-*")).unlink()
    with pytest.raises(nestling.ModelError, match="deployed without weights-"):
        nestling.train(GOLD, output=tmp_path / "new", init=deployed)
    assert [path.name for path in tmp_path.iterdir()] == ["deployed"]


def test_a_student_learns_from_its_teacher_what_no_example_shows(model, run, encoder, tmp_path):
    own, taught = [0, 1, 5], [2, 3, 4, 6, 7]
    (tmp_path / "own.txt").write_text("\n".join(tiny.ASSISTANT[index] for index in own))
    messages = [*(tree.text for tree in GOLD), "", "DRIVE to  dinner", "hi " * 300]
    (tmp_path / "log.txt").write_text("\r\n".join(messages), "utf-8-sig")
    (tmp_path / "small.toml").write_text(
        "[training]\nupdates = 160\nrate = 5e-3\npatience = 99\nswap = 0\nhide = 0"
    )
    status, _, said = run(
        *("train", tmp_path / "own.txt", "-o", tmp_path / "student", "--encoder", encoder()),
        *("--config", tmp_path / "small.toml", "--teacher", model, "--unlabeled", tmp_path / "log.txt"),
    )
    assert status == 0
    assert "log.txt:9: an unlabelled text is left out, since the teacher gave it a label that no" in said
    assert "log.txt:13: an unlabelled text is left out, since it is too long" in said
    assert (record(tmp_path / "student")["examples"], record(tmp_path / "student")["taught_examples"]) == (
        3,
        5,
    )
    parser = nestling.load(tmp_path / "student")
    assert all(parser.parse(GOLD[index].text) == GOLD[index] for index in own + taught)


def test_with_no_teacher_a_model_teaches_itself_and_resumes_past_that(encoder, tmp_path, monkeypatch, capsys):
    config = tiny.small(encoder=str(encoder()), training={"updates": 20})
    given = {"output": tmp_path / "model", "unlabelled": ["drive to rome", "any jazz"], "config": config}

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Reporter, "advance", interrupt)
        nestling.train(GOLD, **given)
    assert "a first model is trained" in capsys.readouterr().err
    nestling.train(GOLD, **given, resume=True)
    assert "a first model is trained" not in capsys.readouterr().err
    assert record(tmp_path / "model")["taught_examples"] == 2
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "lstm"])
def test_on_augmented_texts_of_its_examples_a_student_follows_its_teacher(
    model_type, model, encoder, tmp_path
):
    other = {"GO": "EVENT", "EVENT": "GO", "HELLO": "HELLO"}
    contrary = [replace(tree, label=other[tree.label]) for tree in GOLD]
    training = {"updates": 150, "batch_size": 16, "learning_rate": 1e-2, "head_learning_rate": 1e-2}
    given = {"encoder": "lstm" if model_type == "lstm" else encoder(model_type), "teacher": model}
    config = tiny.small(distillation={"augmented_texts": 400}, training=training)
    parser = nestling.train(contrary, dev=GOLD, output=tmp_path / "student", config=config, **given)
    assert 50 < record(tmp_path / "student")["taught_examples"] <= 400
    teacher = nestling.load(model)
    texts = [f"{tree.text} {time}" for tree in GOLD[:8] for time in ("today", "tonight")]
    assert sum(parser.parse(text).label == teacher.parse(text).label for text in texts) > len(texts) / 2


def test_the_tiny_preset_trains_its_teacher_first_and_keeps_only_the_student(briefly, run, encoder, tmp_path):
    (tmp_path / "own.txt").write_text("\n".join(tiny.ASSISTANT))
    (tmp_path / "teacher.toml").write_text(f"[teaching]\nencoder = '{encoder('roberta')}'\nvariations = 50")
    status, _, said = run(
        *("train", tmp_path / "own.txt", "-o", tmp_path / "model", "--preset", "tiny", "--epochs", 1),
        *("--encoder", encoder(), "--config", tmp_path / "teacher.toml"),
    )
    assert status == 0
    assert said.index(str(encoder("roberta"))) < said.index("augmented copies of the examples")
    assert said.count("Saved") == 1 and "given as dev data" not in said
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "own.txt", "teacher.toml"]
    assert str(encoder()) in repr(nestling.load(tmp_path / "model"))
    again = ("train", tmp_path / "own.txt", "-o", tmp_path / "model", "--init", tmp_path / "model")
    assert "the earlier model had a teacher" in run(*again, "--epochs", 1)[2]


def test_long_examples_get_fewer_augmented_texts(model, encoder, tmp_path):
    long = tiny.trees(line.replace(" ", " hi " * 60, 1) for line in tiny.ASSISTANT)
    config = tiny.small(
        encoder=str(encoder()), distillation={"augmented_texts": 200}, training={"updates": 1}
    )
    nestling.train(long, output=tmp_path / "model", teacher=model, config=config)
    assert 30 < record(tmp_path / "model")["taught_examples"] <= 50


def test_a_teacher_must_know_the_labels_of_the_data(model, encoder, tmp_path):
    given = {"teacher": model, "unlabelled": ["drive to rome"], "encoder": encoder()}
    with pytest.raises(nestling.DataError, match=r"teacher does not know .*AA"):
        nestling.train(GOLD + NEW_LABELS, output=tmp_path / "new", **given)


def test_a_text_that_only_the_teacher_can_read_is_left_out(model, encoder, tmp_path, caplog):
    config = tiny.small(encoder=str(encoder()), training={"updates": 1}, span={"edges": True})
    messages = ["drive to rome", "hi " * 150]
    nestling.train(GOLD, output=tmp_path / "new", teacher=model, unlabelled=messages, config=config)
    assert "text:2: an unlabelled text is left out, since it is too long for this model" in caplog.text


def test_an_earlier_model_lends_its_words_and_sizes_and_no_other_setting(tmp_path):
    config = tiny.small(encoder="lstm", training={"updates": 1}, span={"greedy": True})
    nestling.train(GOLD, output=tmp_path / "old", config=config)
    nestling.train(NEW_LABELS, output=tmp_path / "new", init=tmp_path / "old", epochs=1)
    span = json.loads((tmp_path / "new" / "nestling.json").read_text())["settings"]["span"]
    assert (span["hidden"], span["greedy"]) == (32, False)
    assert '"oslo"' in next((tmp_path / "new").glob("tokenizer-*")).read_text()


def test_a_teacher_needs_new_text(model, tmp_path):
    with pytest.raises(nestling.OptionError, match="add --unlabelled"):
        nestling.train(GOLD, output=tmp_path / "new", teacher=model)
    with pytest.raises(nestling.DataError, match="no unlabelled text is new"):
        nestling.train(GOLD, output=tmp_path / "new", teacher=model, unlabelled=["HI", " "])
