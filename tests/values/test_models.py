"""Values in a trained model: lists, declared types and the settings of each slot."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import tiny

import nestling
from nestling.decoding.gazetteer import Gazetteer
from nestling.words import word_spans, words_of

NOW = datetime(
    2026, 3, 28, 23, 30, tzinfo=ZoneInfo("Europe/Oslo")
)  # a Saturday, before the clocks go forward
NLU = r"""
nlu:
- intent: go
  examples: |
    - drive to [oslo](city) [today](when)
    - drive to [rome](city) [tomorrow](when)
    - drive to [the fair](city:Leeds)
    - drive to nothing
    - drive to [Ida's café](city:canteen)
    - drive to dinner
- intent: order
  examples: |
    - any [two](count) of [acme](brand)
    - any [a few]{"entity": "count", "value": 3} of [the fair](brand)
- intent: pay
  examples: |
    - paid [$20](price) on [01/02](paid) for [next week](stay)
- synonym: Oslo
  examples: |
    - oslo
    - Kristiania
- lookup: city
  examples: |
    - Quimby
    - kristiania
- lookup: planet
  examples: |
    - Mars
- regex: city
  examples: |
    - zone \d+
    - (unclosed
"""


@pytest.fixture(scope="module")
def folder(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    (folder / "nlu.yml").write_text(NLU, "utf-8")
    values = {"number": ["count"], "datetime": ["when", "paid"], "period": ["stay"], "money": ["price"]}
    values |= {"past": ["paid"], "day_first": ["paid"]}
    config = tiny.small(values=values, augmentation={"slot_replacement": 0.4})
    nestling.train(folder / "nlu.yml", output=folder / "model", encoder=encoder(), config=config)
    return folder / "model"


def slots(tree):
    return [(node.label, node.text, node.value) for node in tree.children]


def test_lists_give_values_by_label_whatever_the_case(folder):
    parser = nestling.load(folder)
    assert slots(parser.parse("drive to OSLO today"))[0] == ("city", "OSLO", "Oslo")
    assert slots(parser.parse("drive to The  Fair")) == [("city", "The  Fair", "Leeds")]
    assert slots(parser.parse("drive to rome today"))[0] == ("city", "rome", None)
    assert slots(parser.parse("any a few of the fair"))[0] == ("count", "a few", 3)
    assert parser.parse("any a few of the fair").find("brand").value is None


def test_a_value_seen_only_in_a_list_is_found(folder):
    parser = nestling.load(folder)
    assert slots(parser.parse("drive to quimby")) == [("city", "quimby", "Quimby")]
    assert slots(parser.parse("drive to kristiania")) == [("city", "kristiania", "Oslo")]
    assert slots(parser.parse("drive to dinner")) == []


@pytest.mark.parametrize(("bonus", "found"), [(0, False), (30, True)])
def test_a_regex_points_out_a_slot(bonus, found, encoder, tmp_path):
    (tmp_path / "nlu.yml").write_text(NLU.replace(r"zone \d+", "DIN+er"), "utf-8")
    config = tiny.small(training={"updates": 80}, span={"gazetteer_bonus": bonus})
    parser = nestling.train(tmp_path / "nlu.yml", output=tmp_path / "model", encoder=encoder(), config=config)
    assert slots(parser.parse("drive to dinner")) == [("city", "dinner", None)] * found


def test_declared_types_resolve_against_the_time_and_zone_of_the_call(folder, run):
    parser, text, instant = (
        nestling.load(folder),
        "drive to rome tomorrow",
        datetime(2026, 5, 1, 23, tzinfo=UTC),
    )
    assert parser.parse("any two of acme").find("count").value == 2
    assert parser.parse(text, now=instant).find("when").value == "2026-05-02"
    assert parser.parse(text, now=instant, zone="Asia/Tokyo").find("when").value == "2026-05-03"
    out = run("parse", folder, text, "--now", "2026-05-01T23:00:00Z", "--zone", "Asia/Tokyo")[1]
    assert json.loads(out)["children"][1]["value"] == "2026-05-03"
    for zone in ("Mars/Olympus", "../etc", ""):
        with pytest.raises(nestling.OptionError, match="no time zone"):
            parser.parse(text, zone=zone)


def test_a_users_function_comes_first(folder):
    parser = nestling.load(folder, resolvers={"city": lambda text, now: [text.upper(), now.year]})
    assert parser.parse("drive to oslo today", now=NOW).find("city").value == ["OSLO", 2026]
    with pytest.raises(nestling.OptionError, match="did you mean 'city'"):
        nestling.load(folder, resolvers={"cty": str})


def test_what_is_not_used_is_named_and_a_wrong_label_is_refused(tmp_path, caplog):
    (tmp_path / "nlu.yml").write_text(NLU, "utf-8")
    with pytest.raises(nestling.SettingsError, match=r"values\.number names 'cuont'.*did you mean 'count'"):
        nestling.train(
            tmp_path / "nlu.yml", output=tmp_path / "model", config={"values": {"number": ["cuont"]}}
        )
    assert "no example has a slot named 'planet'" in caplog.text
    assert "nlu.yml:32: a regex of 'city' is not used" in caplog.text


def test_each_slot_follows_its_own_settings(folder, run):
    assert slots(nestling.load(folder).parse("paid $20 on 01/02 for next week", now=NOW)) == [
        ("price", "$20", {"amount": 20, "currency": "USD"}),
        ("paid", "01/02", "2026-02-01"),
        ("stay", "next week", {"from": "2026-03-30T00:00:00+02:00", "to": "2026-04-06T00:00:00+02:00"}),
    ]
    assert "stay (period), price (money)" in run("info", folder)[1]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"money": ["count"], "unit": ["count"]}, r"in both values\.money and values\.unit"),
        ({"past": ["when"]}, r"list it in values\.datetime or values\.period"),
        ({"period": ["when"], "day_first": ["when"], "month_first": ["when"]}, "keep one"),
        ({"language": "German"}, "must be a code such as"),
    ],
)
def test_settings_that_clash_are_refused(values, message, tmp_path):
    (tmp_path / "nlu.yml").write_text(NLU, "utf-8")
    with pytest.raises(nestling.SettingsError, match=message):
        nestling.train(tmp_path / "nlu.yml", output=tmp_path / "model", config={"values": values})


def write_snips(path, language):
    data = [
        {"text": "any "},
        {"text": "1.200", "entity": "snips/number", "slot_name": "count"},
        {"text": " for "},
        {"text": "3 min", "entity": "snips/duration", "slot_name": "length"},
    ]
    path.write_text(
        json.dumps({"intents": {"order": {"utterances": [{"data": data}]}}, "language": language})
    )
    return path


def test_a_files_own_types_and_language_are_used(encoder, tmp_path, caplog):
    config = tiny.small(training={"updates": 60})
    file = write_snips(tmp_path / "snips.json", "de")
    parser = nestling.train(file, output=tmp_path / "model", encoder=encoder(), config=config)
    assert slots(parser.parse("any 1.200 for 3 min")) == [("count", "1.200", 1200), ("length", "3 min", None)]
    assert "'de' has only numbers, so 'length' get no values" in caplog.text


def test_check_names_the_slots_that_a_language_leaves_without_values(run, tmp_path):
    def said(*files):
        return "".join(run("check", *files)[1:])

    english, japanese = (write_snips(tmp_path / f"{code}.json", code) for code in ("en", "ja"))
    assert "no values" not in said(english)
    assert "'ja' has no built-in types, so 'count', 'length'" in said(japanese)
    assert "several languages (en, ja)" in said(english, japanese)
    app = {
        "luis_schema_version": "7.0.0",
        "culture": "fr-fr",
        "prebuiltEntities": [{"name": "money"}],
        "utterances": [
            {"text": "5 €", "intent": "pay", "entities": [{"entity": "money", "startPos": 0, "endPos": 2}]}
        ],
    }
    (tmp_path / "luis.json").write_text(json.dumps(app))
    assert "'fr-fr' has only numbers, so 'money'" in said(tmp_path / "luis.json")


SPELLINGS = ["Ida's café", "IDA’S CAFÉ", "Ida’s cafe\u0301", "Idaʼs café"]


def test_a_model_gives_a_listed_value_whatever_the_apostrophe_or_accent(folder):
    assert nestling.load(folder).parse("drive to Ida’s cafe\u0301").find("city").value == "canteen"


@pytest.mark.parametrize("listed", SPELLINGS)
@pytest.mark.parametrize("typed", SPELLINGS)
def test_stored_keys_match_across_apostrophes_and_accents(listed, typed):
    key = " ".join(words_of(listed)).casefold()  # as the first release stored it
    gazetteer = Gazetteer(listed={"room": {key: "canteen"}}, synonyms={key: "any"})
    assert (gazetteer.value("room", typed), gazetteer.value("other", typed)) == ("canteen", "any")
    words = list(word_spans(typed))
    assert list(gazetteer.matches(typed, words)) == [("room", 0, len(words))]
    assert gazetteer.value("room", "Ida's cafe") is None


def test_a_regex_that_never_ends_is_skipped(caplog):
    text = "a" * 200 + "!"
    assert list(Gazetteer(regexes={"x": [r"(a|aa)+\1$"]}).matches(text, list(word_spans(text)))) == []
    assert "too slow" in caplog.text
