"""Templates as files, and the sample that is drawn from them."""

import json
import shutil
from collections import Counter

import pytest
from formats.checks import brackets, lines_of, refusal
from hassil import Intents, recognize_all
from hypothesis import given, settings
from hypothesis import strategies as st

from nestling.formats import read, scan

COMMON = 'language: en\nexpansion_rules:\n  the: "(the|my)"\nlists:\n  level:\n    range: {from: 1, to: 2}\n'
HOME = """
areas:
  - name: Den
entities:
  - {name: Lamp, id: light.lamp, aliases: [Bulb]}
  - {name: Door, domain: lock}
  - {name: Safe, domain: lock, is_exposed: false}
"""
CURRENT = {
    "sentences/en/On/name.yaml": """language: en
data:
  - sentences: ["start <the> {name}"]
    name_domains: default
    response: default
  - sentences: ["lock {name}"]
    name_domains: [lock]
  - sentences: ["light {area}"]
    inferred_domain: light
""",
    "rules/en/common.yaml": 'language: en\nexpansion_rules:\n  the: "the"\n',
    "intents.yaml": "On:\n  slot_combinations:\n    name:\n      name_domain_groups: {default: [light]}\n",
    "tests/en/On/name.yaml": HOME,
}
CURRENT_TREES = {
    "[IN:On start the [SL:name Lamp ] ]",
    "[IN:On start the [SL:name Bulb ] ]",
    "[IN:On lock [SL:name Door ] ]",
    "[IN:On light [SL:area Den ] ]",
}


def short(*templates, rest=""):
    return "intents:\n  go:\n" + "".join(f"    - {json.dumps(own)}\n" for own in templates) + rest


def said(dataset):
    return {tree.text for tree in dataset}


def values(dataset):
    return {(slot.text, slot.value) for tree in dataset for slot in tree.children}


@pytest.mark.parametrize(
    ("template", "texts"),
    [
        ("(a|b) [c] d", {"a d", "b d", "a c d", "b c d"}),
        ("light[s] (on;here)", {"light on here", "lights on here", "light here on", "lights here on"}),
        ("Go <far>|stay", {"Go far", "Go away", "stay"}),
        (r"say \(this\)", {"say (this)"}),
        ("[a] [b]", {"a", "b", "a b"}),
        ("{1..2:@n} go", {"1 go", "2 go", "one go", "two go"}),
    ],
)
def test_a_template_gives_its_sentences(saved, template, texts):
    dataset = read(saved(short(template, rest="rules:\n  far: far|away\n")))
    assert said(dataset) == texts
    assert not any(tree.children for tree in dataset)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[hall, 'no', 7]", {("hall", "hall"), ("no", "no"), ("7", 7)}),
        ("{living_room: [den]}", {("living room", "living_room"), ("den", "living_room")}),
        ("{range: [cooker]}", {("range", "range"), ("cooker", "range")}),
        ("{range: , hob: }", {("range", "range"), ("hob", "hob")}),
        ("[Fan (left), tv: [telly]]", {("Fan (left)", "Fan (left)"), ("tv", "tv"), ("telly", "tv")}),
        ("['a[b]', {in: c|d, out: 1}]", {("a", None), ("ab", None), ("c", 1), ("d", 1)}),
        ("{light: ['lamp[s]']}", {("light", "light"), ("lamp", "light"), ("lamps", "light")}),
        ("{values: [{in: a, out: [b, c]}, {in: d, out: [e]}]}", {("a", None), ("d", "e")}),
        ("{range: {from: -1, to: 0, words: no}}", {("-1", -1), ("0", 0)}),
        ("{values: [red, {in: 'max[imum]', out: 9}]}", {("red", "red"), ("max", 9), ("maximum", 9)}),
        ("{range: {from: 10, to: 20, step: 10}}", {("10", 10), ("ten", 10), ("20", 20), ("twenty", 20)}),
        ("{range: {from: 2, to: 2, multiplier: -1, digits: false}}", {("two", -2)}),
        ("{range: {from: 2, to: 2, fractions: halves, words: false}}", {("2", 2), ("2.5", 2.5)}),
    ],
)
def test_a_list_gives_its_words_and_values(saved, written, expected):
    assert values(read(saved(short("to {x:y}", rest=f"lists:\n  x: {written}\n")))) == expected


def test_number_words_are_in_the_files_language(saved):
    assert ("drei", 3) in values(read(saved(short("auf {3..3:n}", rest="language: de\n"))))


def test_open_lists_have_words_of_their_own_and_a_type(saved):
    lists = "lists:\n  what: {wildcard: yes, values: [kale]}\n  when: {type: date}\n"
    dataset = read(saved(short("buy {what} {when} {1..3:count}", rest=lists)))
    bought = {tree.find("what").text for tree in dataset}
    assert "kale" in bought
    assert len(bought) > 100
    assert {(own.label, own.type) for own in dataset.types} == {("when", "datetime"), ("count", "number")}


def test_fixed_slots_are_choices_unless_they_are_said(saved):
    block = '  go:\n    - sentences: ["go [{x:mode}]"]\n      slots: {mode: walk, fast: true}\n'
    dataset = read(saved(f"intents:\n{block}lists:\n  x: [bus]\n"))
    assert {tree.text: tree.choices for tree in dataset} == {
        "go": {"mode": "walk", "fast": True},
        "go bus": {"fast": True},
    }


def test_the_short_form_needs_no_quotes_in_a_block_and_takes_a_file_of_lists(saved):
    templates = saved("intents:\n  go: |\n    [go] {room:to}\n\n    {room:to} now\nskip_words: [please]\n")
    dataset = read(templates, saved('{"room": ["den"]}', "rooms.json"))
    assert {"den", "go den", "den now", "please go den", "den now please"} < said(dataset)
    assert {example.place.line for example in dataset.examples} == {3, 5}
    assert (dataset.findings, dataset.values) == ((), ())


def test_draws_are_seeded_and_even_however_many_sentences_a_template_has(saved):
    vast, wide = " ".join(["(a|b|c|d)"] * 40), "{1..999999:n}"
    path = saved(f"intents:\n  a:\n    - {vast}\n  b:\n    - x {wide} {wide}\n    - y {vast}\n")
    dataset = read(path)
    assert Counter(example.place.line for example in dataset.examples) == {3: 300, 5: 150, 6: 150}
    assert list(read(path)) == list(dataset)


def test_a_rare_slot_is_in_the_sample(saved):
    others = [f"b{number} {{1..99:n}} {{1..99:n}}" for number in range(150)]
    assert any(tree.find("rare") for tree in read(saved(short("a [[[[[{1..2:rare}]]]]]", *others))))


@pytest.mark.parametrize("given_as", ["folder", "zip", "files"])
def test_the_current_layout(saved, tmp_path, given_as):
    files = [saved(content, f"intents/{name}") for name, content in CURRENT.items()]
    paths = {"folder": [tmp_path / "intents"], "files": [files[0], files[-1]]}.get(given_as)
    dataset = read(*paths or [shutil.make_archive(tmp_path / "all", "zip", tmp_path / "intents")])
    assert set(brackets(dataset)) == CURRENT_TREES
    assert [tree.choices for tree in dataset if tree.choices] == [{"domain": "light"}]
    assert values(dataset) == {("Lamp", "Lamp"), ("Bulb", "Lamp"), ("Door", "Door"), ("Den", "Den")}
    assert dataset.findings == ()


def test_the_classic_layout_leaves_out_what_a_home_lacks(saved):
    saved(COMMON, "en/_common.yaml")
    blocks = """language: en
intents:
  On:
    data:
      - sentences:
          - "<the> {name} [on {floor}]"
          - "all of {floor}"
        expansion_rules: {the: our}
        requires_context: {area: {slot: true}}
        excludes_context: {domain: [light]}
      - sentences: ["mow {name} to {level}"]
        requires_context: {domain: mower}
"""
    dataset = read(saved(blocks, "en/on.yaml"), saved(HOME, "home.yaml"))
    assert brackets(dataset) == ["[IN:On our [SL:name Door ] ]"]
    assert lines_of(dataset, "template was left out") == [7, 11]
    assert lines_of(dataset, "is not defined") == [6]


def test_several_languages_ask_for_one(saved, tmp_path):
    for language, template in (("en", "on"), ("de", "an")):
        saved(short(template, rest=f"language: {language}\n"), f"all/{language}.yaml")
    assert "several languages (de, en)" in refusal(tmp_path / "all")
    assert said(read(tmp_path / "all", language="de")) == {"an"}


DOUBLING = "rules:\n  r0: a\n" + "".join(f"  r{n + 1}: <r{n}> <r{n}>\n" for n in range(30))
CHAIN = "rules:\n  r0: a\n" + "".join(f"  r{n + 1}: <r{n}>\n" for n in range(999))


@pytest.mark.parametrize(
    ("content", "line", "phrase"),
    [
        (short("ok", "<a>", rest="rules:\n  a: x [<b>]\n  b: <a>\n"), 6, "<a> uses <b> uses <a>"),
        (short("ok", rest="rules:\n  a: <b>\n  b: <c>\n  c: <a>\n"), 5, "<a> uses <b> uses <c> uses <a>"),
        (short("{a}", rest="lists:\n  a: {values: [{in: 'x {a}'}]}\n"), 3, "refers to itself"),
        (short("<r30>", rest=DOUBLING), 3, "over 2,000 characters"),
        (short("<r999>", rest=CHAIN), 3, "more than 40 deep"),
        (short("(" * 99 + "a" + ")" * 99), 3, "more than 40 deep"),
        (short("a " * 6000), 3, "longer than 10,000"),
        (short("go (up|down"), 3, "lacks a closing ')'"),
        (short("go up]"), 3, "stray ']'"),
        (short("go {}"), 3, "empty"),
        (short("go {9..1:n}"), 3, "must rise"),
        (short("<teh>", rest="rules: {the: a}\n"), 3, "the nearest is the"),
        (short("{rom}", rest="lists: {room: [a]}\n"), 3, "no such list"),
        (short("{a}", rest="lists:\n  a: {type: colour}\n"), 5, "must be one of"),
        (short("{a}", rest="lists:\n  a: {range: {from: 1}}\n"), 5, '"to" is missing'),
        ("intents:\n  go:\n    - [go] up\n", 3, "in quotes"),
        ("intents:\n  go:\n    - {room}\n", 3, "put it in quotes"),
        ("intents:\n  go:\n    walk on\n    run off\n", 2, "write '|'"),
        ("intents:\n  go: >\n    walk on\n    run off\n", 2, "write '|'"),
        ("intents:\n  go:\n    examples: [walk]\n", 3, "needs 'sentences'"),
        ("intents:\n  - name: go\n    sentences: [walk]\n", 1, "with no dash"),
        ("default_config:\nconversation:\n  intents:\n    Go: [walk]\n", None, "copy its 'intents:'"),
        (short("go", rest="  lists:\n    a: [b]\n"), 4, "start of its line"),
        (short("go", rest="  go: [walk]\n"), 4, "twice"),
        (short("go", rest="language: German\n"), 4, "must be a code"),
        (short("<b>", rest="rules:\n  a: x\n  b: [the|my]\n"), 6, "one template, in quotes"),
        (short("{a}", rest="lists: {a: {wildcard:true}}\n"), 4, "a space after"),
        (short("go", rest="language:\xa0en\nrules: {}\n"), 5, "no-break spaces"),
        (short("<a>", rest="lists: {a: [x]}\n"), 3, "<a> for {a}"),
        (short("{a}", rest="rules: {a: x}\n"), 3, "{a} for <a>"),
        *((short(own), 3, "as {1..100:level}") for own in ("{1-250:n}", "{1..9}", "{-5..5:n}", "{0.5..2:n}")),
        *(
            (short("{b}", rest=f"lists:\n  a: [x]\n  b: {own}\n"), 6, "{range: {from: 1, to: 100}}")
            for own in ("{from: 1, to: 9}", "{range: [1, 9]}", "{range: 1..9}", "1..9")
        ),
        ("intents:\n  go:\n    - note: this\n", 3, "quote it"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_fault_is_told_once_with_its_line(saved, content, line, phrase):
    path = saved(content)
    assert refusal(path).startswith(f"{path}:{line}: " if line else f"{path}: ")
    assert phrase in refusal(path)


def test_what_is_not_used_is_named(saved):
    assert lines_of(scan(saved(HOME)), "with no templates") == [None]
    assert lines_of(read(saved(short("go") + "  stay: []\n")), "has no templates") == [4]
    assert lines_of(read(saved(short("go", "[ ]"))), "gives no words") == [4]


@pytest.mark.parametrize(
    ("content", "lines", "phrase"),
    [
        (short("(turn/switch) on", "(1/2) way"), [3], "write (a|b)"),
        (short("to [Bern](city)", "light[s](x)"), [3], "is no slot"),
        (short("\uff08开|关\uff09灯"), [3], "full-width"),
        (short("go [to {area}]", "stay [in {area}]"), [3], "is not defined"),
        (short("{a}", rest="lists:\n  a: {range: {from: 1, to: 9, steps: 2}}\n"), [None], "'steps'"),
        ("intents:\n  go:\n    sentences: [go]\n    slots: {a: [b, c], d: }\n", [3], "several values"),
        ("on: [lights on]\noff:\n  - (turn|switch) off\n", [2], "under 'intents:'"),
    ],
    ids=lambda value: ascii(value)[-20:],
)
def test_a_likely_slip_gets_a_warning(saved, content, lines, phrase):
    dataset = scan(saved(content))
    assert lines_of(dataset, phrase) == lines
    assert [finding.severity for finding in dataset.findings] == ["warning"]


def test_templates_are_read_as_they_were_meant(saved):
    block = '  a: |\n    # lights\n    - on  # main\n    "[x] off"\n    room #5\n'
    dataset = read(saved(f"intents:\n{block}  b:\n    - 1.50\n    - true\n    - >\n      long\n      one\n"))
    lines = {"on": 4, "x off": 5, "off": 5, "room #5": 6, "1.50": 8, "true": 9, "long one": 10}
    assert {example.tree.text: example.place.line for example in dataset.examples} == lines


@pytest.mark.parametrize("written", [["go {x}"], {"data": [{"sentences": ["go {x}"]}]}])
def test_templates_may_be_json(saved, written):
    dataset = read(saved([{"intents": {"go": written}, "lists": {"x": {"values": ["up"]}}}]))
    assert brackets(dataset) == ["[IN:go go [SL:x up ] ]"]


def test_rasas_domain_is_no_file_of_templates(saved):
    for domain in ("intents:\n  - greet\n", "intents:\n  greet:\n    use_entities: []\n"):
        assert not scan(saved(domain + "responses:\n  hi:\n    - text: hi\n")).examples


def _group(parts):
    joined = st.tuples(st.sampled_from([" ", "|", ";"]), st.lists(parts, min_size=2, max_size=3))
    return joined.map(lambda pair: f"({pair[0].join(pair[1])})") | parts.map("[{}]".format)


@settings(max_examples=15)
@given(st.recursive(st.sampled_from(["up", "now", "<the>", "{level:to}"]), _group, max_leaves=4))
def test_hassil_finds_in_each_drawn_sentence_the_slots_that_it_was_drawn_with(tmp_path_factory, template):
    path = tmp_path_factory.mktemp("drawn") / "data.yaml"
    path.write_text(f'{COMMON}intents:\n  go:\n    data:\n      - sentences: ["go {template} end"]\n')
    intents = Intents.from_files([path])
    for tree in list(read(path))[:10]:
        found = [[own.value for own in match.entities_list] for match in recognize_all(tree.text, intents)]
        assert [slot.value for slot in tree.children] in found


@pytest.mark.parametrize(
    ("paths", "intents"),
    [(["sentences/en/HassStartTimer", "sentences/en/HassRespond"], 2), (["classic/sentences/en"], 30)],
)
def test_home_assistants_own_files(shared, paths, intents):
    dataset = read(*(shared / "data/home-assistant" / path for path in paths))
    assert len({tree.label for tree in dataset}) >= intents
    assert all("left out" in finding.message for finding in dataset.findings)
