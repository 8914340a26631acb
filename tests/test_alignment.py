"""From texts with calls to trees."""

import json
from datetime import date, timedelta
from typing import Literal

import pytest
import tiny
from pydantic import BaseModel

import nestling
from nestling.scoring import check


class Topping(BaseModel):
    name: Literal["red_onions", "olives", "regular_mayonnaise"]
    without: bool = False


def order(dish: Literal["cheese_burger", "salad"], count: int = 1, toppings: list[Topping] = ()): ...
def forecast(city: str, day: date | None = None): ...
def timer(minutes: float | None = None, length: timedelta | None = None, starts: str | None = None): ...


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


@pytest.fixture
def read(tmp_path):
    def read(text, *calls, lists=None, **row):
        (tmp_path / "calls.jsonl").write_text(json.dumps({"text": text, "calls": calls, **row}) + "\n")
        (tmp_path / "lists.json").write_text(json.dumps(lists))
        paths = [tmp_path / "calls.jsonl", *[tmp_path / "lists.json"] * bool(lists)]
        return nestling.read(*paths, tools=[order, forecast, timer, *tiny.TOOLS])

    return read


def tree(dataset):
    return str(dataset.examples[0].tree)


def test_words_are_found_by_value_and_by_likeness_and_a_default_needs_none(read):
    dataset = read(
        "a salad and two cheeseburgers with mayo",
        call("order", dish="cheese_burger", count=2, toppings=[{"name": "regular_mayonnaise"}]),
        call("order", dish="salad", count=1),
    )
    assert tree(dataset) == (
        "a [IN:order [SL:dish salad ] ] and [IN:order [SL:count two ] [SL:dish cheeseburgers ] "
        "with [SL:toppings [SL:name mayo ] ] ]"
    )
    assert dataset.findings == ()


def test_a_repeated_word_goes_to_the_call_that_it_stands_in(read):
    dataset = read(
        "salad with olives then a cheese burger with olives",
        call("order", dish="cheese_burger", toppings=[{"name": "olives"}]),
        call("order", dish="salad", toppings=[{"name": "olives"}]),
    )
    assert [node.text for node in dataset.examples[0].tree.children] == [
        "salad with olives",
        "cheese burger with olives",
    ]


def test_what_no_words_carry_is_a_choice_on_its_object(read):
    toppings = [{"name": "red_onions", "without": True}, {"name": "olives"}]
    (root,) = read("salad with olives, hold the onions", call("order", dish="salad", toppings=toppings))
    assert [(node.text, node.choices) for node in root.children[1:]] == [
        ("olives", {}),
        ("onions", {"without": True}),
    ]


def test_an_objects_list_gives_the_synonyms_of_what_names_it(read):
    given = call("order", dish="salad", toppings=[{"name": "olives"}])
    assert "[SL:name kalamatas ]" in tree(
        read("salad, kalamatas", given, lists={"toppings": {"olives": ["kalamatas"]}})
    )


def test_a_date_is_counted_from_the_rows_now_and_serves_both_calls(read):
    calls = [call("forecast", city=city, day="2026-03-27") for city in ("Bern", "Oslo")]
    assert tree(read("weather today, no, in Oslo and Bern for tomorrow", *calls, now="2026-03-26T09:00")) == (
        "weather today, no, in [IN:forecast [SL:city Oslo ] ] and [IN:forecast [SL:city Bern ] ] "
        "for [SL:day tomorrow ]"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"minutes": 90}, "hour and a half"),
        ({"length": "PT1H30M"}, "hour and a half"),
        ({"starts": "18:30"}, "6.30 pm"),
    ],
)
def test_a_value_is_found_in_the_unit_or_form_of_its_parameter(arguments, words, read):
    (root,) = read("timer for an hour and a half, starting at 6.30 pm", call("timer", **arguments))
    assert [node.text for node in root.children] == [words]


def test_a_call_with_no_arguments_gets_words_of_its_own(read):
    assert tree(read("please stop, and a salad", call("order", dish="salad"), tiny.STOP)) == (
        "[IN:stop_music please stop ] , and a [IN:order [SL:dish salad ] ]"
    )


def test_check_counts_the_arguments_and_lists_those_with_no_words(run, tmp_path):
    schema = {"type": "object", "properties": {"city": {"type": "string"}, "metric": {"type": "boolean"}}}
    (tmp_path / "tools.json").write_text(json.dumps([{"name": "forecast", "parameters": schema}]))
    rows = {
        "rain in Oslo?": [call("forecast", city="Oslo", metric=True)],
        "rain here?": [call("forecast", city="Bern")],
    }
    _, printed, said = run("check", tmp_path / "tools.json", tiny.save_calls(tmp_path / "calls.jsonl", rows))
    assert "1 placed on words, 1 implied and learnt as choices, 1 not placed" in printed
    assert "calls.jsonl:2: an argument is not in its text" in said and "forecast.city = Bern" in said


def test_what_no_example_shows_and_what_no_tool_has_are_named(read, tmp_path):
    details = {finding.detail for finding in check(read("a salad", call("order", dish="salad", count=1)))}
    assert {"forecast", "order.count", "order.toppings"} <= details and "order.dish" not in details
    (tmp_path / "trees.txt").write_text("[IN:order a [SL:dish salad ] in [SL:city Bern ] ]")
    details = {finding.detail for finding in check(nestling.read(tmp_path / "trees.txt", tools=[order]))}
    assert "order.city" in details and "order.dish" not in details
