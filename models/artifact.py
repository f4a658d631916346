"""A trained model as plain values, ready to be stored or sent to another machine."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Artifact:
    weights: bytes  # in safetensors format
    card: dict[str, Any]  # hyperparameters, calibration and figures, as JSON
