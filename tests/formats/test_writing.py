"""Writers, and the command that calls them."""

import pytest
import typer
from formats.checks import brackets
from typer.testing import CliRunner

from nestling.cli.convert import convert
from nestling.errors import DataError
from nestling.formats import read, summarise, write

NESTED = """nlu:
- intent: "007"
  examples: |
    - [[two]{"entity": "count", "value": 2} [teas]{"entity": "drink", "role": "main"}](item)!
- lookup: drink
  examples: |
    - chai
"""
WHOLE = "[IN:007 [SL:item [SL:count two ] [SL:drink|role=main teas ] ] ! ]"


@pytest.mark.parametrize(
    ("format", "wanted", "lost"),
    [
        ("json", WHOLE, ["value lists"]),
        ("top", WHOLE, ["value lists", "node's value"]),
        ("rasa", "[IN:007 [SL:count two ] [SL:drink|role=main teas ] ! ]", ["SL:item"]),
        (
            "conll",
            "[SL:item [SL:count two ] [SL:drink teas ] ] !",
            ["value lists", "node's value", "an intent", "role or group", "spacing"],
        ),
    ],
)
def test_a_writer_says_all_that_it_loses(saved, format, wanted, lost):
    text, losses = write(read(saved(NESTED)), format)
    assert brackets(read(saved(text))) == [wanted]
    assert all(phrase in line for phrase, line in zip(lost, summarise(losses), strict=True))


def test_rasa_keeps_lists_and_leaves_out_what_would_read_back_wrong(saved):
    text, losses = write(read(saved(NESTED), saved([{"text": "[a](b)", "label": "x"}], "links")), "rasa")
    dataset = read(saved(text))
    assert (len(dataset), dataset.values[0].value) == (1, "chai")
    assert "the example was left out" in losses[-1].message


def run(*arguments):
    app = typer.Typer()
    app.command()(convert)
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_convert_writes_a_file_or_standard_output(saved, tmp_path):
    path, output = saved(NESTED), tmp_path / "out.tsv"
    printed = run(path, "--to", "top")
    assert printed.stdout == f"two teas!\ttwo teas !\t{WHOLE}\n"
    assert "cannot hold" in printed.stderr
    assert run(path, "--to", "top", "-o", output).stdout == ""
    assert output.read_text() == printed.stdout


def test_convert_does_not_replace_a_file_in_a_folder_that_it_reads(saved):
    path = saved(NESTED, "bot/nlu.yml")
    assert "is being read" in str(run(path.parent, "--to", "rasa", "-o", path).exception)
    assert path.read_text() == NESTED
    assert run(path.parent, "--to", "json", "-o", path.with_name("new.jsonl")).exit_code == 0


def test_convert_harms_no_file_when_it_fails(saved, tmp_path):
    path, earlier = saved(NESTED), saved("earlier", "out")
    for data, output in [(path, path), (saved("[IN:a", "broken"), earlier), (path, tmp_path / "no" / "out")]:
        assert isinstance(run(data, "--to", "json", "-o", output).exception, DataError)
    assert (path.read_text(), earlier.read_text()) == (NESTED, "earlier")
    assert run(path, "--to", "luis").exit_code == 2


def test_a_text_with_no_intent_reads_back_from_rasa_with_none(saved):
    dataset = read(
        saved([{"text": "hm", "label": None, "children": []}, {"text": "oh", "label": "no_intent"}])
    )
    back = read(saved(write(dataset, "rasa").text))
    assert brackets(back) == ["hm", "[IN:no_intent oh ]"]


@pytest.mark.parametrize(
    ("text", "value", "wanted", "lost"),
    [
        ("Ulm [sic] :]", 5, '[Ulm]{"entity": "x", "value": 5} [sic] :]', None),
        ("oh :[ to Ulm", None, None, "the example was left out"),
        ("Ulm m[0][1]", None, None, "the example was left out"),
        ("Ulm", "a}", None, "the example was left out"),
        ("Ulm", {"n": 5}, "[Ulm](x)", "not a text or a number"),
        ("Ulm", True, "[Ulm](x)", "not a text or a number"),
    ],
)
def test_only_what_rasa_itself_reads_rightly_is_written(saved, text, value, wanted, lost):
    row = {"text": text, "label": "a", "children": [{"text": "Ulm", "label": "x", "value": value}]}
    written, losses = write(read(saved([row])), "rasa")
    assert written.splitlines()[4:] == ([f"    - {wanted}"] if wanted else [])
    assert [lost in loss.message for loss in losses] == ([True] if lost else [])
