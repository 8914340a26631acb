"""nestling convert"""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.messages import warn
from nestling.cli.options import DataPaths, FormatOption, LanguageOption
from nestling.errors import DataError
from nestling.files import write_output


class Target(StrEnum):
    JSON = "json"
    TOP = "top"
    RASA = "rasa"
    CONLL = "conll"
    CALLS = "calls"


def convert(
    data: DataPaths,
    to: Annotated[Target, typer.Option(help="The format to write.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", dir_okay=False, help="The file to write, in place of standard output."
        ),
    ] = None,
    format: FormatOption = None,
    language: LanguageOption = None,
) -> None:
    """Write examples in another format, and say what that format cannot hold."""
    from nestling import formats, reading
    from nestling.scoring.data_checks import about_drawn
    from nestling.scoring.tool_checks import NEEDS_TOOLS

    if output and output.exists() and any(output.resolve().is_relative_to(path.resolve()) for path in data):
        raise DataError(f"{output} is being read, and converting may lose parts of it; write to another file")
    dataset = reading.read(*data, format=format, language=language)
    if (row := dataset.first_row_without_tools()) and to is not Target.CALLS:
        raise DataError(f"{row.place}: {NEEDS_TOOLS}")
    text, losses = formats.write(dataset, to.value)
    for line in [*formats.summarise([*dataset.findings, *losses]), *about_drawn(dataset.examples)]:
        warn(line)
    if output is not None:
        write_output(output, text.encode())
    elif sys.stdout.isatty():
        from nestling.drawing import plain

        print(re.sub(r"[^\t\n]+", lambda field: plain(field[0]), text), end="")
    else:
        sys.stdout.buffer.write(text.encode())  # a data file is UTF-8, whatever the locale
