"""What a Rasa 3.6 bot sends, and what it reads of the answer."""

import json

import pytest

import nestling
from nestling.server import rasa_answers


def ask(server, text):
    response = server.post(
        "/model/parse", content=json.dumps({"token": None, "text": text, "message_id": "a"})
    )
    assert response.status_code == 200
    assert response.json()["text"] == text
    return response.json()


def pairs(answer):
    return [(entity["entity"], entity["value"]) for entity in answer["entities"]]


def test_an_answer_has_rasas_keys_and_the_tree(server, model):
    answer = ask(server, "drive to oslo today")
    tree = nestling.load(model).parse("drive to oslo today")
    assert answer["tree"] == tree.to_dict()
    assert answer["text_tokens"] == [[0, 5], [6, 8], [9, 13], [14, 19]]
    assert answer["intent"]["name"] == "GO"
    assert answer["intent_ranking"][0] == answer["intent"]
    confidences = [intent["confidence"] for intent in answer["intent_ranking"]]
    assert confidences == sorted(confidences, reverse=True)
    assert (len(confidences), sum(confidences)) == (3, pytest.approx(1, abs=0.01))
    assert answer["entities"][0] == {
        "entity": "PLACE",
        "start": 9,
        "end": 13,
        "value": "oslo",
        "extractor": "Nestling",
        "confidence": tree.children[0].confidence,
        "confidence_entity": tree.children[0].confidence,
    }
    assert pairs(answer) == [("PLACE", "oslo"), ("TIME", "today")]


def test_the_outermost_slot_comes_last_since_a_bot_keeps_the_last(server):
    answer = ask(server, "way to the fair near oslo")
    assert pairs(answer) == [("PLACE", "oslo"), ("PLACE", "the fair near oslo")]
    assert not any({"role", "group"} & set(entity) for entity in answer["entities"])


def test_roles_groups_and_synonyms_reach_the_bot(bot):
    entities = ask(bot, "go from oslo to rome")["entities"]
    assert [(entity["role"], entity.get("group")) for entity in entities] == [("from", None), ("to", "1")]
    assert pairs(ask(bot, "drive to the fair")) == [("city", "Bergen")]


@pytest.mark.parametrize("text", ["is oslo cold ?", "/faq/cold"])
def test_a_retrieval_intent_names_the_reply(bot, text):
    answer = ask(bot, text)
    names = [intent["name"] for intent in answer["intent_ranking"]]
    assert answer["intent"]["name"] == "faq"
    assert [name for name in names if name.startswith("faq")] == ["faq"]
    assert answer["response_selector"]["all_retrieval_intents"] == ["faq"]
    response = answer["response_selector"]["faq"]["response"]
    assert (response["intent_response_key"], response["utter_action"]) == ("faq/cold", "utter_faq/cold")


@pytest.mark.parametrize(
    ("payload", "intent", "confidence", "entities"),
    [
        ("/restart", "restart", 1, []),
        (" /order@0.9\n", "order", 0.9, []),
        ("/order@0.8 please", "order", 0.8, []),
        ("/start@pizza_bot", "start", 1, []),
        ("/order@7", "order", 1, []),
        ("/order@0.1.2", "order", 1, []),
        ('/order{"size": "large"}', "order", 1, [("size", "large")]),
        ('/order@0.5{"n": 2, "top": ["a", "b"]} now', "order", 0.5, [("n", 2), ("top", "a"), ("top", "b")]),
        ('/order{"size": large}', "order", 1, []),
        ('/order{"size": NaN}', "order", 1, []),
        ('/order{"size": 1e999}', "order", 1, []),
        ('/order{"size": "\ud83d"}', "order", 1, []),
        pytest.param('/order{"a":' + "[" * 9999 + "}", "order", 1, [], id="deep"),
    ],
)
def test_a_button_gets_its_intent_whether_trained_or_not(server, payload, intent, confidence, entities):
    answer = ask(server, payload)
    assert answer["intent"] == {"name": intent, "confidence": confidence}
    assert pairs(answer) == entities


@pytest.mark.parametrize("text", ["/", "/ hi", "/usr is full", "hi /restart", "hi \ud83d", "hi\x00"])
def test_other_odd_text_goes_to_the_model(server, text):
    assert ask(server, text)["intent"]["name"] in ("GO", "EVENT", "HELLO")


@pytest.mark.parametrize("text", ["hi " * 300, "a" * 100_001], ids=["words", "characters"])
def test_text_that_is_too_long_falls_back(server, text):
    answer = ask(server, text)
    assert answer["intent"]["name"] == answer["intent_ranking"][0]["name"] == "nlu_fallback"


@pytest.mark.parametrize(("key", "items", "kept"), [(100, 1000, True), (1, 1001, False), (30_000, 4, False)])
def test_a_button_cannot_ask_for_the_square_of_its_size(server, key, items, kept):
    answer = ask(server, "/order" + json.dumps({"k" * key: [0] * items}))
    assert (answer["intent"]["name"], len(answer["entities"])) == (
        ("order", items) if kept else ("nlu_fallback", 0)
    )


def test_a_story_may_ask_for_a_retrieval_intents_reply_after_any_message(bot):
    answer = ask(bot, "good morning")
    assert answer["intent"]["name"] == "greet"
    assert answer["response_selector"]["faq"]["response"]["utter_action"].startswith("utter_faq/")
    assert ask(bot, "/restart")["response_selector"] == {"all_retrieval_intents": []}


def test_another_services_form_is_refused_rather_than_ignored(server):
    response = server.post("/model/parse?emulation_mode=wit", json={"text": "hi"})
    assert (response.status_code, "emulation_mode" in response.json()["message"]) == (400, True)


def test_a_blank_text_has_no_intent(server):
    answer = ask(server, " ")
    assert (answer["intent"], answer["entities"]) == ({"name": None, "confidence": 0.0}, [])


@pytest.mark.parametrize(
    "body", [b"", b"{", b"\xff", b"[]", b'{"text": 7}', pytest.param(b"[" * 9999, id="deep")]
)
def test_an_error_has_rasas_form(server, body):
    response = server.post("/model/parse", content=body)
    assert response.status_code == 400
    assert response.json() == {
        "version": nestling.__version__,
        "status": "failure",
        "message": 'the body must be a JSON object with a string under "text"',
        "reason": "BadRequest",
        "details": {},
        "help": None,
        "code": 400,
    }


def test_health_version_and_status(server, bot):
    assert server.get("/").headers["content-type"].startswith("text/plain")
    assert server.get("/version").json() == dict.fromkeys(
        ["version", "minimum_compatible_version"], nestling.__version__
    )
    status = server.get("/status").json()
    assert status.pop("model_id") != bot.get("/status").json()["model_id"]
    assert status == {"model_file": "model", "num_active_training_jobs": 0}


@pytest.mark.parametrize(
    ("label", "first"), [("GO", ["nlu_fallback"]), ("None", ["nlu_fallback"]), ("out_of_scope", [])]
)
def test_out_of_scope_is_a_fallback_ahead_of_the_guess_unless_the_bot_knows_that_intent(label, first):
    place = nestling.Tree("oslo", "PLACE", "slot", 0, 4)
    tree = nestling.Tree("oslo", label, "intent", 0, 4, (place,), out_of_scope=True)
    answer = rasa_answers.parsed(tree, [(label, 0.3), ("HELLO", 0.7)])
    assert [intent["name"] for intent in answer["intent_ranking"]] == [*first, label, "HELLO"]
    assert (answer["intent"], pairs(answer)) == (answer["intent_ranking"][0], [("PLACE", "oslo")])
