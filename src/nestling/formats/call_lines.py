"""JSON lines of a text and its calls: `Answer.to_dict`, as written by the parser or by hand."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nestling.calls.answers import Call
from nestling.dataset import Dataset
from nestling.formats.collector import Collector
from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.losses import Losses
from nestling.formats.records import Record, parse_json
from nestling.formats.source import Source
from nestling.formats.tools import LIST_KEYS, ToolReader
from nestling.tree import NO_INTENT

TIME_KEYS = ("now", "zone")
_KEYS = ("id", "text", "calls", "confidence", "out_of_scope", "model_labelled")


def _read_record(tools: ToolReader, record: Record, out: Collector) -> None:
    if "error" in record and "calls" not in record:
        out.warn("a line holds a parser's refusal and no calls, and was left out", record["error"])
        return
    out.skip_others(record, *_KEYS, *TIME_KEYS, *LIST_KEYS)
    tools.read_lists(record, out)
    if record.get("calls") is None:
        raise Fault('"calls" is missing; add it, as [] for a text that asks for none')
    calls = [read_call(call, out) for call in record.records("calls")]
    labeller = record.optional_name("model_labelled") or ""
    add_calls(record.text("text"), calls, read_now(record, out), out, labeller)


def read_call(record: Record, out: Collector) -> Call:
    """A call, bare or as OpenAI wraps it."""
    if isinstance(record.get("function"), Record):
        record = record.record("function")
    if "arguments" not in record and (others := record.keys() - {"name", "missing", "id", "type"}):
        raise Fault('a call must be {"name": …, "arguments": {…}}', ", ".join(sorted(others)))
    out.skip_others(record, "name", "arguments", "missing", "id", "type")
    written = record.get("arguments")
    arguments = plain(_unquoted(written) if isinstance(written, str) else record.record("arguments"))
    missing = tuple(name for name in record.names("missing") if name not in arguments)
    return Call(plain(record.text("name")), arguments, missing)


def _unquoted(arguments: str) -> Record:
    try:
        [record] = parse_json(arguments.strip() or "{}", 1)
    except (Fault, ValueError):
        record = None
    if record is None or arguments.lstrip().startswith("["):
        raise Fault('the text in "arguments" is not one JSON object; mend it', arguments)
    return record


def read_now(record: Record, out: Collector) -> datetime | None:
    if record.get("now") is None:
        out.skip(*['"zone" without "now"'] * bool(record.get("zone")))
        return None
    try:
        now = datetime.fromisoformat(record.text("now"))
    except ValueError:
        raise Fault('"now" must be a time such as 2026-03-26T09:30:00+01:00', record["now"]) from None
    if not (name := record.optional_name("zone")):
        return now
    try:
        zone = ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Fault('"zone" must be a time zone such as Europe/Oslo', name) from None
    try:
        return now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    except OverflowError:
        raise Fault('"now" is out of range; correct its year', now) from None


def add_calls(
    text: str, calls: Iterable[Call], now: datetime | None, out: Collector, model_labelled: str = ""
) -> None:
    """Add an example whose tree is the bare text, until alignment finds its nodes."""
    count = len(out.examples)
    out.add(text, NO_INTENT)
    out.examples[count:] = [
        replace(added, calls=tuple(calls), now=now, model_labelled=model_labelled)
        for added in out.examples[count:]
    ]


def _write(dataset: Dataset, losses: Losses) -> Iterator[str]:
    losses.note_declarations(dataset)
    for example in dataset.examples:
        if example.calls is None:
            losses.note("an example that has a tree and no calls, which was left out", example)
            continue
        row = {"text": example.tree.text, "calls": [call.to_dict() for call in example.calls]}
        if example.now:
            row["now"] = example.now.isoformat()
            if isinstance(example.now.tzinfo, ZoneInfo):
                row["zone"] = example.now.tzinfo.key
        if example.model_labelled:
            row["model_labelled"] = example.model_labelled
        yield json.dumps(row, ensure_ascii=False)


def _read(source: Source, out: Collector) -> None:
    out.each(source.records(), partial(_read_record, ToolReader()))


def _recognises(source: Source) -> bool:
    return any(
        isinstance(record.get("calls"), list | dict) and isinstance(record.get("text"), str)
        for record in source.sample
    )


FORMAT = Format("calls", _recognises, _read, _write)
