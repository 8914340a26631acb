"""nestling split"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.messages import say, warn
from nestling.cli.options import DataPaths, FormatOption, LanguageOption


def split(
    data: DataPaths,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", file_okay=False, help="The folder for train.jsonl and test.jsonl."),
    ],
    test: Annotated[float, typer.Option(help="The share of the examples to set aside.")] = 0.2,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same split.")] = 0,
    format: FormatOption = None,
    language: LanguageOption = None,
) -> None:
    """Set test examples aside: evenly over intents, and with no text on both sides."""
    from nestling import formats, reading
    from nestling.splitting import contents, folder, stratification

    dataset = reading.read_unaligned(*data, format=format, language=language)
    training, testing = stratification.split(dataset.examples, test, seed)
    for_training = contents.declarations_of(dataset, training, warn)
    for_training.update(contents.files_of("train", training))
    folder.write_split(output, for_training | dict(contents.files_of("test", testing)), data)

    for line in formats.summarise(dataset.findings):
        warn(line)
    trained, tested = (set().union(*map(stratification.strata_of, side)) for side in (training, testing))
    if untested := sorted(trained - tested):
        warn(f"too rare to have a test example: {', '.join(untested[:20])}{', …' * (len(untested) > 20)}")
    if by_model := sum(bool(example.model_labelled) for example in testing):
        warn(f"{by_model:,} test examples are model-labelled; expect a lower score on people's own words")
    if drawn := sum(example.template is not None for example in testing):
        warn(f"{drawn:,} test examples are drawn from templates, so they say little of people's own words")
    paths = [
        f"{'--config ' * (name == contents.CONFIG)}{shlex.quote(str(output / name))}" for name in for_training
    ]
    say(f"Wrote {len(training):,} training and {len(testing):,} test examples to {output}")
    say(f"Next: nestling train {' '.join(paths)} -o model")
