"""The time and memory of whole commands."""

import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import TOP
from benchmarks.timing import NESTLING, cost_of, distinct, median_costs
from nestling.settings import SENTENCE_ENCODER, Settings
from nestling.training.networks.pretrained import PretrainedEncoder

_OPEN_ONLY = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
onnxruntime.InferenceSession(sys.argv[1])
"""


def start_up(bench: Bench) -> Result:
    """`nestling parse` of one text, against starting Python and opening the same graph."""
    model = bench.model("top-span")
    commands = {
        "parse": (*NESTLING, "parse", model, bench.texts(TOP.test)[0]),
        "bare": (sys.executable, "-c", _OPEN_ONLY, next(model.glob("*.onnx"))),
    }
    parse, bare = median_costs(commands, turns=21).values()
    return {
        "ratio": parse.seconds / bare.seconds,
        "seconds": parse.seconds,
        "bare_seconds": bare.seconds,
        "megabytes": parse.megabytes,
        "models": ["top-span"],
    }


def million_lines(bench: Bench) -> Result:
    model, texts, costs = bench.model("top-tiny"), bench.texts(TOP.test), []
    with TemporaryDirectory() as folder:
        path = Path(folder, "lines.txt")
        for count in (100_000, 1_000_000):
            path.write_text("\n".join(islice(distinct(texts), count)), "utf-8")
            costs.append(cost_of(*NESTLING, "parse", model, "--input", path))
    tenth, whole = costs
    return {
        "seconds": whole.seconds,
        "cores_busy": whole.cpu_seconds / whole.seconds,
        "megabytes": whole.megabytes,
        "megabytes_for_a_tenth": tenth.megabytes,
        "models": ["top-tiny"],
    }


def demo(bench: Bench) -> Result:
    """With the encoder already downloaded."""
    PretrainedEncoder.fetch(Settings(encoder=SENTENCE_ENCODER))
    with TemporaryDirectory() as folder:
        seconds = cost_of(*NESTLING, "demo", "-o", Path(folder, "model")).seconds
    return {"seconds": round(seconds), "seed": Settings.seed}
