"""Training and evaluating, from files or from trees."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from nestling import formats
from nestling.choices import intent_group
from nestling.dataset import Dataset, Example, Place, templates_of, without_labels
from nestling.errors import DataError, NestlingError, OptionError, SettingsError
from nestling.files import naming, write_output
from nestling.formats import Tools, read_messages, summarise
from nestling.reading import findings_of_gold, read, with_tools
from nestling.runtime.evaluation import predict, warn_of_unknown_labels
from nestling.runtime.folder import check_replaceable, read_manifest
from nestling.runtime.parser import Parser, load, model_of
from nestling.scoring import Change, Prediction, Scores, check, score, with_filled_defaults
from nestling.scoring.data_checks import about_drawn
from nestling.scoring.tool_checks import NEEDS_TOOLS
from nestling.settings import Family, Settings, choose_settings, with_encoder
from nestling.training.environment import tuned_environment
from nestling.training.loop.budget import Budget
from nestling.tree import Tree
from nestling.values.declared import learn_gazetteer, with_declared_types
from nestling.words import has_words

if TYPE_CHECKING:
    from nestling.training.job import Job

PathLike = str | os.PathLike[str]
Data = PathLike | Dataset | Iterable[PathLike] | Iterable[Tree]

_TRAINING_LIBRARIES = ("torch", "transformers", "accelerate", "safetensors", "onnx", "filelock")
_log = logging.getLogger("nestling")


@tuned_environment()
def train(
    data: Data,
    *,
    output: PathLike,
    tools: Tools = (),
    dev: Data | None = None,
    model: Family | None = None,
    encoder: PathLike | None = None,
    preset: str | None = None,
    config: PathLike | Mapping[str, Any] | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    init: PathLike | None = None,
    teacher: PathLike | None = None,
    unlabelled: PathLike | Iterable[str] | None = None,
    resume: bool = False,
    device: Literal["cpu", "cuda", "mps"] | None = None,
    quiet: bool = False,
) -> Parser:
    """Train on files or trees, write the model to the folder `output`, and return it loaded.

    `tools` are typed functions, pydantic models, dicts or paths, for examples that give calls.
    `config`, a TOML file or its contents as a mapping, overrides `preset`; the other arguments override both.
    `init` is an earlier model to start from. `unlabelled`, a file or texts, is labelled by the model in the
    folder `teacher`, or by a first version of this one, and learnt from too.
    `minutes` limits the whole call: a training that would take longer makes fewer updates.
    Progress goes to standard error unless `quiet`, and warnings go to the logger "nestling".
    """
    budget = Budget.starting_now(minutes)
    init, teacher = (None if folder is None else Path(folder) for folder in (init, teacher))
    flags = {
        "model": model,
        "encoder": encoder and os.fspath(encoder),
        "seed": seed,
        "training": {"epochs": epochs},
    }
    settings = choose_settings(preset, config, flags, read_manifest(init).settings if init else None)
    if teacher is not None and unlabelled is None and not settings.distillation.augmented_texts:
        raise OptionError(
            "a teacher needs text to label; add --unlabelled FILE, with one message a line, or --preset tiny"
        )
    check_replaceable(Path(output))

    dataset = _dataset(data, tools, warns=False)
    dev_examples = None if dev is None else _kept(_dataset(dev, dataset.tools), settings)
    messages = {} if unlabelled is None else _messages(unlabelled)
    job = _job(dataset, settings, Path(output), budget, init, device, quiet, resume, preset)
    job = replace(job, dev=dev_examples, messages=messages, teacher=teacher)
    from nestling.training.progress import Reporter
    from nestling.training.run import train_model

    with naming(job.output):
        train_model(job, Reporter(quiet), device)
    return load(output)


@tuned_environment()
def cross_validate(
    dataset: Dataset, folds: int, settings: Settings
) -> tuple[Sequence[Example], list[Prediction]]:
    """The examples, and what a model that was trained without each makes of it."""
    with TemporaryDirectory() as folder, naming(Path(folder)):
        job = _job(dataset, settings, Path(folder, "model"), Budget(), warns=False)
        from nestling.training.cross_validation import predict_by_folds
        from nestling.training.progress import Reporter

        gazetteer_of = partial(learn_gazetteer, dataset, warn=lambda _: None)  # the whole job has warned
        predictions = predict_by_folds(job, folds, gazetteer_of, Reporter(quiet=False, closing=False))
        return with_filled_defaults(
            [own for own in job.examples if not own.template], predictions, dataset.tools
        )


def _job(
    dataset: Dataset,
    settings: Settings,
    output: Path,
    budget: Budget,
    init: Path | None = None,
    device: str | None = None,
    quiet: bool = False,
    resume: bool = False,
    preset: str | None = None,
    warns: bool = True,
) -> "Job":
    if row := dataset.first_row_without_tools():
        raise DataError(f"{row.place}: {NEEDS_TOOLS}")
    if dataset.tools and settings.model != "span":
        raise SettingsError(f"calls need the span model, not {settings.model}; leave out --model or --preset")
    _check_fixed_slots(dataset, settings)
    dataset = replace(dataset, examples=tuple(_without_blanks(_kept(dataset, settings))))
    try:
        from nestling.alignment.datasets import summary
        from nestling.training.job import Job
        from nestling.training.loop.checkpoint import resumed
        from nestling.training.progress import Reporter
        from nestling.training.realignment import realigned
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_LIBRARIES:
            raise
        raise NestlingError(
            'training needs the train extra: in Nestling\'s folder, run pip install ".[train]"'
        ) from None
    if resume:
        settings, budget = resumed(settings, preset, budget, output)
    settings = with_encoder(settings, of_trees=not (dataset.tools or templates_of(dataset.examples)))
    if dataset.tools:
        quiet_gazetteer = learn_gazetteer(dataset, dataset.examples, lambda _: None)
        draft = Job(
            dataset.examples, None, quiet_gazetteer, settings, output, init, dataset.tools, budget=budget
        )
        dataset = realigned(dataset, draft, device, Reporter(quiet))
        Reporter(quiet).say(summary(dataset))
    _warn(summarise([*dataset.findings, *check(dataset)] if warns else ()))
    gazetteer = learn_gazetteer(dataset, dataset.examples, _log.warning)
    settings = with_declared_types(settings, dataset, dataset.examples, _log.warning)
    job = Job(dataset.examples, None, gazetteer, settings, output, init, dataset.tools)
    return replace(job, resume=resume, budget=budget)


def _check_fixed_slots(dataset: Dataset, settings: Settings) -> None:
    if not any(template.fixed_slots for template in templates_of(dataset.examples)):
        return
    if settings.model != "span":
        raise SettingsError(
            f"fixed slots need the span model, not {settings.model}; leave out --model or --preset"
        )
    if not dataset.tools and intent_group(tree.full_label for tree in dataset):
        raise DataError("fixed slots cannot be learnt beside intents joined by '+'; remove one or the other")


def evaluate(
    parser: Parser, gold: Data, *, report: PathLike | None = None, threads: int | None = None
) -> Scores:
    """Parse the raw text of each gold example, and compare nodes by label and character span.

    Examples that give calls are compared as calls, in any order.
    `report` names an HTML file to write, with the scores and every miss.
    """
    if not isinstance(parser, Parser):
        raise TypeError(f"evaluate takes a Parser, not {type(parser).__name__}; open one with nestling.load")
    return evaluate_against(parser, None, gold, report, threads)[0]


def evaluate_against(
    parser: Parser, old: Parser | None, gold: Data, report: PathLike | None, threads: int | None
) -> tuple[Scores, Change | None]:
    pipeline, dataset = model_of(parser).pipeline, _dataset(gold, warns=False)
    _warn(summarise(findings_of_gold(dataset)))
    if pipeline.schema.tools:  # the model's own, whichever the gold files hold
        # Alignment is slower than parsing, and only `leave_out` reads the trees of gold calls.
        add_tools = with_tools if pipeline.settings.leave_out else formats.with_tools
        dataset = add_tools(Dataset(dataset.examples), pipeline.schema.tools)
    examples = _kept(dataset, pipeline.settings)
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"the report's name must end in .html, so that it replaces no data; not {report}")
    warn_of_unknown_labels(parser, examples)
    _warn(about_drawn(examples))
    examples, predictions = with_filled_defaults(examples, predict(parser, examples, threads), dataset.tools)
    change = None
    if old:
        _, earlier = with_filled_defaults((), predict(old, examples, threads), dataset.tools)
        change = Change.between(examples, earlier, predictions)
    if report is not None:
        from nestling.drawing import report_html

        title = ", ".join(dict.fromkeys(Path(example.place.file).name for example in examples))
        models = [model_of(own).description for own in (parser, old) if own]
        page = report_html(examples, predictions, title, change, models)
        write_output(Path(report), page.encode(errors="backslashreplace"))
    return score(examples, predictions), change


def _dataset(data: Data, tools: Tools = (), warns: bool = True) -> Dataset:
    if isinstance(data, Dataset):
        data = with_tools(data, tools) if tools else data
    else:
        items = [data] if isinstance(data, str | os.PathLike) else list(data)
        if trees := [item for item in items if isinstance(item, Tree)]:
            if len(trees) < len(items) or any(tree.start for tree in trees):
                raise DataError("give paths alone, or whole trees alone")
            examples = (Example(tree, Place("tree", number)) for number, tree in enumerate(trees, 1))
            return _dataset(Dataset(tuple(examples)), tools, warns)
        if not items:
            raise DataError("no examples were given")
        data = read(*(item for item in items if not isinstance(item, Tree)), tools=tools)
    _warn(summarise(data.findings if warns else ()))
    return data


def _messages(given: PathLike | Iterable[str]) -> dict[Place, str]:
    if isinstance(given, str | os.PathLike):
        messages = read_messages(Path(given))
    else:
        messages = {Place("text", number): text for number, text in enumerate(given, 1)}
    if not messages:
        raise DataError("there is no unlabelled text; give one message a line")
    return messages


def _kept(dataset: Dataset, settings: Settings) -> list[Example]:
    kept = without_labels(dataset, settings.leave_out)
    if len(kept) < len(dataset):
        patterns = ", ".join(settings.leave_out)
        _warn([f"{len(dataset) - len(kept):,} of {len(dataset):,} rows are left out, for {patterns}"])
    if not kept:
        raise DataError("no example is left to work with")
    return kept


def _without_blanks(examples: Sequence[Example]) -> list[Example]:
    if blanks := [example.place for example in examples if not has_words(example.tree.text)]:
        _warn([f"{blanks[0]}: a text with no words is not trained on ({len(blanks)} in all)"])
    if len(blanks) == len(examples):
        raise DataError("no example has any words")
    return [example for example in examples if has_words(example.tree.text)]


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        _log.warning("%s", line)
