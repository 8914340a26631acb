"""We run a pretrained encoder's layers ourselves, and must get what its own library gets."""

import pytest
import torch
import transformers

from nestling.settings import Settings
from nestling.training.networks.base import PADDING
from nestling.training.networks.pretrained import PretrainedEncoder


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "distilbert"])
def test_the_states_are_the_librarys(model_type, encoder):
    ours = PretrainedEncoder.fetch(Settings(encoder=str(encoder(model_type)))).eval()
    theirs = transformers.AutoModel.from_pretrained(encoder(model_type)).eval()
    texts = [[0, 9, 7, 12, 8, 2], [0, 11, 2]]
    states = ours(torch.tensor([text + [PADDING] * (6 - len(text)) for text in texts]))
    for text, own in zip(texts, states, strict=True):
        torch.testing.assert_close(own[: len(text)], theirs(torch.tensor([text]))[0][0])
