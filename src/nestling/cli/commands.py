"""The table of commands. Each imports what it needs when it runs, so that `--help` is quick."""

from typing import Annotated, Any

import typer

from nestling.cli import (
    annotate,
    check,
    convert,
    demo,
    evaluate,
    generate,
    info,
    parse,
    score,
    serve,
    split,
    train,
)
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
    generate.generate,
    convert.convert,
    split.split,
    check.check,
    annotate.annotate,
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


def run() -> None:
    group: Any = typer.main.get_command(app)
    for each in (group, *group.commands.values()):
        for option in each.get_params(typer.Context(each)):
            if getattr(option, "is_flag", False):
                option.metavar = ""  # typer would show `<bool>`, as if the flag took a value
    group(prog_name="nestling")
