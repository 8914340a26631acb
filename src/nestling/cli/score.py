"""nestling score"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nestling.cli.options import AllOption, FormatOption, JsonOption, warn

if TYPE_CHECKING:
    from nestling.scoring import Scores


def score(
    gold: Annotated[Path, typer.Argument(help="The examples with their right trees.")],
    predictions: Annotated[
        Path, typer.Argument(help="One tree a line, in the gold order: brackets or JSON.")
    ],
    as_json: JsonOption = False,
    format: FormatOption = None,
    every: AllOption = False,
) -> None:
    """Score a file of predicted trees against gold ones."""
    from nestling import formats, reading, scoring

    dataset = reading.read(gold, format=format)
    for line in formats.summarise(dataset.findings):
        warn(line)
    show_scores(
        scoring.score(dataset.examples, formats.read_predictions(predictions, dataset)), as_json, every
    )


def show_scores(scores: Scores, as_json: bool, every: bool) -> None:
    if as_json:
        print(json.dumps(scores.to_dict(), indent=2))
        return
    from rich.console import Console

    from nestling.drawing import draw_scores

    Console().print(draw_scores(scores, every))
