"""How well a description matches a change: several signals, weighed as the repository shows best.

score = weights . signals, the log-odds that the description is the change's own.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from models.encoder import load_encoder
from models.patchclip.digest import digest
from models.patchclip.messages import impersonal, subject_of
from models.patchclip.network import Network, Patches
from models.patchclip.precedents import cosine
from models.patchclip.reading import Reading
from models.text import terms

# Each signal's weight before training, and where a repository's own fitting starts from.
WEIGHTS = {
    "constant": (-2.5, -2.5),
    "title_shown": (1.0, 1.0),
    "title_absent": (1.0, 1.0),
    "body_shown": (0.5, 0.5),
    "body_absent": (0.5, 0.5),
    "cosine": (1.0, 1.0),
    "precedent": (1.0, 1.0),
    "meaning": (1.0, 1.0),
    "contrast": (0.0, 1.0),
    "match": (0.0, 0.5),
    "write": (0.0, 0.5),
}
NEURAL_SIGNALS = 3
THRESHOLD = -3.0
FALSE_FLAGS = 0.01  # the share of held-back descriptions that may fall under the threshold
PRIOR_STRENGTH = 5.0
ENCODER_CHARACTERS = 400


@dataclass(frozen=True)
class Calibration:
    weights: tuple[float, ...]
    threshold: float = THRESHOLD

    @classmethod
    def default(cls, trained: bool) -> "Calibration":
        return cls(tuple(pair[trained] for pair in WEIGHTS.values()))

    @classmethod
    def fit(cls, own: np.ndarray, wrong: np.ndarray) -> "Calibration":
        """Logistic regression on rows of signals, by Newton's method, held near the defaults."""
        prior = np.array(cls.default(trained=True).weights)
        rows, truth = np.vstack([own, wrong]), np.arange(len(own) + len(wrong)) < len(own)
        balance = np.where(truth, 1, len(own) / len(wrong))
        weights = prior.copy()
        # A fixed bound on the curvature makes every step safe.
        curvature = (rows.T * balance) @ rows / 4 + PRIOR_STRENGTH * np.eye(len(prior))
        for _ in range(200):
            chances = (1 + np.tanh(rows @ weights / 2)) / 2
            slope = rows.T @ (balance * (chances - truth)) + PRIOR_STRENGTH * (weights - prior)
            weights -= np.linalg.solve(curvature, slope)
        observed, trust = np.quantile(own @ weights, FALSE_FLAGS), len(own) / (len(own) + 200)
        return cls(tuple(weights.tolist()), float(trust * observed + (1 - trust) * THRESHOLD))

    def scores(self, signals: np.ndarray) -> np.ndarray:
        return signals @ self.weights


def read_patch(network: Network, reading: Reading) -> Patches:
    return network.read_patches([digest(reading.change, network.recipe.patch_characters)])


def signals(reading: Reading, texts: Sequence[str], network: Network | None) -> np.ndarray:
    """A row for each text, in the order of `WEIGHTS`."""
    titles = [subject_of(text) for text in texts]
    vectors = load_encoder().embed([digest(reading.change, ENCODER_CHARACTERS), *texts], 96)
    return np.column_stack(
        [
            np.ones(len(texts)),
            [_lexical(reading, text) for text in texts],
            5 * vectors[1:] @ vectors[0],
            _neural(network, reading, titles)
            if network
            else np.zeros((len(texts), NEURAL_SIGNALS)),
        ]
    )


def _lexical(reading: Reading, text: str) -> list[float]:
    precedents, change = reading.precedents, reading.terms
    title, _, body = text.partition("\n")
    in_title = set(terms(impersonal(title)))
    in_body = set(terms("\n".join(map(impersonal, body.split("\n"))))) - in_title
    row = []
    for used in (in_title, in_body):
        shown = sum(precedents.evidence(term, True) for term in used & change.shown)
        absent = sum(precedents.evidence(term, False) for term in used - change.shown)
        row += [math.sqrt(max(shown, 0)), -math.sqrt(max(-absent, 0))]
    said = precedents.vector(Counter([*in_title, *in_title, *in_body]))
    alike = [
        similarity * cosine(said, precedents.vector(Counter(terms(subject))))
        for similarity, subject in reading.neighbours
    ]
    direct = cosine(said, precedents.vector(change.changed))
    return [*row, 4 * math.sqrt(direct), 4 * math.sqrt(max(alike, default=0))]


@torch.inference_mode()
def _neural(network: Network, reading: Reading, titles: Sequence[str]) -> np.ndarray:
    """The three modes' opinions. The decoder's is how much the patch lessens its surprise."""
    with network.autocast():
        patch, subjects = read_patch(network, reading), network.subjects(titles)
        contrast = 5 * network.read_subjects(subjects) @ patch.vectors[0]
        match = network.match(patch, subjects)
        relief = network.surprise(network.read_patches([""]), subjects) - network.surprise(
            patch, subjects
        )
    write = relief.sum(1) / subjects.mask.sum(1).sqrt()
    return torch.stack([contrast.float(), match, write], 1).cpu().numpy()
