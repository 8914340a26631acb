import json
import shlex
import subprocess
import sys

import pytest
import tiny

import nestling


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nestling", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "evaluate" in done.stdout and "typer" in imported
    assert not imported & {"torch", "numpy", "onnxruntime", "tokenizers"}


def test_a_plain_parse_imports_only_what_it_needs(model):
    command = [sys.executable, "-X", "importtime", "-m", "nestling", "parse", model, "way to the party"]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["end"] == 16 and "onnxruntime" in imported
    assert not imported & {"torch", "typer", "pydantic", "rich", "regex", "tomllib"}


def test_train_ends_with_the_dev_score_and_a_command_that_works(run, encoder, tmp_path):
    (tmp_path / "data.txt").write_text("\n".join(tiny.ASSISTANT))
    status, out, said = run(
        "train", tmp_path / "data.txt", "-o", tmp_path / "my model", "--encoder", encoder(), "--epochs", 1
    )
    assert (status, out) == (0, "")
    *_, summary, following = said.splitlines()
    assert "Dev exact match" in summary
    status, out, _ = run(*shlex.split(following.removeprefix("Next: nestling ")))
    assert (status, json.loads(out)["text"]) == (0, "way to the party")


def test_parse_writes_each_form(run, model):
    assert (
        run("parse", model, "way to the party", "hi", "--to", "top")[1]
        == f"{tiny.ASSISTANT[0]}\n[IN:HELLO hi ]\n"
    )
    assert json.loads(run("parse", model, "hi")[1]) == nestling.load(model).parse("hi").to_dict()
    drawn = run("parse", model, "way to the party", "--to", "tree")[1]
    assert [
        label in line
        for label, line in zip(["GO", "PLACE", "EVENT", "SORT"], drawn.splitlines(), strict=True)
    ] == [True] * 4


@pytest.mark.parametrize("source", ["file", "standard input"])
def test_parse_answers_every_line_in_its_place(source, run, model, tmp_path):
    content = b"\xef\xbb\xbfhi\r\n\r\n" + b"a " * 300 + b"\n\xff\n" + "a\u2028b\nrome".encode()
    (tmp_path / "texts.txt").write_bytes(content)
    given = ["--input", tmp_path / "texts.txt"] if source == "file" else []
    status, out, said = run("parse", model, *given, stdin=content)
    results = [json.loads(line) for line in out.splitlines()]
    assert [result.get("text") for result in results] == ["hi", "", None, None, "a\u2028b", "rome"]
    assert "too long" in results[2]["error"] and "UTF-8" in results[3]["error"]
    assert status == 1 and "2 of the texts" in said


def test_parse_answers_a_pipe_line_by_line(model):
    command = [sys.executable, "-m", "nestling", "parse", model, "--to", "top"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print("hi", file=process.stdin, flush=True)
        assert process.stdout.readline() == "[IN:HELLO hi ]\n"


@pytest.mark.parametrize("form", ["json", "top"])
def test_parser_output_is_training_data(form, run, model, tmp_path):
    gold = tiny.trees(tiny.ASSISTANT)
    (tmp_path / "parsed").write_text(run("parse", model, *(tree.text for tree in gold), "--to", form)[1])
    assert list(nestling.read(tmp_path / "parsed")) == gold


def test_evaluate_parses_the_raw_text_and_counts_a_refusal_as_a_miss(run, model, tmp_path):
    rows = [
        "any party tonight?\tany party tonight ?\t[IN:EVENT any [SL:SORT party ] [SL:TIME tonight ] ? ]",
        "hi\thi\t[IN:GO hi ]",
        "{0}\t{0}\t[IN:GO {0} ]".format(" ".join("a" * 300)),
        "rome\trome\t[IN:GO [SL:PLACE rome ] ]",
    ]
    (tmp_path / "gold.tsv").write_text("\n".join(rows))
    status, out, said = run("evaluate", model, tmp_path / "gold.tsv", "--json")
    scores = json.loads(out)
    assert (status, scores["instance_count"], scores["exact_match"], scores["tree_validity"]) == (
        0,
        4,
        0.5,
        0.75,
    )
    assert "gold.tsv:3: the text is too long" in said


def test_info_shows_the_labels_and_the_limit(run, model):
    out = run("info", model)[1]
    assert "EVENT GO HELLO" in out and "IN:EVENT SL:PLACE" in out and "up to 256 words" in out
    assert json.loads(run("info", model, "--json")[1])["format_version"] == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["parse", "absent", "hi"], 1, "absent is not a model"),
        (["train", "absent.tsv", "-o", "model"], 1, "cannot read absent.tsv"),
        (["train", "absent.tsv"], 2, "Missing option"),
        (["train", "absent.tsv", "-o", "model", "--model", "spam"], 2, "spam"),
        (["train", "absent.tsv", "-o", "model", "--preset", "rine"], 2, "rine-base"),
        (["parse", "absent", "hi", "--input", "texts.txt"], 2, "not both"),
    ],
)
def test_a_failure_is_a_message_and_a_status(arguments, status, message, run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    got, out, said = run(*arguments)
    assert (got, out) == (status, "") and message in said


def test_training_without_its_extra_names_the_install_command(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from nestling.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "demo"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1 and done.stderr.endswith('pip install ".[train]"\n')


def test_slips_in_the_arguments_are_named(model, run, tmp_path):
    (file := tmp_path / "test.txt").write_text("[IN:HELLO hi ]\n[IN:HELLO hi [SL:NAME sam ] ]")
    assert "are the arguments swapped?" in run("evaluate", file, model)[2]
    assert "use --input" in run("parse", model, file)[2]
    assert "test.txt:2: the model does not know SL:NAME" in run("evaluate", model, file)[2]
    assert run("parse", model, "hi." * 2000)[0] == 1
