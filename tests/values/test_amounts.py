"""Numbers, ordinals, durations, money and units."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nestling import OptionError, resolve
from nestling.values.conventions import Conventions
from nestling.values.resolving import value_of

SMALL = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"]
SMALL += ["twelve", *(f"{stem}teen" for stem in ("thir", "four", "fif", "six", "seven", "eigh", "nine"))]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
IRREGULAR |= {"nine": "ninth", "twelve": "twelfth"} | {word: word[:-1] + "ieth" for word in TENS}


def in_words(number, joint=" "):
    for size, name in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            tail = (joint if rest < 100 else " ") + in_words(rest, joint) if rest else ""
            return f"{in_words(count, joint)} {name}{tail}"
    if number < 20:
        return SMALL[number]
    return TENS[number // 10 - 2] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def money(amount, currency):
    return {"amount": amount, "currency": currency}


def unit(amount, name):
    return {"amount": amount, "unit": name}


VALUES = {
    "number": {
        "Twenty five": 25,
        "minus three point five": -3.5,
        "1,200": 1200,
        "5.00": 5.0,
        "a hundred": 100,
        "twelve hundred": 1200,
        "2.5 million": 2_500_000,
        "3 thousand": 3000,
        "one thousand, two hundred": 1200,
        "one and a half": 1.5,
        "two and a half thousand": 2500,
        "a quarter of a million": 250_000,
        "a dozen and a half": 18,
        "about 10k": 10_000,
        "1½": 1.5,
        "three eighths": 0.375,
        "point oh five": 0.05,
        "65 000": 65_000,
        "−４２": -42,
    },
    "ordinal": {"21st": 21, "the second": 2, "twenty-second": 22, "hundred and second": 102},
    "duration": {
        "for 1 hour and 30 minutes": 5400,
        "half an hour": 1800,
        "5 min": 300,
        "1,200 minutes": 72_000,
        "an hour and a half": 5400,
        "one second": 1,
        "a quarter of an hour": 900,
        "half a minute": 30,
        "1/2 an hour": 1800,
        "0.00001 hours": 0.036,
        "1h30m": 5400,
        "2 hours 15": 8100,
        "1:30:05": 5405,
        "2:30 minutes": 150,
        "twenty-second": 20,
        "a fortnight": 1_209_600,
        "two hours and half a minute": 7230,
        "ten minutes in advance": 600,
    },
    "money": {
        "$20": money(20, "USD"),
        "73 pounds": money(73, "GBP"),
        "three quid fifty": money(3.5, "GBP"),
        "a dollar and a half": money(1.5, "USD"),
        "-€1.5m": money(-1_500_000, "EUR"),
        "20 dollars Canadian": money(20, "CAD"),
        "50p": money(0.5, "GBP"),
        "99 cents": money(0.99, None),
        "100 pesos": money(100, None),
        "100 Mexican pesos": money(100, "MXN"),
        "a grand": money(1000, None),
    },
    "unit": {
        "17 km": unit(17, "kilometer"),
        "5'6\"": unit(5.5, "foot"),
        "7 lb 8 oz": unit(7.5, "pound"),
        "half a kilo": unit(0.5, "kilogram"),
        "2 litres": unit(2, "liter"),
        "72°F": unit(72, "fahrenheit"),
        "10 degrees below zero": unit(-10, "degree"),
        "fifty per cent": unit(50, "percent"),
        "100 km/h": unit(100, "kilometer per hour"),
        "50 m²": unit(50, "square meter"),
    },
}
REFUSED = {
    "number": "a few|1,5|0,500|two or three|2-3|one two|hundreds|third|a|3/0|10²|1.2.3|thousand thousand|",
    "ordinal": "three|last|a third|1.5th",
    "duration": "1,5 hours|3 months|ten|a few days|two hours ago|1:30|5-10 minutes|minutes|the second",
    "money": "$5 euros|€1.200|1.200,50 €|$5-10|under $20|dollars|a|500 yen 20|nine ninety nine",
    "unit": "5|km|0,5 l|5-10 km|5 kg 3 miles|3 feet 14 inches",
}


@pytest.mark.parametrize("type_name", VALUES)
def test_a_clear_text_resolves(type_name):
    found = {text: resolve(text, type_name) for text in VALUES[type_name]}
    assert found == VALUES[type_name]
    assert repr(found) == repr(VALUES[type_name])  # 5 is not 5.0


@pytest.mark.parametrize("type_name", REFUSED)
def test_a_doubtful_text_has_no_value(type_name):
    texts = REFUSED[type_name].split("|")
    assert {text: resolve(text, type_name) for text in texts} == dict.fromkeys(texts)


def test_an_unknown_type_is_refused():
    with pytest.raises(OptionError, match="did you mean 'money'"):
        resolve("$5", "mony")


@given(st.integers(0, 10**12 - 1) | st.integers(0, 2000), st.sampled_from([" ", " and "]))
def test_a_number_resolves_to_itself_in_words_and_in_digits(number, joint):
    words = in_words(number, joint)
    assert resolve(words, "number") == resolve(f"{number:,}", "number") == number
    assert resolve(f"{words} euros", "money") == money(number, "EUR")
    if number:
        last = words.replace("-", " ").split()[-1]
        assert resolve(words.removesuffix(last) + IRREGULAR.get(last, last + "th"), "ordinal") == number


@given(st.integers(0, 99), st.integers(0, 59), st.integers(0, 59))
def test_a_duration_resolves_to_itself(hours, minutes, seconds):
    spoken = f"{in_words(hours)} hours, {in_words(minutes)} minutes and {in_words(seconds)} seconds"
    texts = (spoken, f"{hours}h{minutes}m{seconds}s", f"{hours}:{minutes:02}:{seconds:02}")
    assert {resolve(text, "duration") for text in texts} == {3600 * hours + 60 * minutes + seconds}


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("de", "1.200", 1200),
        ("de", "1,5", 1.5),
        ("de", "1.5", None),
        ("de", "minus zweihundertdrei", -203),
        ("de", "drei Komma fünf", 3.5),
        ("de", "twenty", None),
        ("de", "dritte", None),
        ("fr-FR", "1 200,50", 1200.5),
        ("fr", "quatre-vingt-dix", 90),
        ("fr", "deux trois", None),
        ("es-MX", "1,200.5", 1200.5),
        ("es-MX", "tres coma cinco", 3.5),
        ("it", "tre virgola cinque", 3.5),
        ("nl", "drie komma vijf", 3.5),
        ("da", "to", 2),
        ("pt_BR", "três vírgula cinco", 3.5),
        ("ja", "1.200", None),
    ],
)
def test_another_language_has_its_own_numbers(language, text, value):
    assert value_of("number", text, None, Conventions(language)) == value
