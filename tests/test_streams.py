"""Commands among pipes, devices, terminals and signals."""

import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from nestling.cli.lines import is_stored

MODEL = Path(__file__).parent / "released" / "format-1" / "span"
TREE = "[IN:HELLO hi ]"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.txt").write_text(TREE)
    return tmp_path / "data.txt"


@pytest.fixture(params=["convert", "report"])
def write(request, run, data):
    """Each command that writes a file of the user's choice."""
    command = {
        "convert": ["convert", data, "--to", "top", "-o"],
        "report": ["evaluate", MODEL, data, "--report"],
    }
    return lambda path: run(*command[request.param], path)[0]


def test_a_private_file_stays_private_and_a_link_stays_a_link(write, tmp_path):
    (private := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link.html").symlink_to(private)
    assert write(link) == 0
    assert link.is_symlink() and "HELLO" in private.read_text()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_a_named_pipe_is_written_through(write, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.html")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert write(pipe) == 0  # it all fits in the pipe
        assert pipe.is_fifo() and b"HELLO" in reader.read()


def test_convert_spells_out_escapes_for_a_terminal_alone(run, data, monkeypatch):
    data.write_text("[IN:HELLO hi \x1bc \x07 \x9b2J ]")
    assert "\x9b" in run("convert", data, "--to", "json")[1]
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    for form in ("json", "top", "rasa", "conll"):
        status, shown, _ = run("convert", data, "--to", form)
        assert status == 0 and "hi" in shown and not set(shown) & set("\x1b\x07\x9b")


def test_a_pipe_is_live_even_where_it_claims_to_be_seekable(data):
    class AsOnWindows(io.FileIO):
        def seekable(self):
            return True

    reading, writing = os.pipe()
    with AsOnWindows(reading) as pipe, os.fdopen(writing), data.open("rb") as file:
        assert (is_stored(pipe), is_stored(file)) == (False, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_is_one_line(data):
    command = [sys.executable, "-m", "nestling", "convert", data, "--to", "top"]
    with Path("/dev/full").open("w") as full:
        buffered = os.environ | {"PYTHONUNBUFFERED": ""}
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert (done.returncode, done.stderr) == (1, "error: standard output: No space left on device\n")


def test_ctrl_c_is_quiet_whatever_error_a_library_makes_of_it():
    program = """
import signal, nestling.cli, nestling.runtime.model
def open_model(*arguments, **options):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("initialization failed")
nestling.runtime.model.open_model = open_model
signal.signal(signal.SIGINT, signal.default_int_handler)
nestling.cli.main()
"""
    done = subprocess.run([sys.executable, "-c", program, "parse", MODEL, "hi"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize("piece", ["\u0323", "a\u200d", "\u200d🎉"])
def test_a_word_with_no_end_is_refused_in_its_place(run, piece):
    status, printed, _ = run("parse", MODEL, stdin=f"hi\n!{piece * 10**6}\nhi".encode())
    assert (status, ["error" in json.loads(line) for line in printed.splitlines()]) == (
        1,
        [False, True, False],
    )


@pytest.mark.parametrize("command", [[], ["check"], ["serve"]])
def test_help_shows_no_value_for_a_flag(run, command):
    status, shown, _ = run(*command, "--help")
    assert status == 0 and "--help" in shown and "bool" not in shown.lower()
