"""An encoder, and a family's network on top of it, untrained but for what a warm start gives."""

from collections.abc import Iterable
from dataclasses import replace

import torch

from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.pipeline import Pipeline
from nestling.schema import Schema
from nestling.settings import LSTM, Settings
from nestling.training.networks import NETWORKS
from nestling.training.networks.base import Encoder, Network
from nestling.training.networks.ensemble import SpanEnsemble
from nestling.training.networks.lstm import LstmEncoder
from nestling.training.networks.pretrained import PretrainedEncoder
from nestling.training.networks.span import SpanNetwork
from nestling.training.networks.student import SpanStudent
from nestling.training.networks.warm_start import WarmStart


def build_encoder(settings: Settings, words: Iterable[str], warm_start: WarmStart | None) -> Encoder:
    """Also seeds torch, for the weights of the network that is built next."""
    torch.manual_seed(settings.seed)
    encoder: Encoder
    if settings.encoder == LSTM:
        encoder = LstmEncoder(settings, words, warm_start.tokenizer if warm_start else None)
    elif warm_start is None:
        encoder = PretrainedEncoder.fetch(settings)
    else:
        encoder = PretrainedEncoder.blank(settings, warm_start.manifest.encoder, warm_start.tokenizer)
    if warm_start is not None:
        warm_start.initialise_encoder(encoder)
    second = _second_encoder(settings, warm_start) if settings.is_ensemble else None
    encoder.companions = (second,) if second else ()
    encoder.tokenizer = encoder.tokenizer.with_second(second.tokenizer if second else None)
    return encoder


def _second_encoder(settings: Settings, warm_start: WarmStart | None) -> Encoder:
    """An earlier ensemble's gets its weights with the head."""
    own = replace(settings, encoder=settings.span.second_encoder)
    if warm_start and warm_start.manifest.second_encoder and warm_start.tokenizer.second:
        return PretrainedEncoder.blank(own, warm_start.manifest.second_encoder, warm_start.tokenizer.second)
    return PretrainedEncoder.fetch(own)


def build_network(
    encoder: Encoder, pipeline: Pipeline, warm_start: WarmStart | None, imitated: SpanNetwork | None = None
) -> Network:
    family = SpanEnsemble if encoder.companions else NETWORKS[pipeline.settings.model]
    network = SpanStudent(encoder, pipeline, imitated) if imitated else family(encoder, pipeline)
    if warm_start is not None and warm_start.manifest.settings.model == pipeline.settings.model:
        warm_start.initialise_head(network, pipeline.schema)
    return network


def build(
    settings: Settings, schema: Schema, words: Iterable[str] = (), warm_start: WarmStart | None = None
) -> tuple[Network, Pipeline]:
    """Both at once, where the schema is known."""
    encoder = build_encoder(settings, words, warm_start)
    pipeline = Pipeline(schema, settings, encoder.tokenizer, Gazetteer())
    return build_network(encoder, pipeline, warm_start), pipeline
