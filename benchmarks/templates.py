"""Models trained on Home Assistant's templates alone, beside hassil, which matches those templates."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import nestling
from benchmarks.accuracy import Bench
from benchmarks.hassil_peer import Hassil, Test, tests_of
from benchmarks.record import Result
from benchmarks.typos import misspelt
from nestling import Call
from nestling.runtime.folder import MANIFEST

TIMER_INTENTS = {
    "HassStartTimer": "CREATE_TIMER",
    "HassCancelTimer": "DELETE_TIMER",
    "HassCancelAllTimers": "DELETE_TIMER",
    "HassPauseTimer": "PAUSE_TIMER",
    "HassUnpauseTimer": "RESUME_TIMER",
    "HassIncreaseTimer": "ADD_TIME_TIMER",
    "HassDecreaseTimer": "SUBTRACT_TIME_TIMER",
    "HassTimerStatus": "GET_TIMER",
}
# Training puts fillers into drawn sentences too: the first four are among its own, and the last four are not.
FILLERS = ("um", "uh", "like", "just", "erm", "hmm", "actually", "you know")


def _trained(bench: Bench, name: str, paths: Sequence[Path]) -> tuple[nestling.Parser, float]:
    """The model, and the minutes that its training took."""
    folder = bench.folder(name)
    if not (folder / "model" / MANIFEST).exists():
        folder.mkdir(parents=True, exist_ok=True)
        started = time.perf_counter()
        nestling.train(paths, output=folder / "model", seed=bench.seed)
        (folder / "seconds").write_text(f"{time.perf_counter() - started:.0f}")
    return nestling.load(folder / "model"), float((folder / "seconds").read_text()) / 60


def _answer(parser: nestling.Parser, text: str) -> Call | None:
    return next(iter(parser.call(text).calls), None)


def _shares(requests: Sequence[nestling.Tree], answer: Callable[[str], Call | None]) -> Result:
    answered = [(tree, call) for tree in requests if (call := answer(tree.text))]
    right = sum(TIMER_INTENTS[call.name] == tree.label for tree, call in answered)
    return {"right": right / len(requests), "wrong": (len(answered) - right) / len(requests)}


def timer_requests(bench: Bench, split: str) -> list[nestling.Tree]:
    trees = nestling.read(bench.data / f"topv2/timer_{split}.tsv")
    return [tree for tree in trees if tree.label in TIMER_INTENTS.values()]


def timer_templates(bench: Bench) -> Result:
    root, requests = bench.data / "home-assistant", timer_requests(bench, "test")
    folders = [root / "sentences/en" / intent for intent in TIMER_INTENTS]
    (parser, minutes), hassil = _trained(bench, "timer-templates", folders), Hassil(root, folders)
    others = {name: bench.texts(f"topv2/{name}_eval.tsv") for name in ("weather", "music")}
    return {
        "requests": len(requests),
        "nestling": _shares(requests, lambda text: _answer(parser, text)),
        "best_guess": _shares(requests, lambda text: parser.call(text).guess[0])["right"],
        "hassil": _shares(requests, lambda text: hassil.call(text, {})),
        "turned_away": {
            name: sum(tree.out_of_scope for tree in parser.parse_many(texts)) / len(texts)
            for name, texts in others.items()
        },
        "minutes": minutes,
    }


def with_filler(text: str, rng: random.Random) -> str:
    """Between any two words, even those of a name."""
    words = text.split()
    words.insert(rng.randint(0, len(words)), rng.choice(FILLERS))
    return " ".join(words)


def is_right(test: Test, call: Call | None) -> bool:
    """Many tests leave out the domain that their template infers, so it counts only where they give it."""
    if call is None or call.name != test.call.name:
        return False
    wanted = test.call.arguments
    found = {name: value for name, value in call.arguments.items() if name != "domain" or name in wanted}
    return found.keys() == wanted.keys() and all(_is_same(wanted[name], found[name]) for name in wanted)


def _is_same(wanted: object, found: object) -> bool:
    if isinstance(wanted, list):  # any of these
        return any(_is_same(own, found) for own in wanted)
    return wanted == found or str(wanted).strip().casefold() == str(found).strip().casefold()


def variants(tests: Sequence[Test]) -> dict[str, list[Test]]:
    rng = random.Random(0)
    changes = {"as_written": lambda text, _: text, "with_filler": with_filler, "misspelt": misspelt}
    return {
        name: [test._replace(text=change(test.text, rng)) for test in tests]
        for name, change in changes.items()
    }


def home_assistant(bench: Bench) -> Result:
    """Only the tests' homes are trained on. hassil is given each test's own, and Nestling all at once."""
    root = bench.data / "home-assistant"
    parser, minutes = _trained(bench, "home-assistant", [root / "sentences/en", root / "tests/en"])
    hassil, tests = Hassil(root, sorted(root.glob("sentences/en/*/"))), list(tests_of(root))
    systems: dict[str, Callable[[Test], Call | None]] = {
        "nestling": lambda test: _answer(parser, test.text),
        "hassil": lambda test: hassil.call(test.text, test.home),
    }
    result: Result = {"sentences": len(tests), "minutes": minutes}
    for system, answer in systems.items():
        result[system] = {}
        for name, changed in variants(tests).items():
            calls = [(test, answer(test)) for test in changed]
            result[system][name] = {
                "right": sum(is_right(*pair) for pair in calls) / len(tests),
                "wrong": sum(call is not None and not is_right(test, call) for test, call in calls)
                / len(tests),
            }
    return result
