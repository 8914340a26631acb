"""`nestling generate`, against a stub that plays a good, a careless or a broken server."""

import json
import random
import re
import socket
import subprocess
import sys
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import openai
import pytest

import nestling

TOOLS = Path(nestling.__file__).parent / "examples" / "tools.json"
KEY = "sk-made-up-for-this-test"


def row(text, name=None, **arguments):
    return {"text": text, "calls": [{"name": name, "arguments": arguments}] if name else []}


def timers(*numbers):
    return [row(f"timer for {n} minutes", "start_timer", minutes=n) for n in numbers]


def texts(rows):
    return [own["text"] for own in rows]


def task(request):
    return request["messages"][-1]["content"]


def obedient(request):
    """Writes each sketch's calls, with a text that says their values one after another."""
    chance, rows = random.Random(task(request)), []
    for sketch in re.findall(r"^\d+\. (.*?): ", task(request), re.MULTILINE):
        calls, words = [], []
        for name, written in re.findall(r"(\w+)\((.*?)\)", sketch):
            made_up = {"room": "attic", "label": "eggs", "city": "Bern", "day": str(date.today())}
            written = re.sub(r"(\w+)=", r'"\1":', written)
            for parameter in re.findall(r'"(\w+)":…', written):
                written = written.replace("…", json.dumps(made_up.get(parameter, chance.randint(16, 19))), 1)
            calls.append({"name": name, "arguments": json.loads(f"{{{written}}}")})
            said = re.findall(r':"?([\w-]+)', written.replace(made_up["day"], "today"))
            words.append(" with ".join([name.split("_")[1], *said]).replace("_", " "))
        rows.append({"text": f"{' and '.join(words)} pl{'z' * chance.randint(1, 999)}", "calls": calls})
    return rows


def labeller(request):
    messages = json.loads(task(request)[task(request).index("\n[") :])
    return [
        row(text.upper(), "start_timer", minutes=int(re.search(r"\d+", text)[0])) for text in messages[::-1]
    ]


def test_it_covers_the_tools_and_says_beforehand_what_that_takes(generate, stub, run):
    stub.answers = [obedient]
    status, rows, said = generate("--count", 40)
    assert status == 0 and len(rows) == 40 and "warning" not in said, said
    first, second, progress = said.splitlines()[:3]
    assert (
        "tools' definitions" in first
        and f"large at {stub.url}" in first
        and "4 requests for 40 rows" in second
    )
    assert progress.startswith("request 1: ") and f"{700 * len(stub.requests):,} tokens in" in said
    assert {own["model_labelled"] for own in rows} == {"large"}
    assert {len(own["calls"]) for own in rows} == {0, 1, 2, 3} and "negation" in task(stub.requests[0])
    written = json.dumps(rows)
    for tool in nestling.read(TOOLS, "out.jsonl").tools:
        wanted = [tool.name, *(value for _, own in tool.walk() for value in own.enum if value != own.default)]
        assert [name for name in wanted if f'"{name}"' not in written] == []
    assert all(each in written for each in ('"on": true', '"on": false', '"without": true'))
    status, printed, said = run("check", TOOLS, "out.jsonl")
    assert status == 0 and " 0 not placed" in printed and "not used" not in said


@pytest.mark.parametrize(("count", "most"), [(1, 2), (10, 3)])
def test_the_answers_schema_allows_no_more_calls_than_are_sketched(count, most, generate, stub):
    stub.answers = [timers(*range(1, 11))]
    generate("--count", count)
    schema = stub.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["examples"]["items"]["properties"]["calls"]["maxItems"] == most


def test_texts_with_no_call_do_not_fill_the_file(generate, stub):
    stub.answers = [lambda _: [row(f"story {len(stub.requests)}, part {n}") for n in range(10)]]
    status, rows, said = generate("--count", 10)
    asked = sum(task(request).count("No call") for request in stub.requests)
    assert status == 1 and len(rows) == asked == 3 and "27 dropped: no call, where one" in said


def test_what_is_not_covered_is_asked_for_first_and_named_at_the_end(generate, stub):
    stub.answers = [timers(*range(1, 11))]
    said = generate("--count", 10)[2]
    assert "no example shows a text with no call, a text with several calls, set_light," in said
    prompt = generate("--count", 12, "--dry-run")[2]
    assert sorted(re.findall(r"(\w+)\(", prompt)) == [
        "get_weather",
        "order_pizza",
        "set_light",
        "set_thermostat",
    ]
    assert len(stub.requests) == 1


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (row("open the door", "open_door"), "breaks its schema"),
        (row("a huge pizza", "order_pizza", size="huge"), "breaks its schema"),
        (row("lights on", "set_light", on=True), "breaks its schema"),
        (row("wait 5 minutes", "start_timer", minutes=7), "not in the text"),
        (row("light the hall", "set_light", room="kitchen", on=True), "not in the text"),
        (row("rain in Bern tomorrow?", "get_weather", city="Bern", day="2001-01-01"), "not in the text"),
        (row("make the hall red", "set_light", room="hall", on=True, colour="blue"), "names another value"),
        (row("start_timer for 5", "start_timer", minutes=5), "code in place"),
        (row("Timer  for 1 minutes!", "start_timer", minutes=1), "a repeat"),
        (row("la " * 300), "too long"),
        (row("half \ud83d"), "not a text"),
        (row("wait", "start_timer", minutes=float("nan")), "not a text"),
        ({"text": 5, "calls": []}, "not a text"),
        ({"text": "hi", "calls": None}, "not a text"),
        ({"text": "hi", "calls": ["start_timer"]}, "not a text"),
    ],
)
def test_an_unfit_row_is_dropped_with_its_reason(bad, reason, generate, stub):
    stub.answers = [[*timers(1), bad, *timers(2)]]
    status, rows, said = generate("--count", 2)
    assert status == 0 and texts(rows) == texts(timers(1, 2)) and re.search(f"1 dropped: .*{reason}", said)


def test_a_row_is_tidied_and_dated_and_an_unnamed_value_is_counted(generate, stub):
    day = str(date.today() + timedelta(days=1))
    quoted = {
        "text": "wait 5",
        "calls": [{"name": "start_timer", "arguments": '{"minutes": 5, "label": null}'}],
    }
    implied = row("it's freezing", "set_thermostat", mode="heat")
    stub.answers = [[quoted, row("rain in Bern tomorrow?", "get_weather", city="Bern", day=day), implied]]
    _, (timer, weather, _), said = generate("--count", 3)
    assert timer == row("wait 5", "start_timer", minutes=5) | {"model_labelled": "large"}
    assert (
        weather["now"] in stub.requests[0]["messages"][0]["content"] and "1 kept with an enum value" in said
    )


def test_synonyms_and_a_language_help_to_find_arguments_and_lists_are_not_sent(generate, stub):
    Path("values.json").write_text('{"room": {"room_7": ["Keller"]}}')
    stub.answers = [
        [row("Keller an", "set_light", room="room_7", on=True), row("zwölf", "start_timer", minutes=12)]
    ]
    assert generate("values.json", "--count", 2, "--language", "de")[0] == 0
    assert '"de"' in task(stub.requests[0]) and "Keller" not in json.dumps(stub.requests)


@pytest.mark.parametrize(
    "form",
    [
        "Here you are:\n```json\n[{0}, {1}]\n```\nEnjoy {{them}}!",
        "{0}\n{1}",
        '{{"examples": [{0}, {1}, {{"text": "cut sh',
        '<think>{{"text": "a draft", "calls": []}}</think>{{"rows": [{0}, {1}]}}',
        '{{"text": oops}} {0} {1}' + '{{"a": ' * 50_000,
    ],
    ids=["fenced", "lines", "cut short", "reasoning", "broken and deep"],
)
def test_rows_are_found_whatever_is_around_them(form, generate, stub):
    stub.answers = [form.format(*map(json.dumps, timers(1, 2)))]
    assert texts(generate("--count", 2)[1]) == texts(timers(1, 2))


@pytest.mark.parametrize(
    "end", [b"\n", b"", b'\n{"text": "timer f\xc3'], ids=["whole", "no line end", "torn"]
)
def test_a_stopped_run_goes_on(end, generate, stub):
    file, seen = Path("out.jsonl"), []

    def fail(_):
        seen.append(file.read_bytes())
        return 500, {"error": {"message": "out of memory"}}

    stub.answers = [timers(1, 2), fail]
    status, rows, said = generate("--count", 4)
    assert status == 1 and "Added 2 model-labelled rows" in said and "500 (out of memory)" in said
    assert len(rows) == 2 and seen == [file.read_bytes()] * 3  # on disk before the client's three tries
    file.write_bytes(file.read_bytes().rstrip() + end)
    stub.answers = [timers(2, 3, 4, 5)]
    status, rows, said = generate("--count", 4)
    assert status == 0 and texts(rows) == texts(timers(1, 2, 3, 4)) and "1 request for 2 rows" in said
    assert "nothing more to ask" in generate("--count", 4)[2] and len(stub.requests) == 5


@pytest.mark.parametrize(
    ("count", "requests", "message"), [(5, 3, "only 0 of 5"), (200, 5, "5 requests in a row")]
)
def test_a_useless_model_costs_no_more_than_was_announced(count, requests, message, generate, stub):
    stub.answers = ["I am sorry, but no.", None]
    status, _, said = generate("--count", count)
    assert (
        status == 1 and message in said and len(stub.requests) == requests and not Path("out.jsonl").exists()
    )


def test_messages_are_labelled_once_each_and_keep_their_own_spelling(generate, stub):
    messages = [f'Wait {n} minutes, "Zoë"' for n in range(1, 24)]
    lines = [*messages, "", messages[0].lower(), "wait 0 minutes", "la " * 300]
    Path("in.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    stub.answers = [lambda request: [*timers(99), *labeller(request)]]
    status, rows, said = generate("--input", "in.txt", "--count", 10)
    assert status == 0 and len(rows) == 10 and "1 dropped: not one of the messages" in said
    status, rows, said = generate("--input", "in.txt")
    assert status == 0 and sorted(texts(rows)) == sorted(messages) and len(stub.requests) == 3
    assert all(own["calls"][0]["arguments"]["minutes"] == int(own["text"].split()[1]) for own in rows)
    assert "14 of the messages in in.txt" in said and "2 requests for 14 rows\n" in said
    assert (
        "in.txt:26: a message has no row (a call breaks" in said
        and "in.txt:27: a message has no row (too" in said
    )


def test_a_message_may_lack_an_argument_and_one_that_was_passed_over_comes_last(generate, stub):
    Path("in.txt").write_text("hm\nlights on\nhello")
    lacking = {
        "text": "lights on",
        "calls": [{"name": "set_light", "arguments": {"on": True}, "missing": ["room"]}],
    }
    stub.answers = [[lacking]]
    status, rows, said = generate("--input", "in.txt")
    assert status == 0 and rows[0]["calls"] == lacking["calls"] and "the answer left it out" in said
    assert '"hello",\n"hm"\n]' in generate("--input", "in.txt", "--dry-run")[2]


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("in.csv", "user;text\nsecret;hello\nsecret;hm\n"),
        ("in.json", '[{"user": "secret", "text": "hello"}, {"user": "secret", "text": "hm"}]'),
    ],
)
def test_only_the_texts_of_a_log_are_sent(generate, name, log):
    Path(name).write_text(log)
    said = generate("--input", name, "--dry-run")[2]
    assert '"hello",\n"hm"\n]' in said and "secret" not in said


def test_only_a_messages_first_row_counts_and_those_with_no_call_are_counted(generate, stub):
    Path("in.txt").write_text("wait a while\nhello")
    stub.answers = [[row("wait a while", "start_timer"), row("wait a while"), row("hello"), row("hello")]]
    _, rows, said = generate("--input", "in.txt")
    assert texts(rows) == ["hello"] and "2 dropped: a repeat" in said and "1 kept with no call" in said
    assert "in.txt:1: a message has no row (a call breaks" in said


def test_a_rate_limit_passes_and_a_server_without_schemas_is_asked_plainly(generate, stub):
    stub.answers = [(429, {}), (400, {"error": "no response_format"}), timers(1), timers(2)]
    status, rows, said = generate("--count", 2, url=f"{stub.url}/chat/completions")
    assert status == 0 and len(rows) == 2 and said.count("neither is sent any more") == 1
    assert ["response_format" in request for request in stub.requests] == [True, True, False, False]
    assert {(own["path"], own["model"]) for own in stub.requests} == {("/v1/chat/completions", "large")}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {"error": {"message": f"bad key {KEY[:12]}***"}}), "check the key in OPENAI_API_KEY"),
        ((404, {"error": {"message": f"no model for {KEY}"}}), "no model for [key]); check --llm"),
        ((400, "too many tokens\x1b[2J"), "400 (too many tokens"),
        ((307, "", ("Location", "/elsewhere")), "leads to /elsewhere"),
        ((200, "<html>"), "no chat completion"),
        ((200, {"choices": []}), "no chat completion"),
        ((200, {"error": "busy"}), "no chat completion"),
        ([row(f"my key is {KEY}")], "it holds the key"),
    ],
)
def test_a_failure_is_explained_and_never_shows_the_key(answer, message, generate, stub, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    stub.answers = [answer]
    status, rows, said = generate("--count", 1)
    assert (status, rows) == (1, []) and message in said and KEY[:12] not in said and "\x1b" not in said
    assert set(stub.keys) == {f"Bearer {KEY}"} and {own["path"] for own in stub.requests} == {
        "/v1/chat/completions"
    }


def test_a_server_that_is_not_running(generate, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, _, said = generate(url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
    assert status == 1 and "is its server running?" in said


def test_a_server_that_is_too_slow(generate, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr("openai.OpenAI", partial(openai.OpenAI, timeout=0.01))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        status, _, said = generate(url=f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
    assert status == 1 and "fast enough for this model?" in said


def test_a_secret_in_the_wrong_place_is_not_repeated(generate, stub, monkeypatch):
    for url in (stub.url.replace("//", f"//me:{KEY}@"), f"{stub.url}?key={KEY}", stub.url[7:], KEY):
        status, _, said = generate(url=url)
        assert status == 2 and "--url" in said and KEY not in said
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    status, _, said = generate()
    assert status == 2 and KEY not in said and not stub.requests


def test_a_key_that_may_travel_in_the_clear_is_warned_of(generate, stub, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    unknown = stub.url.replace(
        "127.0.0.1", "127.1"
    )  # the stub still, in a spelling that is not known as loopback
    assert ["unencrypted" in generate("--dry-run", url=url)[2] for url in (stub.url, unknown)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("my notes", "something other than examples"),
        (json.dumps(timers(1), indent=1), "something other than examples"),
        (json.dumps(row("open", "open_door")), "out.jsonl:1: a call names no known tool"),
    ],
)
def test_another_file_is_left_as_it_is(content, message, run, stub, tmp_path):
    (file := tmp_path / "out.jsonl").write_text(content)
    status, _, said = run("generate", TOOLS, "-o", file, "--url", stub.url, "--llm", "large")
    assert status == 1 and message in said and file.read_text() == content and not stub.requests


def test_slips_are_found_before_anything_is_sent(generate, run, stub):
    Path("empty.txt").touch()
    assert "empty.txt holds no messages" in generate("--input", "empty.txt")[2]
    assert "no tools in" in generate(tools=TOOLS.with_name("calls.jsonl"))[2]
    assert "gone/out.jsonl: No such file" in generate("-o", "gone/out.jsonl")[2]
    assert run("generate", TOOLS, "-o", "out.jsonl", "--llm", "large")[0] == 2 and not stub.requests


def test_a_missing_extra_is_one_line(stub, tmp_path):
    code = "import sys; sys.modules['openai'] = None; from nestling.cli import main; main()"
    flags = ["generate", TOOLS, "-o", tmp_path / "out.jsonl", "--url", stub.url, "--llm", "large"]
    done = subprocess.run([sys.executable, "-c", code, *flags], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and '".[generate]"' in done.stderr
