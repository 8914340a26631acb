"""Three files, aligned line by line: tokens in `seq.in`, tags in `seq.out`, intents in `label`."""

from nestling.formats.collector import Collector, intent
from nestling.formats.findings import Fault
from nestling.formats.folders import Folder
from nestling.formats.format import Format
from nestling.formats.source import Source
from nestling.formats.tokens import Tokens

_TEXTS, _TAGS, _INTENTS = "seq.in", "seq.out", "label"


def _recognises(source: Source) -> bool:
    return source.path.name in (_TEXTS, _TAGS, _INTENTS)


def _read(source: Source, out: Collector) -> None:
    if source.path.name != _TEXTS:
        if source.folder is None or source.path.with_name(_TEXTS) not in source.folder:
            out.warn(f"this file is read only along with a {_TEXTS} beside it; name their folder")
        return
    texts = _rows(source)
    tags, intents = (_beside(source, name, len(texts)) for name in (_TAGS, _INTENTS))
    if tags is None and intents is None:
        raise Fault(f"there is no {_TAGS} or {_INTENTS} beside this file; put them in the same folder")
    if tags is None or intents is None:
        out.warn("a file is missing beside this one, which was read without it", _INTENTS if tags else _TAGS)
    for index, text in enumerate(texts):
        tokens = Tokens(_split(text))
        name = intents[index].strip() if intents else None
        row = _split(tags[index]) if tags else ["O"] * len(tokens)
        with out.at(index + 1):
            if text.strip() and name == "":
                raise Fault(f"this line of {_INTENTS} is empty; write the intent there")
            if text.strip() or row or name:
                out.add(tokens.text, intent(name), tokens.tagged(row, [index + 1] * len(row), out))


def _split(line: str) -> list[str]:
    return [token for token in line.replace("\t", " ").split(" ") if token]


def _rows(source: Source) -> list[str]:
    return source.text.rstrip().split("\n")


def _beside(source: Source, name: str, count: int) -> list[str] | None:
    path = source.path.with_name(name)
    folder = source.folder or Folder.around(source.path, [name])
    if path not in folder:
        return None
    try:
        rows = _rows(folder.load(path))
    except Fault as fault:
        raise Fault(f"in {name} beside it, {fault.message}", line=fault.line) from None
    if len(rows) != count:
        raise Fault(
            f"this file has {count:,} lines and {name} has {len(rows):,}; make them match line by line"
        )
    return rows


FORMAT = Format("seq", _recognises, _read)
