"""The words that are one subword to an encoder, and which of them it finds alike."""

import torch
from tokenizers import Tokenizer

from nestling.decoding.steps import Subwords
from nestling.training.networks.base import Encoder


class Vocabulary:
    def __init__(self, encoder: Encoder) -> None:
        tokenizer = Tokenizer.from_str(encoder.tokenizer.tokenizer_json)
        texts = tokenizer.decode_batch([[subword] for subword in range(tokenizer.get_vocab_size())])
        words = {subword: text.strip() for subword, text in enumerate(texts) if text.strip()[:1].isalnum()}
        words = {
            subword: word for subword, word in words.items() if encoder.tokenizer.encode(word) == (subword,)
        }
        vectors = encoder.embedding.weight.detach().cpu()
        self._vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
        self._words, self._of_words = list(words.values()), self._vectors[list(words)]

    def near(self, word: Subwords, most: int) -> list[str]:
        """The nearest first."""
        likeness = self._of_words @ self._vectors[list(word)].mean(0)
        return [self._words[row] for row in likeness.topk(min(most, len(likeness))).indices.tolist()]
