"""Rasa's nlu.yml."""

import json
import re
from collections.abc import Iterator

from nestling.dataset import Dataset, Example
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.losses import Losses
from nestling.formats.rasa_markup import (
    BLOCK_KINDS,
    annotate,
    listed,
    parse_annotated,
    read_block,
    read_examples,
)
from nestling.formats.source import Source
from nestling.formats.yaml_nodes import Node, compose, fields_of, line_of, only_once
from nestling.tree import Span

STAND_IN_INTENT = "no_intent"

_KEYS = "'nlu:' or '- intent: name' and 'examples: |'"
_TELLTALE = re.compile(
    r"""^ *(["']?(nlu|stories|rules|responses)["']? *: *($|[#&\[])|- +intent *:)""", re.MULTILINE
)
_RASA_ANNOTATION = re.compile(r"\[([^\]]++)\](?:\([^:)]++(?::[^)]++)?\)|\{[^}]++\}|\[[^\]]*+\])")
_COMMENT = re.compile(r"[ \t]+(#.*)")
_UNWRITABLE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def _read(source: Source, out: Collector) -> None:
    seen: set[int] = set()
    for document in compose(
        source.text, "indent with spaces, evenly, and write 'examples: |' above examples"
    ):
        if document.id == "sequence":
            sections = {"nlu": document}
        else:
            sections = fields_of(document, _KEYS) if document.value else {}
        out.skip(*(key for key in sections if key not in ("nlu", "version")))
        blocks = sections.get("nlu")
        if blocks is None or not blocks.value:
            continue
        if blocks.id != "sequence":
            raise Fault("'nlu' must hold a list; start each block with '- intent:'", line=line_of(blocks))
        for block in only_once(blocks, seen).value:
            with out.at(line_of(block)):
                _read_block(fields_of(only_once(block, seen), _KEYS), seen, out)


def _read_block(fields: dict[str, Node], seen: set[int], out: Collector) -> None:
    kinds = [kind for kind in BLOCK_KINDS if kind in fields]
    if len(kinds) != 1:
        raise Fault("a block needs one of 'intent', 'synonym', 'regex' and 'lookup'", ", ".join(fields))
    name = fields[kinds[0]]
    if name.id != "scalar" or not name.value.strip():
        raise Fault(
            f"'{kinds[0]}' must be followed by a name; put it in quotes if it has brackets or a colon"
        )
    out.skip(*(key for key in fields if key not in (*kinds, "examples")))
    if "examples" not in fields or not fields["examples"].value:
        out.warn("a block has no examples", name.value)
        return
    items = _items(only_once(fields["examples"], seen), seen, out)
    if kinds == ["intent"] and name.value == STAND_IN_INTENT and not name.style:
        message = f"examples under {STAND_IN_INTENT} were read with no intent"
        out.warn(f"{message}; if it is one of yours, put the name in quotes")
        read_examples(None, items, out)
    else:
        read_block(kinds[0], name.value.strip(), items, out)


def _items(examples: Node, seen: set[int], out: Collector) -> Iterator[tuple[int, str]]:
    if examples.id == "scalar" and (examples.style != ">" or not examples.value):
        first = line_of(examples) + (examples.style == "|")
        yield from listed(enumerate(examples.value.split("\n"), first), out)
        return
    if examples.id != "sequence":
        raise Fault("write 'examples: |', and each example on a line of its own", line=line_of(examples))
    for item in examples.value:
        fields = fields_of(only_once(item, seen), _KEYS) if item.id == "mapping" else {"text": item}
        text = fields.pop("text", None)
        if text is None or text.id != "scalar":
            out.error(
                Fault("YAML did not read this example as text; write 'examples: |' above", line=line_of(item))
            )
        else:
            out.skip(*fields)
            if not text.style and (cut := _COMMENT.match(text.end_mark.buffer, text.end_mark.pointer)):
                with out.at(line_of(text)):
                    out.warn("YAML ends an example at ' #'; to keep the rest, write 'examples: |'", cut[1])
            yield line_of(text) + (text.style == "|"), only_once(text, seen).value.strip()


def yaml_lines(dataset: Dataset, losses: Losses, nested: bool = False) -> Iterator[str]:
    """Rasa itself misreads an annotation inside another, so only the innermost stay, unless `nested`."""
    losses.note_declarations(dataset, "value lists", "regexes")
    blocks: dict[tuple[str, str | None], list[str]] = {}
    for example in dataset.examples:
        if line := _annotated(example, losses, nested):
            name = example.tree.label if example.tree.kind == "intent" else None
            if name is None:
                losses.note(f"an example with no intent, which was put under {STAND_IN_INTENT!r}", example)
            blocks.setdefault(("intent", name), []).append(line)
    inline = {
        (node.label, node.value, (node.text,))
        for tree in dataset
        for node in tree.walk()
        if isinstance(node.value, str)
    }
    for entry in dataset.values:
        if (entry.label, entry.value, entry.synonyms) in inline:
            continue
        if entry.synonyms:
            blocks.setdefault(("synonym", str(entry.value)), []).extend(entry.synonyms)
        if entry.label is not None:
            blocks.setdefault(("lookup", entry.label), []).extend((str(entry.value), *entry.synonyms))
    for pattern in dataset.regexes:
        blocks.setdefault(("regex", pattern.label), []).append(pattern.regex)
    yield from ('version: "3.1"', "nlu:")
    for (kind, name), lines in blocks.items():
        yield from (f"- {kind}: {STAND_IN_INTENT if name is None else _quoted(name)}", "  examples: |")
        yield from (
            f"    - {_UNWRITABLE.sub(' ', line)}"
            for line in (lines if kind == "intent" else dict.fromkeys(lines))
        )


def _escaped(json_text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json_text)


def _quoted(name: str) -> str:
    if re.fullmatch(r"[A-Za-z][\w/+-]*", name) and name.lower() not in (
        "true",
        "false",
        "null",
        STAND_IN_INTENT,
    ):
        return name
    return _escaped(json.dumps(name, ensure_ascii=False))


def _annotated(example: Example, losses: Losses, nested: bool) -> str | None:
    losses.note_choices(example)
    tree, spans = example.tree, []
    for node in tree.walk():
        if node.kind == "slot" and (nested or sum(inner.kind == "slot" for inner in node.walk()) == 1):
            value = node.value if nested or type(node.value) in (str, int, float) else None
            if value is not node.value:
                losses.note("a value that is not a text or a number, which was left out", example, node.value)
            spans.append(Span(node.full_label, node.start, node.end, value=value))
        elif node is not tree and nested:
            losses.note(
                "an intent below the root, which was left out; use --to top", example, node.full_label
            )
        elif node is not tree or node.kind == "slot":
            losses.note("nested nodes; all but the innermost slots were left out", example, node.full_label)
        elif node.role or node.group or node.value is not None:
            losses.note("an intent's role, group or value, which was left out", example, node.full_label)
    text = _UNWRITABLE.sub(" ", tree.text)
    line = _escaped(annotate(text, spans))
    try:
        reads_back = parse_annotated(line)[:2] == (text, spans) and (nested or _suits_rasa(line, text, spans))
    except Fault:
        reads_back = False
    if not reads_back:
        losses.note("brackets that would be read as an annotation; the example was left out", example, text)
        return None
    if text.strip() != tree.text:
        losses.note("line breaks, control codes or spaces around a text; they became spaces or went", example)
    return line.strip()


def _suits_rasa(line: str, text: str, spans: list[Span]) -> bool:
    """Whether Rasa finds the same text and spans. It takes more for an annotation than Nestling does."""
    found = [match[1] for match in _RASA_ANNOTATION.finditer(line)]
    return (
        found == [text[span.start : span.end] for span in spans] and _RASA_ANNOTATION.sub(r"\1", line) == text
    )


FORMAT = Format(
    "rasa", lambda source: not source.is_json and bool(_TELLTALE.search(source.text)), _read, yaml_lines
)
