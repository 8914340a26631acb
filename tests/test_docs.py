"""The tutorial runs as it is printed, and the manual's links lead somewhere."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
import tiny

import nestling
from nestling.settings import SENTENCE_ENCODER, SPAN_ENCODER

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FROM_NO_FILE, FROM_A_FILE = (ROOT / "docs" / "first-model.md").read_text("utf-8").split("## A file that you")


def follow(text, run):
    for before, language, block in re.findall(r"(.*?)```(\w*)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        elif language == "sh":
            for line in block.splitlines():
                status, _, said = run(*shlex.split(line)[1:])
                assert status == 0, said
        elif language:
            Path(re.search(r"Save .*?`(.*?)`", before)[1]).write_text(block)


def test_the_tutorial_runs_from_tools_and_from_templates(briefly, run, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (SENTENCE_ENCODER, SPAN_ENCODER):
        shutil.copytree(encoder(), name)
    follow(FROM_NO_FILE, run)
    assert nestling.load("lights").parse("hall light on").label in {"lights_on", "lights_off"}
    assert {call.name for call in nestling.load("drinks").call("tea").guess} <= {"order_drink"}


def test_the_tutorial_runs_from_a_file(run, tmp_path, monkeypatch):
    """On the real encoder, since the page asserts what the model finds."""
    monkeypatch.chdir(tmp_path)
    follow(FROM_A_FILE, run)
    assert (tmp_path / "misses.html").exists()


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs" / "python.md"], ids=lambda page: page.name
)
def test_the_examples_run(page, briefly, run, encoder, tmp_path, monkeypatch):
    """On a tiny encoder, in a folder that stands under the default's name."""
    monkeypatch.chdir(tmp_path)
    for name in (SENTENCE_ENCODER, SPAN_ENCODER):
        shutil.copytree(encoder(), name)
    lines = [line.replace("PLACE", "DESTINATION") for line in tiny.ASSISTANT]
    lines.append("[IN:GO How do I get to [SL:DESTINATION Sam's party ] ? ]")
    for name in ("examples.txt", "test.txt"):
        Path(name).write_text("\n".join(lines))
    text = page.read_text("utf-8")
    for name, block in re.findall(r"in `(\S+)`:\n\n```json\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(block)
    for command in re.findall(r"^nestling (?!serve)(.*)", text, re.MULTILINE):
        status, _, said = run(*shlex.split(command, comments=True))
        assert status == 0, said
    (program,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(program, {})


def test_the_python_page_has_every_public_name():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in nestling.__all__ if not re.search(rf"`(nestling\.)?{name}\b", page)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_its_target(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_values_page_shows_real_output():
    assert doctest.testfile(str(ROOT / "docs" / "values.md"), module_relative=False, encoding="utf-8") == (
        0,
        5,
    )
