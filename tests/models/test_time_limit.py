"""`minutes`, on a clock that only updates and labelling move."""

import json
from itertools import pairwise
from types import SimpleNamespace

import pytest
import tiny

import nestling
from nestling.runtime.model import Model
from nestling.training.loop.trainer import Trainer

GOLD = tiny.trees(tiny.ASSISTANT)
LONG = tiny.small(training={"updates": 1000, "batch_size": 4}, quantise=False)


@pytest.fixture
def clock(monkeypatch):
    """An update takes a second, and `rates` notes its learning rate. Ctrl-C comes after `stop_at` seconds."""
    clock, update, parse = SimpleNamespace(now=0.0, rates=[], stop_at=None), Trainer._update, Model.steps

    def timed_update(trainer, instances):
        if clock.stop_at is not None and clock.now >= clock.stop_at:
            raise KeyboardInterrupt
        loss = update(trainer, instances)
        clock.now += 1
        clock.rates.append(trainer._optimisers[0].param_groups[0]["lr"] / 5e-3)
        return loss

    def timed_parse(*given):
        clock.now += 0.05
        return parse(*given)

    monkeypatch.setattr(Trainer, "_update", timed_update)
    monkeypatch.setattr(Model, "steps", timed_parse)
    for name in ("budget.monotonic", "pacing.monotonic", "pacing.thread_time"):
        monkeypatch.setattr(f"nestling.training.loop.{name}", lambda: clock.now)
    return clock


def manifest(folder):
    return json.loads((folder / "nestling.json").read_text())


def test_both_stages_complete_their_schedules_within_the_limit(clock, encoder, tmp_path, capsys):
    towns = tiny.trees([f"[IN:GO to [SL:PLACE {'ab'[n % 2] * (n // 2 + 1)} ] ]" for n in range(60)])
    nestling.train(towns, output=tmp_path / "model", encoder=encoder(), config=LONG, minutes=1)
    assert 45 < clock.now <= 60 and "To fit --minutes" in capsys.readouterr().err
    second = next(n for n, (rate, after) in enumerate(pairwise(clock.rates), 1) if n > 10 and after > rate)
    for rates in (clock.rates[:second], clock.rates[second:]):
        assert max(rates) > 0.9 and rates[-1] < 0.1


def test_a_limit_that_is_not_reached_changes_nothing(clock, encoder, tmp_path):
    config = tiny.small(training={"updates": 12, "batch_size": 4, "dropout": 0.1}, quantise=False)
    for name, minutes in (("free", None), ("limited", 0.3)):
        nestling.train(GOLD, output=tmp_path / name, encoder=encoder(), config=config, minutes=minutes)
    assert manifest(tmp_path / "free") == manifest(tmp_path / "limited")


def test_a_teacher_and_its_labelling_share_the_limit_and_a_resumed_run_has_the_same_data(
    clock, encoder, tmp_path, caplog, monkeypatch, capsys
):
    monkeypatch.setattr("nestling.training.loop.checkpoint.Checkpoint.is_due", lambda _: True)
    monkeypatch.setattr("nestling.training.distillation.pseudo_labels._TEXTS_A_STEP", 10)
    messages = [f"drive to oslo {number}" for number in range(1000)]
    given = {"output": tmp_path / "model", "encoder": encoder(), "config": LONG, "unlabelled": messages}
    clock.stop_at = 35
    with pytest.raises(KeyboardInterrupt):
        nestling.train(GOLD, **given, minutes=1)
    clock.stop_at = None
    nestling.train(GOLD, **given, minutes=0.4, resume=True)
    first, again = (line for line in caplog.messages if "to fit --minutes, only the first" in line)
    assert first == again and "Resuming after update" in capsys.readouterr().err
    assert clock.now <= 35 + 24 and clock.rates[-1] < 0.15


def test_calls_whose_alignment_was_cut_short_resume(clock, encoder, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("nestling.training.loop.checkpoint.Checkpoint.is_due", lambda _: True)
    monkeypatch.setattr("nestling.training.realignment._LEAST_COSINE", {"enum": 2, "string": 2})
    rows = {**tiny.CALLS, "oslo on": [tiny.light("kitchen", True)]}
    calls = tiny.save_calls(tmp_path / "calls.jsonl", rows)
    given = {"output": tmp_path / "model", "encoder": encoder(), "config": LONG, "tools": tiny.TOOLS}
    clock.stop_at = 10
    with pytest.raises(KeyboardInterrupt):
        nestling.train(calls, **given, minutes=0.5)
    assert "Training briefly" in capsys.readouterr().err
    clock.stop_at = None
    nestling.train(calls, **given, minutes=0.25, resume=True)
    assert clock.rates[:6] == clock.rates[10:16] and "Resuming after update 4" in capsys.readouterr().err
    assert clock.now <= 10 + 15


@pytest.mark.parametrize(
    ("minutes", "said"), [(0.01, "need about 2 seconds more"), (0, "above 0"), ("nan", "above 0")]
)
def test_too_small_a_limit_is_refused_before_any_update(minutes, said, clock, run, encoder, tmp_path):
    (tmp_path / "data.txt").write_text("\n".join(tiny.ASSISTANT))
    status, _, error = run(
        "train", tmp_path / "data.txt", "--encoder", encoder(), "-o", tmp_path / "model", "--minutes", minutes
    )
    assert status == 2 and said in error and not clock.rates
    assert [path.name for path in tmp_path.iterdir()] == ["data.txt"]
