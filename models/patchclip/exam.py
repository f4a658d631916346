"""Marks networks on held-out changes. No precedent takes part, since those include the changes."""

import random
import time
from collections.abc import Sequence

import torch

from models.changes.diff import Change, parse
from models.gate import Marks, compare
from models.patchclip.messages import overlap, subject_of
from models.patchclip.neural.digest import digest
from models.patchclip.neural.network import Network
from models.patchclip.review import Example
from models.progress import Progress, silent

BATCH = 16


def examine(
    networks: Sequence[Network],
    window: Sequence[Example],
    deadline: float,
    progress: Progress = silent,
) -> list[Marks]:
    """Each network's marks, on as many of the same changes as there is time for.

    The first is the candidate. While it trails, the exam goes on: a few items must not refuse it.

    writing   log p(subject | change), for each character, so that any two backbones compare
    matching  1 if the change's own subject outscores another's, and 0 if it does not
    """
    dice, subjects = random.Random(0), [subject_of(example.message) for example in window]
    marks: list[dict[str, dict[str, float]]] = [{} for _ in networks]
    for start in progress(range(0, len(window), BATCH), "Comparing versions"):
        batch, own = window[start : start + BATCH], subjects[start : start + BATCH]
        changes = [parse(example.diff) for example in batch]
        wrong = [dice.choice([s for s in subjects if overlap(s, o) < 0.5] or subjects) for o in own]
        for network, its in zip(networks, marks, strict=True):
            for example, row in zip(batch, _mark(network, changes, own, wrong), strict=True):
                its[example.id] = dict(zip(("writing", "matching"), row, strict=True))
        is_trailing = any(compare(marks[0], rival).worse for rival in marks[1:])
        if time.monotonic() > deadline and not is_trailing:
            break
    return list(marks)


@torch.inference_mode()
def _mark(
    network: Network, changes: list[Change], own: list[str], wrong: list[str]
) -> list[list[float]]:
    with network.autocast():
        most = network.recipe.patch_characters
        patches = network.read_patches([digest(change, most) for change in changes])
        surprise = network.surprise(patches, network.subjects(own)).sum(1)
        pairs = network.subjects([text for pair in zip(own, wrong, strict=True) for text in pair])
        alike = network.read_subjects(pairs) * patches.vectors.repeat_interleave(2, 0)
        scores = (5 * alike.sum(1) + network.match(patches, pairs)).view(-1, 2)
    lead = scores[:, 0] - scores[:, 1]
    lengths = torch.tensor([len(text) + 1 for text in own])
    matching = torch.where(lead.isfinite(), (1 + lead.sign()) / 2, torch.nan)
    return torch.stack([-surprise / lengths, matching], 1).tolist()
