"""The optimiser's loop, which fits its schedule to the time that it is given."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from models.errors import PatchhoundError
from models.patchclip.neural.losses import batch_losses
from models.patchclip.neural.network import Network
from models.progress import Progress, silent

TICKS = 100
WARM_UP = 0.04
RECENT = 500  # a commit this far back is drawn half as often as the newest
REPEAT = 0.05  # and each time that it is seen, this much less


class Lesson(NamedTuple):
    id: str
    digest: str
    subject: str


def fit(
    network: Network,
    lessons: Sequence[Lesson],
    seen: dict[str, int],
    deadline: float,
    pace: float = 1.0,
    progress: Progress = silent,
) -> dict[str, float]:
    """Train on `lessons`, newest first, until the deadline or the recipe's last epoch.

    `seen` counts the times that each was shown, and is updated. Returns the closing losses.
    """
    recipe = network.recipe
    counts = np.array([seen.get(lesson.id, 0) for lesson in lessons])
    batch = min(recipe.batch, len(lessons))
    steps = math.ceil((recipe.epochs - counts).clip(0).sum() / batch)
    recency = 1 / (1 + np.arange(len(lessons)) / RECENT)
    optimizer = torch.optim.AdamW(_groups(network), betas=(0.9, 0.98), weight_decay=0, fused=True)
    dice = np.random.default_rng(counts.sum())
    history: dict[str, list[float]] = defaultdict(list)
    started, step = time.monotonic(), 0

    def done() -> float:
        spent = (time.monotonic() - started) / (deadline - started) if deadline > started else 1
        return max(spent, step / steps if steps else 1)

    for tick in progress(range(1, TICKS + 1), "Training Patch-CLIP", TICKS):
        while (share := done()) < tick / TICKS:
            for group in optimizer.param_groups:
                group["lr"] = (
                    pace * group["peak"] * min(share / WARM_UP + 0.1, 1, 1.5 * (1 - share))
                )
            odds = recency * REPEAT ** (counts - counts.min()).clip(max=20)
            rows = dice.choice(len(lessons), batch, replace=False, p=odds / odds.sum())
            for name, loss in _step(network, optimizer, [lessons[row] for row in rows]).items():
                history[name].append(loss)
            counts[rows] += 1
            step += 1
    seen.update((lesson.id, int(n)) for lesson, n in zip(lessons, counts, strict=True) if n)
    return {"steps": step} | {name: float(np.mean(run[-20:])) for name, run in history.items()}


def _step(network: Network, optimizer: Any, batch: list[Lesson]) -> dict[str, float]:
    _, digests, subjects = zip(*batch, strict=True)
    with network.autocast():
        losses = batch_losses(network, digests, subjects)
    total = torch.stack(list(losses.values())).sum()
    if not total.isfinite():
        raise PatchhoundError("Training diverged, so the last model stays in use.")
    total.backward()
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
    optimizer.step()
    optimizer.zero_grad()
    return {name: loss.item() for name, loss in losses.items()}


def _groups(network: Network) -> list[dict[str, Any]]:
    """T5's matrices differ thirtyfold in scale, so an adapter's steps follow its matrix's."""
    recipe, groups = network.recipe, []
    for name, weight in network.tuned().items():
        weight.data = weight.data.float()
        peak = recipe.head_learning_rate if name.startswith("heads.") else recipe.learning_rate
        if ".lora_B." in name:
            adapted = network.get_submodule(name.partition(".lora_B.")[0])
            peak *= 3 * adapted.get_parameter("base_layer.weight").float().std().item()
        groups.append({"params": [weight], "peak": peak})
    return groups
