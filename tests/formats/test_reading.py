"""What holds for every format."""

import shutil
import subprocess
import sys

import pytest
from formats.checks import brackets, lines_of, refusal

from nestling.formats import read, scan, summarise

FULL = [
    "[IN:order send [SL:count two ] [SL:drink green teas ] to [SL:person Zoë Mbeki ] ]",
    '[IN:cancel no, cancel the "large" [SL:drink mocha ] ]',
    "[IN:greet good morning ]",
]
ENTITIES = [tree.split(" ", 1)[1].removesuffix(" ]") for tree in FULL]
INTENTS = [
    "[IN:order send two green teas to Zoë Mbeki ]",
    '[IN:cancel no, cancel the "large" mocha ]',
    FULL[2],
]
SAMPLES = {
    "top.tsv": ("top", FULL),
    "topv2.tsv": ("top", FULL),
    "trees.txt": ("top", FULL),
    "native.jsonl": ("json", FULL),
    "rasa.yml": ("rasa", FULL),
    "rasa.json": ("rasa-json", FULL),
    "rasa.md": ("rasa-markdown", FULL),
    "luis.json": ("luis", FULL),
    "snips.json": ("snips", FULL),
    "snips-benchmark.json": ("snips", FULL),
    "snips.yml": ("snips-yaml", FULL),
    "clu.json": ("clu", FULL),
    "wit.json": ("wit", FULL),
    "seq": ("seq", FULL),
    "massive.jsonl": ("slurp", FULL),
    "mtop.jsonl": ("mtop", FULL),
    "doccano.jsonl": ("spans", FULL),
    "label-studio.json": ("label-studio", FULL),
    "intents.csv": ("csv", INTENTS),
    "prodigy.jsonl": ("spans", ENTITIES),
    "genia.jsonl": ("spans", ENTITIES),
    "gliner.json": ("gliner", ENTITIES),
    "mrc.json": ("mrc", ENTITIES),
    "entities.conll": ("conll", ENTITIES),
}
SAVINGS = {
    "as it is": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last line end": lambda text: text.rstrip("\n"),
    "empty lines around": lambda text: f"\n{text}\n \n",
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_the_format_is_told_from_the_content(samples, saved, name, saving):
    if name == "seq":
        files = [
            saved(SAVINGS[saving](file.read_text("utf-8")), file.name) for file in (samples / name).iterdir()
        ]
        path = files[0].parent
    else:
        path = saved(SAVINGS[saving]((samples / name).read_text("utf-8")))
    dataset = read(path)
    assert brackets(dataset) == SAMPLES[name][1]
    assert dataset.findings == ()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_named_format_reads_its_own_files_and_fails_cleanly_on_others(samples, name):
    format, wanted = SAMPLES[name]
    assert brackets(read(samples / name, format=format)) == wanted
    scan(samples, format=format)


def test_a_folder_is_read_to_any_depth_and_names_what_it_passes_over(samples, saved, tmp_path):
    saved("[IN:a one ]", "b/c/trees.txt")
    saved("[IN:hidden two ]", ".git/trees.txt")
    saved("Write [IN:like this ].", "README.md")
    saved("language: en\n", "config.yml")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\xff")
    shutil.copy(samples / "rasa.yml", tmp_path / "a.yml")
    dataset = read(tmp_path)
    assert brackets(dataset) == [*FULL, "[IN:a one ]"]
    assert [finding.place.file for finding in dataset.findings] == [
        str(tmp_path / name) for name in ("README.md", "config.yml", "logo.png")
    ]


def test_faults_are_listed_together_and_scan_keeps_the_rest(saved):
    path = saved("[IN:a one\n[IN:b two ]\n[IN:c three ] ]\n[IN:d four\n")
    message = refusal(path)
    assert "3 faults" in message
    assert all(f"{path}:{line}" in message for line in (1, 3, 4))
    assert brackets(scan(path)) == ["[IN:b two ]"]


def test_repairs_are_counted_in_one_line_a_kind(saved):
    path = saved("[IN:a one [SL:x ] ]\n" * 5)
    [line] = summarise(read(path).findings)
    assert line.startswith(f"5 times, a node covers no word, and was dropped: {path}:1 ('x')")
    assert line.endswith("and 2 more")


def test_control_codes_do_not_reach_a_message(saved):
    assert "\x1b" not in refusal(saved("[IN:a \x1b[2J ]"))
    assert "\x1b" not in summarise(read(saved([{"text": "a", "label": "b", "\x1b[2J": 1}])).findings)[0]


def test_what_cannot_be_opened_or_told_is_named(saved, tmp_path):
    assert "No such file" in refusal(tmp_path / "missing.yml")
    assert "no examples" in refusal(saved(""))
    assert "--format" in refusal(saved("just a sentence\n"))
    assert "keys prompt, reply" in refusal(saved([{"prompt": "a", "reply": "b"}]))
    assert "did you mean 'rasa'" in refusal(saved("nlu:"), format="rasaa")
    assert ":3: this is not valid JSON" in refusal(saved('{\n "intents": {},\n entities}'))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused_with_the_remedy(tmp_path, encoding):
    (tmp_path / "data").write_text("text,intent\ncafé,order\n", encoding)
    assert "save it as UTF-8" in refusal(tmp_path / "data")


def test_unicode_line_separators_are_text(saved):
    dataset = read(saved('{"text": "a\u2028b\x85c", "label": "x", "children": []}\n'))
    assert [tree.text for tree in dataset] == ["a\u2028b\x85c"]


def test_a_text_with_no_words_is_left_out_aloud(saved):
    dataset = read(saved([{"text": "hi", "label": "a"}, {"text": " ", "label": "a"}]))
    assert (len(dataset), lines_of(dataset, "no words")) == (1, [2])


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
HUGE = {
    "brackets": (lambda: "[IN:a " * 10_000 + "x" + " ]" * 10_000, "100 deep"),
    "annotations": (
        lambda: "nlu:\n- intent: a\n  examples: |\n    - " + "[" * 10_000 + "x" + "](b)" * 10_000,
        "100 deep",
    ),
    "json": (lambda: '{"text": "a", "children": ' + "[" * 100_000 + "]" * 100_000 + "}", "too deep"),
    "yaml": (lambda: "nlu:\n" + "- " * 10_000 + "x", "too deep"),
    "aliases in examples": (lambda: ALIAS_BOMB + "nlu:\n- intent: a\n  examples: *a50\n", "examples: |"),
    "aliased blocks": (lambda: "nlu:\n- &a {intent: a, examples: [x]}\n- *a\n", "alias"),
    "spans": (
        lambda: [{"text": "a " * 5000, "label": [[0, end, "x"] for end in range(1, 9999, 2)]}],
        "100 deep",
    ),
    "line": (lambda: "[IN:a " + "x" * 20_000_000 + " ]", "longer than 20,000,000"),
    "faults": (lambda: "[IN:a\n" * 20_000, "stopped after 10,000 faults"),
    "number": (lambda: '{"text": "a", "label": [[0, ' + "9" * 9000 + ', "x"]]}', "too long"),
    "half an emoji": (lambda: [{"text": "a \ud83d", "label": "x"}], "lone surrogate"),
}


@pytest.mark.parametrize("name", HUGE)
def test_input_past_a_limit_is_refused(saved, name):
    content, cause = HUGE[name]
    assert cause in refusal(saved(content()))


def test_importing_the_formats_leaves_the_yaml_library_out():
    code = "import sys, nestling.formats; sys.exit('ruamel.yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


UNREAD = {
    "GLiNER2": [{"input": "Ulm", "output": {"entities": {"town": ["Ulm"]}}}],
    "part of a Dialogflow agent": [{"data": [{"text": "hi"}], "isTemplate": False}],
    "Dialogflow CX": [{"trainingPhrases": [{"parts": [{"text": "hi"}]}]}],
    "part of an Amazon Lex bot": [{"name": "Go", "sampleUtterances": [{"utterance": "go"}]}],
    "Lex V1": [{"metadata": {"importType": "LEX"}, "resource": {"name": "bot"}}],
    "folder or zip of the whole export": [{"value": "tea", "synonyms": ["cuppa"]}],
    "benchmark of 2016": [{"domains": [{"intents": [{"queries": [{"results_per_service": {}}]}]}]}],
    "intent schema": [{"intents": [{"intent": "Go"}]}],
}


@pytest.mark.parametrize("format", [None, "snips"])
@pytest.mark.parametrize("name", UNREAD)
def test_a_format_that_is_not_read_is_named(saved, name, format):
    assert name in refusal(saved(UNREAD[name]), format=format)


def test_a_link_that_is_not_followed_is_named(saved, tmp_path):
    folder = saved("[IN:a one ]", "data/trees.txt").parent
    (folder / "more").symlink_to(saved("[IN:b two ]", "more/trees.txt").parent)
    (folder / "gone").symlink_to(tmp_path / "gone")
    assert len(lines_of(read(folder), "not followed")) == 2


@pytest.mark.parametrize(
    ("content", "part"),
    [
        ([{"text": "hi", "sentence": "ho", "intent": "a"}], "sentence"),
        ([{"text": "hi", "intent": "a", "answer": "hello"}], "answer"),
        ([{"text": "hi", "spans": [{"start": 0, "end": 2, "label": "a", "type": "b"}]}], "type"),
        ([{"tokens": ["hi"], "ner_tags": ["B-a"], "tags": ["B-b"]}], "tags"),
        ([{"question": "hi", "text": "ho", "logical_form": "[IN:a ]"}], "text"),
        ([{"text": "hi", "label": "a", "value": 1, "children": []}], "the value of a root"),
        ("hi\t[IN:b hi ]\t[IN:a hi ]\n", "columns other than the text and the tree"),
        ("7 hi B-a\n", "column 1"),
    ],
)
def test_a_part_that_another_shadows_is_named(saved, content, part):
    assert f"({part!r})" in read(saved(content)).findings[-1].message


@pytest.mark.parametrize(
    "content", [[{"text": "hi", "label": 11}], "text,label\nhi,0\n", [{"text": "hi", "label": [[0, 2, 3]]}]]
)
def test_numbers_in_place_of_names_are_reported(saved, content):
    assert lines_of(read(saved(content)), "numbers, not names")
