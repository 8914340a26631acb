"""Train a row, and score its exported model on raw test text."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nestling
from benchmarks.record import Result, commit, read_result, stopwatch
from benchmarks.robustness import scope_figures, spoken_exact_match
from benchmarks.rows import ROWS
from benchmarks.validity import unconstrained_validity
from nestling.dataset import without_labels
from nestling.runtime.folder import MANIFEST, read_manifest, read_speller
from nestling.scoring import Scores, score
from nestling.settings import to_stored
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.networks.building import build
from nestling.training.networks.inference import parse_all
from nestling.training.networks.warm_start import WarmStart

_CHECKS = 4  # in a row that takes its length from another, and so has many short epochs


@dataclass(frozen=True)
class Bench:
    data: Path
    runs: Path
    seed: int

    def folder(self, name: str) -> Path:
        return self.runs / f"{name}-seed{self.seed}"

    def model(self, name: str) -> Path:
        """The row's model, which is trained, or trained on, unless it is there."""
        row, folder = ROWS[name], self.folder(name)
        if not (folder / "model" / MANIFEST).exists():
            init, teacher = (other and self.model(other) for other in (row.init, row.teacher))
            config = self._config(name)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "commit").write_text(commit())
            with stopwatch(folder / "seconds"):
                nestling.train(
                    [self.data / path for path in row.data.train],
                    output=folder / "model",
                    dev=[self.data / path for path in row.data.dev] or None,
                    preset=row.preset,
                    config=config,
                    seed=self.seed,
                    init=init,
                    teacher=teacher,
                    unlabelled=row.unlabelled and self.texts(row.unlabelled),
                    resume=True,
                )
        return folder / "model"

    def texts(self, *paths: str) -> list[str]:
        return [tree.text for tree in nestling.read(*(self.data / path for path in paths))]

    def _config(self, name: str) -> dict[str, Any]:
        row = ROWS[name]
        if row.same_updates_as is None:
            return row.config
        if recorded := read_result(row.same_updates_as):  # which spares hours of training that row again
            updates = recorded["updates"]
        else:
            updates = read_manifest(self.model(row.same_updates_as)).training["updates_run"]
        length = {"updates": updates, "patience": updates, "check_every": math.ceil(updates / _CHECKS)}
        return {**row.config, "training": row.config.get("training", {}) | length}

    def forget(self, name: str) -> None:
        shutil.rmtree(self.folder(name), ignore_errors=True)

    def accuracy(self, name: str) -> Result:
        row, model = ROWS[name], self.model(name)
        manifest, parser = read_manifest(model), nestling.load(model)
        test = nestling.read(*sorted(self.data.glob(row.data.test)))
        figures = _figures(nestling.evaluate(parser, test))
        if row.data.domain and row.section in ("defaults", "tiny") and manifest.settings.model == "span":
            figures["spoken_exact_match"] = spoken_exact_match(parser, test)
            figures |= scope_figures(model, test, row.data.domain, self.data)
        if row.against_float and not self.seed:
            figures["exact_match_before_export"] = _scores_in_torch(model, test).exact_match
        if manifest.settings.model == "seq2seq":
            figures |= unconstrained_validity(model, self.texts(*row.data.dev))
        record = manifest.training
        return {
            **figures,
            "dev_exact_match": record["dev_exact_match"],
            "examples": record["examples"],
            "dev_examples": record["dev_examples"],
            "weights": record["weights"],
            "updates": record["updates_run"],
            "training_seconds": int((self.folder(name) / "seconds").read_text()),
            "seed": self.seed,
            "commit": (self.folder(name) / "commit").read_text(),
            "plan": record["plan"],
            "settings": to_stored(manifest.settings),
        }


def _figures(scores: Scores) -> Result:
    return {
        "rows": scores.count,
        "exact_match": scores.exact_match,
        "bracket_f1": scores.brackets.f1,
        "flat_exact_match": scores.flat.fraction,
        "nested_exact_match": scores.nested.fraction,
        "slot_precision": scores.slots.precision,
        "slot_recall": scores.slots.recall,
        "slot_f1": scores.slots.f1,
        "nested_slot_f1": scores.nested_slots.f1 if scores.nested_slots.gold else None,
        "calibration_error": scores.calibration_error,
        "turned_away": scores.out_of_scope / scores.count,
        "validity": scores.validity,
        "intent_f1": scores.intent_scores.f1,
        "answered_at_98": found[1].total / scores.count if (found := scores.answered_at(0.98)) else 0.0,
    }


def _scores_in_torch(model: Path, test: nestling.Dataset) -> Scores:
    warm_start = WarmStart.open(model)
    manifest = warm_start.manifest
    network, pipeline = build(manifest.settings, manifest.schema, (), warm_start)
    pipeline.speller = read_speller(model, manifest)
    kept = without_labels(test, manifest.settings.leave_out)
    network.to(ProcessGroup().device)
    return score(kept, parse_all(network, pipeline, [example.tree.text for example in kept]))
