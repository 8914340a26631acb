import io
import logging
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import nestling
from nestling.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data that lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data in ../shared, which is not part of the repository")
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """Gives the folder of a tiny encoder of some type."""
    import tiny
    import torch

    torch.set_num_threads(1)  # networks this small only lose by more
    return cache(lambda model_type="bert": tiny.save_encoder(tmp_path_factory.mktemp(model_type), model_type))


@pytest.fixture(scope="session")
def model(encoder, tmp_path_factory):
    """The folder of a tiny span model that knows `tiny.ASSISTANT` by heart. Copy it before changing it."""
    import tiny

    folder = tmp_path_factory.mktemp("span") / "model"
    nestling.train(
        tiny.trees(tiny.ASSISTANT), output=folder, encoder=encoder(), config=tiny.SMALL, quiet=True
    )
    return folder


@pytest.fixture(scope="session")
def tools_model(encoder, tmp_path_factory):
    """The folder of a tiny model of `tiny.TOOLS` that knows `tiny.CALLS` by heart."""
    import tiny

    folder = tmp_path_factory.mktemp("tools")
    config = tiny.small(training={"updates": 300}, augmentation={"slot_replacement": 0.3})
    calls = tiny.save_calls(folder / "calls.jsonl")
    nestling.train(
        calls, tools=tiny.TOOLS, output=folder / "model", encoder=encoder(), config=config, quiet=True
    )
    return folder / "model"


@pytest.fixture
def briefly(monkeypatch):
    """For a command that takes default settings, under which a tiny encoder gets over a thousand epochs."""
    monkeypatch.setattr("nestling.training.loop.plan._MOST_EPOCHS", 2)


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit status, output and standard error."""

    def run(*arguments, stdin=b""):
        capsys.readouterr()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["nestling", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            patch.setattr(logging.getLogger("nestling"), "handlers", [])
            patch.setattr(logging.getLogger("nestling"), "propagate", True)
            with pytest.raises(SystemExit) as stopped:
                main()
        return stopped.value.code, *capsys.readouterr()

    return run
