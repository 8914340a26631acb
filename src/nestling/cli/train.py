"""nestling train"""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from nestling.cli.messages import say
from nestling.cli.options import ConfigOption, DataPaths, EncoderOption, FormatOption, LanguageOption
from nestling.settings import Family, Settings, preset_names


def _known_preset(name: str | None) -> str | None:
    if name not in (None, *preset_names()):
        raise typer.BadParameter(f"{name!r} is not one of {', '.join(preset_names())}")
    return name


def train(
    data: DataPaths,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write or replace.")],
    dev: Annotated[
        Path | None, typer.Option(help="Examples to stop early on.", show_default="a tenth of the data")
    ] = None,
    model: Annotated[
        Family | None, typer.Option(help="The model family.", show_default=Settings.model)
    ] = None,
    encoder: EncoderOption = None,
    preset: Annotated[
        str | None,
        typer.Option(callback=_known_preset, help=f"Ready-made settings: {', '.join(preset_names())}."),
    ] = None,
    config: ConfigOption = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="The most passes over the data.", show_default="by its size")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="The most time to take, from start to saved model.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same model.", show_default="0"),
    ] = None,
    init: Annotated[
        Path | None, typer.Option(help="An earlier model to start from, with the same labels or others.")
    ] = None,
    unlabelled: Annotated[
        Path | None,
        typer.Option("--unlabelled", "--unlabeled", help="Users' messages, one a line, to learn from too."),
    ] = None,
    teacher: Annotated[
        Path | None,
        typer.Option(
            help="The model that labels them, and that teaches `tiny`.", show_default="one trained first"
        ),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint.")] = False,
    device: Annotated[
        Literal["cpu", "cuda", "mps"] | None,
        typer.Option(help="What to train on.", show_default="cuda if there is one, else cpu"),
    ] = None,
    format: FormatOption = None,
    language: LanguageOption = None,
) -> None:
    """Train a parser on annotated examples."""
    import nestling
    from nestling.training.loop.budget import Budget

    budget = Budget.starting_now(minutes)
    dataset = nestling.read(*data, format=format, language=language)
    dev_dataset = None if dev is None else nestling.read(dev, format=format, language=language)
    nestling.train(
        dataset,
        output=output,
        dev=dev_dataset,
        model=model,
        encoder=encoder,
        preset=preset,
        config=config,
        epochs=epochs,
        minutes=max(budget.seconds_left(), 0.001) / 60,  # reading counts too
        seed=seed,
        init=init,
        teacher=teacher,
        unlabelled=unlabelled,
        resume=resume,
        device=device,
    )
    short_texts = (tree.text for tree in dataset if len(tree.text) < 70 and tree.text.isprintable())
    text = next((text for text in short_texts if text[:1].isalpha() and "'" not in text), "your own sentence")
    say(f"Next: {shlex.join(['nestling', 'parse', str(output), text])}")
