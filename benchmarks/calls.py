"""Calls against trees: what training without spans costs in accuracy, and what `call` costs in time."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import nestling
from benchmarks.ablations import few_snips
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import ROWS, SNIPS
from benchmarks.timing import mean_milliseconds
from nestling.calls.comparing import same_calls
from nestling.runtime.folder import MANIFEST
from nestling.runtime.pools import in_threads

_LISTED = 10_000


def _call_of(tree: nestling.Tree) -> nestling.Call:
    """Its intent, and the words of its outermost slots, each as a list."""
    arguments = defaultdict(list)
    for slot in tree.children:
        arguments[slot.label].append(slot.text)
    return nestling.Call(tree.label, dict(arguments))


def _as_lists(call: nestling.Call) -> nestling.Call:
    lists = {name: own if isinstance(own, list) else [own] for name, own in call.arguments.items()}
    return nestling.Call(call.name, lists)


def _without_spans(trees: Sequence[nestling.Tree], path: Path) -> list[dict[str, Any]]:
    """Writes the examples as calls, and gives their tools. A slot that some example repeats is an array."""
    calls, most = list(map(_call_of, trees)), defaultdict(Counter)
    for call in calls:
        most[call.name] |= Counter({name: len(own) for name, own in call.arguments.items()})
    with path.open("w") as file:
        for tree, call in zip(trees, calls, strict=True):
            given = {
                name: own if most[call.name][name] > 1 else own[0] for name, own in call.arguments.items()
            }
            print(
                json.dumps({"text": tree.text, "calls": [{"name": call.name, "arguments": given}]}), file=file
            )
    one, many = {"type": "string"}, {"type": "array", "items": {"type": "string"}}
    return [
        {
            "name": name,
            "parameters": {
                "type": "object",
                "properties": {slot: many if own[slot] > 1 else one for slot in own},
            },
        }
        for name, own in most.items()
    ]


def _compared(bench: Bench, name: str, trees: Sequence[nestling.Tree], of_spans: Path, test: str) -> Result:
    folder = bench.folder(f"{name}-from-calls")
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "model" / MANIFEST).exists():
        tools = _without_spans(trees, folder / "calls.jsonl")
        nestling.train(
            folder / "calls.jsonl", tools=tools, output=folder / "model", seed=bench.seed, resume=True
        )
    gold, from_spans, from_calls = (
        list(nestling.read(bench.data / test)),
        *map(nestling.load, (of_spans, folder / "model")),
    )

    def share(calls_of: Any) -> float:
        right = in_threads(lambda tree: same_calls([_call_of(tree)], calls_of(tree.text)), gold, None)
        return sum(right) / len(gold)

    return {
        "from_spans": share(lambda text: [_call_of(from_spans.parse(text))]),
        "from_calls": share(lambda text: list(map(_as_lists, from_calls.call(text).guess))),
    }


def weather_from_calls(bench: Bench) -> Result:
    data = ROWS["weather-25-span"].data
    trees = list(nestling.read(*(bench.data / path for path in data.train)))
    return _compared(bench, "weather", trees, bench.model("weather-25-span"), data.test)


def snips_from_calls(bench: Bench) -> Result:
    trees, of_spans = few_snips(bench), bench.folder("snips-from-calls") / "of-spans"
    if not (of_spans / MANIFEST).exists():
        nestling.train(trees, output=of_spans, seed=bench.seed, resume=True)
    return _compared(bench, "snips", trees, of_spans, SNIPS.test)


def call_latency(bench: Bench) -> Result:
    """Two models of weather's 25 SPIS, one of trees and one of tools; and a model of orders."""
    of_trees, of_orders = (nestling.load(bench.model(name)) for name in ("weather-25-span", "burger"))
    if not (folder := bench.folder("weather-from-calls") / "model").exists():
        weather_from_calls(bench)
    of_tools, places = nestling.load(folder), {"LOCATION": [f"place {number}" for number in range(_LISTED)]}
    timed = {
        "parse": of_trees.parse,
        "call_of_trees": of_trees.call,
        "call": of_tools.call,
        "call_with_values": partial(of_tools.call, values=places),
    }
    taken = mean_milliseconds(timed, bench.texts("topv2/weather_eval.tsv"))
    orders = bench.texts(ROWS["burger"].data.test) * 10
    of_burger = mean_milliseconds({"parse": of_trees.parse, "call": of_orders.call}, orders)
    return {
        "ratio": taken["call"] / taken["parse"],
        "ratio_of_trees": taken["call_of_trees"] / taken["parse"],
        "ratio_of_orders": of_burger["call"] / of_burger["parse"],
        "added_by_values_ms": taken["call_with_values"] - taken["call"],
        "order_ms": of_burger["call"],
        **{f"{name}_ms": own for name, own in taken.items()},
    }
