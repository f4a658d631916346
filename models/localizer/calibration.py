"""From the share that the first five files hold, to the chance that one of them is right."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, logit

SHOWN = 5
PRIOR_WEIGHT = 8  # holds a fit on few examples near the calibration that it started from

Calibration = tuple[float, float]


def shown_share(shares: np.ndarray) -> float:
    return float(np.sort(shares)[-SHOWN:].sum())


def confidence(share: float, calibration: Calibration) -> float:
    slope, offset = calibration
    return float(expit(slope * _odds(np.array(share)) + offset))


def calibrate(shares: Sequence[float], hits: Sequence[bool], prior: Calibration) -> Calibration:
    """Platt scaling."""
    from scipy.optimize import minimize  # slow to import, and no answer needs it

    odds, signs = _odds(np.array(shares)), np.where(hits, 1, -1)

    def loss(line: np.ndarray) -> float:
        surprise = -log_expit(signs * (line[0] * odds + line[1])).sum()
        return surprise + PRIOR_WEIGHT * ((line - prior) ** 2).sum() / 2

    slope, offset = minimize(loss, prior).x
    return float(slope), float(offset)


def _odds(shares: np.ndarray) -> np.ndarray:
    return logit(shares.clip(0.01, 0.98))
