"""What annotation tools mean by their rows: reviews, tasks on one text, and rows that nobody labelled."""

import pytest
from formats.checks import brackets, lines_of, refusal

from nestling.dataset import without_labels
from nestling.formats import read


def choice(name, **fields):
    return {"type": "choices", "value": {"choices": [name]}, **fields}


def task(*annotations, **data):
    return {"data": data or {"text": "hi"}, "annotations": list(annotations)}


def test_label_studio_goes_by_the_latest_review(saved):
    def reviewed(name, *verdicts):
        reviews = [{"accepted": verdict, "created_at": f"2026-01-0{day}"} for day, verdict in verdicts]
        return {"result": [choice(name)], "reviews": reviews}

    tasks = [
        task(reviewed("a", (1, False))),
        task(reviewed("b", (2, True), (1, False))),
        task(reviewed("c", (1, True), (2, False)), reviewed("d")),
        task({"result": []}, reviewed("e")),
    ]
    dataset = read(saved(tasks))
    assert ([tree.label for tree in dataset], lines_of(dataset, "rejected")) == (["b", "d", "e"], [1, 3])


def test_label_studio_choices_stay_on_their_field(saved):
    one = task({"result": [choice("a", to_name="en")]}, text="hei", en="hi")
    both = task({"result": [choice("a", to_name="en"), choice("b", to_name="text")]}, text="hei", en="hi")
    dataset = read(saved([one, both]))
    assert (brackets(dataset), lines_of(dataset, "another field")) == (["[IN:a hi ]", "[IN:b hei ]"], [2])


def test_classes_of_different_fields_are_joined_aloud(saved):
    results = [choice("a", from_name="intent"), choice("b", from_name="mood")]
    rows = [{"text": "hi", "intent": "a", "label": "b"}, {"text": "hi", "label": ["a", "b"]}]
    dataset = read(saved([task({"result": results})], "tasks"), saved(rows))
    assert (brackets(dataset), lines_of(dataset, "several fields")) == (["[IN:a+b hi ]"] * 3, [1, 1])


ULM, RIO = ({"start": start, "end": start + 3, "label": "town"} for start in (0, 7))
WHO = {"start": 4, "end": 6, "label": "who"}
BOTH = "[SL:town Ulm ] to [SL:town Rio ]"


def prodigy(**fields):
    return {"text": "Ulm to Rio", "_input_hash": -5, "answer": "accept", **fields}


@pytest.mark.parametrize(
    ("rows", "wanted", "phrases"),
    [
        ([{"accept": ["go"]}, {"spans": [ULM, RIO]}], f"[IN:go {BOTH} ]", []),
        ([{"label": "go"}, {"label": "ask"}], "[IN:ask+go Ulm to Rio ]", []),
        ([{"spans": [ULM, RIO]}, {"spans": [RIO, ULM]}], BOTH, []),
        ([{"spans": [ULM]}, {"spans": [WHO]}], "[SL:town Ulm ] [SL:who to ] Rio", []),
        ([{"spans": [ULM]}, {"spans": [RIO]}], BOTH, ["disagree"]),
        ([{"accept": ["go"]}, {"accept": ["ask"]}], "[IN:ask+go Ulm to Rio ]", ["disagree"]),
        ([{"spans": [ULM], "_is_binary": True}, {"spans": [RIO], "_view_id": "ner"}], BOTH, ["yes or no"]),
        ([{"spans": [ULM], "_view_id": "ner"}, {"spans": [ULM, RIO]}], BOTH, []),
        ([{"spans": [ULM, RIO]}, {"spans": [WHO], "answer": "reject"}], BOTH, ["rejected"]),
    ],
)
def test_prodigy_rows_of_one_text_are_one_example(saved, rows, wanted, phrases):
    dataset = read(saved([prodigy(**row) for row in rows]))
    assert brackets(dataset) == [wanted]
    assert all(phrase in found.message for phrase, found in zip(phrases, dataset.findings, strict=True))


def test_a_prodigy_text_that_missed_the_task_on_spans_is_named(saved):
    rows = [prodigy(spans=[ULM]), prodigy(text="to Bath", _input_hash=6, accept=["go"], _view_id="choice")]
    assert lines_of(read(saved(rows)), "never a task on spans") == [2]


def test_rows_that_nobody_labelled_are_counted_and_can_be_left_out(saved):
    rows = [
        {"text": "Ulm", "label": [[0, 3, "x"]]},
        {"text": "Rio", "label": []},
        {"text": "hi", "label": "a"},
    ]
    dataset = read(saved(rows))
    assert lines_of(dataset, 'leave_out = ["(unlabelled)"]') == [2]
    assert [example.tree.text for example in without_labels(dataset, ["(unlabelled)"])] == ["Ulm", "hi"]


@pytest.mark.parametrize(
    "slots",
    [
        {"town": "ulm"},
        {"town": ["Ulm"], "day": None},
        {"town": {"text": "Ulm", "span": [9, 12]}},
        [{"slot": "town", "start": 9, "end": 12}],
        [{"name": "town", "value": "Ulm"}],
        [[9, 12, "town"]],
        ["O", "O", "B-town"],
        "O O B-town",
    ],
)
def test_slots_are_read_in_every_usual_shape(saved, slots):
    dataset = read(saved([{"text": "Ulmer to Ulm", "intent": "go", "slots": slots}]))
    assert (brackets(dataset), dataset.findings) == (["[IN:go Ulmer to [SL:town Ulm ] ]"], ())


@pytest.mark.parametrize("slots", [{"town": "Rio"}, {"town": True}, ["town"], 7])
def test_a_slot_that_cannot_be_placed_is_dropped_aloud(saved, slots):
    dataset = read(saved([{"text": "to town", "intent": "go", "slots": slots}]))
    assert (lines_of(dataset, "was dropped"), dataset.examples[0].whole) == ([1], False)


def test_nlupp_keeps_its_intents_and_the_values_that_do_not_age(saved):
    slots = {
        "people": {"text": "two", "span": [0, 3], "value": 2},
        "date": {"text": "today", "span": [4, 9], "value": {"day": 1, "month": 2, "year": 2020}},
    }
    dataset = read(
        saved([{"text": "two today", "intents": ["make", "book"], "slots": slots}, {"text": "hm"}])
    )
    assert brackets(dataset) == ["[IN:book+make [SL:people two ] [SL:date today ] ]", "hm"]
    assert [node.value for tree in dataset for node in tree.children] == [2, None]
    [finding] = dataset.findings
    assert "dates and times" in finding.message


@pytest.mark.parametrize(("key", "start"), [("entities", 4), ("subentities", 4), ("entities", 6)])
def test_entities_inside_entities_are_kept(saved, key, start):
    inner = {"entity": "make", "start": start, "end": start + 3, "body": "van"}
    outer = {"entity": "vehicle", "start": 2, "end": 13, "body": "red van too", key: [inner]}
    dataset = read(saved([{"text": "a red van too", "entities": [outer]}]))
    assert (brackets(dataset), dataset.findings) == (["a [SL:vehicle red [SL:make van ] too ]"], ())


def test_tags_given_as_numbers_are_told_the_remedy(saved):
    assert "holds numbers" in refusal(saved([{"tokens": ["to", "Ulm"], "labels": [0, 3]}]))


def test_a_token_span_with_an_inclusive_end_is_mended_by_its_quote(saved):
    mention = {"start": 0, "end": 1, "entity_type": "town", "text": "San Remo"}
    dataset = read(saved([{"tokens": ["San", "Remo"], "entity_mentions": [mention]}]))
    assert (brackets(dataset), lines_of(dataset, "was moved")) == (["[SL:town San Remo ]"], [1])
