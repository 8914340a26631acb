"""Metrics of trees and of calls, and the check of training data."""

from nestling.scoring.change import Change, Miss
from nestling.scoring.compare import Prediction, is_right, score
from nestling.scoring.contents import Contents, describe
from nestling.scoring.data_checks import check
from nestling.scoring.scores import Matches, Scores, Share

__all__ = [
    "Change",
    "Contents",
    "Matches",
    "Miss",
    "Prediction",
    "Scores",
    "Share",
    "check",
    "describe",
    "is_right",
    "score",
]
