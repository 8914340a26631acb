import json
import resource
import signal
import threading

import pytest
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st

import nestling
from nestling.annotation import store
from nestling.annotation.store import ConflictError, ExampleFile
from nestling.errors import DataError
from nestling.tree import Label, Span, assemble

TREES = tiny.trees(tiny.ASSISTANT)
BY_HAND = (
    b'{"text":"to oslo",  "id": 7, "label":"GO", "children":[{"text":"oslo","label":"PLACE","by":"kim"}]}'
)


def other(tree, label="OTHER"):
    return assemble(tree.text, Label("intent", label), ())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "examples.jsonl"


def test_what_is_saved_reads_back_without_the_models_scores(path, model):
    parsed = nestling.load(model).parse("drive to oslo today", alternatives=2)
    ExampleFile(path).save(parsed)
    dataset = nestling.read(path)
    assert list(dataset) == [parsed] and not dataset.findings
    assert "confidence" not in path.read_text()


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_other_lines_stay_byte_for_byte(path, mark, end):
    original = mark + end.join([BY_HAND, b"", b'{"text": "broken', BY_HAND.replace(b"to ", b"via ")])
    path.write_bytes(original)
    file = ExampleFile(path)
    added = file.save(TREES[0])
    assert path.read_bytes() == original + end + added.after.content + end
    changes = [added, file.save(other(file.lines[0].tree), file.lines[0].id), file.delete(file.lines[3].id)]
    assert [line.tree and line.tree.label for line in file.lines] == ["OTHER", None, None, "GO"]
    for change in reversed(changes):
        file.undo(change)
    assert path.read_bytes() == original + end


def test_an_edit_keeps_the_users_own_keys(path):
    path.write_bytes(BY_HAND)
    file = ExampleFile(path)
    tree = assemble("to oslo", Label("intent", "FLY"), [Span(Label("slot", "PLACE"), 3, 7)])
    file.save(tree, file.lines[0].id)
    row = json.loads(path.read_text())
    assert (row["label"], row["id"], row["children"][0]["by"]) == ("FLY", 7, "kim")


def test_a_second_tree_for_a_text_replaces_the_first_only_by_name(path):
    one, two = ExampleFile(path), ExampleFile(path)
    first = one.save(TREES[0])
    assert two.save(TREES[0]) is None
    with pytest.raises(ConflictError) as conflict:
        two.save(other(TREES[0]))
    two.save(other(TREES[0]), conflict.value.theirs.id)
    for stale in (
        lambda: one.save(other(TREES[0], "THIRD"), first.after.id),
        lambda: one.delete(first.after.id),
        lambda: one.undo(first),
    ):
        with pytest.raises(ConflictError):
            stale()
    assert list(nestling.read(path)) == [other(TREES[0])]


def test_a_line_added_during_a_rewrite_is_kept(path, monkeypatch):
    file = ExampleFile(path)
    saved, waiting = file.save(TREES[0]), [BY_HAND + b"\n"]

    def sync_slowly(descriptor):
        with path.open("ab") as by_hand:
            by_hand.write(waiting.pop() if waiting else b"")

    monkeypatch.setattr(store.os, "fsync", sync_slowly)
    file.save(other(TREES[0]), saved.after.id)
    assert [tree.label for tree in nestling.read(path)] == ["OTHER", "GO"]
    assert list(path.parent.iterdir()) == [path]


def test_several_commands_on_one_file_lose_nothing(path):
    def work(name):
        file = ExampleFile(path)
        for number in range(15):
            tree = assemble(f"{name} {number}", Label("intent", "FIRST"), ())
            file.save(other(tree), file.save(tree).after.id)

    threads = [threading.Thread(target=work, args=(name,)) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [tree.label for tree in nestling.read(path)] == ["OTHER"] * 45


def test_a_long_file_follows_additions_and_other_edits(path):
    rows = [BY_HAND.replace(b"to ", b"%d " % number) + b"\n" for number in range(150)]
    path.write_bytes(b"".join(rows[:120]))
    file = ExampleFile(path)
    for kept in (rows, rows[1:], [rows[0][:-1]], rows[:2]):
        path.write_bytes(b"".join(kept))
        file.save(TREES[0])
        assert [line.tree for line in file.lines] == list(nestling.read(path))
        assert len(file.lines) == len(file.by_text) == len(kept) + 1


def test_a_full_disk_leaves_no_part_of_a_line(path):
    file = ExampleFile(path)
    file.save(TREES[0])
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20, limits[1]))
    try:
        with pytest.raises(DataError, match="cannot write"):
            file.save(TREES[1])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert path.read_bytes() == before


def test_a_link_stays_a_link(path):
    path.symlink_to(target := path.with_name("real.jsonl"))
    file = ExampleFile(path)
    file.save(other(TREES[0]), file.save(TREES[0]).after.id)
    assert path.is_symlink() and list(nestling.read(target)) == [other(TREES[0])]


def test_a_file_that_turns_into_another_format_is_not_written(path):
    file = ExampleFile(path)
    path.write_text(tiny.ASSISTANT[0])
    with pytest.raises(DataError, match="nestling convert"):
        file.save(TREES[1])
    assert path.read_text() == tiny.ASSISTANT[0]


@settings(max_examples=15)
@given(st.lists(st.text(min_size=1).map("a{}".format), min_size=1, max_size=4, unique=True))
def test_any_text_is_one_line(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("store") / "examples.jsonl"
    file = ExampleFile(path)
    for text in texts:
        file.save(assemble(text, Label("intent", "A"), ()))
    assert [tree.text for tree in nestling.read(path)] == texts == [line.tree.text for line in file.lines]
