"""What training computes in a faster way must equal the plain way."""

import pytest
import torch

from nestling.settings import Settings, override
from nestling.training.networks.dropout import Dropout
from nestling.training.networks.lstm import LstmEncoder
from nestling.training.networks.span_features import LstmFeatures

SUBWORDS = torch.tensor([[0, 3, 4, 5, 3, 1], [0, 5, 4, 1, -1, -1]])
FIRST, LAST = torch.tensor([[1, 2, 1], [1, 2, 1]]), torch.tensor([[1, 3, 4], [1, 2, 2]])


@pytest.mark.parametrize("probability", [0.1, 0.3, 0.9])
def test_dropout_drops_its_share_and_keeps_the_mean(probability):
    torch.manual_seed(0)
    ones = torch.ones(999, 501)
    dropped = Dropout(probability)(ones)
    assert float((dropped == 0).float().mean()) == pytest.approx(probability, abs=0.003)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.02)
    assert torch.equal(Dropout(probability).eval()(ones), ones)


@pytest.mark.parametrize("training", [True, False])
def test_span_features_equal_one_layer_on_their_concatenation(training):
    torch.manual_seed(0)
    sizes = {"embedding": 6, "hidden": 4, "min_count": 1}
    encoder = LstmEncoder(override(Settings(), {"lstm": sizes}), "abc", None).eval()
    features = LstmFeatures(encoder, 5, dropout=0, neighbours=True).train(training)
    got, _ = features(encoder, SUBWORDS, FIRST, LAST)

    others = (features.forwards, features.backwards, features.attended, features.length)
    layer = torch.cat(
        [
            *features.projection.weight.chunk(3),
            *features.neighbours.weight.chunk(2),
            *(part.weight for part in others),
        ],
        1,
    )
    for row, subwords in enumerate(SUBWORDS):
        embedded = encoder.embed(subwords[subwords >= 0])
        states = encoder.lstm(embedded)[0]
        for span, (first, last) in enumerate(zip(FIRST[row], LAST[row], strict=True)):
            inside = slice(first, last + 1)
            concatenated = [
                *(states[first], states[last], states[inside].mean(0), states[first - 1], states[last + 1]),
                *((states[last] - states[first - 1])[:4], (states[first] - states[last + 1])[4:]),
                features.attention(states[inside]).softmax(0)[:, 0] @ embedded[inside],
                features.lengths.weight[last - first],
            ]
            wanted = layer @ torch.cat(concatenated) + sum(features.projection.bias.chunk(3))
            assert torch.allclose(got[row, span], wanted, atol=1e-5)
