"""Files that people bring and no reader takes. Each is named, with what to do in its place."""

import re

from nestling.formats.records import holds
from nestling.formats.source import Source

_BY_HAND = "which is not read; write its examples in Rasa's YAML"
_IN_CONFIGURATION = re.compile(r"^conversation *: *\n +intents *:", re.MULTILINE)
_OF_DIALOGFLOW = (("data", "isTemplate"), ("name", "auto", "responses"), ("value", "synonyms"))
_WHOLE = "name the folder or zip of the whole export"


def why_unread(source: Source) -> str | None:
    if any(source.has_keys(*keys) for keys in _OF_DIALOGFLOW):
        return f"this is part of a Dialogflow agent; {_WHOLE}"
    if source.has_keys("trainingPhrases"):
        return f"this is from Dialogflow CX or Dialogflow's API, {_BY_HAND}"
    if source.has_keys("sampleUtterances") or source.has_keys("slotTypeValues"):
        return f"this is part of an Amazon Lex bot; {_WHOLE}"
    if source.has_keys("metadata", "resource") and '"importType"' in source.text:
        return "this is a Lex V1 bot, which is not read; export it from Lex V2"
    if any(holds(record.get("intents"), "intent") for record in source.sample):
        return "this may be Alexa's intent schema, which has no samples; save the whole interaction model"
    if any(isinstance(own := record.get("output"), dict) and "entities" in own for record in source.sample):
        return 'this is GLiNER2\'s format, which is not read; write {"text": …, "slots": {LABEL: [WORDS]}}'
    if source.has_keys("domains") and '"results_per_service"' in source.text:
        return "these are the results of Snips's benchmark of 2016, which are not read; use the files of 2017"
    if _IN_CONFIGURATION.search(source.text):
        return (
            "this is Home Assistant's configuration; copy its 'intents:' to a file of their own, unindented"
        )
    return None
