"""A short tour of the pages in Firefox. `TEST_BROWSER=firefox` runs the other tests there too."""

import re
import subprocess
import sys

import pytest
import tiny

import nestling

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the dev extra").expect


@pytest.fixture(scope="module")
def engine():
    return "firefox"


def test_a_sentence_is_drawn_with_its_calls_and_back_returns_to_it(play):
    assert "Firefox" in play.evaluate("navigator.userAgent")
    expect(play.locator("#intents li")).to_have_count(3)
    play.locator("#text").press_sequentially("rome\nhi")
    expect(play.locator("#calls")).to_have_text("HELLO()")
    play.evaluate("history.back()")
    expect(play.locator("#drawing .nl-label")).to_have_text(["IN:GO", "SL:PLACE"])
    expect(play.locator("#calls")).to_have_text('GO(PLACE="rome")')


def test_the_report_is_sorted_and_filtered(page, model, tmp_path):
    gold = tiny.trees(["[IN:GO hi ]", "[IN:HELLO what is on ]", "[IN:GO good morning ]"])
    nestling.evaluate(nestling.load(model), gold, report=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    labels = page.locator(".figures").last
    labels.get_by_role("button", name="predicted").click()
    expect(labels.locator("tbody th")).to_have_text(["IN:GO", "IN:EVENT", "IN:HELLO"])
    page.get_by_title("wanted IN:GO, got IN:HELLO").click()
    expect(page.locator("article:visible .place")).to_have_text(["tree:1", "tree:3"])


def test_a_message_is_labelled(page, tmp_path):
    command = [sys.executable, "-m", "nestling", "annotate", tmp_path / "new.jsonl", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            page.goto(re.search(r"http://\S+", process.stderr.readline())[0])
            page.get_by_label("Message").press_sequentially("to oslo\n")
            page.locator(".word").last.click()
            expect(page.get_by_role("combobox").first).to_be_focused()  # or an input method could not type
            page.keyboard.type("PLACE\n\n")
            expect(page.locator("#told")).to_contain_text("Choose an intent")
            page.keyboard.press("Control+Enter")
            expect(page.locator("#told")).to_have_text("Saved")
            process.terminate()
            assert process.wait() == 0
        finally:
            process.kill()
    assert list(nestling.read(tmp_path / "new.jsonl")) == tiny.trees(["to [SL:PLACE oslo ]"])
