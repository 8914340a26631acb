import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

import nestling
from nestling.decoding.gazetteer import Gazetteer
from nestling.words import word_spans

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
    - drive to dinner
- intent: order
  examples: |
    - any [two](count) of [acme](brand)
    - any [a few]{"entity": "count", "value": 3} of [the fair](brand)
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


def resolve(type_name, text, now):
    return nestling.resolve(text, type_name, now=now)


@pytest.fixture(scope="module")
def folder(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    (folder / "nlu.yml").write_text(NLU)
    values = {"number": ["count"], "datetime": ["when"]}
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
    (tmp_path / "nlu.yml").write_text(NLU.replace(r"zone \d+", "DIN+er"))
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
    (tmp_path / "nlu.yml").write_text(NLU)
    with pytest.raises(nestling.SettingsError, match=r"values\.number names 'cuont'.*did you mean 'count'"):
        nestling.train(
            tmp_path / "nlu.yml", output=tmp_path / "model", config={"values": {"number": ["cuont"]}}
        )
    assert "no example has a slot named 'planet'" in caplog.text
    assert "nlu.yml:28: a regex of 'city' is not used" in caplog.text


def test_a_files_own_types_are_used(encoder, tmp_path):
    data = [{"text": "any "}, {"text": "two", "entity": "snips/number", "slot_name": "count"}]
    snips = {
        "intents": {"order": {"utterances": [{"data": data}]}},
        "entities": {"snips/number": {}},
        "language": "en",
    }
    (tmp_path / "snips.json").write_text(json.dumps(snips))
    config = tiny.small(training={"updates": 60})
    parser = nestling.train(
        tmp_path / "snips.json", output=tmp_path / "model", encoder=encoder(), config=config
    )
    assert slots(parser.parse("any two")) == [("count", "two", 2)]


def test_a_regex_that_never_ends_is_skipped(caplog):
    text = "a" * 200 + "!"
    assert list(Gazetteer(regexes={"x": [r"(a|aa)+\1$"]}).matches(text, list(word_spans(text)))) == []
    assert "too slow" in caplog.text


@pytest.mark.parametrize(
    ("type_name", "text", "value"),
    [
        ("number", "Twenty five", 25),
        ("number", "minus three point five", -3.5),
        ("number", "1,200", 1200),
        ("duration", "for 1 hour and 30 minutes", 5400),
        ("duration", "an hour", 3600),
        ("duration", "half an hour", 1800),
        ("duration", "5 min", 300),
        ("datetime", "next Tuesday", "2026-03-31"),
        ("datetime", "June the fifth", "2026-06-05"),
        ("datetime", "tomorrow at 5pm", "2026-03-29T17:00:00+02:00"),
        ("datetime", "Monday at seven in the evening", "2026-03-30T19:00:00+02:00"),
        ("datetime", "at 17:45", "2026-03-29T17:45:00+02:00"),
        ("datetime", "on 5 June at 14:00", "2026-06-05T14:00:00+02:00"),
        ("datetime", "Monday at 00:15", "2026-03-30T00:15:00+02:00"),
        ("number", "a hundred", 100),
        ("duration", "1,200 minutes", 72_000),
        ("duration", "an hour and a half", 5400),
        ("duration", "one second", 1),
        ("datetime", "Tomorrow.", "2026-03-29"),
        ("datetime", "March 28", "2026-03-28"),
        ("datetime", "the 3rd of March", "2027-03-03"),
        ("datetime", "in two weeks", "2026-04-11"),
        ("datetime", "Monday, April 6 at 5.30 p.m.", "2026-04-06T17:30:00+02:00"),
        ("datetime", "at 9am on Friday", "2026-04-03T09:00:00+02:00"),
        ("datetime", "12am", "2026-03-29T00:00:00+01:00"),
        ("datetime", "in 1.5 hours", "2026-03-29T01:00:00+01:00"),
        ("datetime", "tonight at 8", "2026-03-28T20:00:00+01:00"),
        ("datetime", "now", "2026-03-28T23:30:00+01:00"),
        ("datetime", "noon", "2026-03-29T12:00:00+02:00"),
        ("datetime", "in five hours", "2026-03-29T05:30:00+02:00"),
    ],
)
def test_a_clear_text_resolves(type_name, text, value):
    assert resolve(type_name, text, NOW) == value


@pytest.mark.parametrize(
    ("type_name", "texts"),
    [
        ("number", ["a few", "1,5", "two or three", "nan"]),
        ("datetime", ["Friday April 6", "Monday and Tuesday", "9am and 5pm"]),
        ("datetime", ["Mondays", "March 30 morning", "13pm", "Sunday at 2:30am", "maybe 5", "5:75 pm", "at"]),
        ("duration", ["1,5 hours", "3 months", "ten", "a few days", "two hours ago"]),
        (
            "datetime",
            [
                "at 9",
                "tomorrow at 5",
                "tomorrow afternoon",
                "next week",
                "June 2027",
                "01/02/2024",
            ],
        ),
        (
            "datetime",
            ["every Monday", "between 10am and 2 pm", "February 30", "Friday after school", "tonight"],
        ),
    ],
)
def test_a_doubtful_text_has_no_value(type_name, texts):
    assert {text: resolve(type_name, text, NOW) for text in texts} == dict.fromkeys(texts)


@given(st.integers(0, 23), st.sampled_from([*range(1, 10), *range(13, 24)]))
def test_a_time_on_the_24_hour_clock_is_the_next_such_time(present, hour):
    day = 5 if hour >= present else 6
    now = datetime(2026, 6, 5, present, 10, tzinfo=UTC)
    assert resolve("datetime", f"at {hour:02}:15", now) == f"2026-06-0{day}T{hour:02}:15:00+00:00"


@given(st.sampled_from(["number", "duration", "datetime"]), st.text("0123456789:/- .apmindaysX", max_size=20))
def test_any_text_resolves_to_json_or_nothing(type_name, text):
    json.dumps(resolve(type_name, text, NOW), allow_nan=False)
