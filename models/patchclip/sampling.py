"""Drafts of a subject line from the decoder."""

from typing import NamedTuple

import torch

from models.patchclip.layers import Memory, Tokens
from models.patchclip.network import Network, Patches

DRAFTS = 24
TEMPERATURE = 0.7
TOP_TOKENS = 12


class Draft(NamedTuple):
    text: str
    fluency: float  # the mean log-probability of its tokens


def sample(network: Network, patch: Patches, count: int = DRAFTS) -> list[Draft]:
    """The greedy draft and random ones, the same on every run. Those that never end are dropped."""
    dice = torch.Generator(network.device).manual_seed(0)
    heat = torch.full((count, 1), TEMPERATURE, device=network.device)
    heat[0] = 0
    ids = torch.full((count, 1), network.start, device=network.device)
    totals = torch.zeros(count, device=network.device)
    past: list[Memory] = []
    drafts = []
    for length in range(1, network.recipe.subject_tokens + 1):
        last = ids[:, -1:]
        logits, past = network.next_logits(patch, Tokens(last, last >= 0), past)
        chances, choices = logits.log_softmax(1).topk(TOP_TOKENS)
        noise = -torch.empty_like(chances).exponential_(generator=dice).log()  # Gumbel
        picked = (chances + heat * noise).argmax(1, keepdim=True)
        ids = torch.cat([ids, choices.gather(1, picked)], 1)
        totals += chances.gather(1, picked)[:, 0]
        ended = ids[:, -1] == network.end
        for row, total in zip(ids[ended].tolist(), totals[ended].tolist(), strict=True):
            drafts.append(Draft(network.codec.decode(row[1:-1]), total / length))
        if (~ended).sum() <= count // 8:  # the stragglers ramble
            break
        if ended.any():
            ids, totals, heat = ids[~ended], totals[~ended], heat[~ended]
            past = [Memory(keys[~ended], values[~ended]) for keys, values in past]
    return drafts
