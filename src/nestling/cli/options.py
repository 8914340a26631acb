"""What the commands share: arguments, and the way to standard error."""

import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

DataPaths = Annotated[list[Path], typer.Argument(help="Files or folders of annotated examples.")]
ModelPath = Annotated[Path, typer.Argument(help="A folder that `nestling train` wrote.")]
FormatOption = Annotated[
    str | None, typer.Option(help="The data's format, where its content leaves a doubt.")
]
LanguageOption = Annotated[
    str | None, typer.Option(help="The language to read, such as `de`, where the data has several.")
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        help="A Hugging Face NAME[@REVISION][:LAYERS], a folder, or `lstm`.", show_default="by the data"
    ),
]
ConfigOption = Annotated[Path | None, typer.Option(help="A TOML file that overrides any setting.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AllOption = Annotated[bool, typer.Option("--all", help="List every label, where there are many.")]
ThreadsOption = Annotated[int | None, typer.Option(min=1, max=1024, help="Cores to use.", show_default="all")]
TurnAwayOption = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=0.9999,
        help="The share of real requests that may be called out of scope; 0 for none.",
        show_default="the model's, usually 0.02",
    ),
]


def say(message: str) -> None:
    """Print to standard error. A message may quote a user's text, which must not steer the terminal."""
    from nestling.drawing import plain

    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr)


def warn(message: str) -> None:
    say(f"warning: {message}")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full log must not stop the work
            warn(record.getMessage())


def show_warnings() -> None:
    log = logging.getLogger("nestling")
    log.handlers, log.propagate = [_Warnings()], False
