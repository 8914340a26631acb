"""Where every reader puts what it finds. Spans become trees here, so repairs are the same in all formats."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nestling.dataset import (
    Dataset,
    Example,
    Finding,
    LabelRegex,
    LabelType,
    ListedValue,
    Place,
    WrittenTemplate,
)
from nestling.errors import InvalidTreeError
from nestling.formats.findings import Fault, shorten
from nestling.formats.languages import choose_language, listed
from nestling.formats.records import Record
from nestling.formats.regexes import why_unusable
from nestling.formats.toolbox import Toolbox
from nestling.templates.grammar import Definitions
from nestling.tree import MAX_DEPTH, NO_INTENT, Label, Span, assemble
from nestling.words import has_words, word_spans

MAX_TEXT_LENGTH = 5_000_000
MAX_ERRORS = 10_000
PARTS_NAMED = 30

TOO_DEEP = f"nodes are nested more than {MAX_DEPTH} deep; look for brackets that are never closed"
_INSIDE_A_WORD = "a span starts or ends inside a word; it is kept so, and training widens it to whole words"

_NUMBERS = re.compile(r"(?:(?:0|-?[1-9][0-9]*)(?:\+|$))+")


class TooManyErrors(Exception):
    """So much of a file is wrong that reading on would only fill the memory."""


def intent(name: str | None) -> Label:
    return Label("intent", name) if name else NO_INTENT


def slot(name: str, role: str | None = None, group: str | None = None) -> Label:
    return Label("slot", name, role, group)


@dataclass
class Collector:
    """Gathers the dataset of one file."""

    file: str
    toolbox: Toolbox = field(default_factory=Toolbox)  # shared by the files that are read together
    asked_language: str | None = None
    documents: dict[Any, Any] = field(default_factory=dict)  # files that several others lean on; shared too
    line: int | None = None
    error_count: int = 0
    examples: list[Example] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    values: list[ListedValue] = field(default_factory=list)
    regexes: list[LabelRegex] = field(default_factory=list)
    types: list[LabelType] = field(default_factory=list)
    templates: list[WrittenTemplate] = field(default_factory=list)
    definitions: list[Definitions] = field(default_factory=list)  # for the templates of any file
    language: str | None = None
    unused: dict[str, None] = field(default_factory=dict)  # an ordered set

    @contextmanager
    def at(self, line: int | None) -> Iterator[None]:
        """Put findings at this line. A fault ends the block as an error finding, and reading goes on."""
        outer, self.line = self.line, line
        try:
            yield
        except Fault as fault:
            self.error(fault)
        except RecursionError:
            self.error(Fault("lists or objects are nested too deep to read; look for unclosed brackets"))
        finally:
            self.line = outer

    @contextmanager
    def within(self, file: Path | str) -> Iterator[None]:
        """Like `at`, for one of an export's several files."""
        outer, self.file = self.file, str(file)
        try:
            with self.at(None):
                yield
        finally:
            self.file = outer

    def choose_language(self, held: Iterable[str]) -> str:
        """The one of these languages that is to be read, as the file spells it."""
        codes = sorted(set(held))
        self.language = choose_language(codes, self.asked_language)
        if others := [code for code in codes if code != self.language]:
            self.warn(f"only {listed([self.language])} was read, and not {listed(others)}")
        return self.language

    def each(self, records: Iterable[Record | Fault], read: Callable[[Record, "Collector"], None]) -> None:
        """Read every record, whatever faults the ones before it had."""
        for record in records:
            with self.at(record.line):
                if isinstance(record, Fault):
                    raise record
                read(record, self)

    def error(self, fault: Fault) -> None:
        self.findings.append(fault.finding(Place(self.file, self.line)))
        self.error_count += 1
        if self.error_count == MAX_ERRORS:
            raise TooManyErrors

    def warn(self, message: str, detail: object = "") -> None:
        self.findings.append(Finding("warning", message, Place(self.file, self.line), shorten(detail)))

    def skip(self, *parts: str) -> None:
        """Name parts of the file that training does not use."""
        self.unused.update(dict.fromkeys(parts))

    def skip_others(self, record: Record, *used: str | tuple[str, ...]) -> None:
        """Name the fields of a record that hold something, other than those given.

        Of a tuple of keys, only the first that the record has is used.
        """
        taken = {key for key in used if isinstance(key, str)}
        for keys in used:
            if isinstance(keys, tuple) and (first := record.first_key(*keys)):
                taken.update(key for key in keys if record.get(key) == record[first])
        self.skip(
            *(key for key, value in record.items() if key not in taken and value not in (None, "", [], {}))
        )

    def one_intent(self, fields: Iterable[Iterable[str]]) -> Label:
        """The root's label, where a text may have any number of classes, in any number of fields."""
        answers = {frozenset(names) for names in fields} - {frozenset()}
        joined = "+".join(sorted(frozenset().union(*answers)))
        if len(answers) > 1:  # one may well be a sentiment or a topic
            self.warn("a text has classes in several fields, which were joined into one intent", joined)
        return intent(joined)

    def add_regex(self, label: str, pattern: str) -> None:
        if reason := why_unusable(pattern):
            self.warn(f"a regex of {shorten(label)!r} is not used: {reason}; correct it", pattern)
        else:
            self.regexes.append(LabelRegex(label, pattern))

    def add(
        self,
        text: str,
        root: Label,
        spans: Iterable[Span] = (),
        *,
        nested: bool = False,
        whole: bool = True,
        confidence: float | None = None,
        choices: Mapping[str, Any] | None = None,
    ) -> None:
        """Add one example. Of spans with the same offsets, the first is the outermost.

        `nested` says that the file itself puts nodes inside nodes, so that a repeated one is meant.
        """
        if len(text) > MAX_TEXT_LENGTH:
            raise Fault(f"the text is longer than {MAX_TEXT_LENGTH:,} characters; split it into several")
        spans = list(spans)
        labels = {root, *(span.label for span in spans)}
        for written in (text, *(part for label in labels for part in label if part)):
            if re.search("[\ud800-\udfff]", written):
                raise Fault("the text holds half of an emoji (a lone surrogate); remove it", written)
        if not has_words(text):
            self.warn("an example has no words, and was left out")
            return
        if sum(min(span.end - span.start, len(text)) for span in spans) > MAX_DEPTH * len(text):
            raise Fault(TOO_DEEP)  # known before any of their text is copied
        trimmed = [self._trim(text, span) for span in spans]
        filled = [span for span in trimmed if span is not None]
        distinct = filled if nested else self._without_repeats(text, filled)
        kept = self._without_crossings(text, distinct)
        self._report_split_words(text, kept)
        try:
            tree = assemble(text, root, kept, confidence, choices)
        except InvalidTreeError as error:
            raise Fault("the annotations do not form a tree", error) from None
        whole = whole and len(filled) == len(spans) and len(kept) == len(distinct)
        self.examples.append(Example(tree, Place(self.file, self.line), whole))

    def _trim(self, text: str, span: Span) -> Span | None:
        if not 0 <= span.start <= span.end <= len(text):
            detail = f"{span.label.name} at {span.start}-{span.end}, in {len(text)} characters"
            raise Fault("a span lies outside its text, or ends before it starts; correct its offsets", detail)
        words = text[span.start : span.end]
        if not has_words(words):
            self.warn("a node covers no word, and was dropped", span.label.name)
            return None
        if words == words.strip():
            return span
        self.warn("a span has a space at its edge, which was trimmed", words)
        return span._replace(start=span.end - len(words.lstrip()), end=span.start + len(words.rstrip()))

    def _without_repeats(self, text: str, spans: list[Span]) -> list[Span]:
        distinct: dict[tuple[Label, int, int], Span] = {}
        for span in spans:
            if span[:3] in distinct:
                self.warn("a span is annotated twice with one label, and was kept once", _shown(text, span))
            distinct.setdefault(span[:3], span)
        return list(distinct.values())

    def _without_crossings(self, text: str, spans: list[Span]) -> list[Span]:
        kept: list[Span] = []
        around: list[Span] = []
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            while around and around[-1].end <= span.start:
                around.pop()
            if around and around[-1].end < span.end:
                message = "two spans cross, which no tree can hold; the one that starts later was dropped"
                self.warn(message, _shown(text, span))
                continue
            kept.append(span)
            around.append(span)
            if len(around) >= MAX_DEPTH:
                raise Fault(TOO_DEEP)
        return kept

    def _report_split_words(self, text: str, spans: list[Span]) -> None:
        edges = {edge for span in spans for edge in (span.start, span.end) if 0 < edge < len(text)}
        doubtful = {edge for edge in edges if " " not in text[edge - 1 : edge + 1]}
        if not doubtful:
            return
        inside = {
            edge for start, end in word_spans(text) for edge in range(start + 1, end) if edge in doubtful
        }
        for span in spans:
            if span.start in inside or span.end in inside:
                self.warn(_INSIDE_A_WORD, _shown(text, span))

    def dataset(self) -> Dataset:
        dataset = Dataset(
            tuple(self.examples),
            values=tuple(dict.fromkeys(self.values)),
            regexes=tuple(dict.fromkeys(self.regexes)),
            types=tuple(dict.fromkeys(self.types)),
            languages=(self.language,) if self.language else (),
            templates=tuple(self.templates),
            definitions=tuple(self.definitions),
        )
        findings = sorted(self.findings, key=lambda own: (own.place.file, own.place.line or math.inf))
        findings += self._numbers_for_names()
        if unused := list(map(shorten, self.unused)):
            named = ", ".join(unused[:PARTS_NAMED]) + ", …" * (len(unused) > PARTS_NAMED)
            # In the message, so that files that differ in these parts are not counted together.
            message = f"parts of the file are not used in training ({named!r})"
            findings.append(Finding("warning", message, Place(self.file)))
        return replace(dataset, findings=tuple(findings))

    def _numbers_for_names(self) -> Iterator[Finding]:
        labels = {(node.kind, node.label) for example in self.examples for node in example.tree.walk()}
        for kind in ("intent", "slot"):
            names = sorted(name for found, name in labels if found == kind and name)
            if names and all(map(_NUMBERS.fullmatch, names)):
                message = f"the {kind}s are numbers, not names, and so a model's will be; put in their names"
                yield Finding("warning", message, Place(self.file), shorten(", ".join(names)))


def _shown(text: str, span: Span) -> str:
    return f"{span.label.name}: {text[span.start : span.end]}"
