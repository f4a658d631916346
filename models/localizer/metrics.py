"""How good rankings are, from the places at which the fixed files stood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000


@dataclass(frozen=True)
class Figure:
    value: float
    low: float  # of its 95% interval
    high: float


def ranking_scores(places: np.ndarray, fixed: int) -> dict[str, float]:
    """`places` count from 1, ascending; of the `fixed` files, some may have none."""
    first = places[0] if len(places) else np.inf
    return {
        **{f"Acc@{k}": float(first <= k) for k in (1, 5, 10)},
        "MAP": float((np.arange(1, len(places) + 1) / places).sum() / fixed),
        "MRR": float(1 / first),
    }


def summarize(scores: Sequence[dict[str, float]]) -> dict[str, Figure]:
    """Means, with percentile bootstrap intervals."""
    draws = np.random.default_rng(0).integers(len(scores), size=(RESAMPLES, len(scores)))
    columns = {name: np.array([row[name] for row in scores]) for name in scores[0]}
    return {
        name: Figure(float(values.mean()), *np.quantile(values[draws].mean(1), [0.025, 0.975]))
        for name, values in columns.items()
    }


@dataclass(frozen=True)
class Coverage:
    share: float  # of reports, the most confident first
    threshold: float
    accuracy: float


def coverage_curve(confidences: Sequence[float], hits: Sequence[float]) -> list[Coverage]:
    order = np.argsort(-np.array(confidences), kind="stable")
    counts = np.unique(np.ceil(np.arange(1, 11) * len(order) / 10).astype(int))
    return [
        Coverage(n / len(order), confidences[order[n - 1]], np.array(hits)[order[:n]].mean())
        for n in counts
    ]
