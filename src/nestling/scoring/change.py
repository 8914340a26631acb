"""What a new model fixed and broke against an old one, and whether that is more than noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nestling.dataset import Example
from nestling.scoring.compare import Prediction, is_right

_NOISE = 0.05  # the p-value above which a difference may be chance


class Miss(NamedTuple):
    example: Example
    got: Prediction

    def to_dict(self) -> dict[str, Any]:
        got = None if self.got is None else self.got.to_dict()
        tree, calls = self.example.tree, self.example.calls
        wanted = (
            tree.to_dict() if calls is None else {"text": tree.text, "calls": [c.to_dict() for c in calls]}
        )
        return {"place": str(self.example.place), "wanted": wanted, "got": got}


@dataclass(frozen=True)
class Change:
    old_exact_match: float
    new_exact_match: float
    fixed: list[Miss]  # the old model's misses
    broken: list[Miss]  # the new model's

    @classmethod
    def between(
        cls, gold: Sequence[Example], old: Sequence[Prediction], new: Sequence[Prediction]
    ) -> "Change":
        before, after = list(map(is_right, gold, old)), list(map(is_right, gold, new))
        rows = range(len(gold))
        return cls(
            sum(before) / len(gold),
            sum(after) / len(gold),
            [Miss(gold[row], old[row]) for row in rows if after[row] > before[row]],
            [Miss(gold[row], new[row]) for row in rows if after[row] < before[row]],
        )

    @property
    def _distinct(self) -> tuple[int, int]:
        """A text that is repeated is one piece of evidence."""
        fixed, broken = ({miss.example.tree.text for miss in own} for own in (self.fixed, self.broken))
        return len(fixed), len(broken)

    @property
    def p_value(self) -> float:
        """The two-sided sign test: how often two equally good models would differ this much."""
        changed = sum(self._distinct)
        whole = math.lgamma(changed + 1) - changed * math.log(2)
        tail = sum(
            math.exp(whole - math.lgamma(count + 1) - math.lgamma(changed - count + 1))
            for count in range(min(self._distinct) + 1)
        )
        return min(1.0, 2 * tail)

    @property
    def verdict(self) -> str:
        fixed, broken = self._distinct
        return "noise" if self.p_value >= _NOISE else "better" if fixed > broken else "worse"

    @property
    def summary(self) -> str:
        meaning = "may be noise" if self.verdict == "noise" else f"is {self.verdict} by more than noise"
        odds = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        if sum(self._distinct) < len(self.fixed) + len(self.broken):
            odds += f", on {sum(self._distinct):,} distinct texts"
        return (
            f"Exact match went from {self.old_exact_match:.1%} to {self.new_exact_match:.1%}, with "
            f"{len(self.fixed):,} fixed and {len(self.broken):,} broken. That {meaning} ({odds})."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "exact_match": self.old_exact_match,
            "verdict": self.verdict,
            "p_value": self.p_value,
            "fixed": [miss.to_dict() for miss in self.fixed],
            "broken": [miss.to_dict() for miss in self.broken],
        }
