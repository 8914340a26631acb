"""The work of `nestling parse`, which can start without typer."""

from __future__ import annotations

import logging
import os
import pickle
import sys
from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nestling.cli.lines import (
    BYTES_WORTH_PROCESSES,
    ParseTexts,
    is_stored,
    parse_in_processes,
    parse_in_threads,
    read_lines,
    texts_of_table,
    watched_lines,
)
from nestling.cli.messages import show_warnings, warn
from nestling.cli.results import Form, write_results
from nestling.decoding.options import NO_OPTIONS, ParseOptions
from nestling.errors import DataError, TextTooLongError

if TYPE_CHECKING:
    from nestling.runtime.model import Model


def parse_and_write(
    model: Path,
    texts: list[str] | None,
    input: Path | None = None,
    options: ParseOptions = NO_OPTIONS,
    to: Form | None = None,
    least_sure: int | None = None,
    turn_away: float | None = None,
    threads: int | None = None,
    device: Literal["cpu", "cuda"] = "cpu",
) -> None:
    from nestling.runtime.cores import usable_cpus
    from nestling.runtime.model import open_model

    if texts and len(texts) == 1 and "." in texts[0] and os.path.isfile(texts[0]):  # noqa: PTH113
        warn(f"{texts[0]!r} is parsed as a text; for the lines of that file, use --input")
    rows = texts_of_table(input) if input else None
    size = sum(map(len, rows)) if rows is not None else input.stat().st_size if input else 0
    is_large = size >= BYTES_WORTH_PROCESSES and device == "cpu"
    opened = open_model(model, device, turn_away=turn_away)
    form = _form(to, opened, options)
    parse_texts = _parse_with(opened, options, form)
    parse_texts([""])  # so that wrong options are refused before any input is awaited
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
            results = parse_in_threads(parse_texts, lines, cores, opened.graphs.takes_batches and not is_live)
        refused = write_results(results, source, form, least_sure, is_live)
    if refused:
        raise DataError(f"{refused:,} of the texts could not be parsed; each has an error in its place")


def _form(asked: Form | None, model: Model, options: ParseOptions) -> Form:
    schema = model.pipeline.schema
    form = asked or (Form.TREE if sys.stdout.isatty() else Form.CALLS if schema.tools else Form.JSON)
    if options.alternatives and form not in (Form.JSON, Form.TREE):
        raise _misuse(f"the {form} form cannot hold alternatives; use --to json or --to tree")
    if form is Form.RASA and model.pipeline.reads_any_length:
        raise _misuse("Rasa's form needs an intent, and this model has none; use --to top")
    if form is Form.CALLS and all(label.kind != "intent" for label in schema.labels):
        raise _misuse("a call needs an intent, and this model has none; use --to json")
    return form


def _open(pickled: bytes, form: Form) -> ParseTexts:
    """In a worker. The model and value lists come as bytes, or every block of lines would load them again."""
    logging.getLogger("nestling").handlers = [logging.NullHandler()]  # the parent has warned of the model
    opened, options = pickle.loads(pickled)
    show_warnings()
    return _parse_with(opened, options, form)


def _parse_with(model: Model, options: ParseOptions, form: Form) -> ParseTexts:
    if form is Form.CALLS or (form is Form.TREE and model.pipeline.schema.tools):
        return lambda texts: [
            tree if isinstance(tree, TextTooLongError) else model.answer(tree)
            for tree in model.parse_block(texts, options)
        ]
    return partial(model.parse_block, options=options)


def _misuse(message: str) -> Exception:
    import typer

    return typer.BadParameter(message)
