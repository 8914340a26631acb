"""What users stored in any format still opens. The fixtures are never changed or removed."""

import json
import random
import shutil
from functools import partial
from importlib.resources import files
from pathlib import Path

import pytest
import tiny
import torch

import nestling
from nestling.runtime.manifest import FORMAT_VERSION
from nestling.settings import (
    SENTENCE_ENCODER,
    Settings,
    override,
    override_from_file,
    preset_settings,
    to_stored,
)
from nestling.training.loop.budget import Budget
from nestling.training.loop.checkpoint import Checkpoint, resumed

FORMATS = [Path(__file__).parent / f"format-{number}" for number in range(1, FORMAT_VERSION + 1)]
MODELS = [format / name for format in FORMATS for name in ("span", "span-lstm-edges", "rine", "seq2seq")]
MODELS += [format / "ensemble" for format in FORMATS[1:]]


def short_name(path):
    return f"{path.parent.name}/{path.name}"


def roughly(fields):
    scores = fields.keys() & {"confidence", "intents"}
    return fields | {key: pytest.approx(fields[key], abs=0.01) for key in scores}


@pytest.mark.parametrize("format", FORMATS[1:], ids=short_name)
def test_a_stored_model_of_tools_gives_its_calls(format):
    parser, lines = nestling.load(format / "tools"), (format / "tools.jsonl").read_text().splitlines()
    expected = [json.loads(line, object_hook=roughly) for line in lines]
    assert sum(len(answer["calls"]) for answer in expected) == 14
    assert [parser.call(answer["text"]).to_dict() for answer in expected] == expected


@pytest.mark.parametrize("model", [*MODELS, *(own / "multi-intent" for own in FORMATS[1:])], ids=short_name)
def test_a_stored_model_gives_its_trees(model):
    parser, lines = nestling.load(model), model.with_suffix(".jsonl").read_text().splitlines()
    expected = [json.loads(line, object_hook=roughly) for line in lines]
    assert len(expected) == 10
    assert [parser.parse(tree["text"]).to_dict() for tree in expected] == expected


@pytest.mark.parametrize("model", MODELS, ids=short_name)
def test_a_stored_model_lends_all_its_weights_to_a_new_one(model, tmp_path):
    data, config = model.with_name("examples.txt"), {"training": {"updates": 1, "rate": 0, "head_rate": 0}}
    parser = nestling.train(data, dev=data, output=tmp_path / "new", init=model, config=config, quiet=True)
    assert nestling.evaluate(parser, data).exact_match == 1


def test_tags_that_a_stored_model_lacks_leave_none_of_its_trees_to_chance(tmp_path):
    model, data = FORMATS[0] / "rine", FORMATS[0] / "examples.txt"
    words, rng = " ".join(tree.text for tree in nestling.read(data)).split(), random.Random(0)
    texts = [" ".join(rng.sample(words, 6)) for _ in range(100)]

    def trees(seed):
        config = {"training": {"updates": 1, "rate": 0, "head_rate": 0}, "quantise": False, "seed": seed}
        parser = nestling.train(
            data, dev=data, output=tmp_path / "new", init=model, config=config, quiet=True
        )
        return [str(parser.parse(text)) for text in texts]

    assert trees(seed=0) == trees(seed=1)


@pytest.mark.parametrize("format", FORMATS, ids=short_name)
def test_a_stored_checkpoint_resumes(format, tmp_path, capsys):
    shutil.copytree(format / "stopped.checkpoint", tmp_path / "model.checkpoint")
    data, config = [format / "examples.txt", format / "lists.yml"], (format / "stopped.json").read_text()
    parser = nestling.train(data, output=tmp_path / "model", config=json.loads(config), resume=True)
    assert "Resuming after update 240" in capsys.readouterr().err
    assert nestling.evaluate(parser, data[0]).exact_match == 1


@pytest.mark.parametrize("saved_again_as", [1, 2])
def test_a_checkpoint_keeps_the_preset_that_it_began_with(saved_again_as, tmp_path, capsys):
    format = FORMATS[0]
    state = shutil.copytree(format / "stopped.checkpoint", tmp_path / "model.checkpoint") / "state.pt"
    torch.save(torch.load(state) | {"format_version": saved_again_as}, state)
    data, config = [format / "examples.txt", format / "lists.yml"], (format / "stopped.json").read_text()
    nestling.train(data, output=tmp_path / "model", preset="accurate", config=json.loads(config), resume=True)
    assert "Resuming after update 240" in capsys.readouterr().err


@pytest.mark.parametrize("stopped", ["model.checkpoint", "model.checkpoint/teacher.checkpoint"])
def test_a_stopped_tiny_model_keeps_what_the_first_release_had_begun(stopped, tmp_path):
    stored = torch.load(FORMATS[0] / "stopped.checkpoint" / "state.pt")
    begun = wanted = override_from_file(Settings(), files("nestling.settings") / "presets/format-1/tiny.toml")
    if "teacher" in stopped:
        begun = Settings(encoder=SENTENCE_ENCODER)
        wanted = override(preset_settings("tiny"), {"distillation": {"teacher_encoder": SENTENCE_ENCODER}})
    (tmp_path / stopped).mkdir(parents=True)
    torch.save(stored | {"settings": to_stored(begun)}, tmp_path / stopped / "state.pt")
    assert resumed(preset_settings("tiny"), "tiny", Budget(), tmp_path / "model")[0] == wanted


@pytest.mark.parametrize("init", [None, FORMATS[0] / "rine"], ids=["afresh", "init"])
@pytest.mark.parametrize("model", ["rine", "span"])
def test_a_stopped_training_goes_on_with_the_first_releases_rine(
    model, init, encoder, tmp_path, monkeypatch, capsys
):
    config = tiny.small(model=model, encoder=None if init else str(encoder()), training={"updates": 5})
    train = partial(nestling.train, FORMATS[0] / "examples.txt", output=tmp_path / "model", init=init)
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "discard", lambda _: None)
        train(config=config | {"rine": {"tagging_loss": False, "end_pointer": "last"}})
    stored = torch.load(state := tmp_path / "model.checkpoint" / "state.pt")
    del stored["settings"]["rine"]["tagging_loss"], stored["settings"]["rine"]["end_pointer"]
    torch.save(stored | {"format_version": 1}, state)
    train(config=config, resume=True)
    assert "Resuming after update 5" in capsys.readouterr().err


@pytest.mark.parametrize("own", [{}, {"batch_size": 64}, {"batch_size": 128}])
@pytest.mark.parametrize("preset", ["rine-base", "rine-large", "seq2seq-base", "seq2seq-large"])
def test_a_stopped_paper_preset_keeps_the_first_releases_settings(preset, own, tmp_path):
    earlier = override_from_file(Settings(), files("nestling.settings") / f"presets/format-1/{preset}.toml")
    begun, asked = (override(each, {"training": own}) for each in (earlier, preset_settings(preset)))
    stored = torch.load(FORMATS[0] / "stopped.checkpoint" / "state.pt")
    (tmp_path / "model.checkpoint").mkdir()
    torch.save(stored | {"settings": to_stored(begun)}, tmp_path / "model.checkpoint" / "state.pt")
    assert resumed(asked, preset, Budget(), tmp_path / "model")[0] == begun != asked
