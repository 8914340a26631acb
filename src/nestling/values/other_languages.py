"""Numbers in the languages that text2num has, other than English."""

import re

MINUS = {
    "da": "minus",
    "de": "minus",
    "es": "menos",
    "fr": "moins",
    "it": "meno",
    "nl": "min",
    "pt": "menos",
}
_WITH_DECIMAL_POINT = frozenset({"de-ch", "de-li", "it-ch", "es-mx", "es-us", "es-pr", "es-419"})
_WITH_COMMA = re.compile(r"([-+]?)(\d+|[1-9]\d{0,2}(?:[.\s]\d{3})+)(?:,(\d+))?")
_WITH_POINT = re.compile(r"([-+]?)(\d+|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)(?:\.(\d+))?")


def has_numbers(language: str) -> bool:
    return re.split("[-_]", language.lower())[0] in MINUS


def number(text: str, language: str) -> int | float | None:
    from text_to_num import alpha2digit

    if not has_numbers(language):
        return None
    tag = language.lower().replace("_", "-")
    text = re.sub(rf"^{MINUS[tag[:2]]} ", "-", " ".join(text.lower().split()).rstrip("!?"))
    form = _WITH_POINT if tag in _WITH_DECIMAL_POINT else _WITH_COMMA
    if not any(map(str.isdecimal, text)):
        words = text.removeprefix("-")
        digits = alpha2digit(words.rstrip("."), tag[:2], threshold=0)
        if " " in digits:  # two numbers, not one with its thousands set apart
            return None
        text, form = text.removesuffix(words) + digits, _WITH_COMMA
    if not (match := form.fullmatch(text)):
        return None
    whole = match[1] + re.sub(r"\D", "", match[2])
    return float(f"{whole}.{match[3]}") if match[3] else int(whole)
