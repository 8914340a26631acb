"""The changes that this command has made to the file: to undo one, and to notice those that are gone."""

from nestling.annotation.lines import Line
from nestling.annotation.store import Change, ExampleFile
from nestling.errors import DataError


class Journal:
    def __init__(self, file: ExampleFile) -> None:
        self._file = file
        self._changes: list[Change] = []
        self._standing: dict[str, Change] = {}  # by text: what was saved here, and should be in the file

    @property
    def saved(self) -> int:
        return len(self._standing)

    def add(self, change: Change) -> int:
        """The number by which to undo it."""
        self._replace(change.before, [change])
        self._changes.append(change)
        return len(self._changes) - 1

    def undo(self, number: int) -> None:
        if not 0 <= number < len(self._changes):
            raise DataError("there is no such change to undo")
        change = self._changes[number]
        self._file.undo(change)
        self._replace(change.after, [own for own in self._changes[:number] if own.after is change.before])

    def lost(self) -> list[str]:
        """Either they were deleted by hand, or an editor saved an older copy of the file over them."""
        file = self._file
        return [
            text
            for text, change in self._standing.items()
            if text not in file.by_text or (file.has(change.before) and not file.has(change.after))
        ]

    def settle_lost(self, put_back: bool) -> None:
        for text in self.lost():
            if put_back:
                self._file.redo(self._standing[text])
            else:
                del self._standing[text]

    def _replace(self, removed: Line | None, standing: list[Change]) -> None:
        if removed and removed.tree:
            self._standing.pop(removed.tree.text, None)
        self._standing |= {own.after.tree.text: own for own in standing if own.after and own.after.tree}
