"""All that one `annotate` holds, and what the page may ask of it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from nestling.annotation.journal import Journal
from nestling.annotation.log import MAX_CHARACTERS
from nestling.annotation.messages import Messages
from nestling.annotation.recipe import Recipe
from nestling.annotation.retraining import Retraining
from nestling.annotation.review import Review, Search
from nestling.annotation.store import ConflictError, ExampleFile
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
        self._journal = Journal(self._file)
        self._messages = Messages(messages)
        self._vocabulary = Vocabulary()
        self._review: tuple[int, Review] | None = None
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
                "saved": self._journal.saved,
                "lost": len(self._journal.lost()),
                "model": self._suggestions and str(self._suggestions.folder),
                "trained_on": self._suggestions and self._suggestions.trained_on,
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
        return review.page(search)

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
            return change and self._journal.add(change)

    def delete(self, id: str) -> int:
        with self._lock:
            return self._journal.add(self._file.delete(id))

    def undo(self, number: int) -> None:
        with self._lock:
            self._journal.undo(number)

    def skip(self, text: str, is_skipped: bool) -> None:
        with self._lock:
            (self._messages.skipped.add if is_skipped else self._messages.skipped.discard)(text)

    def forget_skips(self) -> None:
        with self._lock:
            self._messages.skipped.clear()

    def settle_lost(self, put_back: bool) -> None:
        with self._current():
            self._journal.settle_lost(put_back)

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
