"""nestling parse"""

from __future__ import annotations

import logging
import os
import pickle
import sys
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nestling.cli.lines import (
    BYTES_WORTH_PROCESSES,
    ParseText,
    is_stored,
    parse_in_processes,
    parse_line,
    read_lines,
    texts_of_table,
    watched_lines,
)
from nestling.cli.options import ModelPath, ThreadsOption, TurnAwayOption, show_warnings, warn
from nestling.cli.results import Form, write_results
from nestling.decoding.options import ParseOptions, ValueLists
from nestling.errors import DataError

if TYPE_CHECKING:
    from nestling.runtime.model import Model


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
    from nestling.runtime.cores import usable_cpus
    from nestling.runtime.model import open_model
    from nestling.runtime.pools import in_threads

    if texts and input:
        raise typer.BadParameter("give texts or --input, not both")
    if texts and len(texts) == 1 and "." in texts[0] and os.path.isfile(texts[0]):  # noqa: PTH113
        warn(f"{texts[0]!r} is parsed as a text; for the lines of that file, use --input")
    names = None if intents is None else [name.strip() for name in intents.split(",")]
    options = ParseOptions(names, alternatives, now, zone, _value_lists(values) if values else None)
    rows = texts_of_table(input) if input else None
    size = sum(map(len, rows)) if rows is not None else input.stat().st_size if input else 0
    is_large = size >= BYTES_WORTH_PROCESSES and device == "cpu"
    opened = open_model(model, device, turn_away=turn_away)
    form = _form(to, opened, options)
    parse_text = _parse_with(opened, options, form)
    parse_text("")  # so that wrong options are refused before any input is awaited
    source = str(input or ("text" if texts else "standard input"))
    with ExitStack() as files:
        lines: Iterable[str | bytes] = texts or rows or ()
        is_live = False  # a person, or a program at the other end of a pipe, waits for each answer
        if not texts and rows is None:
            file = files.enter_context(input.open("rb")) if input else sys.stdin.buffer
            writes_last = bool(least_sure) or form is Form.RASA
            is_live = not is_stored(file) and not writes_last
            has_bar = is_stored(file) and sys.stderr.isatty() and (writes_last or not sys.stdout.isatty())
            lines = files.enter_context(closing(watched_lines(file))) if has_bar else read_lines(file)
        cores = threads or (1 if is_live else usable_cpus())
        if is_large and cores > 1:
            open_in_worker = partial(_open, pickle.dumps((opened, options)), form)
            results = parse_in_processes(open_in_worker, lines, cores)
        else:
            results = in_threads(partial(parse_line, parse_text), lines, cores)
        refused = write_results(results, source, form, least_sure, is_live)
    if refused:
        raise DataError(f"{refused:,} of the texts could not be parsed; each has an error in its place")


def _value_lists(path: Path) -> ValueLists:
    from nestling.formats import read_value_lists

    return read_value_lists(path)


def _form(asked: Form | None, model: Model, options: ParseOptions) -> Form:
    schema = model.pipeline.schema
    form = asked or (Form.TREE if sys.stdout.isatty() else Form.CALLS if schema.tools else Form.JSON)
    if options.alternatives and form not in (Form.JSON, Form.TREE):
        raise typer.BadParameter(f"the {form} form cannot hold alternatives; use --to json or --to tree")
    if form is Form.RASA and model.pipeline.reads_any_length:
        raise typer.BadParameter("Rasa's form needs an intent, and this model has none; use --to top")
    if form is Form.CALLS and all(label.kind != "intent" for label in schema.labels):
        raise typer.BadParameter("a call needs an intent, and this model has none; use --to json")
    return form


def _open(pickled: bytes, form: Form) -> ParseText:
    """In a worker. The model and value lists come as bytes, or every block of lines would load them again."""
    logging.getLogger("nestling").handlers = [logging.NullHandler()]  # the parent has warned of the model
    opened, options = pickle.loads(pickled)
    show_warnings()
    return _parse_with(opened, options, form)


def _parse_with(model: Model, options: ParseOptions, form: Form) -> ParseText:
    if form is Form.CALLS or (form is Form.TREE and model.pipeline.schema.tools):
        return lambda text: model.call(text, options)
    return lambda text: model.parse(text, options).tree
