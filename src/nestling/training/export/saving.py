"""The end of training: export, choose the weights' precision on dev data, and write the model folder."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from nestling.dataset import Example
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING, Array, run
from nestling.errors import TextTooLongError, or_refusal
from nestling.runtime.folder import (
    GAZETTEER,
    SCOPE,
    SECOND_TOKENIZER,
    SPELLER,
    TOKENIZER,
    WEIGHTS,
    write_model,
)
from nestling.runtime.manifest import Manifest
from nestling.runtime.pools import in_threads
from nestling.runtime.session import Graphs
from nestling.scoring import Prediction, is_right, score
from nestling.training.calibration.assessment import Assessment, assess, inherited, measure_sharpness
from nestling.training.calibration.out_of_scope import fit_scope
from nestling.training.data.splits import Split, fingerprint
from nestling.training.export.candidates import add_marks_of_likely_nodes
from nestling.training.export.onnx_graphs import exchanges, export_graphs
from nestling.training.export.quantisation import quantise
from nestling.training.export.short_texts import add_branch_for_short_texts
from nestling.training.networks.base import Network
from nestling.training.networks.inference import parses_of, predictions_of
from nestling.training.networks.warm_start import SEEN, WarmStart

# Modules, not distributions: onnxruntime may come as onnxruntime-gpu.
_LIBRARIES = ("nestling", "torch", "transformers", "tokenizers", "onnx", "onnxruntime")
_SAMPLED_TEXTS = 10  # of all lengths, on which the export is compared with torch and measured for rounding
_RANGE_TEXTS = 64  # on which fixed scales are measured
_TOLERATED_LOSS = 0.005  # of exact match, to 8-bit weights
_TOLERATED_F1_LOSS = 0.03  # catches a ruined export where the dev rows are too few, or too long, to show it


def save_model(
    network: Network,
    pipeline: Pipeline,
    split: Split,
    assessment: Assessment | None,
    warm_start: WarmStart | None,
    record: dict[str, Any],
    scratch: Path,
    output: Path,
) -> dict[str, Any]:
    """Returns the record as it stands in the manifest.

    An `assessment` is given where the network has learnt the dev data since.
    """
    dev, sharpness = split.dev, measure_sharpness(network, pipeline, split)
    trained = predictions_of(pipeline, dev, parses_of(network, pipeline, [each.tree.text for each in dev]))
    sampled = exchanges(network.cpu().eval(), pipeline, _of_all_lengths(split.training, _SAMPLED_TEXTS))
    graphs, precision, exported = export_graphs(network, pipeline, sampled, scratch), "float32", None
    if pipeline.settings.quantise:
        (scratch / "int8").mkdir()
        small = {name: scratch / "int8" / path.name for name, path in graphs.items()}
        typical = [request for request, _ in sampled]
        if network.takes_batches:
            typical = [next(pipeline.parse(text)) for text in _of_all_lengths(split.training, _RANGE_TEXTS)]
        for name, path in graphs.items():
            quantise(path, small[name], [own for own in typical if own.graph == name], network.takes_batches)
            if network.takes_batches:
                add_branch_for_short_texts(small[name], pipeline.settings.span.hidden)
                add_marks_of_likely_nodes(small[name], len(pipeline.schema.chains))
        parses = _parses(pipeline, Graphs(small), dev)
        if not loses_accuracy(dev, trained, predictions_of(pipeline, dev, parses)):
            graphs, precision, exported = small, "int8", parses
    sessions, learnt = Graphs(graphs), [*split.training, *(dev if assessment else ())]

    def embed_texts(texts: Sequence[str]) -> Iterator[Array]:
        return in_threads(lambda text: sessions(next(pipeline.parse(text)))[SENTENCE_EMBEDDING], texts, None)

    if assessment is None:
        before_export = score(dev, trained).exact_match
        assessment, scope = assess(
            pipeline, embed_texts, split, exported or _parses(pipeline, sessions, dev), sharpness
        )
    else:
        before_export, scope = None, fit_scope(pipeline, embed_texts, learnt)
        assessment = assessment.for_sharpness(sharpness)
    if warm_start and not split.is_typical and warm_start.manifest.settings.model == pipeline.settings.model:
        assessment, record = inherited(assessment, warm_start), record | {"keeps_calibration": True}
    scope = assessment.placed(scope)

    (scratch / TOKENIZER).write_text(pipeline.tokenizer.tokenizer_json, "utf-8")
    weights = {name: weight.contiguous() for name, weight in network.state_dict().items()}
    fingerprints = torch.tensor(sorted({*map(fingerprint, learnt), *(warm_start.seen if warm_start else ())}))
    save_file({**weights, SEEN: fingerprints}, scratch / WEIGHTS)
    record = {
        **record,
        "weights": precision,
        "dev_exact_match_before_export": before_export,
        "dev_exact_match": assessment.exact_match,
        "dev_bracket_f1": assessment.bracket_f1,
        "judges_scope": scope is not None,
        "libraries": {name: str(import_module(name).__version__) for name in _LIBRARIES},
    }
    special_tokens, encoder = pipeline.tokenizer.special_tokens, network.encoder.description
    manifest = Manifest(
        pipeline.settings, pipeline.schema, special_tokens, encoder, assessment.calibration, {}, record
    )
    files = [*graphs.values(), scratch / TOKENIZER, scratch / WEIGHTS]
    for second in network.encoder.companions:
        manifest = replace(manifest, second_encoder=second.description)
        files.append(scratch / SECOND_TOKENIZER)
        files[-1].write_text(second.tokenizer.tokenizer_json, "utf-8")
    if pipeline.gazetteer:
        files.append(scratch / GAZETTEER)
        files[-1].write_text(pipeline.gazetteer.to_json(), "utf-8")
    if pipeline.speller:
        files.append(scratch / SPELLER)
        files[-1].write_text(pipeline.speller.to_text(), "utf-8")
    if scope:
        files.append(scratch / SCOPE)
        scope.save(files[-1])
    write_model(output, manifest, files)
    return record


def _of_all_lengths(examples: Sequence[Example], count: int) -> list[str]:
    by_length = sorted((example.tree.text for example in examples), key=len)
    positions = {(len(by_length) - 1) * step // (count - 1) for step in range(count)}
    return [by_length[position] for position in sorted(positions)]


def _parses(pipeline: Pipeline, graphs: Graphs, dev: Sequence[Example]) -> list[Parse | None]:
    def attempt(example: Example) -> Parse | None:
        parse = or_refusal(run, pipeline.parse(example.tree.text), graphs)
        if isinstance(parse, TextTooLongError):
            logging.getLogger("nestling").warning("%s: %s. It counts as a miss", example.place, parse)
            return None
        return parse

    return list(in_threads(attempt, dev, None))


def loses_accuracy(dev: Sequence[Example], before: Sequence[Prediction], after: Sequence[Prediction]) -> bool:
    """Rounding flips close calls both ways, so the net loss must also pass two standard deviations."""
    if score(dev, before).brackets.f1 - score(dev, after).brackets.f1 > _TOLERATED_F1_LOSS:
        return True
    changes = [
        is_right(example, old) - is_right(example, new)
        for example, old, new in zip(dev, before, after, strict=True)
    ]
    return sum(changes) > max(_TOLERATED_LOSS * len(dev), 2 * sum(map(abs, changes)) ** 0.5)
