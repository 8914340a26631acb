"""The files below a folder, on the disk or in a zip. A member's path is the zip's, and then its own."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path, PurePath

from nestling.formats.archives import Allowance, inflate, members, open_zip
from nestling.formats.findings import Fault
from nestling.formats.records import Record
from nestling.formats.source import Source, read_bytes

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


@dataclass(frozen=True)
class Folder:
    path: Path
    files: dict[Path, Callable[[], bytes]]  # in order, each with the way to its content
    taken: set[Path] = field(default_factory=set)  # by the readers of whole folders; shared with its parts
    links: tuple[Path, ...] = ()  # to folders or to nothing, which are not followed
    allowance: Allowance | None = None  # a zip's

    @classmethod
    def on_disk(cls, path: Path) -> Folder:
        found = [file for file in sorted(path.rglob("*")) if not _is_hidden(file.relative_to(path))]
        files = {file: partial(read_bytes, file) for file in found if file.is_file()}
        links = tuple(file for file in found if file not in files and file.is_symlink())
        return cls(path, {**files}, links=links)

    @classmethod
    def around(cls, file: Path, names: Iterable[str]) -> Folder:
        """Those of these files that lie beside one that was named alone."""
        paths = (file.with_name(name) for name in names)
        return cls(file.parent, {path: partial(read_bytes, path) for path in paths if path.is_file()})

    @classmethod
    def in_zip(cls, path: Path, content: bytes) -> Folder:
        allowance = Allowance()
        archive = open_zip(content, allowance)
        entries = sorted(members(archive).items(), key=lambda pair: pair[0])
        return cls(
            path,
            {
                path / name: partial(inflate, archive, entry)
                for name, entry in entries
                if not _is_hidden(name)
            },
            allowance=allowance,
        )

    def __contains__(self, path: Path) -> bool:
        return path in self.files

    def below(self, path: Path) -> Folder:
        following = (self._paths[at] for at in range(bisect_left(self._paths, path), len(self._paths)))
        inside = takewhile(lambda file: file.is_relative_to(path), following)
        return replace(self, path=path, files={file: self.files[file] for file in inside})

    @cached_property
    def _paths(self) -> list[Path]:
        return list(self.files)

    def find(self, pattern: str) -> list[Path]:
        """`*` stays within one name, and `**` does not. Case does not count."""
        parts = re.split(r"(\*\*/|\*\*|\*)", pattern)
        wanted = re.compile("(?is)" + "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts))
        depth = len(self.path.parts)
        return [file for file in self.files if wanted.fullmatch("/".join(file.parts[depth:]))]

    def spelt(self, path: Path) -> Path:
        """The path as the folder has it, in whatever case; as given, if it has no such file."""
        return path if path in self else self._by_lower_case.get(str(path).lower(), path)

    @cached_property
    def _by_lower_case(self) -> dict[str, Path]:
        return {str(path).lower(): path for path in self.files}

    def load(self, path: Path) -> Source:
        return Source.decode(path, self.files[path](), self)

    def record(self, path: Path) -> Record:
        """The object in a file that holds just one."""
        records = list(self.load(path).records())
        if len(records) != 1:
            raise Fault("the file must hold one JSON object, {…}; export it again")
        if isinstance(records[0], Fault):
            raise records[0]
        return records[0]

    def peek(self, path: Path) -> Source | None:
        """None for a file that is missing or is not text, which its reader will say."""
        try:
            return self.load(path) if path in self else None
        except Fault:
            return None

    def pass_over(self, paths: Iterable[Path]) -> None:
        self.taken.update(paths)


def _is_hidden(path: PurePath) -> bool:
    """Excel keeps a `~$` file beside a workbook that is open."""
    return any(part.startswith((".", "~$")) or part in ("__MACOSX", "node_modules") for part in path.parts)
