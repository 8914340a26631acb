import pytest

import nestling


@pytest.mark.parametrize(("text", "type"), [("4 out of 5", "number"), ("$0.99 cents", "money")])
def test_what_is_seldom_meant_as_it_is_written_gets_no_value(text, type):
    assert nestling.resolve(text, type) is None


def test_now_must_be_a_datetime():
    with pytest.raises(TypeError, match="now is a datetime, not str"):
        nestling.resolve("tomorrow", "datetime", now="2026-03-26")
