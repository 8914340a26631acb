"""Every trained row: its data and settings."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Data:
    """Paths inside the data folder."""

    train: tuple[str, ...]
    dev: tuple[str, ...]  # with none, training holds some out
    test: str  # it may be a pattern
    domain: str | None = None  # of TOPv2, whose other domains are out of its scope
    has_intents: bool = True


@dataclass(frozen=True)
class Row:
    section: str  # of docs/benchmarks.md; empty for a model that only other rows, or the plot, use
    data: Data
    config: dict[str, Any] = field(default_factory=dict)
    preset: str | None = None
    paper: str = ""  # the published figures
    against_float: bool = False  # also score the network as it was before export, for seed 0
    same_updates_as: str | None = None
    init: str | None = None  # these two name other rows
    teacher: str | None = None
    unlabelled: str | None = None  # a data file, of which only the texts are read
    stand_in: Data | None = None  # for a trial, where the data needs a licence


def _few(domain: str, spis: int, dev: str | None = None) -> Data:
    train = f"topv2/low_resource_splits/{domain}_train_{spis}spis.tsv"
    return Data((train,), (f"topv2/{dev}.tsv",) if dev else (), f"topv2/{domain}_test.tsv", domain)


def _many(domain: str) -> Data:
    return _few(domain, 500, f"{domain}_eval")


# With the dev files that RINE's paper uses.
WEATHER, REMINDER = (
    _few(name, 25, f"low_resource_splits/{name}_valid_25spis") for name in ("weather", "reminder")
)
_OTHERS = ("alarm", "event", "messaging", "music", "navigation", "timer")
SIX_DOMAINS = Data(tuple(f"topv2/{name}_train.tsv" for name in _OTHERS), (), "topv2/alarm_eval.tsv")
TOP = Data(("top/train.tsv",), ("top/eval.tsv",), "top/test.tsv")
SNIPS = Data(("snips/train",), ("snips/dev",), "snips/test")
GERMEVAL = Data(
    ("germeval2014/germ.train.iob2",),
    ("germeval2014/germ.dev.iob2",),
    "germeval2014/germ.test.iob2",
    has_intents=False,
)
GENIA = Data(("genia/dev.jsonlines",), (), "genia/test.jsonlines", has_intents=False)
ACE = Data(("ace2005/mrc-ner.train",), ("ace2005/mrc-ner.dev",), "ace2005/mrc-ner.test", has_intents=False)
# About as many sentences as ACE2005 has.
LIKE_ACE = Data(GENIA.train * 4, GENIA.train, GENIA.test, has_intents=False)
PIZZA = Data(("formats/luis/Pizza_v7.json",), (), "formats/luis/Pizza_v7.json")
BANKING = Data(tuple(f"nlupp/banking/fold{fold}.json" for fold in range(10)), (), "nlupp/banking/fold1?.json")
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SUPPORTED = {"leave_out": ["UNSUPPORTED*"]}
# A third of the paper's epochs, made up for by a higher learning rate that falls to zero.
SHORT_LSTM = SUPPORTED | {
    "training": {
        "epochs": 10,
        "learning_rate": 2e-3,
        "head_learning_rate": 2e-3,
        "schedule": "linear",
        "warmup": 200,
    }
}


def _domain_rows(domain: str, at_25: str, at_500: str) -> dict[str, Row]:
    few = _few(domain, 25)
    return {
        f"{domain}-25-span": Row("defaults", few, paper=at_25, against_float=True),
        **{f"{domain}-{spis}-span": Row("", _few(domain, spis)) for spis in (10, 100)},
        f"{domain}-500-span": Row("defaults", _many(domain), paper=at_500),
        f"{domain}-500-rine": Row("defaults", _many(domain), {"model": "rine"}, paper=at_500),
        f"{domain}-25-accurate": Row("sources", few, preset="accurate", paper=at_25),
        f"{domain}-25-tiny": Row("tiny", few, preset="tiny"),
        f"{domain}-25-init": Row("sources", few, init="six-domains"),
        f"{domain}-25-taught": Row(
            "sources", few, teacher=f"{domain}-25-accurate", unlabelled=f"topv2/{domain}_train.tsv"
        ),
    }


def _order_rows(menu: str) -> dict[str, Row]:
    files, test = (f"orders/{menu}/tools.json", f"orders/{menu}/train.jsonl"), f"orders/{menu}/test.jsonl"
    return {
        f"{menu}-synonyms": Row("calls", Data((*files, f"orders/{menu}/synonyms.json"), (), test)),
        menu: Row("calls", Data(files, (), test)),
    }


def _costly_rows() -> dict[str, Row]:
    """The rest of the papers' tables."""
    published = {
        ("top", TOP): {
            "rine-base": "87.14 ± 0.06",
            "rine-large": "87.57 ± 0.03",
            "seq2seq-base": "85.73 ± 0.21",
            "seq2seq-large": "86.67 ± 0.21",
            "span-bert": "",
        },
        ("weather-25", WEATHER): {"rine-base": "74.53 ± 0.86", "rine-large": "77.03 ± 0.16"},
        ("reminder-25", REMINDER): {"rine-base": "68.71 ± 0.46", "rine-large": "71.10 ± 0.63"},
        ("weather-500", _many("weather")): {
            "rine-base": "87.80 ± 0.04",
            "rine-large": "87.50 ± 0.28",
            "seq2seq-base": "85.41 ± 0.04",
        },
        ("reminder-500", _many("reminder")): {
            "rine-base": "80.30 ± 0.04",
            "rine-large": "81.31 ± 0.22",
            "seq2seq-base": "78.46 ± 0.3",
        },
        ("ace", ACE): {"rine-base": "F1 85.57 ± 0.1", "rine-large": "F1 86.44 ± 0.04"},
    }
    rows = {
        f"{name}-{preset}": Row(
            "slots" if data is ACE else "papers",
            data,
            SUPPORTED if data is TOP else {},
            preset,
            paper,
            against_float=preset == "rine-base",
            same_updates_as=f"{name}-{preset.replace('seq2seq', 'rine')}" if "seq2seq" in preset else None,
            stand_in=LIKE_ACE if data is ACE else None,
        )
        for (name, data), papers in published.items()
        for preset, paper in papers.items()
    }
    bottom_up = SUPPORTED | {"rine": {"order": "bottom-up"}}
    for preset, paper in (("rine-base", "87.01 on dev"), ("rine-large", "87.70 on dev")):
        rows[f"top-{preset}-bottom-up"] = Row("papers", TOP, bottom_up, preset, paper)
    return rows


ROWS = {
    **_domain_rows("weather", "74.53", "87.80"),
    **_domain_rows("reminder", "68.71", "80.30"),
    "six-domains": Row("", SIX_DOMAINS, {"training": {"epochs": 1}}),
    "top-span": Row("defaults", TOP, SUPPORTED, paper="87.14", against_float=True),
    "top-tiny": Row("tiny", TOP, SUPPORTED, "tiny", teacher="top-span"),
    "top-brief": Row("", TOP, SUPPORTED | {"training": {"updates": 300}}),  # for the server's load test
    "weather-25-rine": Row("defaults", WEATHER, {"model": "rine"}, paper="74.53", against_float=True),
    "reminder-25-rine": Row("defaults", REMINDER, {"model": "rine"}, paper="68.71"),
    "top-rine": Row("defaults", TOP, SUPPORTED | {"model": "rine"}, paper="87.14"),
    "top-span-lstm": Row("papers", TOP, SHORT_LSTM, "span-lstm", "80.8, F1 93.35"),
    "top-span-lstm-edges": Row(
        "papers", TOP, SHORT_LSTM | {"span": {"edges": True}}, "span-lstm", "81.8, F1 93.63"
    ),
    "weather-25-rine-bottom-up": Row("papers", WEATHER, {"model": "rine", "rine": {"order": "bottom-up"}}),
    "reminder-25-seq2seq": Row("papers", REMINDER, {"model": "seq2seq"}, same_updates_as="reminder-25-rine"),
    "snips-span": Row("slots", SNIPS, paper="91.0, F1 96.1"),
    "germeval-span": Row("slots", GERMEVAL, {"encoder": MULTILINGUAL, "training": {"epochs": 2}}),
    "luis-pizza-span": Row("", PIZZA),
    "genia-span": Row("slots", GENIA),
    "genia-rine": Row("slots", GENIA, {"model": "rine", "training": {"epochs": 4}}),
    **_order_rows("burger"),
    **_order_rows("sub"),
    "nlupp-banking": Row("intents", BANKING),
    **_costly_rows(),
}

BASELINE = {  # the first release's recipe
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "correct_spelling": False,
    "training": {"average_weights": False},
    "span": {"sibling_penalty": 0},
}

RECIPE = "The whole recipe"
ABLATIONS: dict[str, dict[str, Any]] = {  # and the settings that turn each off
    RECIPE: {},
    "A last stage on the held-out examples": {"training": {"learn_held_out": False}},
    "Slot replacement": {"augmentation": {"slot_replacement": 0}},
    "Word masking and spoken form": {"augmentation": {"word_masking": 0, "spoken_form": 0}},
    "A span's neighbouring subwords": {"span": {"neighbours": False}},
    "The CRF loss": {"span": {"crf_loss": False}},
    "The tagging loss": {"span": {"tagging_loss": False}},
    "Layer-wise learning rate decay": {"training": {"layerwise_decay": 1, "learning_rate": 2e-4}},
}

LABELLING_ORDERS = {"random": "Random", "page": "Least sure first"}
