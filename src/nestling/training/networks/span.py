"""The span family's network: one encoder pass, and a score for every span and chain."""

import numpy as np
import torch
from torch import Tensor, nn

from nestling.decoding.chart import KEPT_SPANS, ChartDecoder, is_crf
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.span_scores import span_index
from nestling.decoding.steps import SENTENCE_EMBEDDING, SUBWORD_IDS, Arrays, Words, integers
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.training.networks.base import (
    PADDING,
    Encoder,
    Network,
    Rows,
    Tensors,
    is_exporting,
    mean_pooled,
    pick,
    summed_cross_entropy,
    unpadded,
)
from nestling.training.networks.choice_head import ChoiceHead, choice_rows
from nestling.training.networks.crf import crf_loss
from nestling.training.networks.dropout import Dropout
from nestling.training.networks.lstm import LstmEncoder
from nestling.training.networks.span_features import LstmFeatures, PooledFeatures
from nestling.training.networks.tagging_loss import TaggingLoss, tag_rows, tagged

_MOST_WORDS_FOR_CRF_LOSS = 64  # its memory grows with the cube of the length
_LABEL_WIDTH = 150
_SHARE_OF_SPAN_LOSS = 0.5  # which stays, since it makes each span's own scores probabilities


class EdgeScorer(nn.Module):
    """Scores each label as the parent of a child, from the child's span and label."""

    def __init__(self, labels: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.children_labels = nn.Embedding(labels, _LABEL_WIDTH)
        self.child = nn.Linear(_LABEL_WIDTH, hidden, bias=False)
        self.parents = nn.Sequential(nn.ReLU(), Dropout(dropout), nn.Linear(hidden, labels))

    def forward(self, spans: Tensor, children: Tensor) -> Tensor:
        scores: Tensor = self.parents(spans + self.child(self.children_labels(children)))
        return scores


class SpanNetwork(Network):
    class_weights: Tensor
    is_node: Tensor
    chain_labels: Tensor

    def __init__(self, encoder: Encoder, pipeline: Pipeline) -> None:
        super().__init__(encoder, pipeline)
        assert isinstance(pipeline.decoder, ChartDecoder)
        self.decoder, self.schema = pipeline.decoder, pipeline.schema
        span, dropout = pipeline.settings.span, pipeline.settings.training.dropout
        self.classes = {chain: index for index, chain in enumerate(self.schema.chains, 1)}
        self.hidden, self.crf_loss = span.hidden, span.crf_loss and bool(self.classes)

        # The node and edge scorers each own a part of the first layer.
        first_layer = span.hidden * (2 if span.edges else 1)
        self.features = (
            LstmFeatures(encoder, first_layer, dropout, span.neighbours)
            if isinstance(encoder, LstmEncoder)
            else PooledFeatures(encoder.width, first_layer, dropout, span.neighbours)
        )
        self.activation = nn.Sequential(nn.ReLU(), Dropout(dropout))
        self.roots = nn.Linear(span.hidden, len(self.schema.roots))
        # Tools allow chains that no example has, so there a chain scores the sum of its labels.
        self.nodes = nn.Linear(
            span.hidden, 1 + len(self.schema.labels if self.schema.tools else self.classes)
        )
        self.nodes.bias.data[1:] = -6  # nearly every span is empty
        self.tags = (
            TaggingLoss(encoder.width, self.schema) if span.tagging_loss and self.schema.inner else None
        )
        can_prune = self.tags is not None or not self.schema.inner
        if can_prune and is_crf(pipeline.settings) and not isinstance(encoder, LstmEncoder):
            self.only_exported, self.takes_batches = (KEPT_SPANS,), encoder.is_tuned
        self.choices = ChoiceHead(encoder.width, self.schema) if self.schema.choices else None
        self.edges = None
        if span.edges:
            self.edges = EdgeScorer(len(self.schema.labels), span.hidden, dropout)

        empty_weight = 0.2 if span.edges else 0.4  # the paper's
        weights = torch.tensor([empty_weight] + [1.0] * len(self.classes))
        self.register_buffer("class_weights", weights, persistent=False)
        self.register_buffer("is_node", (torch.arange(len(weights)) > 0).float(), persistent=False)
        if self.schema.tools:
            members = [
                [0, *(label in chain for label in self.schema.labels)] for chain in ((), *self.classes)
            ]
            self.register_buffer("chain_labels", torch.tensor(members).float(), persistent=False)

    def scores(
        self,
        subwords: Tensor,
        first: Tensor,
        last: Tensor,
        starts: Tensor,
        ends: Tensor,
        kept: Tensor | None = None,
    ) -> Tensors:
        """roots [batch, roots]; nodes [batch, spans, classes]; edges [batch, spans, child, parent].

        An exported graph scores only some spans. It chooses them, unless it is told which were `kept`.
        """
        spans, states, scores = self.node_scores(subwords, first, last, starts, ends, kept)
        if self.edges is not None:
            children = torch.arange(len(self.schema.labels), device=subwords.device)
            scores["edges"] = self.edges(spans[:, :, None, self.hidden :], children).log_softmax(-1)
        if self.choices is not None:
            scores["choices"] = self.choices(states)
        return dict(sorted(scores.items(), key=lambda score: score[0] in self.only_exported))

    def as_exported(self, scores: Arrays, exported: Arrays) -> Arrays:
        return scores | {"nodes": scores["nodes"][exported[KEPT_SPANS]]} if self.only_exported else scores

    def node_scores(
        self,
        subwords: Tensor,
        first: Tensor,
        last: Tensor,
        starts: Tensor,
        ends: Tensor,
        kept: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensors]:
        """The spans' vectors, the encoder's states, and the scores of roots and nodes."""
        scores, whole_text = {}, span_index(0, ends.amax(1, keepdim=True))
        if is_pruned := is_exporting() and bool(self.only_exported):
            states = self.encoder(subwords)
            if kept is None and self.tags is not None:
                kept = self.tags.likely_spans(pick(states, first), starts, ends)
            kept = whole_text if kept is None else kept
            first, last = first.gather(1, starts.gather(1, kept)), last.gather(1, ends.gather(1, kept) - 1)
            spans, scores[KEPT_SPANS] = self.features.pooled(states, first, last), kept
        else:
            first, last = first.gather(1, unpadded(starts)), last.gather(1, unpadded(ends - 1))
            spans, states = self.features(self.encoder, subwords, first, last)
        hidden = self.activation(spans[..., : self.hidden] if self.edges is not None else spans)
        weight, bias = self.nodes.weight, self.nodes.bias
        if self.schema.tools:
            nodes = nn.functional.linear(hidden, self.chain_labels @ weight, self.chain_labels @ bias)
        else:  # "no node" scores 0
            nodes = nn.functional.linear(hidden, weight * self.is_node[:, None], bias * self.is_node)
        roots = self.roots(hidden[:, -1] if is_pruned else pick(hidden, whole_text)[:, 0])
        embedding = mean_pooled(states, subwords)
        return spans, states, {"roots": roots, "nodes": nodes, SENTENCE_EMBEDDING: embedding, **scores}

    def rows(self, schema: Schema) -> Rows:
        edges: Rows = dict.fromkeys(("edges.children_labels", "edges.parents.2"), schema.labels)
        return {
            "roots": schema.roots,
            "nodes": [None, *([(label,) for label in schema.labels] if schema.tools else schema.chains)],
            "choices": choice_rows(schema),
            "tags": tag_rows(schema),
            **edges,
        }

    def featurise(self, words: Words, outline: Outline) -> list[Arrays]:
        instance = self.decoder.inputs(words)
        instance["root"] = integers([self.schema.roots.index(outline.root)])
        instance["classes"] = np.zeros_like(instance["starts"])
        for span, chain in outline.chains().items():
            instance["classes"][span_index(*span)] = self.classes[chain]
        edges: dict[int, tuple[int, int]] = {}
        for node, parent in zip(outline.nodes, outline.parent_labels(), strict=True):
            link = self.schema.index[node.label], self.schema.index[parent]
            edges.setdefault(span_index(node.start, node.end), link)  # links inside a chain have no score
        instance["edges"] = integers([(span, *link) for span, link in edges.items()]).reshape(-1, 3)
        if self.choices is not None:
            instance |= self.choices.targets(words, outline)
        return [{**instance, "tagged": tagged(self.schema, outline.nodes)}]

    def forward(self, batch: Tensors) -> Tensor:
        spans, states, scores = self.node_scores(
            batch[SUBWORD_IDS], batch["first"], batch["last"], batch["starts"], batch["ends"]
        )
        loss = summed_cross_entropy(scores["nodes"], batch["classes"], self.class_weights)
        loss = loss + summed_cross_entropy(scores["roots"], batch["root"])
        if self.crf_loss and batch["first"].shape[1] <= _MOST_WORDS_FOR_CRF_LOSS:
            loss = _SHARE_OF_SPAN_LOSS * loss + crf_loss(self.decoder.grammar, scores, batch)
        if self.tags is not None:
            loss = loss + self.tags.summed_loss(states, batch)
        if self.choices is not None:
            # An ensemble's second network scores the choices at the first one's subwords.
            aligned = pick(states, batch["places"]) if "places" in batch else states
            loss = loss + self.choices.summed_loss(aligned, batch)
        if self.edges is not None:
            where, children, parents = batch["edges"].unbind(-1)
            edges = self.edges(pick(spans, where)[..., self.hidden :], children.clamp(min=0))
            gold_edges = (parents != PADDING).sum().clamp(min=1)
            return loss / len(spans) + summed_cross_entropy(edges, parents) / gold_edges
        return loss / len(spans)
