"""Setting test examples aside: evenly over intents, and with no text on both sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from nestling.dataset import Example
from nestling.decoding.gazetteer import folded, key_of
from nestling.errors import DataError, OptionError
from nestling.tree import single_intents

NO_LABEL = "(none)"


def split(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Training and test examples, each in the data's order. Training keeps a text of every stratum.

    This is iterative stratification (Sechidis et al. 2011): the rarest stratum is dealt out first.
    """
    if not 0 < share < 1:
        raise OptionError(f"--test is a share between 0 and 1, such as 0.2; not {share:g}")
    keys = [_wording(example.tree.text) for example in examples]
    copies = Counter(keys)
    strata: dict[str, Counter[str]] = defaultdict(Counter)
    for key, example in zip(keys, examples, strict=True):
        strata[key].update(strata_of(example))
    shuffled = random.Random(seed).sample(sorted(strata), len(strata))  # whatever the order of the rows
    texts: dict[str, list[str]] = defaultdict(list)
    for key in shuffled:
        for name in sorted(strata[key]):
            texts[name].append(key)

    is_test: dict[str, bool] = {}
    in_test, in_training = Counter[str](), Counter({name: len(own) for name, own in texts.items()})
    owed = 0.0  # by the strata so far, so that many small ones are not all rounded the same way
    for name in sorted(texts, key=lambda name: len(texts[name])):
        wanted = share * sum(strata[key][name] for key in texts[name]) + max(-0.49, min(owed, 0.49))
        for key in (key for key in texts[name] if key not in is_test):
            can_go = all(in_training[own] > 1 for own in strata[key])
            is_test[key] = can_go and in_test[name] + strata[key][name] / 2 <= wanted
            if is_test[key]:
                in_test.update(strata[key])
                in_training.subtract(strata[key].keys())
            owed += copies[key] * (share - is_test[key])
    if not any(is_test.values()):
        raise DataError(
            f"too few different texts ({len(strata):,}) to spare {share:.0%} and keep one of each intent; "
            "add examples, or raise --test"
        )
    pairs = list(zip(keys, examples, strict=True))
    return [own for key, own in pairs if not is_test[key]], [own for key, own in pairs if is_test[key]]


def strata_of(example: Example) -> set[str]:
    """Its functions or its root's intents; where the root has none, the labels just below it."""
    if example.calls is not None:
        return {call.name for call in example.calls} or {NO_LABEL}
    tree = example.tree
    return set(single_intents(tree.full_label) or (node.label or "" for node in tree.children)) or {NO_LABEL}


def _wording(text: str) -> str:
    """The same for texts that differ only in case, spacing or punctuation."""
    key = folded(key_of(text))
    return " ".join(word for word in key.split() if word[0].isalnum()) or key
