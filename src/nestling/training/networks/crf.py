"""The tree CRF loss: the gold tree against all that CKY chooses from, summed by the inside algorithm."""

import torch
from torch import Tensor

from nestling.decoding.grammar import Grammar
from nestling.decoding.span_scores import span_index
from nestling.training.networks.base import Tensors

_IMPOSSIBLE = -60.0  # minus infinity would give no gradient but NaN


def crf_loss(grammar: Grammar, scores: Tensors, batch: Tensors) -> Tensor:
    """The summed negative log-likelihood. In it, spans that cross, or that need each other, compete."""
    roots, nodes = scores["roots"].float(), scores["nodes"].float()
    gold = (
        roots.gather(1, batch["root"]).sum() + nodes.gather(2, batch["classes"].clamp(min=0)[..., None]).sum()
    )
    with torch.autocast(nodes.device.type, enabled=False):
        return log_partition(grammar, roots, nodes, batch["ends"].amax(1)).sum() - gold


def log_partition(grammar: Grammar, roots: Tensor, nodes: Tensor, lengths: Tensor) -> Tensor:
    """The log of the summed weight of every tree, [batch]. `nodes` is [batch, spans, classes].

    A stretch of words is its first item, a node or a bare word, and then the rest: so each tree counts once.
    """
    fit = torch.as_tensor(grammar.fit[:, 1:].T, device=nodes.device).clamp(min=_IMPOSSIBLE).exp()
    below_chain, below_root = grammar.inside[1:], grammar.below_root
    longest = int(lengths.max())
    starts = [torch.arange(longest - width) for width in range(longest)]
    by_width = torch.cat([span_index(own, own + width) for width, own in enumerate(starts, 1)])

    # Both are [batch, start, width, context]. `rests` lines up with `firsts`: by its end, and widest first.
    firsts = rests = nodes.new_zeros(len(nodes), longest + 1, 0, len(grammar.fit))
    whole_texts = []
    for width, scores in enumerate(nodes[:, by_width, 1:].split(list(map(len, starts)), 1), 1):
        firsts, rests = firsts[:, :-1], rests[:, 1:]
        bare = (
            (firsts + rests).logsumexp(2) if width > 1 else firsts.sum(2)
        )  # with no node on the span itself
        chains = scores + bare[..., below_chain]
        peak = chains.detach().amax(-1, keepdim=True)
        node = ((chains - peak).exp() @ fit).log() + peak
        either = torch.logaddexp(bare, node)
        firsts = torch.cat([firsts, (node if width > 1 else either)[:, :, None]], 2)
        rests = torch.cat([either[:, :, None], rests], 2)
        whole_texts.append(either[:, 0, below_root])
    return (roots + torch.stack(whole_texts, 1)[torch.arange(len(nodes)), lengths - 1]).logsumexp(-1)
