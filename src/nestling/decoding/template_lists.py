"""The lists of templates, written out: each way to say a value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations, product

from nestling.decoding.gazetteer import key_of
from nestling.templates.grammar import Expression, Group, Template, Value, slots_of

MAX_WAYS = 500  # to say one value


def values_by_key(templates: Sequence[Template]) -> dict[str, dict[str, list[Value]]]:
    """By slot and by the key of its words, the values that lists give. "open" may be `open`, or `on`."""
    found: dict[str, dict[str, dict[str, Value]]] = defaultdict(lambda: defaultdict(dict))
    for name, filler in dict.fromkeys((slot.name or "", slot.filler) for slot in slots_of(templates)):
        for entry in filler.entries:
            for key in filter(None, map(key_of, _ways(entry.said))):
                if entry.value is not None:
                    found[name][key].setdefault(str(entry.value).casefold(), entry.value)
    return {name: {key: [*own.values()] for key, own in keys.items()} for name, keys in found.items()}


def _ways(part: Expression) -> list[str]:
    if not isinstance(part, Group):
        return [part] if isinstance(part, str) else []
    items = [_ways(item) for item in part.items]
    if part.kind == "alternatives":  # as long as the file makes it, since these may be a list's synonyms
        return list(islice(chain.from_iterable(items), max(MAX_WAYS, len(items))))
    if not all(items):
        return []
    orders = permutations(items) if part.kind == "permutation" else [tuple(items)]
    ways: Iterator[tuple[str, ...]] = chain.from_iterable(product(*order) for order in orders)
    return list(map("".join, islice(ways, MAX_WAYS)))
