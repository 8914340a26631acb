"""nestling annotate"""

from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.options import ConfigOption, EncoderOption
from nestling.settings import choose_settings


def annotate(
    file: Annotated[Path, typer.Argument(help="The JSON lines to add to and correct. It may be new.")],
    model: Annotated[Path | None, typer.Option(help="The model that suggests trees and the order.")] = None,
    input: Annotated[Path | None, typer.Option(help="Users' messages: one a line, or a table.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The model folder that retraining writes.",
            show_default="NAME.retrained, beside the file",
        ),
    ] = None,
    encoder: EncoderOption = None,
    config: ConfigOption = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Label messages and correct examples in the browser, starting from the model's trees."""
    import webbrowser

    from nestling import server  # noqa: F401 (it names the extra, if that is missing)
    from nestling.annotation import process
    from nestling.annotation.recipe import Recipe
    from nestling.runtime.folder import check_replaceable

    # What would fail a retraining fails now.
    choose_settings(None, config, {"encoder": encoder})
    if output:
        check_replaceable(output)
    recipe = Recipe(file, output or file.parent / f"{file.stem}.retrained", model, encoder, config)
    process.annotate(recipe, input, port, None if no_browser else webbrowser.open)
