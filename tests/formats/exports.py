"""Small exports of several files, as each platform lays them out."""


def phrase(*parts, **others):
    """A part is a text, or its text, alias and entity."""
    keys = ("text", "alias", "meta")
    data = [{"text": own} if isinstance(own, str) else dict(zip(keys, own, strict=True)) for own in parts]
    return {"data": data, "isTemplate": False, **others}


DIALOGFLOW = {
    "agent.json": {"language": "en"},
    "package.json": {"version": "1.0.0"},
    "intents/order_drink.json": {"name": "order/drink"},
    "intents/order_drink_usersays_en.json": [
        phrase(("two", "count", "@sys.number"), " ", ("cuppas", "item", "@drink")),
        phrase(("please", None, "@sys.ignore"), " redeem ", ("AB12", "code", "@voucher")),
    ],
    "intents/Fallback.json": {"name": "Fallback", "fallbackIntent": True},
    "intents/Fallback_usersays_en.json": [phrase("sing a song")],
    "entities/drink.json": {"name": "drink"},
    "entities/drink_entries_en.json": [{"value": "tea", "synonyms": ["tea", "cuppas"]}],
    "entities/voucher.json": {"name": "voucher", "isRegexp": True},
    "entities/voucher_entries_en.json": [{"value": "[A-Z]{2}[0-9]+", "synonyms": ["[A-Z]{2}[0-9]+"]}],
}

_INSIDE = [
    {"entity": "wit$number:count", "start": 0, "end": 3, "body": "two", "entities": []},
    {"entity": "drink:drink", "start": 4, "end": 10, "body": "cuppas", "entities": []},
]
_ITEM = {"entity": "item:item", "start": 5, "end": 15, "body": "two cuppas", "entities": _INSIDE}
WIT = {
    "app.json": {"version": 20200513, "name": "cafe", "lang": "en"},
    "utterances/utterances-2.json": {
        "utterances": [{"text": "send two cuppas", "intent": "order", "entities": [_ITEM], "traits": []}]
    },
    "utterances/utterances-10.json": {"utterances": [{"text": "sing a song", "entities": [], "traits": []}]},
    "intents/order.json": {"name": "order", "entities": []},
    "entities/drink.json": {"name": "drink", "keywords": [{"keyword": "tea", "synonyms": ["tea", "cuppas"]}]},
}

_LOCALE = "Cafe/BotLocales/en_US"
LEX = {
    "Manifest.json": {"metaData": {"fileFormat": "LexJson"}},
    "Cafe/Bot.json": {"name": "Cafe"},
    f"{_LOCALE}/BotLocale.json": {"identifier": "en_US"},
    f"{_LOCALE}/Intents/Order/Intent.json": {
        "name": "Order",
        "sampleUtterances": [{"utterance": "a {Drink} (hot)"}],
    },
    f"{_LOCALE}/Intents/Order/Slots/Drink/Slot.json": {"name": "Drink", "slotTypeName": "Drinks"},
    f"{_LOCALE}/Intents/Other/Intent.json": {
        "name": "Other",
        "parentIntentSignature": "AMAZON.FallbackIntent",
        "sampleUtterances": None,
    },
    f"{_LOCALE}/SlotTypes/Drinks/SlotType.json": {
        "name": "Drinks",
        "identifier": "A1",
        "slotTypeValues": [{"sampleValue": {"value": "tea"}, "synonyms": [{"value": "cuppa"}]}],
    },
}

EXPORTS = {"dialogflow": DIALOGFLOW, "wit": WIT, "lex": LEX}
