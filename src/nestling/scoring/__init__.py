"""Metrics of trees and of calls, and the check of training data."""

from nestling.scoring.change import Change, Miss
from nestling.scoring.compare import Prediction, answer_for, is_right, score, tree_for, with_filled_defaults
from nestling.scoring.contents import Contents, describe
from nestling.scoring.data_checks import check
from nestling.scoring.of_calls import match_calls
from nestling.scoring.scores import HIGH_PRECISION, Matches, Scores, Share

__all__ = [
    "HIGH_PRECISION",
    "Change",
    "Contents",
    "Matches",
    "Miss",
    "Prediction",
    "Scores",
    "Share",
    "answer_for",
    "check",
    "describe",
    "is_right",
    "match_calls",
    "score",
    "tree_for",
    "with_filled_defaults",
]
