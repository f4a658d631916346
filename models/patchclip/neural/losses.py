"""Patch-CLIP's three losses, which are summed with equal weight."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from models.patchclip.neural.layers import HIDDEN, Tokens
from models.patchclip.neural.network import Network, Patches

TEMPERATURE = 0.07


def batch_losses(
    network: Network, digests: Sequence[str], texts: Sequence[str]
) -> dict[str, Tensor]:
    patches, subjects = network.read_patches(digests), network.subjects(texts)
    scores = (patches.vectors @ network.read_subjects(subjects).T).float() / TEMPERATURE
    same = (subjects.ids[:, None] == subjects.ids[None]).all(2)  # a twin is no negative
    losses = {
        "contrast": lambda: contrast(scores, same),
        "match": lambda: match(network, patches, subjects, scores.detach(), same),
        "write": lambda: write(network, patches, subjects),
    }
    return {name: losses[name]() for name in network.recipe.losses}


def contrast(scores: Tensor, same: Tensor) -> Tensor:
    """InfoNCE, from patches to subjects and back: -log(exp(s_ii) / sum_j exp(s_ij))."""
    scores = scores.masked_fill(same.clone().fill_diagonal_(False), HIDDEN)
    own = torch.arange(len(scores), device=scores.device)
    return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


def match(
    network: Network, patches: Patches, subjects: Tokens, scores: Tensor, same: Tensor
) -> Tensor:
    """Cross-entropy. Half the patches get their own subject; the rest another, with odds e^s_ij."""
    own = torch.arange(len(scores), device=scores.device)
    hard = torch.multinomial(scores.masked_fill(same, HIDDEN).softmax(1), 1)[:, 0]
    given = torch.where(own % 2 == 0, own, hard)
    logits = network.match(patches, Tokens(subjects.ids[given], subjects.mask[given]))
    return functional.binary_cross_entropy_with_logits(logits, same[own, given].float())


def write(network: Network, patches: Patches, subjects: Tokens) -> Tensor:
    """The mean of -log p(token | the tokens before it, the patch)."""
    return network.surprise(patches, subjects).sum() / subjects.mask.sum()
