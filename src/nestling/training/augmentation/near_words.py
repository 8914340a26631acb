"""Words that the encoder takes to be near those of the templates: "reduce" for "decrease"."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from nestling.decoding.subwords import SubwordTokenizer

_MOST, _LEAST_COSINE, _SHORTEST = 12, 0.3, 3


def near_words(
    used: Iterable[str], vocabulary: Sequence[str], tokenizer: SubwordTokenizer, embeddings: Tensor
) -> dict[str, list[str]]:
    """Opposites lie near each other too, so a word may stand only for the used word that is nearest to it."""
    known = {word.lower() for word in used}
    words = sorted(word for word in known if word.isalpha() and len(word) >= _SHORTEST)
    others = [word for word in vocabulary if word not in known]
    if not words or not others:
        return {}
    table = embeddings.detach().cpu().float()

    def directions(of: Sequence[str]) -> Tensor:
        vectors = [table[list(tokenizer.encode(word))].mean(0) for word in of]
        return torch.nn.functional.normalize(torch.stack(vectors), dim=1)

    cosines, nearest = (directions(others) @ directions(words).T).max(1)
    found: dict[str, list[str]] = {}
    for index in cosines.argsort(descending=True, stable=True)[
        : int((cosines >= _LEAST_COSINE).sum())
    ].tolist():
        found.setdefault(words[nearest[index]], []).append(others[index])
    return {word: near[:_MOST] for word, near in found.items()}
