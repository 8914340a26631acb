"""The words for numbers, and the filler that may stand around any value."""

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
CARDINALS = {
    **{word: value for value, word in enumerate(_BELOW_TWENTY.split())},
    **{word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)},
    **{"nought": 0, "naught": 0, "nil": 0, "fourty": 40, "ninty": 90},
}
# "second" is also a unit, so the rules tell which it is.
ORDINALS = {
    **{"first": 1, "third": 3, "fifth": 5, "eighth": 8, "twelfth": 12, "twelveth": 12, "ninth": 9},
    **{f"{word}th": value for word, value in CARDINALS.items() if value in (4, 6, 7, 9, 10, 11)},
    **{f"{word}th": value for word, value in CARDINALS.items() if 13 <= value <= 19},
    **{f"{word[:-1]}ieth": value for word, value in CARDINALS.items() if value >= 20},
}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
DENOMINATORS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4}

SPELLINGS = {
    "": "about, around, approximately, approx, roughly, exactly, precisely, just, only, ish, or so, ~, "
    "please, ., !, ?, ;, (, )",
    "a": "a, an",
    "couple": "couple, couple of, pair of",
    "oh": "oh, o",
    "point": "point, dot",
    "th": "st, nd, rd, th",
    "ths": "rds, ths",
    **{
        word: word
        for word in (*SCALES, *DENOMINATORS, "second", "and", "of", "the", "for", "at", "to", "by", "/", ",")
    },
    **{f"{scale} th": f"{scale}th" for scale in SCALES},
    **{f"{scale} ths": f"{scale}ths" for scale in SCALES},
}
SIGNS = {"-": "-, minus, negative", "+": "+, plus"}
# Scales that count only after a number: "10k", "three dozens".
SHORT_SCALES = {
    "dozen *": "dozens",
    "hundred *": "hundreds",
    "thousand *": "k, grand, thousands",
    "1 thousand": "a grand",
    "lakh *": "lakhs",
    "million *": "m, mil, mill, mn, mln, millions",
    "crore *": "crores",
    "billion *": "b, bn, bil, bln, billions",
    "trillion *": "tn, trillions",
}
PLAIN_NUMBERS = {
    "over": "over",
}
LEAD_INS = frozenset({"for", "at", "to", "of", "by"})
