import random
from datetime import UTC, datetime

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import nestling
from benchmarks.typos import misspelt, with_typo
from nestling.decoding.spelling import Speller
from nestling.runtime.parser import model_of

SPELLER = Speller.learn(
    ["Weather", "the", "rain", "rain", "ruin", "größer"], ["whether", "Seattle", "sleep", "destiny", "дождь"]
)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        *((slip, "weather") for slip in ("waether", "weathr", "weatherr", "wrather", "eather", "wether")),
        ("teh", "the"),
        ("rein", "rain"),  # the commoner of two
        ("seatle", "seattle"),
        ("Saettle", "Seattle"),
        ("WETHER", "WEATHER"),
        ("größr", "größer"),
        *(
            (kept, kept)
            for kept in ("whether", "ruin", "sleet", "Destin", "tha", "wthr", "rain2", "дожд", "rain" * 50)
        ),
    ],
)
def test_an_unknown_word_is_read_as_the_likeliest_one_slip_away(typed, read):
    assert SPELLER.corrected(typed) == Speller.from_text(SPELLER.to_text()).corrected(typed) == read


@given(st.from_regex("[a-z]{5,20}", fullmatch=True), st.integers())
def test_every_slip_of_a_known_word_is_undone(word, seed):
    assert Speller.learn([word], []).corrected(misspelt(word, random.Random(seed))) == word


def test_a_misspelt_text_gets_the_clean_ones_tree_over_its_own_characters(model):
    parser, rng = nestling.load(model), random.Random(0)
    trees = tiny.trees([line for line in tiny.ASSISTANT if "dinner" in line or "morning" in line])
    for tree in [with_typo(tree, rng) for tree in trees * 5]:
        parsed = parser.parse(tree.text)
        assert [(node.label, node.text) for node in parsed.walk()] == [(n.label, n.text) for n in tree.walk()]
    clean, typed = parser.parse("any party tonight ?"), parser.parse("any praty tonigt ?")
    assert (typed.confidence, typed.out_of_scope) == (clean.confidence, clean.out_of_scope)


@pytest.mark.parametrize(
    ("lines", "setting", "corrects"),
    [(tiny.ASSISTANT, False, False), (tiny.ENTITIES, None, False), (tiny.ENTITIES, True, True)],
)
def test_entities_alone_are_not_corrected_unless_asked(encoder, tmp_path, lines, setting, corrects):
    config = tiny.small(training={"updates": 40}, correct_spelling=setting)
    parser = nestling.train(tiny.trees(lines), output=tmp_path, encoder=encoder(), config=config, quiet=True)

    def confidences(text):
        return [node.confidence for node in parser.parse(text).walk()]

    assert (confidences("olso is cold .") == confidences("oslo is cold .")) == corrects


def test_a_misspelt_time_gets_the_value_of_its_likeliest_correction(encoder, tmp_path):
    days = ("today", "tomorrow", "tuesday", "thursday", "thirty", "thirty", "thirty")
    lines = [f"[IN:GO drive [SL:TIME {day} ] ]" for day in days]
    lines += [f"[IN:EVENT any [SL:COUNT {count} ] ]" for count in ("fifty", "ninety")]
    config = tiny.small(values={"datetime": ["TIME"], "number": ["COUNT"]})
    parser = nestling.train(tiny.trees(lines), output=tmp_path, encoder=encoder(), config=config, quiet=True)

    def value(text):
        (slot,) = parser.parse(text, now=datetime(2026, 3, 4, tzinfo=UTC)).children
        return slot.value

    assert value("drive tomorow") == value("drive tomorrow") is not None
    assert value("drive tusday") == value("drive tuesday") is not None
    assert [value(text) for text in ("drive tuesdays", "drive thuesday", "any nineth")] == [None] * 3


def test_a_word_that_is_looked_up_whole_gets_the_tokenizers_own_subwords(model):
    tokenizer = model_of(nestling.load(model)).pipeline.tokenizer
    library = Tokenizer.from_str(tokenizer.tokenizer_json)
    known = [word for word in library.get_vocab() if word.isalnum()]
    assert len(known) > 10
    for word in [*known, *map(str.upper, known), *(f"{word}zq" for word in known)]:
        assert list(tokenizer.cut(word)) == library.encode(word, add_special_tokens=False).ids[:16]
