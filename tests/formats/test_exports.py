"""The exports of other platforms, as folders and as zips."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from formats.checks import brackets, lines_of, refusal
from formats.exports import DIALOGFLOW, EXPORTS, LEX, WIT, phrase

from nestling.dataset import LabelRegex, ListedValue
from nestling.formats import archives, entities, read
from nestling.formats.built_in_types import VALUE_TYPE_OF
from nestling.reading import read as read_and_mark
from nestling.settings import VALUE_TYPES, Settings
from nestling.values.declared import with_declared_types

TREES = {
    "dialogflow": [
        "[IN:None sing a song ]",
        "[IN:order/drink [SL:count two ] [SL:item cuppas ] ]",
        "[IN:order/drink please redeem [SL:code AB12 ] ]",
    ],
    "wit": [
        "[IN:order send [SL:item [SL:number|role=count two ] [SL:drink cuppas ] ] ]",
        "[IN:None sing a song ]",
    ],
    "lex": ["[IN:Order a [SL:Drink cuppa ] (hot) ]", "[IN:Order a [SL:Drink tea ] (hot) ]"],
}
ENGLISH = "Cafe/BotLocales/en_US"


@pytest.fixture
def folder(saved, tmp_path):
    def save(files):
        for name, content in files.items():
            saved(content if isinstance(content, str) else json.dumps(content, indent=1), f"export/{name}")
        return tmp_path / "export"

    return save


def types_of(dataset):
    values = with_declared_types(Settings(), dataset, dataset.examples, lambda _: None).values
    return {label: name for name in VALUE_TYPES for label in getattr(values, name)}


def details_of(dataset, phrase):
    return [finding.detail for finding in dataset.findings if phrase in finding.message]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reads_the_same_however_it_is_packed(folder, tmp_path, monkeypatch, name):
    path = folder(EXPORTS[name])
    flat = shutil.make_archive(tmp_path / "flat", "zip", path)
    with zipfile.ZipFile(tmp_path / "windows.zip", "w") as archive:
        for member, content in EXPORTS[name].items():
            archive.writestr(f"my bot/{member}".replace("/", "\\"), "\ufeff" + json.dumps(content))
            archive.writestr(f"__MACOSX/my bot/{member}", b"\0\xff")
    with zipfile.ZipFile(tmp_path / "CAPITALS.ZIP", "w") as archive:
        for member, content in EXPORTS[name].items():
            archive.writestr(member.upper(), json.dumps(content))
    monkeypatch.chdir(path)
    for given in (path, Path(), flat, tmp_path / "windows.zip", tmp_path / "CAPITALS.ZIP"):
        dataset = read(given)
        assert (sorted if name == "lex" else list)(brackets(dataset)) == TREES[name]
        assert dataset.findings == ()
    assert len(read(path, format=name)) == len(TREES[name])


@pytest.mark.parametrize("name", EXPORTS)
def test_a_broken_file_of_an_export_is_named(folder, name):
    last = list(EXPORTS[name])[-1]
    path = folder(EXPORTS[name] | {last: '{\n"name": '})
    assert f"{path / last}:2: this is not valid JSON" in refusal(path)


def test_zips_that_cannot_be_read_are_refused(folder, tmp_path, monkeypatch):
    packed = Path(shutil.make_archive(tmp_path / "agent", "zip", folder(DIALOGFLOW)))
    for limit, message in (("MAX_MEMBERS", "more than 9 files"), ("MAX_INFLATED_BYTES", "unpacked")):
        with monkeypatch.context() as patch:
            patch.setattr(archives, limit, 9)
            assert message in refusal(packed)
    packed.write_bytes(packed.read_bytes()[:-50])
    assert "damaged or cut short" in refusal(packed)


def test_dialogflows_entities_go_to_their_parameters(folder, monkeypatch):
    dataset = read(path := folder(DIALOGFLOW))
    assert dataset.values == (ListedValue("item", "tea", ("cuppas",)),)
    assert dataset.regexes == (LabelRegex("code", "[A-Z]{2}[0-9]+"),)
    assert types_of(dataset) == {"count": "number"}
    monkeypatch.setattr(entities, "MAX_LISTED", 1)
    assert "values in all" in refusal(path)


def test_dialogflows_languages_are_asked_for_and_a_locale_adds_to_its_root(folder):
    path = folder(
        DIALOGFLOW
        | {
            "intents/order_drink_usersays_de.json": [phrase("ein ", ("Tee", "item", "@drink"))],
            "entities/drink_entries_de.json": [{"value": "Tee", "synonyms": []}],
            "intents/order_drink_usersays_en-gb.json": [phrase("a brew")],
        }
    )
    assert "several languages (de, en, en-gb); choose one with --language" in refusal(path)
    assert "nothing in the language 'fr'" in refusal(path, language="fr")
    german = read(path, language="de")
    assert brackets(german) == ["[IN:order/drink ein [SL:item Tee ] ]"]
    assert (german.values, german.languages) == ((ListedValue("item", "Tee"),), ("de",))
    assert (len(read(path, language="en")), len(read(path, language="en_GB"))) == (3, 4)


def test_an_older_dialogflow_agent_and_a_lone_intent_are_read(folder):
    said = [phrase("a ", ("tea", "item", "@drink")), phrase("a @drink:item", isTemplate=True)]
    entries = [{"value": "tea", "synonyms": ["chai"]}, {"value": "@size:size tea", "synonyms": []}]
    path = folder(
        {
            "agent.json": {"language": "de"},
            "intents/a.json": {"name": "order", "userSays": said},
            "entities/drink.json": {"name": "drink", "entries": entries},
        }
    )
    dataset = read(path)
    assert brackets(dataset) == brackets(read(path / "intents/a.json")) == ["[IN:order a [SL:item tea ] ]"]
    assert (dataset.values, dataset.languages) == ((ListedValue("item", "tea", ("chai",)),), ("de",))
    assert details_of(dataset, "template mode") == ["a @drink:item"]
    assert lines_of(dataset, "the composite entries of drink")


def test_wits_keywords_and_types_are_kept_and_its_traits_named(folder):
    thanks = {"text": "thanks", "intent": "thank", "entities": [], "traits": [{"trait": "a", "value": "b"}]}
    more = {"utterances/utterances-1.json": {"utterances": [thanks]}, "intents/idle.json": {"name": "idle"}}
    dataset = read(folder(WIT | more))
    assert (dataset.values, dataset.languages) == ((ListedValue("drink", "tea", ("cuppas",)),), ("en",))
    assert types_of(dataset) == {"number": "number"}
    assert lines_of(dataset, "('traits')")
    assert details_of(dataset, "no examples") == ["idle"]


def test_an_older_wit_export_is_read(folder):
    inner = {"entity": "drink", "value": '"tea"', "start": 4, "end": 10}
    found = [
        {"entity": "intent", "value": '"order"'},
        {"entity": "item", "value": '"two cuppas"', "start": 5, "end": 15, "subentities": [inner]},
        {"entity": "wit$datetime", "role": "by", "value": '"2017-01-01"', "start": 16, "end": 21},
    ]
    drink = {"name": "drink", "values": [{"value": "tea", "expressions": ["chai"]}]}
    dataset = read(
        folder(
            {
                "app.json": {"data": {"lang": "en"}},
                "expressions.json": {"data": [{"text": "send two cuppas today", "entities": found}]},
                "entities/drink.json": {"data": drink},
            }
        )
    )
    [tree] = dataset
    assert str(tree) == "[IN:order send [SL:item two [SL:drink cuppas ] ] [SL:datetime|role=by today ] ]"
    assert [node.value for node in tree.walk()] == [None, None, "tea", None]
    assert dataset.values == (ListedValue("drink", "tea", ("chai",)),)


def test_clu_labels_the_entities_that_it_finds_by_rule(saved):
    synonyms = [{"language": "en-us", "values": ["cuppas"]}, {"language": "de", "values": ["Tee"]}]
    declared = [
        {"category": "count", "prebuilts": [{"category": "Quantity.Number"}]},
        {"category": "drink", "list": {"sublists": [{"listKey": "tea", "synonyms": synonyms}]}},
        {"category": "code", "regex": {"expressions": [{"language": "en-us", "regexPattern": "x+y"}]}},
        {"category": "who", "list": {"sublists": [{"listKey": "Al"}]}},
    ]
    who = [{"category": "who", "offset": 3, "length": 3}]
    utterances = [
        {"text": "🙂 Ida wants two cuppas, Al xxy", "intent": "order", "entities": who, "dataset": "Test"},
        {"text": "Tee", "intent": "order", "language": "de"},
    ]
    about = {"stringIndexType": "Utf16CodeUnit", "metadata": {"language": "en-us"}}
    path = saved([about | {"assets": {"entities": declared, "utterances": utterances}}])
    assert "several languages (de, en-us)" in refusal(path)
    dataset = read_and_mark(path, language="en")
    assert brackets(dataset) == [
        "[IN:order 🙂 [SL:who Ida ] wants [SL:count two ] [SL:drink cuppas ] , Al [SL:code xxy ] ]"
    ]
    assert ListedValue("drink", "tea", ("cuppas",)) in dataset.values
    assert types_of(dataset) == {"count": "number"}
    assert lines_of(dataset, "test set")
    alone = saved(json.dumps(utterances[:1]))
    assert brackets(read(alone)) == ["[IN:order 🙂 [SL:who Ida ] wants two cuppas, Al xxy ]"]


def test_snips_yaml_finds_entities_in_other_files(saved):
    said = ["to [to:city](Ulm) or [to](Bonn)", "'[to] at [when:snips/time]'", "no"]
    intents = saved("type: intent\nname: go\nutterances:\n" + "".join(f"- {own}\n" for own in said), "a.yml")
    cities = saved("name: city\ntype: entity\nvalues:\n- [New York, NYC]\n- 007\n", "b.yml")
    for dataset in (read(intents, cities), read(cities.parent)):
        assert brackets(dataset) == [
            "[IN:go to [SL:to Ulm ] or [SL:to Bonn ] ]",
            "[IN:go [SL:to New York ] at [SL:when at 4:30 pm ] ]",
            "[IN:go no ]",
        ]
        assert dataset.values == (ListedValue("to", "New York", ("NYC",)), ListedValue("to", "007"))
        assert lines_of(dataset, "was given a value") == [5, 5]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("to [to](Ulm", "words are not closed"),
        ("to [to(Ulm)", "name is not closed"),
        ("to [to]", "name its entity's file"),
        ("note: milk", "in quotes"),
        ("[to](Ulm) please", "in quotes"),
    ],
)
def test_a_slip_in_snips_yaml_is_named(saved, line, remedy):
    message = refusal(saved(f"type: intent\nname: go\nutterances:\n- {line}\n"))
    assert ":4: " in message and remedy in message


def test_gliners_spans_nest_and_keep_the_raw_text(saved):
    spans = [[0, 0, "town"], {"start": 0, "end": 2, "label": ["place of work"]}]
    [tree] = read(saved([{"text": "Ulm's zoo!", "tokenized_text": ["Ulm", "'s", "zoo", "!"], "ner": spans}]))
    assert [(node.label, node.text) for node in tree.walk()][1:] == [
        ("place of work", "Ulm's zoo"),
        ("town", "Ulm"),
    ]
    assert "outside its tokens" in refusal(saved([{"tokenized_text": ["Ulm"], "ner": [[0, 1, "town"]]}]))


def test_lex_asks_for_a_locale_unless_its_folder_is_named(folder):
    german = {"name": "Order", "sampleUtterances": [{"utterance": "einen Tee"}]}
    path = folder(LEX | {"Cafe/BotLocales/de_DE/Intents/Order/Intent.json": german})
    for given in (path, path / "Cafe", path / "Cafe/BotLocales"):
        assert "several languages (de_DE, en_US)" in refusal(given)
        assert brackets(read(given, language="de")) == ["[IN:Order einen Tee ]"]
    assert {tree.children[0].value for tree in read(path / ENGLISH)} == {"tea"}


def test_lexs_built_in_composite_and_regex_types(folder):
    inner = [{"name": "Count", "slotTypeName": "AMAZON.Number"}, {"name": "Kind", "slotTypeId": "A1"}]
    pattern = {"regexFilter": {"pattern": "[0-9]+"}}
    files = {
        "Intents/Order/Intent": {
            "name": "Order",
            "sampleUtterances": [{"utterance": "{Drink.Count} {Drink.Kind} with {Code}"}],
        },
        "Intents/Order/Slots/Drink/Slot": {"name": "Drink", "slotTypeName": "Item"},
        "Intents/Order/Slots/Code/Slot": {"name": "Code", "slotTypeName": "Voucher"},
        "SlotTypes/Item/SlotType": {"name": "Item", "compositeSlotTypeSetting": {"subSlots": inner}},
        "SlotTypes/Voucher/SlotType": {
            "name": "Voucher",
            "parentSlotTypeSignature": "AMAZON.AlphaNumeric",
            "valueSelectionSetting": pattern,
        },
    }
    dataset = read(folder(LEX | {f"{ENGLISH}/{name}.json": own for name, own in files.items()}))
    assert {(tree.children[1].value, tree.children[2].text.isdigit()) for tree in dataset} == {("tea", True)}
    assert (types_of(dataset), dataset.findings) == ({"Drink.Count": "number"}, ())
    assert dataset.regexes == (LabelRegex("Code", "[0-9]+"),)


def test_alexas_models_are_chosen_by_their_files_names(samples, folder):
    english = (samples / "alexa.json").read_text()
    slots = [{"name": "was", "type": "AMAZON.LITERAL"}]
    intents = [
        {"name": "order", "samples": ["einen {Tee|was}"], "slots": slots},
        {"name": "AMAZON.StopIntent"},
    ]
    path = folder(
        {"models/en-US.json": english, "models/de-DE.json": {"languageModel": {"intents": intents}}}
    )
    assert "several languages (de-DE, en-US)" in refusal(path)
    assert sorted(brackets(read(path, language="en"))) == [
        "[IN:None sing a song ]",
        "[IN:greet good morning ]",
        "[IN:order a [SL:drink mocha ] please ]",
        "[IN:order a [SL:drink mochaccino ] please ]",
    ]
    german = read(path / "models/de-DE.json")
    assert (brackets(german), german.languages) == (["[IN:order einen [SL:was Tee ] ]"], ("de-DE",))
    assert details_of(german, "built-in intent") == ["AMAZON.StopIntent"]


def skill(*intents):
    return {"languageModel": {"intents": intents}}


def asking(name, sample, **types):
    slots = [{"name": label, "type": own} for label, own in types.items()]
    return {"name": name, "samples": [sample], "slots": slots}


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("{}.json", ("de-de", "en-us")),
        ("{}.json", ("de", "en")),
        ("model_{}.json", ("de-DE", "en-US")),
        ("{}/model.json", ("de-DE", "en-US")),
    ],
)
def test_alexas_languages_are_not_mixed_however_the_files_are_named(folder, name, codes):
    path = folder({name.format(code): skill(asking("greet", code[:2])) for code in codes})
    assert f"several languages ({', '.join(codes)})" in refusal(path)
    assert brackets(read(path, language="de")) == ["[IN:greet de ]"]


@pytest.mark.parametrize("package", ["", "skill-package/"])
def test_a_skills_code_is_not_data(folder, package):
    files = {f"{package}skill.json": {"manifest": {}}, f"{package}en-US.json": skill(asking("go", "go on"))}
    dataset = read(folder(files | {"lambda/tsconfig.json": "{ // no", "lambda/facts.json": {"facts": ["a"]}}))
    assert (brackets(dataset), dataset.values) == (["[IN:go go on ]"], ())
    assert [finding.message for finding in dataset.findings] == [
        "parts of the file are not used in training ('lambda')"
    ]


def test_amazons_slots_that_are_never_said_or_have_two_types_are_named(folder):
    first = asking("book", "in {when}", when="AMAZON.Month", guest=None)
    dataset = read(folder({"en-US.json": skill(first, asking("call", "on {when}", when="AMAZON.DayOfWeek"))}))
    assert details_of(dataset, "two entities") == ["when: AMAZON.Month, AMAZON.DayOfWeek"]
    assert lines_of(dataset, "('the slot guest')") == [None]


def test_a_lex_regex_with_letters_is_not_filled_with_digits_in_silence(folder):
    code = {
        "name": "Drinks",
        "parentSlotTypeSignature": "AMAZON.AlphaNumeric",
        "valueSelectionSetting": {"regexFilter": {"pattern": "[A-Z][0-9]"}},
    }
    dataset = read(folder(LEX | {f"{ENGLISH}/SlotTypes/Drinks/SlotType.json": code}))
    assert details_of(dataset, "only digits") == ["Drinks"]


def test_an_intent_that_dialogflow_ignores_is_named(folder):
    dataset = read(folder(DIALOGFLOW | {"intents/order_drink.json": {"name": "order", "priority": -1}}))
    assert details_of(dataset, "the agent ignores") == ["order"]


def test_an_emoji_saved_in_two_halves_is_read(tmp_path):
    benchmark = '{"Play": [{"data": [{"text": "play \ud83c\udfb8"}]}]}'
    (tmp_path / "train.json").write_bytes(benchmark.encode(errors="surrogatepass"))
    assert [tree.text for tree in read(tmp_path / "train.json")] == ["play 🎸"]


def test_a_bare_language_model_is_read_and_a_skills_packages_are_not(folder):
    model = {"intents": [{"name": "go", "samples": ["go on"]}], "types": []}
    dataset = read(folder({"en-US.json": model, "lambda/node_modules/a/tsconfig.json": "{ // not JSON"}))
    assert (brackets(dataset), dataset.findings) == (["[IN:go go on ]"], ())


def test_lexs_custom_vocabulary_is_named_and_not_read(folder):
    dataset = read(
        folder(LEX | {f"{ENGLISH}/CustomVocabulary/CustomVocabulary.tsv": "phrase\tweight\nx\t1\n"})
    )
    assert sorted(brackets(dataset)) == TREES["lex"]
    assert lines_of(dataset, "CustomVocabulary") == [None]


def test_clus_utterances_with_no_entities_ask_for_a_language(saved):
    rows = [
        {"text": code, "intent": "greet", "language": code, "dataset": "Train"} for code in ("de", "en-us")
    ]
    assert "several languages (de, en-us)" in refusal(saved(rows))
    assert brackets(read(saved(rows), language="de")) == ["[IN:greet de ]"]


def test_a_mistyped_slot_type_is_not_filled_with_any_words(samples, saved):
    model = (samples / "alexa.json").read_text().replace('"type": "Drink"', '"type": "drink"')
    assert ":6: a slot's type is not in the export" in refusal(saved(model))


def test_half_an_emoji_in_a_list_is_refused(samples, saved):
    project = (samples / "clu.json").read_text("utf-8").replace("mochaccino", "\\ud83d")
    assert "lone surrogate" in refusal(saved(project))


def test_every_built_in_type_stands_for_one_of_ours():
    assert set(VALUE_TYPE_OF.values()) == set(VALUE_TYPES)
