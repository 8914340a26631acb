"""nestling parse"""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from nestling.cli.options import ModelPath, ThreadsOption, TurnAwayOption
from nestling.cli.parsing import parse_and_write
from nestling.cli.results import Form
from nestling.decoding.options import ParseOptions, ValueLists


def parse(
    model: ModelPath,
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help="With none, each line of standard input.")
    ] = None,
    input: Annotated[
        Path | None, typer.Option(help="A file of one text a line, a workbook or Parquet.")
    ] = None,
    to: Annotated[
        Form | None,
        typer.Option(
            help="How to write each result.",
            show_default="tree on a terminal, else json; calls for a model of tools",
        ),
    ] = None,
    least_sure: Annotated[
        int | None, typer.Option(min=1, help="Write only so many distinct texts: the most doubtful.")
    ] = None,
    intents: Annotated[
        str | None, typer.Option(help="Limit the root to these intents, with commas between.")
    ] = None,
    alternatives: Annotated[
        int, typer.Option(min=0, help="Add the best tree under so many next intents.")
    ] = 0,
    now: Annotated[
        datetime | None,
        typer.Option(parser=datetime.fromisoformat, metavar="ISO-TIME", help="The reference time for dates."),
    ] = None,
    zone: Annotated[str | None, typer.Option(help="The time zone of dates, such as Europe/Oslo.")] = None,
    values: Annotated[
        Path | None,
        typer.Option(help="A JSON or YAML file of what slots or parameters may hold in this run."),
    ] = None,
    turn_away: TurnAwayOption = None,
    threads: ThreadsOption = None,
    device: Annotated[Literal["cpu", "cuda"], typer.Option(help="`cuda` needs onnxruntime-gpu.")] = "cpu",
) -> None:
    """Parse texts, and write one result for each, in order."""
    if texts and input:
        raise typer.BadParameter("give texts or --input, not both")
    names = None if intents is None else [name.strip() for name in intents.split(",")]
    options = ParseOptions(names, alternatives, now, zone, _value_lists(values) if values else None)
    parse_and_write(model, texts, input, options, to, least_sure, turn_away, threads, device)


def _value_lists(path: Path) -> ValueLists:
    from nestling.formats import read_value_lists

    return read_value_lists(path)
