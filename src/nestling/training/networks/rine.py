"""The RINE family's network: it reads a partial tree, and says what to insert and where."""

import torch
from torch import Tensor, nn

from nestling.decoding.insertion import TAGS, InsertionDecoder
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING, SUBWORD_IDS, Arrays, Words, integers
from nestling.errors import SettingsError
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.training.networks.base import (
    PADDING,
    Encoder,
    Network,
    Rows,
    Tensors,
    mean_pooled,
    summed_cross_entropy,
)
from nestling.training.networks.dropout import Dropout
from nestling.training.networks.pretrained import require_pretrained
from nestling.training.networks.tagging_loss import TaggingLoss, tag_rows, tagged
from nestling.tree import Span


class RineNetwork(Network):
    passes = 0.5  # an epoch already reads each example once for every node

    def __init__(self, encoder: Encoder, pipeline: Pipeline) -> None:
        super().__init__(encoder, pipeline)
        assert isinstance(pipeline.decoder, InsertionDecoder)
        self.decoder, self.schema, settings = pipeline.decoder, pipeline.schema, pipeline.settings
        encoder = require_pretrained(encoder, settings)
        self.embed = encoder.embed
        self.heads = settings.rine.heads
        self.last_layer = encoder.take_last_layer()  # of which only the first token is read
        if max(self.heads) >= self.last_layer.heads or len(set(self.heads)) < 2:
            raise SettingsError(
                f"rine.heads must be two different heads from 0 to {self.last_layer.heads - 1}"
            )

        closing = encoder.embed(torch.tensor(encoder.tokenizer.encode("]"))).mean(0)
        markers = torch.stack(
            [torch.zeros_like(closing), closing, *map(encoder.embed_name, self.schema.labels)]
        )
        markers = markers.detach() + 0.3 * closing.detach().std() * torch.randn_like(markers)  # no two alike
        self.markers = nn.Embedding.from_pretrained(markers, freeze=False)
        self.labels = nn.Sequential(
            nn.Linear(encoder.width, encoder.width),
            nn.Tanh(),
            Dropout(settings.training.dropout),
            nn.Linear(encoder.width, len(self.schema.labels) + 1),
        )
        has_tags = settings.rine.tagging_loss and self.schema.inner
        self.tags = TaggingLoss(encoder.width, self.schema) if has_tags else None

    def scores(self, subwords: Tensor, markers: Tensor) -> Tensors:
        """labels [batch, labels + 1]; starts and ends [batch, subwords], two heads' attention scores."""
        states, scores = self._states_and_scores(subwords, markers)
        if self.tags is not None and self.decoder.top_down:  # bottom-up, a root has no tag to compete with
            scores[TAGS] = self.tags.log_probabilities(states)
        return scores

    def _states_and_scores(self, subwords: Tensor, markers: Tensor) -> tuple[Tensor, Tensors]:
        embedded = torch.where(
            markers[..., None] > 0, self.markers(markers.clamp(min=0)), self.embed(subwords)
        )
        states = self.encoder(subwords, embedded)
        first_token, attention = self.last_layer.attending(states, subwords != PADDING, first_only=True)
        starts, ends = (attention[:, head, 0] for head in self.heads)
        labels = self.labels(first_token)[:, 0]
        return states, {
            "labels": labels,
            "starts": starts,
            "ends": ends,
            SENTENCE_EMBEDDING: mean_pooled(states, subwords),
        }

    def rows(self, schema: Schema) -> Rows:
        return {
            "markers": ["text", "closing", *schema.labels],
            "labels.3": [*schema.labels, "end"],
            "tags": tag_rows(schema),
        }

    def featurise(self, words: Words, outline: Outline) -> list[Arrays]:
        root = Span(outline.root, 0, len(words))
        if self.decoder.top_down:
            order = [root, *outline.nodes]
        else:
            innermost_first = outline.nodes[::-1]  # which the sort keeps among nodes on one span
            order = [*sorted(innermost_first, key=lambda node: (node.end, -node.start)), root]
        inserted: tuple[Span, ...] = ()
        instances = []
        for step, node in enumerate([*order, None]):
            if not (node is root and self.decoder.top_down and len(self.schema.roots) == 1):
                instance = self._instance(words, inserted, node, has_place=node is not root)
                to_come = [own for own in order[step:] if own is not root]
                instances.append({**instance, "tagged": tagged(self.schema, to_come)})
            if node is not None:
                inserted = self.decoder.with_node(inserted, node)
        return instances

    def _instance(
        self, words: Words, inserted: tuple[Span, ...], node: Span | None, has_place: bool
    ) -> Arrays:
        partial = self.decoder.partial(words, inserted)
        label = self.decoder.end_of_prediction if node is None else self.schema.index[node.label]
        place = [PADDING, PADDING]
        if node is not None and (has_place or not self.decoder.top_down):
            items = [item for site in partial.sites for item in site.items]
            place[0] = next(item.start_position for item in items if item.start == node.start)
            place[1] = next(item.end_position for item in items if item.end == node.end)
        allowed = integers([mask == 0 for mask in partial.pointer_masks()]).T
        targets = {"label": integers([label]), "place": integers(place), "allowed": allowed}
        return {**partial.inputs, **targets, "first": integers(partial.first_subwords)}

    def forward(self, batch: Tensors) -> Tensor:
        states, scores = self._states_and_scores(batch[SUBWORD_IDS], batch["markers"])
        pointers = torch.stack([scores["starts"], scores["ends"]], 1)
        pointers = pointers.masked_fill(batch["allowed"].transpose(1, 2) != 1, -1e4)
        loss = summed_cross_entropy(scores["labels"], batch["label"])
        if self.tags is not None:  # of the nodes that are still to come
            loss = loss + self.tags.summed_loss(states, batch)
        return (loss + summed_cross_entropy(pointers, batch["place"])) / len(pointers)
