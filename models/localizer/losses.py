"""The localizer's two losses. They take scores and vectors, and know no network."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

TEMPERATURE = 0.1
CONTRASTED = 256  # nodes in a batch; the loss is quadratic in them


def ranking_loss(scores: Tensor, fixed: Tensor) -> Tensor:
    """Softmax cross-entropy over files, for each report: -mean_{f ∈ fix} log softmax(scores)_f."""
    surprise = -scores.log_softmax(1).masked_fill(~fixed, 0)
    return surprise.sum(1) / fixed.sum(1)


def contrastive_loss(own: Tensor, anchors: Tensor) -> Tensor:
    """InfoNCE: -mean_i log softmax_j(cos(own_i, anchors_j) / τ)_i."""
    some = torch.randperm(len(own))[:CONTRASTED]
    cosines = normalize(own[some]) @ normalize(anchors[some]).T
    return cross_entropy(cosines / TEMPERATURE, torch.arange(len(some)))
