import subprocess
import sys

import pytest

from nestling.dataset import Dataset, Example, Place
from nestling.formats import read
from nestling.scoring import check, describe
from nestling.tree import NO_INTENT, Label, Span, assemble

GO, PLACE = Label("intent", "GO"), Label("slot", "PLACE")
CLEAN = [f"[IN:GO to [SL:PLACE gate {number} ] ]" for number in range(5)]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return name

    return write


def found(dataset, words=""):
    return [(str(finding.place), finding.detail) for finding in check(dataset) if words in finding.message]


def with_labels(*counted):
    labels = [label for label, count in counted for _ in range(count)]
    trees = (assemble(f"n {line}", NO_INTENT, [Span(label, 0, 1)]) for line, label in enumerate(labels))
    return Dataset(tuple(Example(tree, Place("f", line)) for line, tree in enumerate(trees, 1)))


def run_check(*arguments):
    command = [sys.executable, "-c", "from nestling.cli import main; main()", "check", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_repeated_example_is_no_finding(write):
    assert found(read(write("a.txt", *CLEAN, CLEAN[0]))) == []


def test_one_text_annotated_two_ways_names_both_lines(write):
    dataset = read(write("a.txt", *CLEAN, "[IN:GO to gate [SL:PLACE 1 ] ]"))
    assert found(dataset) == found(dataset, "two ways") == [("a.txt:6", "to gate 1; also at a.txt:2")]


def test_a_text_in_two_files_is_found_once_whatever_its_case_and_spacing(write):
    train = write("a.txt", *CLEAN, "[IN:GO go on ? ]")
    dataset = read(train, write("b.txt", "[IN:GO Go on? ]", "[IN:GO Go on? ]", "[IN:GO go ]"))
    assert found(dataset) == found(dataset, "two files") == [("b.txt:1", "Go on?; also at a.txt:6")]


def test_a_rare_label_is_counted_by_examples_and_not_by_nodes(write):
    dataset = read(write("a.txt", *CLEAN, f"[IN:GO {'[SL:N x ] ' * 9}]"))
    assert found(dataset) == found(dataset, "fewer than 5") == [("a.txt:6", "SL:N in 1")]


@pytest.mark.parametrize(
    ("usual", "other", "count", "alike"),
    [
        ("date_time", "DateTime", 20, True),
        ("café", "cafe", 20, True),
        ("location", "locaiton", 1, True),
        ("location", "locations", 2, True),
        ("location", "locution", 1, True),
        ("location", "locations", 20, False),
        ("get_alarm", "set_alarm", 1, False),
        ("player1", "player2", 1, False),
        ("DNA", "DNS", 1, False),
        ("C++", "C#", 1, False),
        ("काम", "कम", 1, False),
    ],
)
def test_look_alike_labels(usual, other, count, alike):
    dataset = with_labels((Label("slot", usual), 30), (Label("slot", other), count))
    assert found(dataset, "look alike") == [("f:31", f"SL:{other} and SL:{usual}")] * alike


def test_one_name_under_other_kinds_or_roles_is_no_look_alike():
    labels = [PLACE, PLACE._replace(kind="intent"), PLACE._replace(role="to"), PLACE._replace(group="1")]
    assert found(with_labels(*((label, 5) for label in labels))) == []


def test_describe_counts_depths_labels_and_what_sits_in_what():
    twice = assemble("to Sam's", GO, [Span(PLACE, 3, 8), Span(PLACE, 3, 6)])
    contents = describe([twice, assemble("go", GO, []), assemble("Oslo", NO_INTENT, [Span(PLACE, 0, 4)])])
    assert (contents.depths, contents.longest) == ({1: 1, 2: 1, 3: 1}, 4)
    assert contents.labels == {GO: 2, PLACE: 3}
    assert contents.parents == {GO: {None: 2}, PLACE: {GO: 1, PLACE: 1, NO_INTENT: 1}}


def test_the_command_describes_clean_data(write):
    result = run_check(write("a.txt", *CLEAN))
    assert (result.returncode, result.stderr) == (0, "")
    for line in ("5 examples, 1 intent label, 1 slot label.", "SL:PLACE 5 IN:GO 5", "No problems found."):
        assert line in " ".join(result.stdout.split())


def test_warnings_pass_and_all_lists_each_one(write):
    result = run_check(write("a.txt", *(f"[IN:{name} {name} ]" for name in "ABCDE")), "--all")
    assert result.returncode == 0
    assert [f"a.txt:{n}" in line for n, line in enumerate(result.stderr.splitlines(), 1)] == [True] * 5


def test_errors_exit_1_after_the_rest_is_described(write):
    result = run_check(write("a.txt", *CLEAN, "[IN:GO open", "[IN:GO shut ] ]"))
    assert result.returncode == 1
    assert "5 examples" in result.stdout
    assert "a.txt:6" in result.stderr and "a.txt:7" in result.stderr


def test_no_examples_is_an_error(tmp_path):
    result = run_check(str(tmp_path))
    assert (result.returncode, result.stdout) == (1, "")
    assert "no examples" in result.stderr


def test_check_warns_of_lists_and_values_that_training_would_not_use(run, tmp_path):
    (tmp_path / "nlu.yml").write_text(
        "nlu:\n"
        "- intent: go\n  examples: |\n    - to [NY](city:New York)\n    - in [NY](city:Nyack)\n"
        "- lookup: town\n  examples: |\n    - Oslo\n"
    )
    status, out, said = run("check", tmp_path / "nlu.yml")
    assert status == 0 and "No problems" not in out
    assert "no example has a slot named 'town'" in said and "'New York' and 'Nyack'" in said


def test_hundreds_of_labels_are_summarised_unless_all_are_asked_for(write, run):
    gold = [f"[IN:a{number} to [SL:PLACE gate {number} ] ]" for number in [*range(300), 7, 7]]
    files = write("gold.txt", *gold), write("got.txt", *(line.replace("a250", "a7") for line in gold))
    for command, foremost in ((["check", files[0]], "IN:a7 "), (["score", *files], "IN:a250 ")):
        shown = run(*command)[1]
        assert len(shown.splitlines()) < 45
        assert foremost in shown and "SL:PLACE" in shown and "and 280 labels" in shown
        everything = run(*command, "--all")[1]
        assert all(f"IN:a{number} " in everything for number in range(300)) and "--all" not in everything
