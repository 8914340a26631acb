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
from nestling.training.loop.checkpoint import Checkpoint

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
        ["nestling.training.run", "transformers.models.bert.modeling_bert", "torch.onnx"]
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
    rng = random.Random(0)
    return [(number + rng.random()) / KILLS * seconds for number in range(KILLS)]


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


def die_before_the_rename(arguments):
    os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
    sys.argv = ["nestling", *map(str, arguments)]
    main()


def test_convert_killed_while_it_writes_leaves_the_earlier_file(tmp_path):
    data, output = tmp_path / "data.txt", tmp_path / "data.jsonl"
    data.write_text("\n".join(tiny.ASSISTANT))
    output.write_bytes(b"earlier")
    command = ["convert", data, "--to", "json", "-o", output]
    process = multiprocessing.get_context("forkserver").Process(target=die_before_the_rename, args=[command])
    process.start()
    process.join()
    assert (process.exitcode, output.read_bytes()) == (-signal.SIGKILL, b"earlier")
    assert not killed(command)[1] and len(output.read_text().splitlines()) == len(tiny.ASSISTANT)
