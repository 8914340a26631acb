"""Rerun rows of docs/benchmarks.md, write their result files, and remake the page's tables."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.plot import redraw_plots
from benchmarks.record import ROOT, write_result
from benchmarks.rows import ROWS
from benchmarks.tables import rewrite_page
from nestling.training.environment import tuned_environment

OTHER_ROWS = {
    **dict.fromkeys(("latency", "against-baseline", "bulk", "tiny", "rine-against-seq2seq"), "speed"),
    **dict.fromkeys(("start-up", "million-lines", "demo"), "commands"),
    "training-step": "training_step",
    **dict.fromkeys(("yardstick", "yardstick-test", "baseline", "baseline-test"), "yardstick"),
    **dict.fromkeys(("yardstick-tiny", "yardstick-tiny-test"), "yardstick"),
    **dict.fromkeys(("growth", "loading"), "growth"),
    "labelling": "labelling",
    "values": "values",
    **dict.fromkeys(("weather-from-calls", "snips-from-calls", "call-latency"), "calls"),
    **dict.fromkeys(("timer-templates", "home-assistant"), "templates"),
    "rasa": "peers",
    "generating": "generating",
    **dict.fromkeys(("serving", "busy", "stalled"), "serving"),
    "long-text": "users_files",
    "luis-pizza": "users_files",
    **dict.fromkeys(("ablations-weather", "ablations-reminder", "ablations-snips"), "ablations"),
}  # by module


@tuned_environment()
def main() -> None:
    options = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    options.add_argument("rows", nargs="*", metavar="ROW", help=", ".join([*ROWS, *OTHER_ROWS]))
    options.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="the public data")
    options.add_argument(
        "--runs", type=Path, default=ROOT / "runs", help="where models and checkpoints are kept"
    )
    options.add_argument(
        "--seed", type=int, default=0, help="the page shows the mean of the seeds that were run"
    )
    options.add_argument(
        "--afresh", action="store_true", help="train anew, though a model or checkpoint is kept"
    )
    options.add_argument(
        "--dev-only", action="store_true", help="train, and leave the test file and result alone"
    )
    options.add_argument(
        "--trial", action="store_true", help="train for a few updates, and estimate the cost"
    )
    given = options.parse_args()
    if unknown := set(given.rows) - {*ROWS, *OTHER_ROWS}:
        options.error(f"no such row: {', '.join(unknown)}; --help lists them")
    if given.trial and (untrained := set(given.rows) - set(ROWS)):
        options.error(f"--trial is for rows that train a model, not {', '.join(untrained)}")
    if given.rows and not given.data.is_dir():
        options.error(f"there is no folder {given.data}; docs/benchmarks.md says what --data must hold")

    for name in given.rows:
        from benchmarks import accuracy, trials  # which take seconds to import

        bench = accuracy.Bench(given.data, given.runs, given.seed)
        if given.trial:
            write_result(f"{name}-trial", trials.trial(bench, name))
            continue
        if given.afresh:
            bench.forget(name)
        if given.dev_only and name in ROWS:
            bench.model(name)
            continue
        if name in ROWS:
            result = bench.accuracy(name)
        else:
            result = getattr(import_module(f"benchmarks.{OTHER_ROWS[name]}"), name.replace("-", "_"))(bench)
        write_result(f"{name}-seed{given.seed}" if given.seed else name, {"seed": given.seed, **result})
    rewrite_page()
    redraw_plots()


try:
    main()
except KeyboardInterrupt:
    print("A benchmark goes on by itself: run it again, with neither --resume nor --afresh", file=sys.stderr)
    sys.exit(130)
