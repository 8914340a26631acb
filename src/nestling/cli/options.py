"""What the commands share: their arguments."""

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
        help="A Hugging Face name, a folder, or `lstm`. Add @REVISION, then :LAYERS.",
        show_default="by the data",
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
