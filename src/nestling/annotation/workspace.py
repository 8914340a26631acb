"""All that one `annotate` holds, and what the page may ask of it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from nestling.annotation.lines import Line
from nestling.annotation.messages import MAX_CHARACTERS, Messages
from nestling.annotation.retraining import Recipe, Retraining
from nestling.annotation.review import PAGE_SIZE, Review, Search
from nestling.annotation.store import Change, ConflictError, ExampleFile
from nestling.annotation.suggestions import Suggestions
from nestling.annotation.vocabulary import Vocabulary
from nestling.errors import DataError, TextTooLongError, or_refusal
from nestling.tree import NO_INTENT, Tree, assemble
from nestling.words import has_words, word_spans

Json = dict[str, Any]


class Workspace:
    """Threads may share it. It holds nothing that the file needs: only skips, and changes to undo."""

    def __init__(self, recipe: Recipe, messages: Sequence[str] = ()) -> None:
        self._suggestions = Suggestions(recipe.model) if recipe.model else None
        self._file = ExampleFile(recipe.file)
        self._messages = Messages(messages)
        self._vocabulary = Vocabulary()
        self._review: tuple[int, Review] | None = None
        self._changes: list[Change] = []
        self._written: dict[str, Change] = {}  # by text: what was saved here, and should be in the file still
        self._lock = threading.RLock()
        self.retraining = Retraining(recipe, self._switch_to)
        if self._suggestions:
            self._messages.score_with(self._suggestions.parser)

    def close(self) -> None:
        self.retraining.stop()
        self._messages.close()

    def status(self) -> Json:
        with self._current() as file:
            messages = self._messages
            return {
                "file": file.path.name,
                "version": file.version,
                "examples": sum(line.tree is not None for line in file.lines),
                "saved": len(self._written),
                "lost": len(self._lost()),
                "model": self._suggestions and str(self._suggestions.folder),
                "messages": len(messages),
                "scored": messages.scored,
                "too_long": messages.too_long,
                "skipped": len(messages.skipped),
                "training": self.retraining.progress._asdict(),
            }

    def next(self) -> Json | None:
        with self._current() as file:
            text = self._messages.first(file.by_text)
            return None if text is None else self._card(self._suggested(text))

    def open(self, text: str) -> Json:
        """A text that the user typed: as the file has it, or else as the model reads it."""
        if not has_words(text) or len(text) > MAX_CHARACTERS:
            raise DataError(f"a message needs a word, and may have up to {MAX_CHARACTERS:,} characters")
        with self._current() as file:
            line = file.by_text.get(text)
            return self._card(line.tree, line.id) if line and line.tree else self._card(self._suggested(text))

    def example(self, id: str) -> Json:
        with self._current() as file:
            if (line := file.find(id)) is None or line.tree is None:
                raise ConflictError("this example has been changed or removed elsewhere")
            return self._card(line.tree, id)

    def examples(self, search: Search) -> Json:
        with self._current() as file:
            if self._review is None or self._review[0] != file.version:
                tools = [*self._suggestions.tools.values()] if self._suggestions else []
                self._review = file.version, Review(file.path.name, file.lines, tools)
            review = self._review[1]
        found = review.matching(search)
        page = max(0, min(search.page, (len(found) - 1) // PAGE_SIZE))
        rows = [
            {
                "id": line.id,
                "line": number,
                "tree": line.tree.to_dict(),
                "findings": review.findings_at(number),
            }
            for number, line in found[page * PAGE_SIZE :][:PAGE_SIZE]
            if line.tree
        ]
        return {"rows": rows, "found": len(found), "page": page, "page_size": PAGE_SIZE, **review.summary()}

    def calls(self, tree: Tree) -> Json:
        """With the value of each node, parents first."""
        suggestions = self._suggestions
        tree = suggestions.with_values(tree) if suggestions else tree
        calls = [call.to_dict() for call in suggestions.calls(tree)] if suggestions else []
        return {"calls": calls, "values": [node.value for node in tree.walk()]}

    def save(self, tree: Tree, replaces: str | None) -> int | None:
        """The number by which to undo it; None if the file had this tree already."""
        with self._lock:
            change = self._file.save(tree, replaces)
            return change and self._made(change)

    def delete(self, id: str) -> int:
        with self._lock:
            return self._made(self._file.delete(id))

    def undo(self, number: int) -> None:
        with self._lock:
            if not 0 <= number < len(self._changes):
                raise DataError("there is no such change to undo")
            change = self._changes[number]
            self._file.undo(change)
            self._note(change.after, [own for own in self._changes[:number] if own.after is change.before])

    def skip(self, text: str, is_skipped: bool) -> None:
        with self._lock:
            (self._messages.skipped.add if is_skipped else self._messages.skipped.discard)(text)

    def forget_skips(self) -> None:
        with self._lock:
            self._messages.skipped.clear()

    def settle_lost(self, put_back: bool) -> None:
        with self._current() as file:
            for text in self._lost():
                if put_back:
                    file.redo(self._written[text])
                else:
                    del self._written[text]

    def _lost(self) -> list[str]:
        """Either they were deleted by hand, or an editor saved an older copy of the file over them."""
        file = self._file
        return [
            text
            for text, change in self._written.items()
            if text not in file.by_text or (file.has(change.before) and not file.has(change.after))
        ]

    def _made(self, change: Change) -> int:
        self._note(change.before, [change])
        self._changes.append(change)
        return len(self._changes) - 1

    def _note(self, removed: Line | None, standing: Sequence[Change]) -> None:
        if removed and removed.tree:
            self._written.pop(removed.tree.text, None)
        self._written |= {own.after.tree.text: own for own in standing if own.after and own.after.tree}

    def _switch_to(self, folder: Path) -> None:
        suggestions = Suggestions(folder)
        with self._lock:
            self._suggestions = suggestions
            self._messages.score_with(suggestions.parser)

    @contextmanager
    def _current(self) -> Iterator[ExampleFile]:
        with self._lock:
            self._file.refresh()
            yield self._file

    def _suggested(self, text: str) -> Tree:
        tree = or_refusal(self._suggestions.tree, text) if self._suggestions else None
        return assemble(text, NO_INTENT, ()) if tree is None or isinstance(tree, TextTooLongError) else tree

    def _card(self, tree: Tree, id: str | None = None) -> Json:
        """All that the page needs to edit one tree."""
        self._vocabulary.update(self._file.lines)
        vocabulary = self._vocabulary.to_dict(self._suggestions.pipeline if self._suggestions else None)
        words = _words(tree)
        vocabulary["precedents"] = self._vocabulary.precedents(tree.text, words)
        return {"id": id, "tree": tree.to_dict(), "words": words, "vocabulary": vocabulary}


def _words(tree: Tree) -> list[tuple[int, int]]:
    """What can be selected: the words, cut again wherever a node in the file starts or ends inside one."""
    edges = {edge for node in tree.walk() for edge in (node.start, node.end)}
    return [
        piece
        for start, end in word_spans(tree.text)
        for piece in pairwise([start, *(edge for edge in range(start + 1, end) if edge in edges), end])
    ]
