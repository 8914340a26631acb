"""Parsing with a network still in torch, many texts in step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch

from nestling.calls.answers import Answer
from nestling.dataset import Example
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING, Array, Arrays, Request
from nestling.errors import TextTooLongError
from nestling.runtime.evaluation import as_far_as_given
from nestling.training.networks.base import Network
from nestling.training.networks.padding import padded
from nestling.tree import Tree
from nestling.values.filling import Values

_CHARACTERS_A_BATCH = 2000


@torch.no_grad()
def answer(network: Network, requests: Sequence[Request]) -> list[Arrays]:
    """The scores for requests to one graph."""
    batch = padded([request.inputs for request in requests], next(network.parameters()).device)
    scores = getattr(network, requests[0].graph)(*batch.values())
    arrays = {name: tensor.float().cpu().numpy() for name, tensor in scores.items()}
    return [{name: array[row] for name, array in arrays.items()} for row in range(len(requests))]


def embed_texts(network: Network, pipeline: Pipeline, texts: Sequence[str]) -> Iterator[Array]:
    """In no particular order."""
    for group in _like_length_groups(texts):
        requests = [next(pipeline.parse(texts[index])) for index in group]
        yield from (scores[SENTENCE_EMBEDDING] for scores in answer(network, requests))


def parse_all(network: Network, pipeline: Pipeline, texts: Sequence[str]) -> list[Tree | None]:
    return trees_of(parses_of(network, pipeline, texts))


def trees_of(parses: Sequence[Parse | None]) -> list[Tree | None]:
    return [parse.tree if parse else None for parse in parses]


def predictions_of(
    pipeline: Pipeline, examples: Sequence[Example], parses: Sequence[Parse | None]
) -> list[Tree | Answer | None]:
    """What is scored: the calls, where an example gives calls, and otherwise the tree."""
    values = Values(pipeline, {})

    def prediction(example: Example, tree: Tree | None) -> Tree | Answer | None:
        if tree is None or example.calls is None:
            return tree and as_far_as_given(tree, example, pipeline.schema)
        return values.answer(values.fill(tree, values.reference_time(example.now, None)))

    return list(map(prediction, examples, trees_of(parses)))


def parses_of(network: Network, pipeline: Pipeline, texts: Sequence[str]) -> list[Parse | None]:
    """None stands for a text that is too long."""
    network.eval()
    parses: list[Parse | None] = [None] * len(texts)
    for group in _like_length_groups(texts):
        steps = {index: pipeline.parse(texts[index]) for index in group}
        replies: dict[int, Arrays | None] = dict.fromkeys(group)
        while replies:
            waiting: dict[str, dict[int, Request]] = defaultdict(dict)
            for index, reply in replies.items():
                try:
                    request = next(steps[index]) if reply is None else steps[index].send(reply)
                    waiting[request.graph][index] = request
                except StopIteration as finished:
                    parses[index] = finished.value
                except TextTooLongError:
                    pass
            replies = {}
            for requests in waiting.values():
                replies.update(zip(requests, answer(network, list(requests.values())), strict=True))
    return parses


def _like_length_groups(texts: Sequence[str]) -> Iterator[list[int]]:
    group: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        group.append(index)
        if len(group) * len(texts[index]) >= _CHARACTERS_A_BATCH:
            yield group
            group = []
    if group:
        yield group
