"""What a retraining learns from, and what it keeps of the given model."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nestling.api import train
from nestling.dataset import Dataset, LabelRegex, ListedValue
from nestling.decoding.gazetteer import Gazetteer
from nestling.reading import read
from nestling.runtime.folder import WEIGHTS
from nestling.runtime.model import open_model
from nestling.settings import Settings


@dataclass(frozen=True)
class Recipe:
    file: Path
    output: Path
    model: Path | None = None
    encoder: str | None = None
    config: Path | None = None


def retrain(recipe: Recipe) -> str:
    """On the file alone, with the given model's weights, tools, lists and settings. Says what came of it."""
    options: dict[str, Any] = {"output": recipe.output, "encoder": recipe.encoder, "config": recipe.config}
    if recipe.model is None:
        dataset, forgotten = read(recipe.file), set()
    else:
        earlier = open_model(recipe.model)
        manifest = earlier.manifest
        dataset = _with_lists(read(recipe.file, tools=manifest.schema.tools), earlier.pipeline.gazetteer)
        names = {node.label for tree in dataset for node in tree.walk()}
        inner = {label.name for label in manifest.schema.inner}
        forgotten = (inner | set(manifest.schema.intents)) - names
        options["config"] = recipe.config or _config(manifest.settings, names)
        if (recipe.model / manifest.files.get(WEIGHTS, WEIGHTS)).is_file() and recipe.encoder is None:
            options["init"] = recipe.model
    train(dataset, **options, quiet=True)
    said = f"Now using {recipe.output}, trained on {len(dataset):,} examples."
    if forgotten:
        said += f" It lacks {len(forgotten):,} of the earlier model's labels, which the file does not have."
    return said


def _with_lists(dataset: Dataset, gazetteer: Gazetteer) -> Dataset:
    lists = [(None, gazetteer.synonyms), *gazetteer.listed.items()]
    values = [
        ListedValue(label, value, (text,))
        for label, own in lists
        for text, value in own.items()
        if isinstance(value, str | int | float)
    ]
    regexes = [LabelRegex(label, regex) for label, own in gazetteer.regexes.items() for regex in own]
    return replace(dataset, values=tuple(values), regexes=tuple(regexes))


def _config(settings: Settings, labels: set[str | None]) -> dict[str, Any]:
    """Without the types of slots that the file lacks, which training would refuse."""
    config = asdict(settings)
    for name, own in config["values"].items():
        if isinstance(own, tuple):
            config["values"][name] = [label for label in own if label in labels]
    return config
