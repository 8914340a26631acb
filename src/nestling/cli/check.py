"""nestling check"""

from typing import Annotated

import typer

from nestling.cli.messages import warn
from nestling.cli.options import ConfigOption, DataPaths, EncoderOption, FormatOption, LanguageOption
from nestling.cli.score import show_scores
from nestling.dataset import Dataset
from nestling.errors import DataError
from nestling.settings import Settings, choose_settings

_SURE = 0.7


def check(
    data: DataPaths,
    format: FormatOption = None,
    language: LanguageOption = None,
    every: Annotated[bool, typer.Option("--all", help="List every label and every finding.")] = False,
    folds: Annotated[
        int | None,
        typer.Option(min=2, max=20, help="Also cross-validate, by training so many times. 5 is usual."),
    ] = None,
    encoder: EncoderOption = None,
    config: ConfigOption = None,
) -> None:
    """Show what the data holds, and what in it will hurt a model."""
    from rich.console import Console

    from nestling import formats, reading, scoring
    from nestling.drawing import draw_contents
    from nestling.scoring.data_checks import about_drawn
    from nestling.values.declared import learn_gazetteer, with_declared_types

    if not folds and (encoder or config):
        raise typer.BadParameter("--encoder and --config are for training, so they need --folds")
    settings = choose_settings(None, config, {"encoder": encoder})
    dataset = reading.scan(*data, format=format, language=language)
    findings = [*dataset.findings, *scoring.check(dataset)]

    def lines(severity: str) -> list[str]:
        chosen = [finding for finding in findings if finding.severity == severity]
        groups = [[finding] for finding in chosen] if every else [chosen]
        return [line for group in groups for line in formats.summarise(group)]

    if dataset.examples:
        Console().print(draw_contents(scoring.describe(dataset), every))
    if dataset.tools and dataset.examples:
        from nestling.alignment.datasets import summary

        print(summary(dataset))
    for line in about_drawn(dataset.examples):
        print(f"\n{line}.")
    for line in lines("warning"):
        warn(line)
    if errors := lines("error"):
        raise DataError("\n  ".join(["the data cannot be used until these faults are mended:", *errors]))
    if dataset.tools and not dataset.examples and not folds:
        print(f"{len(dataset.tools):,} {'tools' if dataset.tools[1:] else 'tool'}, and no examples.")
        return
    if not dataset.examples:
        raise DataError(f"no examples in {', '.join(map(str, data))}")
    if folds:
        _cross_validate(dataset, folds, settings, every)
        return
    unused: list[str] = []
    learn_gazetteer(dataset, dataset.examples, unused.append)
    with_declared_types(settings, dataset, dataset.examples, unused.append)
    for line in unused:
        warn(line)
    if not findings and not unused:
        print("\nNo problems found.")


def _cross_validate(dataset: Dataset, folds: int, settings: Settings, every: bool) -> None:
    from nestling.api import cross_validate
    from nestling.drawing import list_misses
    from nestling.scoring import Miss, is_right, score

    def confidence(miss: Miss) -> float:
        return (miss.got and miss.got.confidence) or 0.0

    examples, trees = cross_validate(dataset, folds, settings)
    print(f"\nCross-validation in {folds} folds\n")
    show_scores(score(examples, trees), as_json=False, every=every)
    misses = [
        miss for miss in map(Miss, examples, trees) if confidence(miss) >= _SURE and not is_right(*miss)
    ]
    heading = "Confidently wrong, and so perhaps labelled by mistake"
    print(
        list_misses(
            heading, sorted(misses, key=confidence, reverse=True), None if every else "--all lists them"
        )
    )
