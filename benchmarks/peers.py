"""Nestling beside Rasa's default pipeline, which runs in an environment of its own."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import TOP, WEATHER
from benchmarks.timing import NESTLING, cost_of, mean_milliseconds, median_costs
from nestling.scoring import score
from nestling.tree import Label, Span, Tree, assemble

_PARSER = Path(__file__).with_name("rasa_parser.py")
_CONFIG = "recipe: default.v1\nassistant_id: benchmark\nlanguage: en\n"  # Rasa fills in its default pipeline
_OURS = {"default": "weather-25-span", "tiny": "weather-25-tiny"}


def rasa(bench: Bench) -> Result:
    """All three are trained on weather's 25 SPIS, and timed on TOP's test text."""
    if (command := shutil.which(os.environ.get("RASA", "rasa"))) is None:
        raise SystemExit("set RASA to the rasa command of an environment that has Rasa 3.6.21")
    python = Path(command).absolute().with_name("python")
    os.environ |= {"RASA_TELEMETRY_ENABLED": "false", "TF_CPP_MIN_LOG_LEVEL": "3"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or Rasa is timed on compiling its sources
    cost_of(python, "-c", "import rasa.__main__, rasa.engine.recipes.default_components")
    texts, test = bench.texts(TOP.test)[::16], nestling.read(bench.data / WEATHER.test).examples[::4]
    ours = {name: bench.model(row) for name, row in _OURS.items()}
    training = {"tiny": int((bench.folder(_OURS["tiny"]) / "seconds").read_text())}
    with TemporaryDirectory() as folder:
        data, model = Path(folder, "nlu.yml"), Path(folder, "models", "diet.tar.gz")
        cost_of(*NESTLING, "convert", bench.data / WEATHER.train[0], "--to", "rasa", "-o", data)
        Path(folder, "config.yml").write_text(_CONFIG)
        trainings = {
            "default": (*NESTLING, "train", data, "-o", Path(folder, "ours")),
            "rasa": (python, "-m", "rasa", "train", "nlu", "-u", data, "--fixed-model-name", "diet"),
        }
        with chdir(folder):
            training |= {name: round(cost.seconds) for name, cost in median_costs(trainings, turns=1).items()}
        commands = {name: (*NESTLING, "parse", own, texts[0]) for name, own in ours.items()}
        costs = median_costs(commands | {"rasa": (python, _PARSER, model, texts[0])}, turns=3)
        with _rasa_parser(python, model) as parse:
            parsers = {name: nestling.load(own).parse for name, own in ours.items()} | {"rasa": parse}
            taken = mean_milliseconds(parsers, texts)
            trees = {name: [own(example.tree.text) for example in test] for name, own in parsers.items()}
    systems = {
        name: {
            "ms": taken[name],
            "start_up_seconds": costs[name].seconds,
            "megabytes": costs[name].megabytes,
            "training_seconds": training[name],
            "exact_match": score(test, trees[name]).exact_match,
        }
        for name in parsers
    }
    return {"systems": systems, "models": list(_OURS.values())}


@contextmanager
def _rasa_parser(python: Path, model: Path) -> Iterator[Callable[[str], Tree]]:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([python, _PARSER, model], **pipes) as process:

        def parse(text: str) -> Tree:
            print(text, file=process.stdin)
            answer = json.loads(process.stdout.readline())
            intent = next(own["name"] for own in answer["intent_ranking"] if own["name"] != "nlu_fallback")
            slots = (
                Span(Label("slot", own["entity"]), own["start"], own["end"]) for own in answer["entities"]
            )
            return assemble(text, Label("intent", intent), slots)

        yield parse
