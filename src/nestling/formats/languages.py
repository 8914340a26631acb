"""Choosing one of a file's languages. Each platform spells a code in its own way: en, en-us, en_US."""

import re
from collections.abc import Sequence

from nestling.formats.findings import Fault

LANGUAGE_CODE = re.compile("[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*")
_LISTED = 70


def choose_language(held: Sequence[str], asked: str | None) -> str:
    fitting = list(held)
    if asked is not None:
        exact = [code for code in held if _parts(code) == _parts(asked)]
        fitting = exact or [code for code in held if is_same_language(code, asked)]
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        raise Fault(f"there is nothing in the language {asked!r}; give --language one of {listed(held)}")
    raise Fault(
        f"there are several languages ({listed(fitting)}); "
        "choose one with --language, or in Python with `nestling.read(…, language=…)`"
    )


def is_same_language(first: str, second: str) -> bool:
    """`en` is the same as `en-US` and as `en-GB`, but those two differ."""
    return all(own == other for own, other in zip(_parts(first), _parts(second), strict=False))


def listed(codes: Sequence[str]) -> str:
    shown = [code if LANGUAGE_CODE.fullmatch(code) else repr(code[:20]) for code in codes[:_LISTED]]
    return ", ".join(shown) + ", …" * (len(codes) > _LISTED)


def _parts(code: str) -> list[str]:
    return re.split("[-_]", code.lower())
