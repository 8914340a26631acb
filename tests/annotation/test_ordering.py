from itertools import islice

import pytest

import nestling
from nestling.annotation.ordering import Queue, in_order

LONG = "please remind me to water the plants on the balcony"
MESSAGES = ["hi", "drive to oslo today", "is acme near the bank", "any jazz tonight", "what is on", "we left"]


@pytest.fixture(scope="module")
def parser(model):
    return nestling.load(model)


def test_the_least_sure_comes_first(parser):
    ordered = list(in_order(parser, MESSAGES))
    assert ordered == sorted(MESSAGES, key=lambda text: parser.parse(text).confidence) != MESSAGES


def test_a_text_that_is_too_long_or_has_no_words_is_passed_over(parser):
    assert list(in_order(parser, ["hi " * 5000, "", " \t", "👍"])) == ["👍"]


@pytest.mark.parametrize(
    ("labelled", "message", "is_shown"),
    [
        ("Wake me at 7!", "wake  me at 11", False),
        ("caf\u00e9", "cafe\u0301", False),
        (LONG, LONG.replace("water", "move"), False),
        (LONG, f"{LONG} today", False),
        (LONG, LONG.replace("water the plants", "move our chairs"), True),
        ("lights on", "lights off", True),
        ("👍", "👎", True),
    ],
)
def test_near_repeats_are_passed_over(labelled, message, is_shown):
    assert (Queue([message], [labelled]).first() == message) is is_shown


def test_a_message_returns_once_its_label_is_taken_back():
    queue = Queue(MESSAGES, MESSAGES[:2])
    assert queue.first() == MESSAGES[2]
    queue.know(MESSAGES[1:2])
    assert queue.first() == MESSAGES[0]


def test_the_least_sure_so_far_is_offered_while_the_rest_wait(parser):
    parsed = {}

    class Watched:
        def parse(self, text):
            return parsed.setdefault(text, parser.parse(text))

    queue = Queue(MESSAGES)
    list(islice(queue.scoring(Watched()), 3))
    assert len(parsed) == 3
    assert queue.first() == min(parsed, key=lambda text: parsed[text].confidence)
