"""What users bring besides sentences: a whole document, and a deeply nested LUIS export."""

import resource
import subprocess
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import GENIA, PIZZA
from benchmarks.timing import NESTLING
from nestling.dataset import Example, Place
from nestling.runtime.folder import read_manifest
from nestling.scoring import score
from nestling.tree import NO_INTENT, Span, Tree, assemble

_MEMORY_CAP = 2 * 2**30  # of address space


def document(sentences: nestling.Dataset, words: int) -> Tree:
    """Sentences joined, with their entities, and repeated where they are too few."""
    parts, spans, length = [], [], 0
    for tree in cycle(sentences):
        if words <= 0:
            break
        parts.append(tree.text)
        spans += [
            Span(node.full_label, length + node.start, length + node.end) for node in list(tree.walk())[1:]
        ]
        length, words = length + len(tree.text) + 1, words - len(tree.text.split())
    return assemble(" ".join(parts), NO_INTENT, spans)


def long_text(bench: Bench) -> Result:
    """The command, under a cap on memory, on one line of 10,000 words and one of 100,000."""
    model, test = bench.model("genia-span"), nestling.read(bench.data / GENIA.test)

    def parse(text: str) -> tuple[float, bytes]:
        started = time.monotonic()
        output = subprocess.check_output(
            [*NESTLING, "parse", model, "--to", "json"],
            input=text.encode(),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP)),
        )
        return time.monotonic() - started, output

    short, long = document(test, 10_000), document(test, 100_000)
    (start_up, _), (short_seconds, _), (long_seconds, output) = map(parse, ("cells", short.text, long.text))
    with TemporaryDirectory() as folder:
        Path(folder, "tree.jsonl").write_bytes(output)
        found = nestling.read(folder)
    return {
        "ratio": (long_seconds - start_up) / (short_seconds - start_up),
        "seconds": long_seconds,
        "slot_f1": score([Example(long, Place("document"))], found).slots.f1,
        "models": ["genia-span"],
    }


def luis_pizza(bench: Bench) -> Result:
    trees = list(nestling.read(bench.data / PIZZA.test))
    record = read_manifest(bench.model("luis-pizza-span")).training
    return {
        "texts": len(trees),
        "entities": sum(node.kind == "slot" for tree in trees for node in tree.walk()),
        "depth": max(tree.depth for tree in trees) - 1,
        **{key: record[key] for key in ("dev_examples", "dev_exact_match", "dev_bracket_f1")},
    }
