"""The span paper's encoder: lower-cased words and a biLSTM, with nothing to download."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers
from torch import Tensor, nn

from nestling.decoding.subwords import SpecialTokens, SubwordTokenizer
from nestling.settings import Settings
from nestling.training.networks.base import PADDING, Encoder, Rows, unpadded
from nestling.training.networks.dropout import Dropout
from nestling.training.networks.word_vectors import read_word_vectors

_SPECIALS = ("<BOS>", "<EOS>", "<UNK>")
_SPECIAL_TOKENS = SpecialTokens(opening=0, closing=1, unknown=2, mask=2, capacity=512)


def _words_of(tokenizer: SubwordTokenizer) -> list[str]:
    vocabulary = Tokenizer.from_str(tokenizer.tokenizer_json).get_vocab()
    return sorted(vocabulary, key=vocabulary.__getitem__)


class LstmEncoder(Encoder):
    learning_rate = head_learning_rate = 2e-3
    passes = 4.0
    drop_probabilities: Tensor

    def __init__(
        self, settings: Settings, training_words: Iterable[str], initial: SubwordTokenizer | None
    ) -> None:
        super().__init__()
        lstm, dropout = settings.lstm, settings.training.dropout
        normaliser = normalizers.Sequence([normalizers.Strip(), normalizers.Lowercase()])
        counts = Counter(map(normaliser.normalize_str, training_words))
        common = {word for word, count in counts.items() if count >= lstm.min_count}
        known = sorted(common.union(_words_of(initial)[len(_SPECIALS) :] if initial else ()))
        vocabulary = {word: index for index, word in enumerate([*_SPECIALS, *known])}
        tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=_SPECIALS[_SPECIAL_TOKENS.unknown]))
        tokenizer.normalizer = normaliser
        self.tokenizer = SubwordTokenizer(tokenizer.to_str(), _SPECIAL_TOKENS)
        self.width = 2 * lstm.hidden
        self.description = {"model_type": "lstm", "vocab_size": len(vocabulary)}

        self.embedding = nn.Embedding(len(vocabulary), lstm.embedding)
        nn.init.normal_(self.embedding.weight, std=0.3)  # about the spread of GloVe's vectors
        if lstm.vectors is not None:
            for word, vector in read_word_vectors(Path(lstm.vectors), set(known), lstm.embedding).items():
                self.embedding.weight.data[vocabulary[word]] = torch.tensor(vector)
        probabilities = [lstm.word_dropout / (lstm.word_dropout + max(1, counts[word])) for word in known]
        self.register_buffer(
            "drop_probabilities", torch.tensor([0.0] * len(_SPECIALS) + probabilities), persistent=False
        )
        self.dropout = Dropout(dropout)
        between_layers = dropout if lstm.layers > 1 else 0
        self.lstm = nn.LSTM(
            lstm.embedding,
            lstm.hidden,
            lstm.layers,
            batch_first=True,
            dropout=between_layers,
            bidirectional=True,
        )

    def rows(self, tokenizer: SubwordTokenizer) -> Rows:
        return {"encoder.embedding": _words_of(tokenizer)}

    def embed(self, subwords: Tensor) -> Tensor:
        subwords = unpadded(subwords)
        if self.training:
            subwords = subwords.masked_fill(
                self.drop_probabilities[subwords].bernoulli().bool(), _SPECIAL_TOKENS.unknown
            )
        embedded: Tensor = self.dropout(self.embedding(subwords))
        return embedded

    def forward(self, subwords: Tensor, embedded: Tensor) -> Tensor:
        if len(subwords) == 1:  # the exported graph reads one text, unpadded
            return self._states(embedded)
        # A batch has few lengths, and on a CPU a pass for each is several times faster than a packed one.
        lengths = (subwords != PADDING).sum(1)
        states = embedded.new_zeros(*subwords.shape, self.width)
        for length in lengths.unique().tolist():
            rows = lengths == length
            states[rows, :length] = self._states(embedded[rows, :length]).to(states.dtype)
        return states

    def _states(self, embedded: Tensor) -> Tensor:
        # Under autocast cuDNN's LSTM may take fp16, whose gradients underflow, though bf16 is asked for.
        with torch.autocast("cuda", enabled=False):
            states: Tensor = self.lstm(embedded)[0]
        return states
