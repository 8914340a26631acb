"""Fills the figures of docs/benchmarks.md in from the result files."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean

from benchmarks.caveats import had_baseline_recipe, had_earlier_rine, had_rare_penalty, has_enough_nested_rows
from benchmarks.record import RESULTS, ROOT, Result, read_result, read_seeds
from benchmarks.rows import ABLATIONS, LABELLING_ORDERS, RECIPE, ROWS
from nestling.files import replacing

PAGE = ROOT / "docs" / "benchmarks.md"

Column = Callable[[list[Result]], str]  # a cell, from a row's result for each seed


def _table(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    heading = list(heading)
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def _mean(key: str, scale: float = 100, form: str = ".2f") -> Column:
    def cell(results: list[Result]) -> str:
        figures = [result[key] for result in results if result.get(key) is not None]
        return format(scale * fmean(figures), form) if figures else ""

    return cell


def _lost(before: str, after: str) -> Column:
    return lambda results: _mean("lost")(
        [{"lost": own[before] - own[after]} for own in results if {before, after} <= own.keys()]
    )


def _if_enough_nested(key: str) -> Column:
    return lambda results: _mean(key)(list(filter(has_enough_nested_rows, results)))


def _each_seed(results: list[Result]) -> str:
    return ", ".join(f"{100 * result['exact_match']:.1f}" for result in results) * (len(results) > 1)


_COLUMNS: dict[str, Column] = {
    "Exact match": _mean("exact_match"),
    "Each seed": _each_seed,
    "Flat": _mean("flat_exact_match"),
    "Nested": _if_enough_nested("nested_exact_match"),
    "Bracket F1": _mean("bracket_f1"),
    "Precision": _mean("slot_precision"),
    "Recall": _mean("slot_recall"),
    "F1": _mean("slot_f1"),
    "Nested F1": _if_enough_nested("nested_slot_f1"),
    "Lost to 8 bits": _lost("exact_match_before_export", "exact_match"),
    "Intent F1": _mean("intent_f1"),
    "Answered at 98% precision": _mean("answered_at_98", form=".0f"),
    "Dev exact match": _mean("dev_exact_match"),
    "Updates": _mean("updates", 1, ",.0f"),
    "Minutes": _mean("training_seconds", 1 / 60, ".1f"),
    "Dev examples": _mean("dev_examples", 1, ",.0f"),
    "Calibration error": _mean("calibration_error", 1, ".3f"),
    "AUROC": _mean("scope_auroc", 1, ".3f"),
    "Out of scope caught": _mean("strays_caught", form=".1f"),
    "Real requests turned away": _mean("turned_away", form=".1f"),
    "Lost when spoken": _lost("exact_match", "spoken_exact_match"),
}
_TREES = ("Exact match", "Flat", "Nested", "Bracket F1")
_TRUST = (
    "Dev examples",
    "Calibration error",
    "AUROC",
    "Out of scope caught",
    "Real requests turned away",
    "Lost when spoken",
)
_TABLES = {  # the section of their rows, and their columns
    "defaults": ("defaults", (*_TREES, "Each seed", "Lost to 8 bits", "Minutes")),
    "sources": ("sources", (*_TREES, "Each seed", "Minutes")),
    "tiny": ("tiny", (*_TREES, "AUROC", "Out of scope caught", "Minutes")),
    "calls": (
        "calls",
        ("Exact match", "Each seed", "Answered at 98% precision", "Calibration error", "Minutes"),
    ),
    "intents": ("intents", ("Intent F1", "Exact match", "Dev exact match", "Calibration error", "Minutes")),
    "trust": ("defaults", _TRUST),
    "papers": ("papers", (*_TREES, "Each seed", "Updates", "Minutes")),
    "slots": ("slots", ("Exact match", "Precision", "Recall", "F1", "Nested F1", "Minutes")),
}


def _accuracy_table(table: str) -> str:
    section, columns = _TABLES[table]
    shown = {name: own for name, row in ROWS.items() if row.section == section and (own := read_seeds(name))}
    has_published = "Exact match" in columns and any(ROWS[name].paper for name in shown)
    rows = [
        [
            f"`{name}`"
            + " †" * had_rare_penalty(name, results)
            + " ‡" * had_baseline_recipe(name, results)
            + " §" * had_earlier_rine(results),
            *[ROWS[name].paper] * has_published,
            *(_COLUMNS[column](results) for column in columns),
        ]
        for name, results in shown.items()
    ]
    return _table(["Row", *["Published"] * has_published, *columns], rows)


def _unrun_list() -> str:
    by_data: dict[str, list[str]] = {}
    for name, row in ROWS.items():
        if row.section and not read_seeds(name):
            trial = read_result(f"{name}-trial")
            hours = f" ({trial['estimated_hours']:.0f} h)" if trial else ""
            by_data.setdefault(name.partition("-")[0], []).append(f"`{name}`{hours}")
    return "\n".join(f"- {', '.join(names)}" for names in by_data.values()) or "None."


def _validity() -> str:
    least = min(result["validity"] for name in ROWS for result in read_seeds(name))
    return f"The lowest share of valid trees in any row is {least:.1%}."


_OTHER_FIGURES = (
    (
        "latency",
        "`span`, text in to tree out, against one bare pass of the encoder's fastest 8-bit export",
        "{ratio:.2f}× ({parse_ms:.2f} ms against {bare_ms:.2f} ms)",
    ),
    (
        "latency",
        "The same, against the fastest export that the standard tools make",
        "{stock_ratio:.2f}× ({stock_ms:.2f} ms)",
    ),
    (
        "against-baseline",
        "The default model of reminder against the baseline's: its time to parse, and its size to deploy",
        "{ratio:.2f}× ({ms[default]:.2f} ms against {ms[baseline]:.2f} ms); "
        "{size_ratio:.2f}× ({megabytes[default]:.1f} MB)",
    ),
    (
        "bulk",
        "`parse_many` against the bare encoder in batches, both on all cores",
        "{ratio:.2f}× ({parse_ms:.2f} ms a text against {bare_ms:.2f} ms)",
    ),
    (
        "tiny",
        "The speed of `top-tiny` against that of `top-span`, and its size to deploy",
        "{times_default:.1f}× ({tiny_ms:.2f} ms against {default_ms:.2f} ms); {megabytes:.1f} MB",
    ),
    (
        "tiny",
        "The same against RINE on roberta-base in torch, taking the gold steps",
        "{times_rine:.0f}× ({rine_ms:.0f} ms)",
    ),
    (
        "training-step",
        "An update of the default model, against a bare forward and backward pass on as many subwords",
        "{ratio:.2f}× ({update_ms:.0f} ms against {bare_ms:.0f} ms)",
    ),
    (
        "start-up",
        "`nestling parse` of one text, against starting Python and opening the same graph",
        "{ratio:.2f}× ({seconds:.2f} s against {bare_seconds:.2f} s); {megabytes:.0f} MB",
    ),
    (
        "loading",
        "Loading a model of 4,000 labels and parsing one text, against the same with 400",
        "{ratio:.1f}× ({many_ms:.0f} ms against {few_ms:.0f} ms)",
    ),
    (
        "million-lines",
        "`nestling parse --input` on a million distinct lines, with `top-tiny`",
        "{seconds:.0f} s, {cores_busy:.1f} cores busy; at most {megabytes:.0f} MB a process, "
        "against {megabytes_for_a_tenth:.0f} MB for a tenth of them",
    ),
    (
        "serving",
        "The server's CPU time for a request, against parsing its text in-process, with 32 clients",
        "{cpu_ratio:.2f}× ({server_cpu_ms:.2f} ms against {parse_cpu_ms:.2f} ms)",
    ),
    (
        "serving",
        "The server while its model is replaced again and again",
        "{distinct_texts:,} distinct texts, {swaps} swaps, {failed} failures; "
        "{memory_early_mb:.0f} MB in the first quarter, {memory_late_mb:.0f} MB in the last",
    ),
    (
        "busy",
        "A short request beside eight clients that send texts of 256 words, against one alone",
        "{ratio:.1f}× ({beside_ms:.1f} ms against {alone_ms:.1f} ms); {slowest_ms:.0f} ms at worst",
    ),
    (
        "stalled",
        "The server under wave after wave of connections that never finish a request",
        "{waves} waves of {connections:,}; `/health` within {slowest_health_ms:.0f} ms, "
        "{failed} of {requests} parses failed; {memory_before_mb} MB before, {memory_after_first_mb} MB "
        "after the first wave, {memory_after_last_mb} MB after the last; stops in {stopping_seconds:.1f} s",
    ),
    (
        "long-text",
        "`nestling parse` on 100,000 words of GENIA in one line, with 2 GB of address space",
        "{seconds:.0f} s, {ratio:.1f}× the time of 10,000 words; entity F1 {slot_f1:.1%}",
    ),
    (
        "luis-pizza",
        "Microsoft's LUIS sample `Pizza_v7.json`, read and trained on with no flag",
        "{texts} texts, {entities:,} entities, {depth} deep",
    ),
    (
        "call-latency",
        "`call` on a model of tools, against `parse` on a model of trees; both are of weather's 25 SPIS",
        "{ratio:.2f}× ({call_ms:.2f} ms against {parse_ms:.2f} ms); {ratio_of_trees:.2f}× for `call` on the "
        "model of trees",
    ),
    (
        "call-latency",
        "The same for `burger`, on its test orders",
        "{ratio_of_orders:.2f}× ({order_ms:.2f} ms)",
    ),
    ("call-latency", "What a reused list of 10,000 `values` adds to a call", "{added_by_values_ms:.2f} ms"),
    (
        "generating",
        "SmolLM2-135M-Instruct writing the calls of a burger order on all cores, against `call` on one",
        "{ratio:.0f}× the time ({generating_ms:.0f} ms against {call_ms:.2f} ms); "
        "{memory_ratio:.1f}× the memory ({generating_megabytes:.0f} MB)",
    ),
    ("demo", "`nestling demo`, the whole command", "{seconds} s"),
    (
        "rine-against-seq2seq",
        "Sentences a second, `rine` against `seq2seq` (paper: 3.5× on roberta-base, on a GPU)",
        "{ratio:.2f}× ({rine_per_second:.1f} against {seq2seq_per_second:.1f})",
    ),
    (
        "reminder-25-seq2seq",
        "Valid trees from `seq2seq` with no constraint, on dev text (paper: 93%)",
        "{unconstrained_validity:.1%}; {unconstrained_valid_over_text:.1%} also have the text's words",
    ),
)


def _other_table() -> str:
    rows = [
        [f"`{name}`", what, figure.format(**result) if (result := read_result(name)) else "not run"]
        for name, what, figure in _OTHER_FIGURES
    ]
    return _table(["Row", "What", "Figure"], rows)


def _from_calls_table() -> str:
    found = {name: own for name in ("weather-from-calls", "snips-from-calls") if (own := read_seeds(name))}
    rows = [[f"`{name}`", _mean("from_spans")(own), _mean("from_calls")(own)] for name, own in found.items()]
    return _table(["Row", "Trained on spans", "Trained on calls"], rows)


def _timer_templates_table() -> str:
    if not (results := read_seeds("timer-templates")):
        return "Not run."

    def cells(system: str) -> list[str]:
        return [_mean(key, form=".1f")([own[system] for own in results]) for key in ("right", "wrong")]

    away = [_mean(key, form=".1f")([own["turned_away"] for own in results]) for key in ("weather", "music")]
    rows = [
        ["Nestling", *cells("nestling"), _mean("best_guess", form=".1f")(results), *away],
        ["hassil", *cells("hassil"), "", "", ""],
    ]
    heading = [
        "Answered and right",
        "Answered and wrong",
        "Best guess right",
        "Weather turned away",
        "Music turned away",
    ]
    return _table(["`timer-templates`", *heading], rows)


def _home_assistant_table() -> str:
    if not (results := read_seeds("home-assistant")):
        return "Not run."

    def cell(system: str, variant: str) -> str:
        right, wrong = (
            _mean(key, form=".1f")([own[system][variant] for own in results]) for key in ("right", "wrong")
        )
        return f"{right} ({wrong})"

    variants = {"as_written": "As written", "with_filler": "With a filler", "misspelt": "With a misspelling"}
    rows = [
        ["Nestling", *(cell("nestling", own) for own in variants), _mean("minutes", 1, ".1f")(results)],
        ["hassil", *(cell("hassil", own) for own in variants), ""],
    ]
    return _table(["`home-assistant`", *variants.values(), "Minutes"], rows)


def _labelling_table() -> str:
    if not (results := read_seeds("labelling")):
        return "Not run."
    rows = []
    for order, name in LABELLING_ORDERS.items():
        rounds = [list(seeds) for seeds in zip(*(own["orders"][order] for own in results), strict=True)]
        exact, words = _mean("exact_match", form=".1f"), _mean("words", 1, ",.0f")
        rows.append([name, *(f"{exact(seeds)} ({words(seeds)})" for seeds in rounds)])
    return _table(["`labelling`", *(f"{seeds[0]['examples']} examples" for seeds in rounds)], rows)


def _yardstick_table(suffix: str) -> str:
    results = [read_result(f"{row}{suffix}") for row in ("baseline", "yardstick")]
    if not all(results):
        return "Not run."
    before, after = ({**own["sets"], "Mean": own["mean"]} for own in results if own)
    rows = [
        [
            name,
            *(f"{100 * recipe[name][kind]:.1f}" for kind in ("clean", "typo") for recipe in (before, after)),
            " / ".join(f"{100 * own[f'{kind}_turned_away']:.1f}" for kind in ("clean", "typo")),
            f"{own['training_seconds'] / 60:.1f}",
        ]
        for name, own in after.items()
    ]
    heading = [
        "Baseline",
        "Default",
        "Baseline, typo",
        "Default, typo",
        "Turned away, clean / typo",
        "Minutes",
    ]
    return _table([f"`yardstick{suffix}`", *heading], rows)


def _yardstick_tiny_table() -> str:
    names = [f"yardstick{recipe}{suffix}" for suffix in ("", "-test") for recipe in ("", "-tiny")]
    if not all(results := [read_result(name) for name in names]):
        return "Not run."
    columns = [{**own["sets"], "Mean": own["mean"]} for own in results if own]
    rows = [
        [
            name,
            *(f"{100 * column[name]['clean']:.1f}" for column in columns),
            f"{100 * own['clean_turned_away']:.1f}",
            f"{own['training_seconds'] / 60:.1f}",
        ]
        for name, own in columns[-1].items()
    ]
    heading = ["Default, dev", "Tiny, dev", "Default, test", "Tiny, test", "Turned away by tiny", "Minutes"]
    return _table(["`yardstick-tiny` and `yardstick-tiny-test`", *heading], rows)


def _ablations_table() -> str:
    names = ("Weather", "Reminder", "SNIPS")
    columns = {name: results for name in names if (results := read_seeds(f"ablations-{name.lower()}"))}

    def cell(idea: str, results: list[Result]) -> str:
        if idea == RECIPE:
            return _mean(RECIPE, form=".1f")(results)
        return f"{100 * fmean(result[RECIPE] - result[idea] for result in results):+.1f}"

    rows = [[idea, *(cell(idea, results) for results in columns.values())] for idea in ABLATIONS]
    return _table(["Part", *columns], [*rows, ["Seeds", *(str(len(own)) for own in columns.values())]])


def _peers_table() -> str:
    names = {"default": "Nestling", "tiny": "Nestling, `--preset tiny`", "rasa": "Rasa 3.6.21 (DIET)"}
    columns = {
        "Exact match": "{exact_match:.1%}",
        "A text": "{ms:.2f} ms",
        "Start-up": "{start_up_seconds:.2f} s",
        "Memory": "{megabytes:.0f} MB",
        "Training": "{training_seconds} s",
    }
    systems = (read_result("rasa") or {}).get("systems", {})
    rows = [
        [names[name], *(cell.format(**own) for cell in columns.values())] for name, own in systems.items()
    ]
    return _table(["System", *columns], rows or [["not run"]])


def _growth_table() -> str:
    result = read_result("growth") or {}
    rows = [
        [
            f"{own['training_seconds']} s of training" if "training_seconds" in own else "`top-span`",
            *(cell.format(**own) for cell in ("{labels}", "{words}", "{ms:.1f} ms", "{megabytes:.0f} MB")),
            f"{own['exact']:.0%}" if "exact" in own else "",
        ]
        for own in (*result.get("by_words", ()), *result.get("by_labels", ()))
    ]
    return _table(["Model", "Labels", "Words", "A text", "Memory", "Best tree found"], rows or [["not run"]])


def _values_table() -> str:
    if not (result := read_result("values")):
        return "Not run."
    shares = "{right:.1%} right, {wrong:.1%} wrong, of {cases}"
    rows = [
        [f"`{name}.jsonl`, {what}", shares.format(**parts[part])]
        for name, parts in result["gold"].items()
        for part, what in (("all", "whole"), ("unread", "the unread third"))
    ]
    rows += [
        [f"TOPv2 {domain}", "{with_value:.1%} get a value, of {leaves:,}".format(**own)]
        for domain, own in result["topv2"].items()
    ]
    rows.append(["Time for a span", "{median_ms:.2f} ms median; {worst_ms:.1f} ms at worst".format(**result)])
    return _table(["What", "Figure"], rows)


def _hardware() -> str:
    results = (read_result(path.stem) for path in RESULTS.glob("*.json"))
    return "Hardware: " + "; ".join(sorted({result["hardware"] for result in results if result})) + "."


def filled(page: str) -> str:
    """The page, with what stands between each `<!-- name -->` and `<!-- end -->` made anew."""

    def fill(match: re.Match[str]) -> str:
        special = {
            "other": _other_table,
            "unrun": _unrun_list,
            "validity": _validity,
            "ablations": _ablations_table,
            "yardstick": partial(_yardstick_table, ""),
            "yardstick_tiny": _yardstick_tiny_table,
            "yardstick_test": partial(_yardstick_table, "-test"),
            "from_calls": _from_calls_table,
            "timer_templates": _timer_templates_table,
            "home_assistant": _home_assistant_table,
            "labelling": _labelling_table,
            "peers": _peers_table,
            "growth": _growth_table,
            "values": _values_table,
            "hardware": _hardware,
        }
        content = special[match[1]]() if match[1] in special else _accuracy_table(match[1])
        return f"<!-- {match[1]} -->\n{content}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->", fill, page, flags=re.DOTALL)


def rewrite_page() -> None:
    page = filled(PAGE.read_text("utf-8"))
    with replacing(PAGE) as file:
        file.write(page.encode())
