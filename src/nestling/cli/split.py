"""nestling split"""

import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.options import DataPaths, FormatOption, LanguageOption, say, warn
from nestling.errors import DataError
from nestling.files import replacing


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
    from nestling import formats, reading, splitting

    dataset = reading.read_unaligned(*data, format=format, language=language)
    training, testing = splitting.split(dataset.examples, test, seed)
    declarations = splitting.declarations_of(dataset, training, warn)
    for_training = declarations | dict(splitting.files_of("train", training))
    files = for_training | dict(splitting.files_of("test", testing))
    for name, text in list(files.items()):
        path = output / name
        is_read = any(path.resolve().is_relative_to(own.resolve()) for own in data)
        if name in declarations and path.is_file():
            if splitting.declares_the_same(path, text):
                del files[name]
                continue
            if not (output / "train.jsonl").exists():  # so it is the user's own, and no earlier split's
                raise DataError(f"{path} is there already, with other content; choose another folder")
        if is_read:
            raise DataError(f"{path} would lie among the data that is read; choose another folder")
    for line in formats.summarise(dataset.findings):
        warn(line)

    output.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:  # all are written before any is replaced, or two splits could be mixed
        for name, text in files.items():
            file = stack.enter_context(replacing(output / name))
            file.write(text.encode())
            file.flush()

    trained, tested = (set().union(*map(splitting.strata_of, side)) for side in (training, testing))
    if untested := sorted(trained - tested):
        warn(f"too rare to have a test example: {', '.join(untested[:20])}{', …' * (len(untested) > 20)}")
    if by_model := sum(bool(example.model_labelled) for example in testing):
        warn(f"{by_model:,} test examples are model-labelled; expect a lower score on people's own words")
    if drawn := sum(example.template is not None for example in testing):
        warn(f"{drawn:,} test examples are drawn from templates, so they say little of people's own words")
    paths = [
        f"{'--config ' * (name == splitting.CONFIG)}{shlex.quote(str(output / name))}"
        for name in for_training
    ]
    say(f"Wrote {len(training):,} training and {len(testing):,} test examples to {output}")
    say(f"Next: nestling train {' '.join(paths)} -o model")
