"""A LUIS app's list, regex and prebuilt entities, which its utterances do not mark."""

import pytest
from formats.checks import brackets, lines_of

import nestling

SIZES = {"name": "Size", "subLists": [{"canonicalForm": "large", "list": ["big", "very big"]}]}


@pytest.fixture
def read_app(saved):
    def read(text, *entities, prebuilt=(), **parts):
        marked = [
            {"entity": name, "startPos": text.index(words), "endPos": text.index(words) + len(words) - 1}
            | dict(zip(["role"], role, strict=False))
            for name, words, *role in entities
        ]
        utterances = [{"text": text, "intent": "a", "entities": marked}]
        models = [{"name": name} for name in prebuilt]
        app = {"luis_schema_version": "7.0.0", "utterances": utterances, "prebuiltEntities": models}
        return nestling.read(saved([app | parts]))

    return read


def test_lists_and_regexes_label_whole_words_inside_what_is_marked(read_app):
    code = {"name": "Code", "regexPattern": r"kb\d+"}
    dataset = read_app(
        "a Very big tea, bigger than KB12",
        ("Item", "Very big tea"),
        closedLists=[SIZES],
        regex_entities=[code],
    )
    assert brackets(dataset) == ["[IN:a a [SL:Item [SL:Size Very big ] tea ] , bigger than [SL:Code KB12 ] ]"]
    assert [finding.detail for finding in dataset.findings] == ["Code 1, Size 1"]


def test_what_the_file_marks_comes_first(read_app):
    dataset = read_app(
        "large or very big tea", ("Size", "large", "was"), ("Item", "big tea"), closedLists=[SIZES]
    )
    assert brackets(dataset) == ["[IN:a [SL:Size|role=was large ] or very [SL:Item big tea ] ]"]
    assert lines_of(dataset, "crosses") == [1]


def test_a_list_behind_a_learnt_entity_gets_no_label_of_its_own(read_app):
    learnt = [{"name": "Cup", "instanceOf": "Size"}]
    dataset = read_app("big, not large", ("Cup", "big"), closedLists=[SIZES], entities=learnt)
    assert brackets(dataset) == ["[IN:a [SL:Cup big ] , not large ]"]


@pytest.mark.parametrize(
    ("prebuilt", "text", "wanted"),
    [
        ("number", "for about one hundred, or 2.5 of AB12 at 0.", ["one hundred", "2.5", "0"]),
        ("ordinal", "take the third of 4", ["third"]),
        (
            "datetimeV2",
            "may I take 2 of them tomorrow at 9am, or else next week",
            ["tomorrow at 9am", "next week"],
        ),
        ("datetimeV2", "the second of my two starts at 5 and lasts two hours", ["5", "two hours"]),
        ("datetimeV2", "I am out Monday 3 May until 7 p.m", ["Monday 3 May until 7 p.m"]),
        ("number", "at 7:30 - 4 of us", ["4"]),
        ("money", "pay $20 for a 3 at 7 p.m., not five euros", ["$20", "five euros"]),
        ("percentage", "30% of 2 km", ["30%"]),
        ("temperature", "set 2 to 20 degrees", ["20 degrees"]),
        ("dimension", "put 5 in the 2 km lane at 20 degrees", ["2 km"]),
    ],
)
def test_a_prebuilt_entity_is_labelled_by_its_type(read_app, prebuilt, text, wanted):
    [tree] = read_app(text, prebuilt=[prebuilt])
    assert [(node.label, node.text) for node in tree.children] == [(prebuilt, words) for words in wanted]


def test_what_cannot_be_found_is_named(read_app):
    dataset = read_app(
        "zwei für Ida, not today", prebuilt=["number", "personName", "datetimeV2"], culture="de-de"
    )
    assert brackets(dataset) == ["[IN:a [SL:number zwei ] für Ida, not today ]"]
    assert dataset.findings[-1].detail == "personName, datetimeV2"
