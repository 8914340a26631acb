"""nestling score"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nestling.cli.messages import warn
from nestling.cli.options import AllOption, FormatOption, JsonOption, LanguageOption

if TYPE_CHECKING:
    from nestling.scoring import Scores


def score(
    gold: Annotated[Path, typer.Argument(help="The examples with their right trees or calls.")],
    predictions: Annotated[
        Path, typer.Argument(help="One tree or answer a line, in the gold order: brackets or JSON.")
    ],
    as_json: JsonOption = False,
    format: FormatOption = None,
    language: LanguageOption = None,
    every: AllOption = False,
) -> None:
    """Score a file of predicted trees or calls against gold ones."""
    from nestling import formats, reading, scoring

    dataset = reading.read(gold, format=format, language=language)
    for line in formats.summarise(reading.findings_of_gold(dataset)):
        warn(line)
    found = formats.read_predictions(predictions, dataset)
    scores = scoring.score(*scoring.with_filled_defaults(dataset.examples, found, dataset.tools))
    show_scores(scores, as_json, every)


def show_scores(scores: Scores, as_json: bool, every: bool) -> None:
    if as_json:
        print(json.dumps(scores.to_dict(), indent=2))
        return
    from rich.console import Console

    from nestling.drawing import draw_scores

    Console().print(draw_scores(scores, every))
