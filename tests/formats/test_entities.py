"""The files of entity corpora and annotation tools."""

import json

import pytest
from formats.checks import brackets, lines_of, refusal
from hypothesis import given
from hypothesis import strategies as st

from nestling.formats import read, scan


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("Al B-who\nBo B-who\nCy I-who", "[SL:who Al ] [SL:who Bo Cy ]"),
        ("Al S-who\nBo B-who\nCy E-who\nDi U-who", "[SL:who Al ] [SL:who Bo Cy ] [SL:who Di ]"),
        ("Bern\tB-club\tB-town\nFC\tI-club\tO", "[SL:club [SL:town Bern ] FC ]"),
        ("#\tsource\n1\tBern\tB-my town\tO\n2\t#\tO\tO", r"[SL:my\ town Bern ] #"),
        ("-DOCSTART- -X- O O\n\nAl NNP B-NP B-who\nran VBD B-VP O", "[SL:who Al ] ran"),
        ("-DOCSTART- -X- -X- O\nAl NNP B-NP B-who\nran VBD B-VP O", "[SL:who Al ] ran"),
        ("Al NNP B-NP B-who\nran VBD B-VP O\nup RP B-XP O", "[SL:who Al ] ran up"),
        ("Al B-NP B-who\nran B-VP O", "[SL:who Al ] ran"),
        ("boss B-VP B-who\nran O O", "[SL:VP [SL:who boss ] ] ran"),
        ("Al -X- _ B-pet name\nran -X- _ O", r"[SL:pet\ name Al ] ran"),
        ("1\tAl\tB-who\n1.1\tran\tO", "[SL:who Al ] ran"),
        ("7 1 Al B-who\n7 2 ran O", "[SL:who Al ] ran"),
        ("阿\t阿\tB-who\n跑\t跑\tO", "[SL:who 阿 ] 跑"),
        ("1\tO\n2\tB-number", "1 [SL:number 2 ]"),
    ],
)
def test_conll_layouts(saved, content, wanted):
    assert brackets(read(saved(content))) == [wanted]


def test_a_document_mark_ends_a_conll_text(saved):
    assert brackets(read(saved("Al B-who\n-DOCSTART- O\nran O\n"))) == ["[SL:who Al ]", "ran"]


def test_conll_says_what_it_cannot_tell(saved):
    assert "holds a space" in refusal(saved("Al B-pet name\nran O\noff O\n"))
    assert lines_of(read(saved("Al NNP B-NP\nran VBD B-VP\n")), "only tags are phrase chunks")


def test_conll_slips_are_found_at_their_lines(saved):
    dataset = scan(saved("to O\nAl I-who\nBern I-town\n\na O\nb who\nc O\n\nd O\ne\nf O\n"))
    assert brackets(dataset)[0] == "to [SL:who Al ] [SL:town Bern ]"
    assert lines_of(dataset, "continues nothing") == [2, 3]
    assert (lines_of(dataset, "a tag is not"), lines_of(dataset, "2 columns")) == ([6], [10])


def test_a_hashtag_inside_a_conll_text_is_no_comment(saved):
    dataset = scan(saved("# tweet 1\nto O\n#Bern town\nnow O\n\nto O\n#Ulm\nnow O\n"))
    assert (lines_of(dataset, "a tag is not"), lines_of(dataset, "2 columns")) == ([3], [7])


@pytest.mark.parametrize("separator", ",;|")
def test_conll_with_another_separator_is_told_the_remedy(saved, separator):
    assert "tabs or spaces" in refusal(saved("Al B-who\nran O\n".replace(" ", separator)))


@pytest.mark.parametrize(
    ("spans", "wanted", "phrase", "whole"),
    [
        ([[3, 8, "x"]], "one [SL:x two ] three", "trimmed", True),
        ([[4, 7, "x"], [4, 7, "x"]], "one [SL:x two ] three", "twice", True),
        ([[4, 6, "x"]], "one [SL:x tw ] o three", "inside a word", True),
        ([[3, 4, "x"]], "one two three", "no word", False),
        ([[4, 13, "y"], [0, 7, "x"]], "[SL:x one two ] three", "cross", False),
    ],
)
def test_each_repair_is_reported(saved, spans, wanted, phrase, whole):
    dataset = read(saved([{"text": "one two three", "label": spans}]))
    assert (brackets(dataset), lines_of(dataset, phrase), dataset.examples[0].whole) == ([wanted], [1], whole)


@pytest.mark.parametrize("span", [[0, 4, "x"], [-1, 2, "x"], [2, 1, "x"]])
def test_a_span_outside_its_text_is_an_error(saved, span):
    assert ":1: a span lies outside" in refusal(saved([{"text": "one", "label": [span]}]))


def test_labels_on_one_span_nest_the_same_way_in_any_order(saved):
    spans = [[0, 3, "b"], [0, 3, "a"]]
    dataset = read(saved([{"text": "one", "label": spans}, {"text": "one", "label": spans[::-1]}]))
    assert brackets(dataset) == ["[SL:a [SL:b one ] ]"] * 2


def found(dataset):
    return [node.text for tree in dataset for node in tree.children]


CLEAR = {"text": "🙂 to Bern now", "label": [[6, 10, "town"]]}
DOUBTFUL = {"text": "🙂北京上海", "label": [[2, 4, "town"]]}


def test_offsets_after_an_emoji(saved):
    assert found(read(saved([{**CLEAR, "label": [[5, 9, "town"]]}, DOUBTFUL]))) == ["Bern", "京上"]
    dataset = read(saved([DOUBTFUL, CLEAR]))
    assert (found(dataset), lines_of(dataset, "were converted")) == (["北京", "Bern"], [1, 2])
    assert lines_of(read(saved([DOUBTFUL])), "does not show") == [1]


def test_a_space_at_a_spans_edge_does_not_hide_its_units(saved):
    assert found(read(saved([{"text": "🙂 a Bern b", "label": [[5, 10, "town"]]}]))) == ["Bern"]


def task(text, start, end, quote, **annotation):
    result = {"type": "labels", "value": {"start": start, "end": end, "text": quote, "labels": ["town"]}}
    return {"data": {"body": text}, "annotations": [{"result": [result], **annotation}]}


def test_label_studio_goes_by_the_quoted_text(saved):
    dataset = read(saved([task("🙂北京上海", 2, 4, "北京"), task("to\r\nBern", 3, 7, "Bern")]))
    assert (found(dataset), lines_of(dataset, "were converted")) == (["北京", "Bern"], [1, 2])
    assert "nowhere" in refusal(saved([task("to Bern", 3, 7, "Nice")]))


@given(st.lists(st.sampled_from(["Ulm ", "🙂 ", "\r\n", "\n"]), max_size=8), st.booleans(), st.booleans())
def test_every_way_of_counting_finds_the_last_word(tmp_path_factory, pieces, is_utf16, joins_crlf):
    before = "".join(pieces)
    start = len(before) + is_utf16 * before.count("🙂") - joins_crlf * before.count("\r\n")
    row = task(f"{before}Ulm x Ulm Rio", start, start + 9, "Ulm x Ulm")
    path = tmp_path_factory.getbasetemp() / "counting"
    path.write_text(json.dumps(row))
    dataset = read(path)
    assert [node.start for tree in dataset for node in tree.children] == [len(before)]
    assert not lines_of(dataset, "miss the text")


def test_a_crlf_counted_as_one_does_not_move_a_span_to_its_twin(saved):
    [tree] = read(saved([task("\r\n" * 6 + "Ulm or Ulm", 13, 16, "Ulm")]))
    assert tree.children[0].start == 19
    assert found(read(saved([{"text": "a\r\nb\r\nto Ulm now", "label": [[7, 10, "town"]]}]))) == ["Ulm"]


def test_a_move_that_is_a_guess_says_so(saved):
    dataset = read(saved([task("to Ulm", 0, 3, "Ulm"), task("to Ulm or Ulm", 6, 9, "Ulm")]))
    assert (lines_of(dataset, "was moved"), lines_of(dataset, "more than once")) == ([1], [2])


def test_what_nobody_accepted_is_left_out_aloud(saved):
    guessed = {"data": {"text": "Nice"}, "predictions": task("Nice", 0, 4, "Nice")["annotations"]}
    dataset = read(saved([task("Bern", 0, 4, "Bern"), guessed, task("Ulm", 0, 3, "Ulm", was_cancelled=True)]))
    assert (found(dataset), lines_of(dataset, "left out")) == (["Bern"], [2, 3])
    dataset = read(saved([{"text": "a", "spans": [], "answer": answer} for answer in ("accept", "reject")]))
    assert (len(dataset), lines_of(dataset, "left out")) == (1, [2])


@pytest.mark.parametrize(
    ("record", "wanted"),
    [
        (
            {"text": "to Ulm", "entities": [{"start_offset": 3, "end_offset": 6, "label": "x"}]},
            "to [SL:x Ulm ]",
        ),
        ({"text": "to Ulm", "label": [{"start": "3", "end": 6.0, "labels": ["x"]}]}, "to [SL:x Ulm ]"),
        ({"tokens": ["to", "Ulm"], "ner_tags": ["O", "B-x"]}, "to [SL:x Ulm ]"),
        ({"text": "to Ulm", "tokens": ["to", "Ulm"], "ner_tags": ["O", "B-x"]}, "to [SL:x Ulm ]"),
        ({"tokens": ["to", "Ulm"], "labels": ["O", "B-x"], "intent": "go"}, "[IN:go to [SL:x Ulm ] ]"),
        ({"tokens": ["write"], "labels": ["e-mail"]}, "[IN:e-mail write ]"),
        ({"text": "hi", "cats": {"greet": 0.9, "leave": 0.1}}, "[IN:greet hi ]"),
        ({"text": "hi", "cats": {"greet": 1.0, "leave": 0.0}}, "[IN:greet hi ]"),
        ({"text": "hi", "label": ["greet", "ask"]}, "[IN:ask+greet hi ]"),
        ({"text": "hi", "intent": {"choices": ["greet", "ask"]}}, "[IN:ask+greet hi ]"),
        ({"text": "hi", "label": 4, "label_text": "greet"}, "[IN:greet hi ]"),
        ({"text": "to  Ulm", "labels": ["O", "B-x"]}, "to [SL:x Ulm ]"),
    ],
)
def test_span_line_dialects(saved, record, wanted):
    assert brackets(read(saved([record]))) == [wanted]


def test_an_unused_field_of_a_span_is_named(saved):
    span = {"id": 1, "start": 0, "end": 3, "label": "x", "children": [[0, 3, "y"]]}
    assert "('children')" in read(saved([{"text": "Ulm", "entities": [span]}])).findings[0].message


def test_mrc_records_of_one_text_join_and_copies_stay_apart(saved):
    def record(query, first, last):
        return {"context": "Bern FC won", "query": query, "start_position": [first], "end_position": [last]}

    dataset = read(saved([record("town", 0, 0), record("club", 0, 1)] * 2))
    assert brackets(dataset) == ["[SL:club [SL:town Bern ] FC ] won"] * 2
