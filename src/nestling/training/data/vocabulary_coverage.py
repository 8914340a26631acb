"""Whether an encoder's vocabulary covers the user's language."""

import logging
from collections.abc import Iterable
from itertools import islice

from nestling.decoding.subwords import SubwordTokenizer
from nestling.settings import LSTM, SENTENCE_ENCODER, SPAN_ENCODER, Settings

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_WORDS_READ = 50_000
_MOST_UNKNOWN = 0.05
# The default encoder needs 1.1 subwords for a word of everyday English, 1.3 in biology and 2.2 in German.
_MOST_SUBWORDS_A_WORD = 1.7


def warn_of_poor_coverage(words: Iterable[str], tokenizer: SubwordTokenizer, settings: Settings) -> None:
    cuts = [tokenizer.encode(word) for word in islice(words, _WORDS_READ) if word[0].isalpha()]
    if not cuts or settings.encoder in (LSTM, MULTILINGUAL):
        return
    unknown = sum(tokenizer.special_tokens.unknown in cut for cut in cuts) / len(cuts)
    subwords_a_word = sum(map(len, cuts)) / len(cuts)
    if unknown > _MOST_UNKNOWN:
        symptom = f"{unknown:.0%} of the words are unknown to it"
    elif subwords_a_word > _MOST_SUBWORDS_A_WORD and settings.encoder in (SPAN_ENCODER, SENTENCE_ENCODER):
        symptom = f"it knows English, and breaks these words into {subwords_a_word:.1f} subwords each"
    else:
        return
    message = "the encoder cannot read this text well: %s. Try --encoder %s"
    logging.getLogger("nestling").warning(message, symptom, MULTILINGUAL)
