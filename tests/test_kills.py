"""A command killed at any moment leaves earlier files whole. Set KILLS in the environment to try more."""

import multiprocessing
import os
import random
import shutil
import signal
import sys
import time

import pytest
import tiny

import nestling
from nestling.cli import main
from nestling.runtime.folder import read_manifest
from nestling.training.checkpoint import Checkpoint

KILLS = int(os.environ.get("KILLS", 4))


def run_in_child(arguments, started):
    Checkpoint.is_due = lambda _: True  # so that many kills fall within a write
    sys.argv = ["nestling", *map(str, arguments)]
    started.set()
    main()


def killed(arguments, seconds=None, once=lambda: True):
    """Kills the command so long after `once` is true. Returns how long it then ran, and if it was killed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["nestling.training.job", "transformers.models.bert.modeling_bert", "torch.onnx"]
    )
    started = context.Event()
    process = context.Process(target=run_in_child, args=(arguments, started))
    process.start()
    started.wait()
    while process.is_alive() and not once():
        time.sleep(0.001)
    start = time.monotonic()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return time.monotonic() - start, process.exitcode != 0


def moments(seconds):
    """One at random in each equal stretch."""
    chance = random.Random(0)
    return [(number + chance.random()) / KILLS * seconds for number in range(KILLS)]


@pytest.mark.parametrize("stage", ["training", "export", "writing"])
def test_train_leaves_one_whole_model_and_resumes(stage, model, encoder, tmp_path):
    data, output = tmp_path / "data.txt", tmp_path / "model"
    data.write_text("\n".join(tiny.ENTITIES))
    command = ["train", data, "-o", output, "--encoder", encoder(), "--epochs", 10]
    old_files = {path.name for path in model.iterdir()}
    once = {
        "training": lambda: True,
        "export": (tmp_path / "model.checkpoint" / "export").exists,
        "writing": lambda: {path.name for path in output.iterdir()} != old_files,
    }[stage]
    shutil.copytree(model, output)
    seconds, _ = killed(command, None, once)
    old, new, stopped = read_manifest(model), read_manifest(output), []
    for moment in moments(seconds):
        shutil.rmtree(output)
        shutil.copytree(model, output)
        stopped.append(killed(command, moment, once)[1])
        assert read_manifest(output) in (old, new)
        nestling.load(output).parse("oslo is cold")
        killed([*command, "--resume"])
        assert read_manifest(output) == new
        assert sorted(path.name for path in tmp_path.iterdir()) == ["data.txt", "model"]
        assert len(list(output.iterdir())) == len(new.files) + 1
    assert any(stopped)


def test_convert_leaves_one_whole_file(tmp_path):
    data, output = tmp_path / "data.txt", tmp_path / "out" / "data.jsonl"
    data.write_text("\n".join(tiny.ASSISTANT * 100))
    output.parent.mkdir()
    command = ["convert", data, "--to", "json", "-o", output]
    killed(command)
    new = output.read_bytes()
    for moment in moments(0.002):
        output.write_bytes(b"earlier")
        before = sorted(output.parent.iterdir())

        def is_writing(before=before):
            return sorted(output.parent.iterdir()) != before or output.read_bytes() != b"earlier"

        killed(command, moment, is_writing)
        assert output.read_bytes() in (b"earlier", new)
