"""OpenAI's chat logs and fine-tuning files, with `tool_calls` or the older `function_call`."""

from functools import partial
from itertools import takewhile

from nestling.calls.answers import Call
from nestling.formats.call_lines import TIME_KEYS, add_calls, read_call, read_now
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.formats.tools import LIST_KEYS, ToolReader

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_REQUEST_OPTIONS = ("model", "parallel_tool_calls", "tool_choice", "temperature")


def _read_conversation(tools: ToolReader, record: Record, out: Collector) -> None:
    """Only its opening is an example, since a model sees one text and nothing before it."""
    out.skip_others(record, "id", "messages", *TIME_KEYS, *LIST_KEYS, *_REQUEST_OPTIONS)
    tools.read_lists(record, out)
    messages = record.records("messages")
    for message in messages:
        if message.text("role") not in _ROLES:
            raise Fault(f'"role" must be one of {", ".join(_ROLES)}', message["role"])
    turns = [message for message in messages if message["role"] not in ("system", "developer")]
    out.skip(*["system messages"] * (len(turns) < len(messages)))
    greeting = _leading(turns, "assistant")
    requests = _leading(turns[len(greeting) :], "user")
    replies = _leading(turns[len(greeting) + len(requests) :], "assistant")
    if not requests or not replies:
        out.warn("a conversation does not open with a user's message and its reply, and was left out")
        return
    text = "\n".join(filter(None, map(_words, requests)))
    _name_the_rest(greeting, turns[len(greeting) + len(requests) + len(replies) :], out)
    calls = [call for reply in replies for call in _calls(reply, out)]
    if any(part.get("type") not in ("text", "input_text") for own in requests for part in _parts(own)):
        out.warn("a user's message holds more than text, such as an image, and was left out", text)
    elif any(reply.get("weight") == 0 for reply in replies):
        out.warn("a reply has the weight 0, and was left out", text)
    elif not calls and not any(_words(reply) or reply.get("refusal") for reply in replies):
        raise Fault('a reply has no words and no calls; give it "content" or "tool_calls"', text)
    else:
        add_calls(text, calls, read_now(record, out), out)


def _leading(messages: list[Record], role: str) -> list[Record]:
    return list(takewhile(lambda message: message["role"] == role, messages))


def _name_the_rest(greeting: list[Record], later: list[Record], out: Collector) -> None:
    out.skip(*["the assistant's greetings"] * bool(greeting))
    out.skip(*["tools' results"] * any(message["role"] in ("tool", "function") for message in later))
    asked_again = False
    for message in later:
        if message["role"] == "user":
            asked_again = True
            advice = "if it stands alone, make it a row of its own"
            out.warn(f"a later turn may depend on earlier ones, and was left out; {advice}", _words(message))
        elif not asked_again and message["role"] == "assistant":
            for call in _calls(message, out):
                out.warn("a call follows a tool's result, not the user's words, and was left out", call.name)


def _parts(message: Record) -> list[Record]:
    return [] if isinstance(message.get("content"), str) else message.records("content")


def _words(message: Record) -> str:
    if isinstance(message.get("content"), str):
        return message.text("content")
    return "\n".join(
        part.text("text", "refusal") for part in _parts(message) if part.first_key("text", "refusal")
    )


def _calls(reply: Record, out: Collector) -> list[Call]:
    if any(part.get("type") == "tool_use" for part in _parts(reply)):  # or it would pass for a reply in words
        raise Fault('a call is in Anthropic\'s form; write the row as {"text": …, "calls": […]}')
    older = [reply.record("function_call")] if reply.get("function_call") else []
    return [read_call(call, out) for call in reply.records("tool_calls") or older]


def _recognises(source: Source) -> bool:
    lists = (record["messages"] for record in source.sample if isinstance(record.get("messages"), list))
    return any(
        isinstance(message, Record) and "role" in message for messages in lists for message in messages
    )


def _read(source: Source, out: Collector) -> None:
    out.each(source.records(), partial(_read_conversation, ToolReader()))


FORMAT = Format("openai", _recognises, _read)
