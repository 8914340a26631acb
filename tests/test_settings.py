import re

import pytest

from nestling import SettingsError
from nestling.settings import (
    Settings,
    choose_settings,
    override,
    override_from_file,
    preset_names,
    preset_settings,
)


def test_the_papers_have_a_preset_each():
    assert {
        name: (preset_settings(name).model, preset_settings(name).encoder) for name in preset_names()
    } == {
        "accurate": ("span", "FacebookAI/roberta-base"),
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
    assert (settings.seed, settings.span.edges, settings.training.rate) == (3, True, 1.0)
    assert (settings.encoder, settings.span.hidden, settings.training.clip) == ("lstm", 200, 10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[training]\nepoch = 3", "no setting 'training.epoch'; did you mean 'training.epochs'?"),
        ("edges = true", "did you mean 'span.edges'?"),
        ("[lstm]\nHiden = 3", "did you mean 'lstm.hidden'?"),
        ("[trainig]\nepochs = 3", "did you mean 'training'?"),
        ("training = 3", "'training' is a section"),
        ("[training]\nepochs = 0", "training.epochs must be at least 1, not 0"),
        ("[training]\nepochs = true", "training.epochs must be a whole number"),
        ("[training]\nrate = nan", "training.rate must be at least 0"),
        ("[rine]\norder = 'up'", "must be one of top-down, bottom-up"),
        ("[rine]\nheads = [1]", "must be a list of 2"),
        ("leave_out = 'X'", "must be a list"),
        ("seed = ", "line 1"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_remedy(content, message, tmp_path):
    (tmp_path / "my.toml").write_text(content + "\n")
    with pytest.raises(SettingsError, match=rf"my\.toml: .*{re.escape(message)}"):
        override_from_file(Settings(), tmp_path / "my.toml")


@pytest.mark.parametrize("typed", ["lr", "learning_rate"])
def test_a_usual_name_from_elsewhere_leads_to_ours(typed):
    with pytest.raises(SettingsError, match=r"did you mean 'training\.rate'"):
        override(Settings(), {"training": {typed: 1e-4}})


def test_settings_that_the_model_does_not_read_are_named(caplog):
    changes = {"rine": {"order": "bottom-up"}, "lstm": {"layers": 1}, "span": {"edges": True}}
    choose_settings(None, changes, {})
    assert caplog.messages == [
        "the [rine] settings have no effect without --model rine",
        "the [lstm] settings have no effect without --encoder lstm",
    ]
