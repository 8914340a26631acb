"""Texts that come cut into tokens, with spans given as token numbers or as BIO tags."""

import re
from collections.abc import Collection, Sequence

from nestling.formats.collector import Collector, slot
from nestling.formats.findings import Fault
from nestling.tree import Span

# L and U are BILOU's names for E and S, and M is BMES's for I.
TAG = re.compile(r"O|(?P<position>[BIESLUM])[-_](?!.*\|[BIES]-)(?P<name>.+)", re.IGNORECASE)
CONLL_LAYOUT = "put a token and its tags on each line, with tabs or spaces between them and no header row"


def are_tags(names: Collection[str]) -> bool:
    """Whether these are tags beyond doubt: `e-mail` alone is more likely the name of a class."""
    return all(map(TAG.fullmatch, names)) and any(re.match(r"O$|[BI]-", name) for name in names)


class Tokens:
    """Tokens in the text that they were cut from, or else joined by single spaces."""

    def __init__(self, tokens: Sequence[str], text: str | None = None) -> None:
        self.text = " ".join(tokens) if text is None else text
        self._places: list[tuple[int, int]] = []
        end = 0
        for token in tokens:
            start = end + bool(self._places) if text is None else text.index(token, end)
            end = start + len(token)
            self._places.append((start, end))

    def __len__(self) -> int:
        return len(self._places)

    def span(self, name: str, first: int, last: int) -> Span:
        if not 0 <= first <= last < len(self):
            detail = f"{name} from token {first} to {last}, of {len(self)}"
            raise Fault("a span lies outside its tokens, or ends before it starts; correct it", detail)
        return Span(slot(name), self._places[first][0], self._places[last][1])

    def tagged(self, tags: Sequence[str], lines: Sequence[int], out: Collector) -> list[Span]:
        """The spans of one tag for each token; `lines` says where each tag stands."""
        if len(tags) != len(self):
            raise Fault(
                "the tags are not as many as the tokens; give one each", f"{len(tags)} for {len(self)}"
            )
        spans: list[Span] = []
        open_name = None
        for index, tag in enumerate(tags):
            match = TAG.fullmatch(tag)
            if match is None:
                out.error(
                    Fault("a tag is not O, B-NAME, I-NAME, E-NAME or S-NAME; correct it", tag, lines[index])
                )
            if match is None or match["name"] is None:
                open_name = None
                continue
            position, name = match["position"].upper(), match["name"]
            span = self.span(name, index, index)
            if position in "BSU":
                spans.append(span)
            elif name == open_name:
                spans[-1] = spans[-1]._replace(end=span.end)
            else:
                with out.at(lines[index]):
                    out.warn("an I- or E- tag continues nothing, and was read as the start of an entity", tag)
                spans.append(span)
            open_name = name if position in "BIM" else None
        return spans
