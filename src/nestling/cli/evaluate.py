"""nestling evaluate"""

import json
from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.options import (
    AllOption,
    FormatOption,
    JsonOption,
    LanguageOption,
    ModelPath,
    ThreadsOption,
    TurnAwayOption,
)
from nestling.cli.score import show_scores

_REGRESSION = 3


def evaluate(
    model: ModelPath,
    gold: Annotated[
        list[Path], typer.Argument(help="Files or folders of examples with their right trees or calls.")
    ],
    as_json: JsonOption = False,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page with every miss.")] = None,
    against: Annotated[
        Path | None, typer.Option(help="An older model to compare with. A real regression exits with 3.")
    ] = None,
    format: FormatOption = None,
    language: LanguageOption = None,
    turn_away: TurnAwayOption = None,
    threads: ThreadsOption = None,
    every: AllOption = False,
) -> None:
    """Score a model on examples that it was not trained on."""
    import nestling
    from nestling.api import evaluate_against
    from nestling.drawing import list_misses

    parser, old = nestling.load(model, turn_away=turn_away), nestling.load(against) if against else None
    scores, change = evaluate_against(
        parser, old, nestling.read(*gold, format=format, language=language), report, threads
    )
    if change is None:
        show_scores(scores, as_json, every)
        return
    if as_json:
        print(json.dumps({**scores.to_dict(), "against": change.to_dict()}, indent=2))
    else:
        show_scores(scores, as_json, every)
        for heading, misses in (("Fixed, with the old answer", change.fixed), ("Broken", change.broken)):
            print(list_misses(heading, misses, None if every else "--all, --report and --json have them all"))
        print(f"\n{change.summary}")
    if change.verdict == "worse":
        raise typer.Exit(_REGRESSION)
