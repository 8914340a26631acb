"""How often `nestling.resolve` is right, how much of TOPv2's dates it reads, and how long it takes."""

import json
import math
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dateutil.relativedelta import relativedelta

import nestling
from benchmarks.record import Result
from nestling.settings import VALUE_TYPES

if TYPE_CHECKING:
    from benchmarks.accuracy import Bench

Case = dict[str, Any]
_NOW = datetime(2026, 3, 26, 15)
_DOMAINS = ("weather", "reminder", "alarm", "timer")


def values(bench: "Bench") -> Result:
    result: Result = {"gold": {}, "topv2": {}}
    spans = []
    for name in ("recognizers", "nlupp"):
        read, unread = split_gold(bench.data / "values" / f"{name}.jsonl")
        parts = {"all": read + unread, "read": read, "unread": unread}
        result["gold"][name] = {part: shares(cases) for part, cases in parts.items()}
        spans += [(case["text"], _types_for(case)[-1]) for case in parts["all"]]
    by_domain = {domain: date_leaves(bench.data / "topv2" / f"{domain}_eval.tsv") for domain in _DOMAINS}
    by_domain["all four"] = list(chain.from_iterable(by_domain.values()))
    for domain, leaves in by_domain.items():
        found = sum(period_or_duration(leaf) is not None for leaf in leaves)
        result["topv2"][domain] = {"leaves": len(leaves), "with_value": found / len(leaves)}
    result["median_ms"] = statistics.median(milliseconds(*span) for span in spans)
    result["worst_ms"], result["worst_text"] = slowest([text for text, _ in spans])
    return result


def split_gold(path: Path) -> tuple[list[Case], list[Case]]:
    """The cases that were read while the grammar was written, and the third that was not."""
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    unread = set(random.Random(15).sample(range(len(cases)), len(cases) // 3))
    return [case for row, case in enumerate(cases) if row not in unread], [
        cases[row] for row in sorted(unread)
    ]


def shares(cases: list[Case]) -> dict[str, float]:
    verdicts = Counter(verdict(case, answer(case)) for case in cases)
    return {"cases": len(cases), **{name: verdicts[name] / len(cases) for name in ("right", "wrong")}}


def _types_for(case: Case) -> tuple[str, ...]:
    # The gold's `datetime` also holds weeks, and hours with no am or pm, which only `period` resolves.
    return {"datetime": ("datetime", "period"), "range": ("period",)}.get(case["type"], (case["type"],))


def answer(case: Case) -> Any:
    now = datetime.fromisoformat(case["now"]) if case.get("now") else None
    answers = (nestling.resolve(case["text"], name, now=now, zone="UTC") for name in _types_for(case))
    return next((each for each in answers if each is not None), None)


def verdict(case: Case, value: Any) -> str:
    if value is None:
        return "none"
    return "right" if any(_matches(case, value, gold) for gold in case["accept"]) else "wrong"


def _matches(case: Case, value: Any, gold: Any) -> bool:
    if case["type"] in ("datetime", "range"):
        ours, theirs = _edges(value), _edges(gold)
        return ours == theirs or bool(case.get("loose") and ours and theirs and _overlap(ours, theirs))
    if isinstance(gold, dict):
        is_same_kind = all(value[key] == gold[key] for key in gold.keys() - {"amount"})
        return is_same_kind and math.isclose(value["amount"], gold["amount"], rel_tol=1e-6)
    return math.isclose(value, gold, rel_tol=1e-6)


def _edges(value: Any) -> tuple[datetime, datetime] | None:
    def read(text: str) -> datetime:
        return datetime.fromisoformat(text).replace(tzinfo=None)

    if isinstance(value, str):
        return read(value), read(value) + timedelta("T" not in value)
    if "grain" in value:
        is_moment = value["grain"] in ("second", "minute")
        length = relativedelta() if is_moment else relativedelta(**{f"{value['grain']}s": 1})
        return read(value["value"]), read(value["value"]) + length
    return (read(value["from"]), read(value["to"])) if value["from"] and value["to"] else None


def _overlap(one: tuple[datetime, datetime], other: tuple[datetime, datetime]) -> bool:
    shorter, longer = sorted(end - start for start, end in (one, other))
    return min(one[1], other[1]) - max(one[0], other[0]) >= shorter / 2 and longer <= 3 * shorter


def date_leaves(path: Path) -> list[str]:
    return re.findall(r"\[SL:DATE_TIME ([^\[\]]*?) \]", path.read_text())


def period_or_duration(text: str) -> Any:
    return nestling.resolve(text, "period", now=_NOW, zone="UTC") or nestling.resolve(text, "duration")


def milliseconds(text: str, type_name: str, repeats: int = 5) -> float:
    """CPU time, the least of a few runs."""

    def once() -> float:
        started = time.process_time()
        nestling.resolve(text, type_name, now=_NOW, zone="Europe/Oslo")
        return 1000 * (time.process_time() - started)

    return min(once() for _ in range(repeats))


def slowest(texts: Iterable[str], tries: int = 20_000) -> tuple[float, str]:
    """Climb towards slow texts of up to 200 characters, by changing the words of the slowest so far."""
    chance = random.Random(0)
    pool = [(0.0, text.split()) for text in texts]
    words = sorted({word for _, own in pool for word in own})
    for turn in range(tries):
        changed = list(chance.choice(pool)[1])
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(changed) + 1)
            more = chance.choice(
                [[], [chance.choice(words)], changed[at : at + 3] * 2, chance.choice(pool)[1]]
            )
            changed[at : at + chance.randint(0, 1)] = more
        text = " ".join(changed)[:200]
        pool.append((max(milliseconds(text, name, 1) for name in VALUE_TYPES), text.split()))
        if turn % 1000 == 999:  # measured again, as a single run is noisy
            leaders = [" ".join(own) for _, own in sorted(pool, reverse=True)[:60]]
            pool = [
                (max(milliseconds(text, name, 3) for name in VALUE_TYPES), text.split()) for text in leaders
            ]
    cost, own = max(pool)
    return cost, " ".join(own)
