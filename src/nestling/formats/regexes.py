"""Whether a data file's regex can be used. Compiling one writes out its repeats, so size comes first."""

import re

import regex

MAX_SIZE = 200_000  # about a second and 100 MB to compile
MAX_NESTING = 50

_PART = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(?P<least>[\d\s]++)(?:,[\d\s]*+)?\}|.",  # (?x) allows the spaces
    re.DOTALL,
)


def why_unusable(pattern: str) -> str | None:
    sizes, last = [0], 0  # of each group that is open, and of the part that a repeat would apply to
    for part in _PART.finditer(pattern):
        if part[0] == "(":
            sizes.append(0)
        elif part[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        elif part["least"] or part[0] == "+":
            copies = int("".join((part["least"] or "1").split()).lstrip("0")[:10] or 0)
            sizes[-1] += last * copies
        else:
            sizes[-1] += 1
            last = last if part[0].isspace() and last else 1
        if len(sizes) > MAX_NESTING + 1:
            return f"its groups are nested more than {MAX_NESTING} deep"
        if sum(sizes) > MAX_SIZE:
            return f"it is longer than {MAX_SIZE:,} characters with its repeats written out"
    try:
        regex.compile(pattern, regex.I)
    except Exception as error:  # clashing flags and the like raise more than regex.error
        return repr(str(error))[1:-1]  # it may quote control codes
    return None
