"""Parsing with a network still in torch, many texts in step."""

from collections.abc import Iterator, Mapping, Sequence

import torch

from nestling.calls.answers import Answer
from nestling.dataset import Example
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.decoding.steps import SENTENCE_EMBEDDING, Array, Arrays, Request, run_together
from nestling.errors import TextTooLongError
from nestling.runtime.evaluation import as_far_as_given
from nestling.training.networks.base import Network
from nestling.training.networks.padding import padded
from nestling.tree import Tree
from nestling.values.filling import Values

_CHARACTERS_A_BATCH, _CHARACTERS_ON_A_GPU = 2000, 16_000


@torch.no_grad()
def answer(network: Network, requests: Sequence[Request]) -> list[Arrays]:
    """The scores for requests to one graph."""
    batch = padded([request.inputs for request in requests], next(network.parameters()).device)
    scores = getattr(network, requests[0].graph)(*batch.values())
    arrays = {name: tensor.float().cpu().numpy() for name, tensor in scores.items()}
    return [{name: array[row] for name, array in arrays.items()} for row in range(len(requests))]


def embed_texts(network: Network, pipeline: Pipeline, texts: Sequence[str]) -> Iterator[Array]:
    """In no particular order."""
    for group in _like_length_groups(network, texts):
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

    def answer_all(requests: Mapping[int, Request]) -> Iterator[tuple[int, Arrays]]:
        for graph in dict.fromkeys(request.graph for request in requests.values()):
            own = {number: request for number, request in requests.items() if request.graph == graph}
            yield from zip(own, answer(network, list(own.values())), strict=True)

    parses: list[Parse | None] = [None] * len(texts)
    for group in _like_length_groups(network, texts):
        steps = [pipeline.parse(texts[index]) for index in group]
        for index, parse in zip(group, run_together(steps, answer_all), strict=True):
            parses[index] = None if isinstance(parse, TextTooLongError) else parse
    return parses


def _like_length_groups(network: Network, texts: Sequence[str]) -> Iterator[list[int]]:
    most = _CHARACTERS_A_BATCH if next(network.parameters()).is_cpu else _CHARACTERS_ON_A_GPU
    group: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        group.append(index)
        if len(group) * len(texts[index]) >= most:
            yield group
            group = []
    if group:
        yield group
