import json
import re
from pathlib import Path

import pytest

from nestling import SettingsError
from nestling.settings import (
    Settings,
    choose_settings,
    from_stored,
    override,
    override_from_file,
    preset_names,
    preset_settings,
)


def test_the_papers_have_a_preset_each():
    assert {
        name: (preset_settings(name).model, preset_settings(name).encoder) for name in preset_names()
    } == {
        "accurate": ("span", "auto"),
        "multilingual": ("span", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        "tiny": ("span", "google/bert_uncased_L-2_H-128_A-2"),
        "span-lstm": ("span", "lstm"),
        "span-bert": ("span", "google-bert/bert-base-uncased"),
        "rine-base": ("rine", "FacebookAI/roberta-base"),
        "rine-large": ("rine", "FacebookAI/roberta-large"),
        "seq2seq-base": ("seq2seq", "FacebookAI/roberta-base"),
        "seq2seq-large": ("seq2seq", "FacebookAI/roberta-large"),
    }


def test_a_file_overrides_only_what_it_names(tmp_path):
    (tmp_path / "my.toml").write_bytes(
        b"\xef\xbb\xbfseed = 3\r\n[span]\r\nedges = true\r\n[training]\r\nrate = 1\r\n"
    )
    settings = override_from_file(preset_settings("span-lstm"), tmp_path / "my.toml")
    assert (settings.seed, settings.span.edges, settings.training.learning_rate) == (3, True, 1.0)
    assert (settings.encoder, settings.span.hidden, settings.training.max_grad_norm) == ("lstm", 200, 10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[training]\nepoch = 3", "no setting 'training.epoch'; did you mean 'training.epochs'?"),
        ("edges = true", "did you mean 'span.edges'?"),
        ("[lstm]\nHiden = 3", "did you mean 'lstm.hidden'?"),
        ("[trainig]\nepochs = 3", "did you mean 'training.epochs'?"),
        ("training = 3", "'training' is a section"),
        ("[training]\nepochs = 0", "training.epochs should be greater than or equal to 1, not 0"),
        ("[training]\nepochs = true", "training.epochs should be a valid integer"),
        ("[training]\nrate = nan", "training.learning_rate should be greater than or equal to 0"),
        ("[rine]\norder = 'up'", "should be 'top-down' or 'bottom-up'"),
        ("[rine]\nheads = [1]", "rine.heads needs more items"),
        ("leave_out = 'X'", "leave_out should be a valid array"),
        ("[training]\nrate = 1\nlearning_rate = 2", "are one setting; keep one"),
        ("seed = ", "line 1"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_remedy(content, message, tmp_path):
    (tmp_path / "my.toml").write_text(content + "\n")
    with pytest.raises(SettingsError, match=rf"my\.toml: .*{re.escape(message)}"):
        override_from_file(Settings(), tmp_path / "my.toml")


def test_a_usual_name_from_elsewhere_leads_to_ours():
    with pytest.raises(SettingsError, match=r"did you mean 'training\.learning_rate'"):
        override(Settings(), {"training": {"lr": 1e-4}})


def test_every_released_spelling_still_sets_its_setting():
    released = {
        "training": {"rate": 1, "head_rate": 2, "lowest_rate_share": 3, "clip": 4}
        | {"swap": 0.1, "hide": 0.2, "spoken": 0.3},
        "teaching": {"encoder": "big", "variations": 5},
        "span": {"tree_loss": False, "word_loss": False, "listed_bonus": 6},
    }
    present = {
        "training": {"learning_rate": 1, "head_learning_rate": 2, "layerwise_decay": 3, "max_grad_norm": 4},
        "augmentation": {"slot_replacement": 0.1, "word_masking": 0.2, "spoken_form": 0.3},
        "distillation": {"teacher_encoder": "big", "augmented_texts": 5},
        "span": {"crf_loss": False, "tagging_loss": False, "gazetteer_bonus": 6},
    }
    assert override(Settings(), released) == from_stored(released) == override(Settings(), present)


@pytest.mark.parametrize("family", ["span", "span-lstm-edges", "rine", "seq2seq"])
def test_no_setting_of_a_released_model_is_dropped_or_respelt(family, run):
    folder = Path(__file__).parent / "released" / "format-1" / family
    stored = json.loads((folder / "nestling.json").read_text())["settings"]
    _, printed, said = run("info", folder, "--json")
    shown = json.loads(printed)["settings"]
    for key, own in stored.items():
        assert own.items() <= shown[key].items() if isinstance(own, dict) else own == shown[key]
    assert said == ""


def test_settings_that_the_model_does_not_read_are_named(caplog):
    changes = {"rine": {"order": "bottom-up"}, "lstm": {"layers": 1}, "span": {"edges": True}}
    choose_settings(None, changes, {})
    assert caplog.messages == [
        "the [rine] settings have no effect without --model rine",
        "the [lstm] settings have no effect without --encoder lstm",
    ]


def test_a_preset_among_the_settings_is_sent_to_its_flag():
    with pytest.raises(SettingsError, match="give it as --preset"):
        override(Settings(), {"preset": "accurate"})
