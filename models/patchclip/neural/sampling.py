"""Drafts of a subject line from the decoder."""

from collections.abc import Collection, Iterable

import torch

from models.patchclip.neural.layers import Memory, Tokens
from models.patchclip.neural.network import Network, Patches, Vocabulary
from models.patchclip.writing.draft import Draft

DRAFTS = 12
TEMPERATURE = 0.7
TOP_TOKENS = 12


def matched(network: Network, patch: Patches, drafts: list[Draft]) -> list[Draft]:
    texts = list(dict.fromkeys(draft.text for draft in drafts))
    logits = network.match(patch, network.subjects(texts)).tolist() if texts else []
    return [draft._replace(match=logits[texts.index(draft.text)]) for draft in drafts]


def tokens_of(network: Network, subjects: Iterable[str]) -> frozenset[int]:
    most = network.recipe.subject_tokens
    return frozenset(token for text in subjects for token in network.codec.encode(text, most))


def sample(
    network: Network, patch: Patches, known: Collection[int], count: int = DRAFTS
) -> list[Draft]:
    """The greedy draft and random ones, the same on every run. Those that never end are dropped.

    They are spelled from the patch's tokens and the `known` ones, which is quicker and truer.
    """
    allowed = torch.cat([patch.tokens.ids[0], patch.tokens.ids.new_tensor(list(known))]).unique()
    vocabulary = Vocabulary(allowed, network.unembed.weight[allowed])
    dice = torch.Generator(network.device).manual_seed(0)
    heat = torch.full((count, 1), TEMPERATURE, device=network.device)
    heat[0] = 0
    ids = torch.full((count, 1), network.start, device=network.device)
    totals = torch.zeros(count, device=network.device)
    past: list[Memory] = []
    drafts = []
    for length in range(1, network.recipe.subject_tokens + 1):
        last = ids[:, -1:]
        logits, past = network.next_logits(patch, Tokens(last, last >= 0), vocabulary, past)
        chances, choices = logits.log_softmax(1).topk(min(TOP_TOKENS, len(allowed)))
        noise = -torch.empty_like(chances).exponential_(generator=dice).log()  # Gumbel
        picked = (chances + heat * noise).argmax(1, keepdim=True)
        ids = torch.cat([ids, allowed[choices.gather(1, picked)]], 1)
        totals += chances.gather(1, picked)[:, 0]
        ended = ids[:, -1] == network.end
        for row, total in zip(ids[ended].tolist(), totals[ended].tolist(), strict=True):
            drafts.append(Draft(network.codec.decode(row[1:-1]), total / length))
        if (~ended).sum() <= count // 4:  # the stragglers ramble
            break
        if ended.any():
            ids, totals, heat = ids[~ended], totals[~ended], heat[~ended]
            past = [Memory(keys[~ended], values[~ended]) for keys, values in past]
    return drafts
