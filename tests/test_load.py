"""What else the process is doing never changes an answer."""

from types import SimpleNamespace

from nestling import patterns
from nestling.decoding import gazetteer
from nestling.words import word_spans


def hints(pattern, text):
    return list(gazetteer.Gazetteer(regexes={"code": [pattern]}).matches(text, list(word_spans(text))))


def test_other_threads_time_is_not_charged_to_a_regex(monkeypatch, caplog):
    # This thread's clock stands still, while the process's runs out many times over.
    monkeypatch.setattr(patterns, "time", SimpleNamespace(thread_time=lambda: 0.0))
    monkeypatch.setattr(patterns, "_REGEX_SECONDS", 1e-6)
    assert hints(r"(b|bb)+\1$|\d+", "b" * 18 + " 42") == [("code", 1, 2)]
    assert not caplog.text


def test_a_slow_regex_gives_no_hints_rather_than_those_that_it_had_time_for():
    assert hints(r"\d+|(b|bb)+\1$", "42 " + "b" * 200 + "!") == []
