"""What a reader must know before trusting a stored figure."""

from benchmarks.record import Result
from benchmarks.rows import ROWS

_FULL_PENALTY_UP_TO = 200  # examples; past that, the span decoder lets the penalty fade
_NEGLIGIBLE_PENALTY = 0.1
_LEAST_ROWS = 100


def had_rare_penalty(name: str, results: list[Result]) -> bool:
    """Whether any seed of a row was measured with a penalty on rare intents that could move its figures."""
    return ROWS[name].data.has_intents and any(_faded_penalty(own) > _NEGLIGIBLE_PENALTY for own in results)


def had_baseline_recipe(name: str, results: list[Result]) -> bool:
    """Whether any seed of a `span` row of trees was measured before that recipe changed."""
    row = ROWS[name]
    is_default = row.section not in ("calls", "papers") and row.config.get("model", "span") == "span"
    return is_default and any("correct_spelling" not in own["settings"] for own in results)


def had_earlier_rine(results: list[Result]) -> bool:
    """Whether any seed of a `rine` row was measured before the end pointer moved past the node."""
    settings = [own["settings"] for own in results]
    return any(own["model"] == "rine" and own["rine"].get("end_pointer") != "after" for own in settings)


def _faded_penalty(result: Result) -> float:
    settings = result["settings"]
    penalty = settings["span"].get("rare_penalty", 0) if settings["model"] == "span" else 0
    return penalty and penalty * min(1, _FULL_PENALTY_UP_TO / result["examples"])


def has_enough_nested_rows(result: Result) -> bool:
    """Exact match is a weighted mean of the flat rows' and the nested rows', which gives their count."""
    whole, flat, nested = (result[f"{part}exact_match"] for part in ("", "flat_", "nested_"))
    if nested is None or nested == flat:
        return False
    return flat is None or round(result["rows"] * (whole - flat) / (nested - flat)) >= _LEAST_ROWS
