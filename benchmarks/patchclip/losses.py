"""What each loss gives: the network alone, after the same batches with one loss left out.

python -m benchmarks.patchclip.losses REPO TIP
"""

import math
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import numpy as np
import torch

from benchmarks.patchclip.later import later_commits
from models.changes.diff import parse
from models.patchclip.evaluation import auc
from models.patchclip.messages import overlap, subject_of
from models.patchclip.neural.digest import digest
from models.patchclip.neural.fitting import Lesson, fit
from models.patchclip.neural.network import Network
from models.patchclip.neural.recipe import LOSSES, Recipe
from models.patchclip.neural.sampling import sample, tokens_of
from models.patchclip.review import Example
from storage import changes


def lesson(example: Example) -> Lesson:
    text = digest(parse(example.diff), Recipe().patch_characters)
    return Lesson(example.id, text, subject_of(example.message))


@torch.inference_mode()
def measure(network: Network, lessons: list[Lesson], tests: list[Lesson]) -> str:
    known, rows = tokens_of(network, (one.subject for one in lessons)), []
    with network.autocast():
        for n, own in enumerate(tests):
            patch = network.read_patches([own.digest])
            subjects = network.subjects([own.subject, tests[n - len(tests) // 2].subject])
            greedy = "".join(draft.text for draft in sample(network, patch, known, 1))
            contrast = (network.read_subjects(subjects) * patch.vectors).sum(1).tolist()
            match = network.match(patch, subjects).tolist()
            rows.append([overlap(own.subject, greedy), *contrast, *match])
    rouge, *scores = np.array(rows).T
    return (
        f"greedy ROUGE-L {100 * rouge.mean():.1f}, contrastive AUC {auc(*scores[:2]):.3f},"
        f" matching AUC {auc(*scores[2:]):.3f}"
    )


@click.command()
@click.argument("repo", type=click.Path(path_type=Path))
@click.argument("tip")
@click.option("--lessons", "taught", default=720, help="Commits to train on, for one epoch.")
@click.option("--count", default=100, help="Commits to test on.")
def main(repo: Path, tip: str, taught: int, count: int) -> None:
    project, later = later_commits(repo, tip, count)
    lessons = [lesson(one) for one in islice(changes.examples(project.repository), taught)]
    tests = [lesson(one) for one in later]
    runs = {f"without {left}": tuple(x for x in LOSSES if x != left) for left in LOSSES}
    for name, losses in ({"all three": LOSSES} | runs).items():
        torch.manual_seed(0)
        network = Network(replace(Recipe(), losses=losses, epochs=1))
        fit(network, lessons, {}, math.inf)
        click.echo(f"{name}: {measure(network, lessons, tests)}")


if __name__ == "__main__":
    main()
