import openpyxl
import pytest

from nestling.annotation.log import messages_to_show
from nestling.errors import DataError

MESSAGES = ["hi, there", 'say "no"', "question"]
FILES = {
    "log.txt": 'hi, there \n\nsay "no"\nquestion',
    "lines": '{"text": "hi, there", "calls": []}\n\n{"text": "say \\"no\\""}\n{"text": "question"}',
    "list.json": '[\n{"message": "hi, there"},\n{"message": "say \\"no\\""},\n{"message": "question"}\n]',
    "commas.csv": 'id,"Message",by\n1,"hi, there",Ida\n,,\n2,"say ""no""",Kim\n3, question\n',
    "titled.CSV": 'Messages;\n;\nid;Text\n1;hi, there\n2;"say ""no"""\n3;question;\n',
    "tabs.tsv": 'utterance\tintent\nhi, there\ta\nsay "no"\tb\nquestion\tc\n',
    "headed.csv": 'Text\nhi, there\n"say ""no"""\nquestion\n',
    "bare.csv": '"hi, there"\n"say ""no"""\nquestion\n',
}


@pytest.mark.parametrize("name", FILES)
def test_a_log_gives_its_messages_however_it_was_saved(tmp_path, name):
    (tmp_path / name).write_text(FILES[name], "utf-8-sig", newline="\r\n")
    assert messages_to_show(tmp_path / name) == MESSAGES


def test_a_word_of_a_message_is_no_heading(tmp_path):
    messages = ["hi", "question, what time is it", "bye"]
    (log := tmp_path / "log.csv").write_text("\n".join(messages))
    assert messages_to_show(log) == messages


def test_a_workbook_gives_its_column_of_texts(tmp_path):
    book = openpyxl.Workbook()
    for row in [["This week"], ["id", "Message"], *enumerate(MESSAGES)]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    assert messages_to_show(tmp_path / "log.xlsx") == MESSAGES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("log.csv", "id,said\n1,hi\n", "log.csv:1: .* the heading 'text'"),
        ("log.csv", "id,text\n1,hi\n2,hi, there\n", "log.csv:3: .* in quotes"),
        ("log.csv", 'id,text\n1,"hi\n', "log.csv:2: .* in quotes"),
        ("log.csv", "", "no messages"),
        ("log.jsonl", '{"said": "hi"}\n', "log.jsonl:1: .*text"),
        ("log.jsonl", '{"text": "hi"}\n{"text": "torn\n', "log.jsonl:2: "),
    ],
)
def test_a_log_that_cannot_be_read_says_where_and_why(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(DataError, match=cause):
        messages_to_show(tmp_path / name)
