"""Workbooks and Parquet files, wherever a CSV or JSON lines are read."""

import json
import re
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from formats.checks import brackets, lines_of, refusal

from nestling.errors import DataError
from nestling.formats import archives, read, read_messages, read_predictions, scan, tables


@pytest.fixture
def book(tmp_path):
    def save(hidden=(), **sheets):
        made = openpyxl.Workbook()  # its first sheet stays empty
        for name, rows in sheets.items():
            sheet = made.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        made.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def parquet(tmp_path):
    def save(rows, metadata=None, **options):
        keys = dict.fromkeys(key for row in rows for key in row)
        table = pa.table({key: [row.get(key) for row in rows] for key in keys}, metadata=metadata)
        pq.write_table(table, tmp_path / "data.parquet", **options)
        return tmp_path / "data.parquet"

    return save


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_a_sheet_is_read_as_people_lay_it_out(book):
    rows = [["Our intents"], [], [None, "Utterance", "Intent"], [None, 'say "hi",\n\tIda', "greet", "a note"]]
    dataset = read(book(a=[*rows, [], [None, 911, "help "], rows[2], [None, True, "yes"]]))
    found = [(example.place.line, example.tree.text, example.tree.label) for example in dataset.examples]
    assert found == [(4, 'say "hi",\n\tIda', "greet"), (6, "911", "help"), (8, "TRUE", "yes")]
    assert lines_of(dataset, "above the table") == [1]
    assert lines_of(dataset, "the column 4")


def test_every_shown_sheet_is_read_and_the_others_are_named(book):
    table = [["text", "intent"], ["hi", "greet"]]
    path = book(a=table, notes=[["ask Ida"]], old=table, b=[["[IN:stop halt ]"]], hidden=["old"])
    dataset = read(path)
    assert brackets(dataset) == ["[IN:greet hi ]", "[IN:stop halt ]"]
    assert str(dataset.examples[0].place) == f"{path}[a]:2"
    assert [(own.place.file, own.detail) for own in dataset.findings] == [
        (str(path), "old"),
        (f"{path}[notes]", ""),
    ]
    assert "headings 'text' and 'intent'" in refusal(book(a=[["hi", "greet"]]))


@pytest.mark.parametrize("name", ["native", "calls", "doccano", "genia", "massive", "mtop", "openai"])
def test_json_lines_read_the_same_from_a_table(samples, book, parquet, name):
    rows, tools = rows_of(samples / f"{name}.jsonl"), samples / "tools.json" if name == "calls" else ()
    wanted = read(samples / f"{name}.jsonl", tools=tools)
    packed = [{key: json.dumps(v) if isinstance(v, list) else v for key, v in row.items()} for row in rows]
    if name not in ("massive", "mtop", "genia"):
        assert list(read(parquet(packed), tools=tools)) == list(wanted)
    if name in ("native", "doccano"):
        sheet = [list(packed[0]), *([row.get(key) for key in packed[0]] for row in packed)]
        assert list(read(book(a=sheet))) == list(wanted)
    if name not in ("doccano", "calls", "openai"):
        assert list(read(parquet(rows, row_group_size=2))) == list(wanted)


def test_parquet_gives_calls_no_arguments_that_only_others_have(samples, parquet, saved):
    text = {"type": "string"}
    tools = {"name": "go", "parameters": {"type": "object", "properties": {"to": text, "by": text}}}
    given = [{"to": "Ulm"}, {"by": "bus"}]
    rows = [{"text": "to Ulm by bus", "calls": [{"name": "go", "arguments": own}]} for own in given]
    assert [example.calls[0].arguments for example in read(parquet(rows), tools=tools).examples] == given


def test_parquet_takes_the_headings_of_a_csv_and_the_trees_of_top(parquet):
    assert brackets(read(parquet([{"Query": "hi", "Category": "a", "audio": b"\xff"}]))) == ["[IN:a hi ]"]
    assert read(parquet([{"raw": "it?", "parse": "[IN:a it ? ]"}])).examples[0].tree.text == "it?"
    assert ":2: a row has no intent" in refusal(parquet([{"query": "hi", "class": "a"}, {"query": "ho"}]))


def test_hugging_faces_sequence_of_objects_is_turned_back_into_them(parquet):
    features = {"entities": {"_type": "Sequence", "feature": {"label": {"names": ["day", "town"]}}}}
    note = {"huggingface": json.dumps({"info": {"features": features}})}
    path = parquet(
        [{"text": "Ulm today", "entities": {"start": [0, 4], "end": [3, 9], "label": [1, 0]}}], note
    )
    assert [(node.label, node.text) for node in read(path).examples[0].tree.children] == [
        ("town", "Ulm"),
        ("day", "today"),
    ]


def test_a_column_of_truth_values_holds_intents(book, parquet):
    for path in (book(data=[["text", "label"], ["hi", True]]), parquet([{"text": "hi", "label": True}])):
        assert brackets(read(path)) == ["[IN:TRUE hi ]"]


def test_a_failed_formula_is_no_intent(book):
    path = book(data=[["text", "intent"], ["hi", "greet"], ["ho", "#N/A"]])
    assert ":3: a cell holds a formula's error" in refusal(path)


def test_hugging_faces_numbers_get_their_names(parquet):
    features = {"label": {"names": ["stay", "go"]}, "ner_tags": {"feature": {"names": ["O", "B-town"]}}}
    note = {"huggingface": json.dumps({"info": {"features": features}})}
    path = parquet([{"tokens": ["to", "Ulm"], "ner_tags": [0, 1], "label": 1}], note)
    assert brackets(read(path)) == ["[IN:go to [SL:town Ulm ] ]"]


def test_tables_are_read_in_folders_and_zips(book, parquet, tmp_path, tmp_path_factory):
    paths = book(a=[["text", "intent"], ["hi", "a"]]), parquet([{"text": "ho", "intent": "b"}])
    (tmp_path / "~$book.xlsx").write_bytes(b"\xff\0")
    packed = tmp_path_factory.mktemp("zip") / "data.zip"
    with zipfile.ZipFile(packed, "w") as archive:
        for path in paths:
            archive.write(path, path.name)
    assert brackets(read(tmp_path)) == brackets(read(packed)) == ["[IN:a hi ]", "[IN:b ho ]"]


def test_a_sheet_that_understates_its_size_is_read_whole(book, tmp_path):
    with (
        zipfile.ZipFile(book(a=[["text", "intent"], ["hi", "a"]])) as given,
        zipfile.ZipFile(tmp_path / "other.xlsx", "w") as other,
    ):
        for name in given.namelist():
            other.writestr(name, re.sub(b'dimension ref="[^"]*"', b'dimension ref="A1"', given.read(name)))
    assert brackets(read(tmp_path / "other.xlsx")) == ["[IN:a hi ]"]


def test_messages_are_the_column_of_texts(book, parquet):
    def messages(path):
        return {place.line: text for place, text in read_messages(path).items()}

    assert messages(book(a=[["Messages"], ["id", "Message"], [1, "hi"], [], [2, "ho"]])) == {3: "hi", 5: "ho"}
    assert messages(book(a=[["hi"], ["question"]])) == {1: "hi", 2: "question"}
    assert messages(book(a=[["Text"], ["hi"]])) == {2: "hi"}
    assert messages(parquet([{"said": "hi"}, {"said": None}])) == {1: "hi"}
    with pytest.raises(DataError, match="the heading 'text'"):
        read_messages(parquet([{"said": "hi", "by": "Ida"}]))
    with pytest.raises(DataError, match="several sheets"):
        read_messages(book(a=[["hi"]], b=[["ho"]]))


def test_predictions_are_read_from_a_table(samples, book, parquet):
    gold = read(samples / "trees.txt")
    for make in (
        lambda: book(a=[[str(tree)] for tree in gold]),
        lambda: parquet([{"text": tree.text, "predicted": str(tree)} for tree in gold]),
        lambda: parquet([{"id": 1, "tree": json.dumps(tree.to_dict())} for tree in gold]),
    ):
        assert read_predictions(make(), gold) == list(gold)


def test_tables_past_a_limit_are_refused(book, parquet, monkeypatch):
    rows = [{"text": "long " * 2000, "tokens": ["long " * 2000]}] * 60
    monkeypatch.setattr(archives, "MAX_INFLATED_BYTES", 2**20)
    assert "larger than 1 MB" in refusal(parquet(rows))
    assert "larger than 1 MB" in refusal(book(a=[[row["text"]] * 2 for row in rows]))
    monkeypatch.setattr(tables, "MAX_CELLS", 50)
    assert "more than 50 cells" in refusal(parquet(rows))
    assert "more than 50 cells" in refusal(book(a=[[None] * 60 + ["hi"]]))


def test_damaged_and_other_tables_are_named(parquet, tmp_path, monkeypatch):
    path = parquet([{"text": "hi", "intent": "a"}])
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pyarrow", None)
        assert ".[parquet]" in refusal(path)
    path.write_bytes(path.read_bytes()[:-20])
    assert "Parquet file is damaged" in refusal(path)
    path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1")
    assert "only .xlsx" in refusal(path)
    for member, message in (("xl/workbook.xml", "workbook is damaged"), ("content.xml", "only .xlsx")):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, "<")
        assert message in refusal(path)


def test_any_damage_to_a_parquet_footer_is_survived(parquet):
    path = parquet([{"text": "hi", "intent": "a"}], store_schema=False)
    whole, refused = path.read_bytes(), 0
    for at in range(len(whole) - pq.read_metadata(path).serialized_size - 8, len(whole)):
        path.write_bytes(whole[:at] + b"\0" + whole[at + 1 :])
        refused += not scan(path).examples
    assert refused > 20


def test_other_files_are_read_without_the_libraries_of_tables(samples):
    code = f"import sys, nestling; nestling.read({str(samples / 'intents.csv')!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout
    assert not {"openpyxl", "pyarrow"} & set(loaded.split())


def test_parse_gives_a_result_for_each_row(run, model, book):
    path = book(a=[["id", "text"], [1, "tea\nplease"], [2], [3, "hello"]])
    status, printed, _ = run("parse", model, "--input", path, "--to", "json")
    assert status == 0
    assert [json.loads(line)["text"] for line in printed.splitlines()] == ["tea\nplease", "", "hello"]
