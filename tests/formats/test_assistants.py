"""The files of chat and voice assistants."""

import json

import pytest
from formats.checks import brackets, lines_of, refusal

from nestling.dataset import LabelRegex, LabelType, ListedValue
from nestling.formats import read, scan


def rasa(*examples):
    return "nlu:\n- intent: a\n  examples: |\n" + "".join(f"    - {example}\n" for example in examples)


@pytest.mark.parametrize(
    ("example", "wanted"),
    [
        ("[[two](count) [big](size) pies](item)", "[SL:item [SL:count two ] [SL:size big ] pies ]"),
        ("[[Nice](town)](place)", "[SL:place [SL:town Nice ] ]"),
        ("[red](colour) [blue](colour)", "[SL:colour red ] [SL:colour blue ]"),
        ('[Bern]{"entity": "city", "role": "to", "group": 1}', "[SL:city|role=to|group=1 Bern ]"),
        ('[Malta][{"entity": "isle"}, {"entity": "state"}]', "[SL:isle [SL:state Malta ] ]"),
        ("[sic] row[2][3] [née](état civil)", r"\[sic\] row\[2\]\[3\] [SL:état\ civil née ]"),
        (r"# 12:30 ${HOME} \n", r"# 12:30 ${HOME} \\n"),
    ],
)
def test_rasa_annotations(saved, example, wanted):
    dataset = read(saved(rasa(example)))
    assert (brackets(dataset), dataset.findings) == ([f"[IN:a {wanted} ]"], ())


@pytest.mark.parametrize("name", ["no", "007", "12:30", "true", "null", "faq/baggage", "a+b", "1e3"])
def test_rasa_labels_and_texts_stay_as_typed(saved, name):
    [tree] = read(saved(f"nlu:\n- intent: {name}\n  examples:\n  - text: {name}\n"))
    assert (tree.label, tree.text) == (name, name)


def test_rasa_values_lists_and_unused_parts(saved):
    dataset = read(
        saved(
            rasa("[noon](time:12:00)", '[two]{"entity": "count", "value": 2}')
            + "  metadata: {tone: dry}\n"
            + "- synonym: tea\n  examples: |\n    - cuppa\n"
            + "- lookup: town\n  examples: |\n    - Nice\n"
            + "- regex: code\n  examples: |\n    - [A-Z]{2}\n"
            + "stories: []\n"
        )
    )
    assert [tree.children[0].value for tree in dataset] == ["12:00", 2]
    assert dataset.values == (
        ListedValue("time", "12:00", ("noon",)),
        ListedValue(None, "tea", ("cuppa",)),
        ListedValue("town", "Nice"),
    )
    assert dataset.regexes == (LabelRegex("code", "[A-Z]{2}"),)
    assert "'stories, metadata'" in dataset.findings[0].message


def test_rasa_slips_are_found_at_their_lines(saved):
    slips = ["[a](b", "[a]{entity: b}", '[a]{"entity": "b", "rol": "c"}', "[a] (b)", "[[a](b)", "a](b)"]
    dataset = scan(saved(rasa("fine", *slips) + "    no dash\n- intnet: b\n  examples: |\n    - x\n"))
    errors = [finding.place.line for finding in dataset.findings if finding.severity == "error"]
    assert errors == [5, 6, 7, 12]
    assert lines_of(dataset, "kept as text") == [8, 9, 10]
    assert lines_of(dataset, "left out") == [11]


@pytest.mark.parametrize(
    "slip", ["[a(b)", "[a(b)]", "(a)[b]", "[a)(b)", "[北京]（城市）", '[a](b){"role": "c"}', "[IN:b a ]"]
)
def test_a_mistyped_rasa_annotation_is_never_text_in_silence(saved, slip):
    assert lines_of(read(saved(rasa("f(x)[0] [sic] (or so) :]", slip))), "kept as text") == [5]


def test_a_space_after_the_colon_is_no_part_of_a_rasa_value(saved):
    [tree] = read(saved(rasa("[NYC](city: New York)")))
    assert tree.children[0].value == "New York"


def test_an_example_cut_short_by_a_yaml_comment_is_reported(saved):
    dataset = read(
        saved("nlu:\n- intent: a\n  examples:\n  - order #5\n  - 'order #6' # note\n  - C#\n  # x\n")
    )
    assert [tree.text for tree in dataset] == ["order", "order #6", "C#"]
    assert [(finding.place.line, finding.detail) for finding in dataset.findings] == [(4, "#5")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (rasa("x") + "  intent: b\n  examples: |\n    - y\n", ":5: a key is there twice"),
        (rasa("x") + "    - intent: b\n      examples: |\n      - y\n", ":6: a block starts among"),
        (rasa("x", "y").replace("|", ">"), ":3: write 'examples: |'"),
        (rasa("[x](y) z").replace(" |", ""), ":4: this is not valid YAML"),
        (rasa("x").replace("    ", "\t"), ":4: this is not valid YAML"),
    ],
)
def test_broken_rasa_yaml(saved, content, cause):
    assert cause in refusal(saved(content))


def test_rasa_json_keeps_values_that_differ_from_the_text(saved):
    entities = [
        {"start": 0, "end": 5, "entity": "drink", "value": "tea"},
        {"start": 6, "end": 9, "entity": "time", "value": "now"},
    ]
    data = {
        "common_examples": [{"text": "cuppa now", "intent": "order", "entities": entities}],
        "entity_synonyms": [{"value": "tea", "synonyms": ["chai"]}],
        "regex_features": [{"name": "code", "pattern": "[0-9]+"}],
    }
    dataset = read(saved([{"rasa_nlu_data": data}]))
    assert [node.value for tree in dataset for node in tree.children] == ["tea", None]
    assert (dataset.values, dataset.regexes) == (
        (ListedValue(None, "tea", ("chai",)),),
        (LabelRegex("code", "[0-9]+"),),
    )


def luis(entity, start, last, *children):
    return {"entity": entity, "startPos": start, "endPos": last, "children": list(children)}


def test_luis_keeps_children_and_what_stands_behind_them(saved):
    parts = [{"name": "Count", "instanceOf": "number"}, {"name": "Drink", "instanceOf": "Drinks"}]
    item = luis("Item", 0, 7, luis("Drink", 4, 7), luis("Count", 0, 2))
    app = {
        "luis_schema_version": "7.0.0",
        "entities": [{"name": "Item", "children": parts}],
        "prebuiltEntities": [{"name": "number"}],
        "closedLists": [{"name": "Drinks", "subLists": [{"canonicalForm": "tea", "list": ["teas"]}]}],
        "patterns": [{"pattern": "{Item}", "intent": "Order"}],
        "utterances": [{"text": "two teas", "intent": "Order", "entities": [item]}],
    }
    text = json.dumps(app, indent=2)
    dataset = read(saved(text))
    assert brackets(dataset) == ["[IN:Order [SL:Item [SL:Count two ] [SL:Drink teas ] ] ]"]
    assert '"two teas"' in text.split("\n")[dataset.examples[0].place.line]  # the line after the object opens
    assert LabelType("Count", "luis/number") in dataset.types
    assert ListedValue("Drink", "tea", ("teas",)) in dataset.values
    assert "patterns" in dataset.findings[0].message


def test_an_older_luis_composite_goes_outside_its_parts(saved):
    utterance = {"text": "tea", "intent": "Order", "entities": [luis("Drink", 0, 2), luis("Item", 0, 2)]}
    app = {"luis_schema_version": "3.2.0", "composites": [{"name": "Item"}], "utterances": [utterance]}
    assert brackets(read(saved([app]))) == ["[IN:Order [SL:Item [SL:Drink tea ] ] ]"]


def test_snips_values_and_types_go_to_the_slots_that_use_them(saved):
    chunks = [
        {"text": "Nice", "entity": "town", "slot_name": "to"},
        {"text": " "},
        {"text": "today", "entity": "snips/datetime", "slot_name": "when"},
    ]
    towns = {"data": [{"value": "Nice", "synonyms": ["Nizza"]}]}
    dataset = read(
        saved([{"intents": {"go": {"utterances": [{"data": chunks}]}}, "entities": {"town": towns}}])
    )
    assert brackets(dataset) == ["[IN:go [SL:to Nice ] [SL:when today ] ]"]
    assert dataset.values == (ListedValue("to", "Nice", ("Nizza",)),)
    assert dataset.types == (LabelType("when", "snips/datetime"),)


def test_seq_files_must_line_up(saved):
    folder = saved("a b\nc\n", "seq.in").parent
    saved("x\ny\n", "label")
    saved("O\nO\n", "seq.out")
    assert "seq.in:1: the tags are not as many" in refusal(folder)
    saved("O O\n", "seq.out")
    assert "2 lines and seq.out has 1" in refusal(folder)


def test_massive_slots_go_onto_the_plain_text(saved):
    [tree] = read(
        saved([{"intent": "wake", "utt": "明天7:30叫我", "annot_utt": "[date : 明天] [time : 7:30] 叫我"}])
    )
    assert (tree.text, [node.text for node in tree.children]) == ("明天7:30叫我", ["明天", "7:30"])


@pytest.mark.parametrize(
    "table",
    [
        'text,intent\n"yes, 007",no\n',
        "sep=;\nIntent;Utterance\n;\nno;yes, 007\n",
        "Our phrases\n\nid\tExamples\tLabel\n1\tyes, 007\tno\t\n",
        'Text, Category\n "yes, 007", no \nText, Category\n',
    ],
)
def test_spreadsheets_as_people_save_them(saved, table):
    assert [(tree.text, tree.label) for tree in read(saved(table))] == [("yes, 007", "no")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("text\tlabel\nAl\tB-who\nran\tO\n", ":1: the intent column holds entity tags"),
        ("sentence,labels\nAl ran,B-who O\n", ":1: the intent column holds entity tags"),
        ('text,label\nAl ran,"[[0, 2, ""who""]]"\n', ":2: the intent column holds spans"),
        ('text,label\nhi,"{""choices"": [""a"", ""b""]}"\n', ":2: the intent column holds spans or a list"),
    ],
)
def test_entities_in_a_spreadsheet_do_not_become_intents(saved, table, cause):
    assert cause in refusal(saved(table))


def test_intents_that_resemble_tags_stay_intents(saved):
    assert [tree.label for tree in read(saved("text,class\na,I-9\nb,e-mail\n"))] == ["I-9", "e-mail"]


def test_spreadsheet_faults_name_their_lines(saved):
    dataset = scan(saved('text,intent\n"two\nlines",a\nyes, please,b\nalone,\nok,c\n"open,d\n'))
    assert [tree.text for tree in dataset] == ["two\nlines", "ok"]
    assert [finding.place.line for finding in dataset.findings] == [4, 5, 7]
    assert "add a first row" in refusal(saved("hello,greet\n", "phrases.csv"))


def test_quotes_and_bracket_prefixes_in_a_rasa_annotation_are_no_part_of_a_name(saved):
    dataset = read(saved(rasa("""[tea]("drink":'chai')""", "say [go [up](SL:way)](IN:move)")))
    assert brackets(dataset) == ["[IN:a [SL:drink tea ] ]", "[IN:a say [IN:move go [SL:way up ] ] ]"]
    assert dataset.values == (ListedValue("drink", "chai", ("tea",)),)
    assert "JSON in round brackets" in refusal(saved(rasa('[tea]("entity": "drink")')))


@pytest.mark.parametrize("template", ["go (up|down)", "go to {room}", "go [a|the] way", "<go> up"])
def test_a_template_is_never_text_in_silence(saved, template):
    assert lines_of(read(saved(rasa("(so) a|b {} <3", template))), "template") == [5]
    assert lines_of(read(saved(f"text,intent\n{template},a\n")), "template") == [2]


def test_a_rasa_block_with_no_examples_is_only_a_warning(saved):
    dataset = read(saved(rasa("x") + "- intent: later\n- intent: b\n  exmaples: [y]\n"))
    assert (lines_of(dataset, "no examples"), len(lines_of(dataset, "exmaples"))) == ([5, 6], 1)


def test_a_lookup_table_in_another_file_is_named(saved):
    markdown = saved("## intent:a\n- x\n## lookup:town\n- Ulm\nlists/towns.txt\n")
    table = {"name": "town", "elements": "lists/towns.txt"}
    dataset = read(markdown, saved([{"rasa_nlu_data": {"lookup_tables": [table]}}], "json"))
    assert (dataset.values, lines_of(dataset, "in other files")) == ((ListedValue("town", "Ulm"),), [5, 1])


@pytest.mark.parametrize(
    "pattern",
    [
        "(?u)(?a)x",
        "(" * 300 + "x" + ")" * 300,
        "x{88888888}",
        "((x{900}){900,}){900}",
        "(" * 40 + "x" + ")+" * 40,
        "(?x) (x{900}) {9 000}",
    ],
    ids=range(6),
)
def test_a_regex_that_cannot_be_used_is_named_at_its_line(saved, pattern):
    sound = r"(\d{4}[-({9}]){3}\p{L}{1,9999999}|" * 20 + r"\({9}"
    dataset = read(saved(rasa("x") + f"- regex: code\n  examples: |\n    - {sound}\n    - {pattern}\n"))
    assert (dataset.regexes, lines_of(dataset, "is not used")) == ((LabelRegex("code", sound),), [8])
    features = {"rasa_nlu_data": {"regex_features": [{"name": "code", "pattern": pattern}]}}
    app = {"luis_schema_version": "7", "regex_entities": [{"name": "code", "regexPattern": pattern}]}
    dataset = scan(saved([features], "rasa"), saved([app], "luis"))
    assert (dataset.regexes, lines_of(dataset, "is not used")) == ((), [1, 1])


def test_snips_says_what_it_does_otherwise(saved):
    def intent(entity):
        return {"utterances": [{"data": [{"text": "two", "entity": entity, "slot_name": "size"}]}]}

    sizes = {
        "data": [{"value": "big", "synonyms": ["huge"]}],
        "use_synonyms": False,
        "automatically_extensible": False,
        "matching_strictness": 0.5,
    }
    intents = {"a": intent("snips/number"), "b": intent("sizes"), "c": {"utterances": []}}
    dataset = read(saved([{"intents": intents, "entities": {"sizes": sizes}}]))
    assert dataset.values == (ListedValue("size", "big"),)
    for phrase in ("two entities", "extensible", "use_synonyms", "matching_strictness", "has no examples"):
        assert len(lines_of(dataset, phrase)) == 1
