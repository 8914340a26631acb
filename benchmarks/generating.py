"""Calls beside a small language model that writes them token by token, on llama.cpp."""

import json
import os
import shutil
import subprocess
from statistics import fmean, median

from tokenizers import Tokenizer

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import ROWS
from benchmarks.timing import NESTLING, cost_of, mean_milliseconds
from nestling.runtime.cores import usable_cpus

_MODEL, _ROW = "HuggingFaceTB/SmolLM2-135M-Instruct", "burger-synonyms"
_TURNS = 3


def generating(bench: Bench) -> Result:
    """A token takes as long whichever it is, so `llama-bench` is given only their numbers."""
    command, weights = shutil.which(os.environ.get("LLAMA_BENCH", "llama-bench")), os.environ.get("GGUF")
    if command is None or weights is None:
        raise SystemExit(f"set LLAMA_BENCH to llama.cpp's llama-bench, and GGUF to a file of {_MODEL}")
    tokenizer, data = Tokenizer.from_pretrained(_MODEL), ROWS[_ROW].data
    rows = [json.loads(line) for line in (bench.data / data.test).read_text().splitlines()]

    def tokens(value: object) -> int:
        return len(tokenizer.encode(json.dumps(value, separators=(",", ":"))).ids)

    cached = tokens(json.loads((bench.data / data.train[0]).read_text()))
    read, written = (round(fmean(tokens(row[key]) for row in rows)) for key in ("text", "calls"))
    options = f"-p 0 -n 0 -pg {read},{written} -d {cached} -t {usable_cpus()} -r 3 -o json"
    theirs, folder = [command, "-m", weights, *options.split()], bench.model(_ROW)
    parser, texts, turns = nestling.load(folder), [row["text"] for row in rows], []
    for _ in range(_TURNS):
        (timed,) = json.loads(subprocess.check_output(theirs, stderr=subprocess.DEVNULL))
        turns.append((timed["avg_ns"] / 1e6, mean_milliseconds({"call": parser.call}, texts * 5)["call"]))
    generating_ms, call_ms = map(median, zip(*turns, strict=True))
    memory = (
        cost_of(*theirs).megabytes,
        cost_of(*NESTLING, "parse", folder, texts[0], "--to", "calls").megabytes,
    )
    return {
        "ratio": generating_ms / call_ms,
        "generating_ms": generating_ms,
        "call_ms": call_ms,
        "memory_ratio": memory[0] / memory[1],
        "generating_megabytes": memory[0],
        "megabytes": memory[1],
        "tokens": {"cached": cached, "read": read, "written": written},
        "peer": timed["model_type"],
        "models": [_ROW],
    }
