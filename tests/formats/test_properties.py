"""Round trips, and that any input gives trees or findings."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nestling.dataset import Dataset, Example, Place
from nestling.formats import read, read_predictions, scan, write
from nestling.tree import NO_INTENT, Label, Span, assemble
from nestling.words import has_words, word_spans

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.*"))
AWKWARD = [
    "[",
    "]",
    "\\",
    "|",
    '"',
    ",",
    ":",
    "#",
    "-",
    "(",
    ")",
    "{",
    "}",
    "[IN:",
    "é",
    "北",
    "🙂",
    "a",
    "no",
    "007",
]
SPACES = [" ", " ", "\xa0", "\t", "\n", "\u2028"]

names = st.lists(st.sampled_from([*AWKWARD, " x"]), max_size=3).map(lambda parts: "".join(["n", *parts]))
texts = st.lists(st.sampled_from(AWKWARD + SPACES), min_size=1, max_size=12).map("".join).filter(has_words)


@st.composite
def trees(draw):
    text = draw(texts)
    words = list(word_spans(text))
    root = draw(st.just(NO_INTENT) | names.map(lambda name: Label("intent", name)))
    kinds = st.sampled_from(["slot", "intent"] if root.name else ["slot"])
    labels = st.builds(Label, kinds, names, st.none() | names, st.none() | names)
    spans = []
    for _ in range(draw(st.integers(0, 4))):
        first, last = sorted(draw(st.sampled_from(words)) for _ in range(2))
        start, end = first[0], last[1]
        if not any(
            span.start < start < span.end < end or start < span.start < end < span.end for span in spans
        ):
            spans.append(Span(draw(labels), start, end))
    return assemble(text, root, spans)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "data"


def dataset_of(tree):
    return Dataset((Example(tree, Place("drawn")),))


@pytest.mark.parametrize("format", ["json", "top", "rasa", "conll"])
@given(tree=trees())
def test_a_tree_reads_back_the_same_unless_the_writer_says_otherwise(path, format, tree):
    text, losses = write(dataset_of(tree), format)
    path.write_bytes(text.encode())
    back = scan(path, format=format)
    assert not [finding for finding in back.findings if finding.severity == "error"]
    assert losses or list(back) == [tree]
    assert not (losses and format == "json")


@given(tree=trees())
def test_the_bracket_form_finds_its_way_back_onto_the_text(path, tree):
    path.write_bytes(tree.to_top().encode())
    assert read_predictions(path, dataset_of(tree)) == [tree]
    assert [str(bare) for bare in read(path, format="top")] == [str(tree)]


@settings(max_examples=25)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
@given(data=st.data())
def test_a_damaged_file_gives_trees_or_findings(path, sample, data):
    text = sample.read_text("utf-8")
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(text)))
        patch = data.draw(st.sampled_from(["", "&a ", "*a", "-1", "\0", *AWKWARD, *SPACES]))
        text = text[:start] + patch + text[start + data.draw(st.integers(0, 9)) :]
    path.write_bytes(text.encode())
    dataset = scan(path)
    assert dataset.examples or dataset.tools or dataset.values or dataset.findings


def containers(value):
    if isinstance(value, dict | list) and value:
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


@settings(max_examples=40)
@pytest.mark.parametrize(
    "sample", [each for each in SAMPLES if "json" in each.suffix], ids=lambda each: each.name
)
@given(data=st.data())
def test_a_field_of_the_wrong_type_gives_trees_or_findings(path, sample, data):
    text = sample.read_text("utf-8")
    document = json.loads(text if sample.suffix == ".json" else text.split("\n")[0])
    container = data.draw(st.sampled_from(list(containers(document))))
    key = data.draw(
        st.sampled_from(list(container) if isinstance(container, dict) else range(len(container)))
    )
    container[key] = data.draw(
        st.sampled_from([None, True, -1, 1e99, "", "\n", [], [[]], [1, 2, 3], {}, {"a": 1}])
    )
    path.write_text(json.dumps(document))
    scan(path)
