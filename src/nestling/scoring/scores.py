"""Scores as counters that add up, and the figures read from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from nestling.tree import Label, single_intents

_THRESHOLDS = (0, 5, 7, 8, 9)  # of confidence, in tenths
HIGH_PRECISION = 0.98


@dataclass(frozen=True)
class _Counters:
    def __add__(self, other: Self) -> Self:
        return type(self)(*(_add(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, Mapping):
        return {**left, **{key: left[key] + value if key in left else value for key, value in right.items()}}
    return left + right


@dataclass(frozen=True)
class Share(_Counters):
    """How many rows were right, of how many."""

    right: int = 0
    total: int = 0

    @property
    def fraction(self) -> float | None:
        return self.right / self.total if self.total else None


@dataclass(frozen=True)
class Matches(_Counters):
    """How many nodes agree, of those in the gold trees and those predicted. A ratio over nothing is 0."""

    matched: int = 0
    gold: int = 0
    predicted: int = 0

    @property
    def precision(self) -> float:
        return self.matched / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.matched / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.gold + self.predicted, 1)

    @property
    def mistakes(self) -> int:
        return self.gold + self.predicted - 2 * self.matched

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **vars(self)}


@dataclass(frozen=True)
class Band(_Counters):
    """The predictions whose confidence lies in one tenth of its range."""

    right: int = 0
    total: int = 0
    confidence: float = 0.0  # summed


@dataclass(frozen=True)
class Scores(_Counters):
    """The scores of some rows. Adding the scores of two sets of rows gives the scores of both."""

    flat: Share = Share()  # exact matches among rows where no node below the gold root has children
    nested: Share = Share()  # exact matches among the other rows
    intents: Share = Share()
    valid: Share = Share()
    tree_labelled: Matches = Matches()
    nested_slots: Matches = Matches()
    labels: Mapping[Label, Matches] = field(default_factory=dict)
    bands: Mapping[int, Band] = field(default_factory=dict)  # by the first digit of the root's confidence
    out_of_scope: int = 0  # predictions that say so
    single_intents: Mapping[str, Matches] = field(default_factory=dict)  # of the roots, where `a+b` is two
    # The predictions that could be acted on, being in scope and complete, by their confidence.
    confidences: Mapping[float, Share] = field(default_factory=dict, repr=False)
    call_rows: int = 0  # rows whose gold is calls; their `labels` are functions and parameters
    calls: Matches = Matches()  # each with all its arguments
    missing: Mapping[str, int] = field(default_factory=dict)  # how often each parameter was called missing
    incomplete: int = 0  # answers with a missing argument

    @property
    def count(self) -> int:
        return self.valid.total

    @property
    def exact_match(self) -> float:
        return (self.flat + self.nested).fraction or 0.0

    @property
    def intent_accuracy(self) -> float | None:
        """None when no gold tree has an intent at its root."""
        return self.intents.fraction

    @property
    def validity(self) -> float:
        return self.valid.fraction or 0.0

    @property
    def brackets(self) -> Matches:
        """Every labelled node, by label and span. Of calls, every function and argument."""
        return sum(self.labels.values(), Matches())

    @property
    def slots(self) -> Matches:
        """Slots at any depth, by label and span: the usual figure for entities."""
        return sum((matches for label, matches in self.labels.items() if label.kind == "slot"), Matches())

    @property
    def intent_scores(self) -> Matches:
        """Each single intent of the roots, so that its `f1` is the micro-F1."""
        return sum(self.single_intents.values(), Matches())

    @property
    def is_multi_intent(self) -> bool:
        """Whether some root joins several intents."""
        return not self.call_rows and any(len(single_intents(label)) > 1 for label in self.labels)

    @property
    def calibration_error(self) -> float | None:
        """The mean gap between confidence and exact match, in ten bands. None without confidences."""
        gaps = sum(abs(band.confidence - band.right) for band in self.bands.values())
        return gaps / sum(band.total for band in self.bands.values()) if self.bands else None

    @property
    def answered(self) -> dict[float, Share]:
        """For a few thresholds, the predictions with at least that confidence."""
        above = {
            tenths / 10: sum((band for own, band in self.bands.items() if own >= tenths), Band())
            for tenths in (_THRESHOLDS if self.bands else ())
        }
        return {threshold: Share(band.right, band.total) for threshold, band in above.items()}

    def answered_at(self, precision: float = HIGH_PRECISION) -> tuple[float, Share] | None:
        """The lowest threshold of confidence that gives this precision, and the predictions that reach it."""
        found, above = None, Share()
        for confidence in sorted(self.confidences, reverse=True):
            above += self.confidences[confidence]
            if above.right / above.total >= precision:
                found = confidence, above
        return found

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. Where TOP's official scorer has the same figure, the key is spelt its way."""
        return {
            "instance_count": self.count,
            "exact_match": self.exact_match,
            "intent_accuracy": self.intent_accuracy,
            "tree_validity": self.validity,
            "labeled_bracketing_scores": self.brackets.to_dict(),
            "tree_labeled_bracketing_scores": self.tree_labelled.to_dict(),
            "slot_scores": self.slots.to_dict(),
            "nested_slot_scores": self.nested_slots.to_dict(),
            "flat": {"instance_count": self.flat.total, "exact_match": self.flat.fraction},
            "nested": {"instance_count": self.nested.total, "exact_match": self.nested.fraction},
            "calibration_error": self.calibration_error,
            "thresholds": [
                {"confidence": least, "answered": share.total / self.count, "exact_match": share.fraction}
                for least, share in self.answered.items()
            ],
            "out_of_scope": self.out_of_scope / max(self.count, 1),
            "labels": {str(label): self.labels[label].to_dict() for label in sorted(self.labels, key=str)},
            "intent_scores": self.intent_scores.to_dict(),
            "intents": {name: self.single_intents[name].to_dict() for name in sorted(self.single_intents)},
            "at_98_precision": self._high_precision_dict(),
        } | (self._calls_dict() if self.call_rows else {})

    def _high_precision_dict(self) -> dict[str, float | None] | None:
        if not self.bands:
            return None
        threshold, share = self.answered_at() or (None, Share())
        return {"confidence": threshold, "answered": share.total / self.count, "exact_match": share.fraction}

    def _calls_dict(self) -> dict[str, Any]:
        return {
            "call_scores": self.calls.to_dict(),
            "incomplete": self.incomplete / self.count,
            "missing": dict(sorted(self.missing.items())),
        }
