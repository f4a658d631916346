"""Patch-CLIP beside its baselines, on changes newer than any that it learned from."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from models.changes.diff import parse
from models.changes.outline import ReadBlobs
from models.errors import PatchhoundError
from models.patchclip.messages import overlap, subject_of
from models.patchclip.model import PatchClip
from models.patchclip.precedents import cosine
from models.patchclip.reading import Reading
from models.patchclip.review import NO_CONTEXT, Example
from models.progress import Progress
from models.text import terms

MIN_TESTS, MAX_TESTS = 5, 200


def split(examples: Sequence[Example]) -> tuple[Sequence[Example], Sequence[Example]]:
    """The newest fifth, to test on, and the rest."""
    count = min(MAX_TESTS, len(examples) // 5)
    if count < MIN_TESTS:
        raise PatchhoundError(
            f"Evaluating the describer takes {5 * MIN_TESTS} commits by people,"
            f" and there are {len(examples)}."
        )
    return examples[:count], examples[count:]


def compare(
    model: PatchClip, tests: Sequence[Example], read_blobs: ReadBlobs, progress: Progress
) -> dict[str, dict[str, float]]:
    """ROUGE-L of the subjects, and how well each diff's own message is told from a random one."""
    dice, rows = random.Random(0), []
    for own in progress(tests, "Evaluating the describer", len(tests)):
        reading = Reading(parse(own.diff), model.precedents)
        messages = own.message, dice.choice([test for test in tests if test is not own]).message
        verdicts = [model.check(own.diff, message, NO_CONTEXT, read_blobs) for message in messages]
        guesses = (
            model.describe(own.diff, NO_CONTEXT, read_blobs).title,
            reading.neighbours[0].subject if reading.neighbours else "",
        )
        changed = model.precedents.vector(reading.terms.changed)
        rows.append(
            [
                [100 * overlap(subject_of(own.message), guess) for guess in guesses],
                [verdict.score for verdict in verdicts],
                [verdict.mismatch for verdict in verdicts],
                [cosine(model.precedents.vector(Counter(terms(m))), changed) for m in messages],
            ]
        )
    rouge, scores, flags, cosines = np.array(rows).transpose(1, 2, 0)
    flagged = {"own_flagged": float(flags[0].mean()), "random_flagged": float(flags[1].mean())}
    return {
        "patchhound": {"rouge_l": float(rouge[0].mean()), "random_auc": auc(*scores)} | flagged,
        "nearest commit": {"rouge_l": float(rouge[1].mean())},
        "tf-idf": {"random_auc": auc(*cosines)},
    }


def auc(own: np.ndarray, wrong: np.ndarray) -> float:
    """The chance that an own message outscores a wrong one."""
    return float((1 + np.sign(own[:, None] - wrong[None]).mean()) / 2)
