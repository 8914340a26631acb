"""The `nestling` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from nestling.cli import check, convert, demo, evaluate, info, parse, score, serve, train
from nestling.cli.options import say, show_warnings
from nestling.errors import NestlingError, OptionError
from nestling.version import __version__

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)
for command in (
    demo.demo,
    train.train,
    parse.parse,
    evaluate.evaluate,
    score.score,
    convert.convert,
    check.check,
    info.info,
    serve.serve,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"nestling {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Learn from a few hundred sentences to parse text into nested intents, slots and entities."""


def main() -> None:
    # Sweeping the imports for garbage, as they load and again at the exit, costs a fifth of a short parse.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    show_warnings()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="nestling")
    except NestlingError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, OptionError) else 1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
