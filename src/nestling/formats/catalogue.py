"""Every format, in the order in which each is asked whether a file is its own: the most particular first."""

from nestling.formats import (
    alexa,
    call_lines,
    chat_logs,
    clu,
    conll,
    dialogflow,
    gliner,
    label_studio,
    lex,
    luis,
    mrc,
    mtop,
    native,
    rasa_json,
    rasa_markdown,
    rasa_yaml,
    seq,
    slurp,
    snips,
    snips_yaml,
    span_lines,
    spreadsheet,
    tools,
    top,
    value_lists,
    wit,
)
from nestling.formats.format import FolderFormat, Format
from nestling.formats.templates import homes, sentences

_CALLS = (call_lines, chat_logs, tools)
_EXPORTS = (alexa, clu, dialogflow, wit, gliner, snips_yaml)
_JSON = (native, rasa_json, luis, sentences, snips, slurp, mtop, label_studio, mrc, span_lines)
_PLAIN = (homes, rasa_yaml, rasa_markdown, value_lists, top, spreadsheet, conll)

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT for module in (seq, *_EXPORTS, *_CALLS, *_JSON, *_PLAIN)
}
FOLDER_FORMATS: dict[str, FolderFormat] = {
    module.FOLDER_FORMAT.name: module.FOLDER_FORMAT for module in (alexa, dialogflow, lex, wit)
}
FORMAT_NAMES = sorted({*FORMATS, *FOLDER_FORMATS})
