"""Describes and checks a project's changes, and trains the model that does so."""

import time
from collections.abc import Hashable
from dataclasses import replace
from itertools import islice
from typing import Literal

from bot.settings import Environment
from models.patchclip import evaluation, training
from models.patchclip.model import FORMAT, PatchClip
from models.patchclip.neural.backbone import choose_device
from models.patchclip.neural.recipe import PRESETS, Recipe
from models.patchclip.review import NO_CONTEXT, Context, Example, Suggestion, Verdict
from models.progress import Progress, silent
from storage import changes
from storage.project import Project

MODEL = "describer"
FIRST_DAY_COMMITS = 500  # read for their conventions and words, before any training
MAX_COMMITS = 6_000
HISTORY_SHARE = 0.05  # the most of the training time that git may take


class DescriberSettings(Environment):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    preset: Literal["small", "large"] = "small"
    backbone: str | None = None  # in place of the preset's

    @property
    def recipe(self) -> Recipe:
        recipe = PRESETS[self.preset]
        return replace(recipe, backbone=self.backbone or recipe.backbone)


class Describer:
    """Answers with the live model version, or before there is one, from recent history."""

    def __init__(self, project: Project, progress: Progress = silent) -> None:
        self._project = project
        self._progress = progress
        self._loaded: tuple[Hashable, PatchClip] | None = None

    def describe(self, diff: str, context: Context = NO_CONTEXT) -> Suggestion:
        return self._model().describe(diff, context, self._project.repository.read_objects)

    def check(self, diff: str, message: str, context: Context = NO_CONTEXT) -> Verdict:
        return self._model().check(diff, message, context, self._project.repository.read_objects)

    def _model(self) -> PatchClip:
        project = self._project
        version = project.versions(MODEL).current()
        state = version or (changes.head(project.repository), project.ignored_commits())
        if self._loaded is None or self._loaded[0] != state:
            self._loaded = state, self._load(version)
        return self._loaded[1]

    def _load(self, version: int | None) -> PatchClip:
        project = self._project
        if version and (artifact := project.versions(MODEL).load(version)).card["format"] == FORMAT:
            return PatchClip.from_artifact(artifact)
        recent = changes.examples(project.repository, project.ignored_commits())
        return PatchClip.untrained(
            self._progress(islice(recent, FIRST_DAY_COMMITS), "Reading history", FIRST_DAY_COMMITS)
        )


def train_describer(
    project: Project, minutes: float | None, progress: Progress = silent, device: str | None = None
) -> None:
    """Publish a new version, going on from the live one. A very short history gives none."""
    started, settings = time.monotonic(), DescriberSettings.load()
    recipe, versions = settings.recipe, project.versions(MODEL)
    device = choose_device(device or settings.device).type
    version = versions.current()
    last = versions.load(version) if version else None
    if last and not training.can_continue(last, recipe, project.ignored_commits()):
        last = None
    seconds = 60 * (minutes or (recipe.continued_minutes if last else recipe.minutes))
    examples = _history(project, seconds, progress)
    if len(examples) >= training.MIN_EXAMPLES:
        left = seconds - (time.monotonic() - started)
        versions.publish(training.train(examples, recipe, left, device, last, progress))


def evaluate_describer(
    project: Project, minutes: float | None, progress: Progress = silent
) -> dict[str, dict[str, float]]:
    """Each system's figures on the newest commits, from a model trained on the older ones alone."""
    settings = DescriberSettings.load()
    seconds = 60 * (minutes or settings.recipe.minutes)
    tests, past = evaluation.split(_history(project, seconds, progress))
    if len(past) >= training.MIN_EXAMPLES:
        artifact = training.train(past, settings.recipe, seconds, settings.device, None, progress)
        model = PatchClip.from_artifact(artifact)
    else:
        model = PatchClip.untrained(past)
    return evaluation.compare(model, tests, project.repository.read_objects, progress)


def _history(project: Project, seconds: float, progress: Progress) -> list[Example]:
    deadline = time.monotonic() + HISTORY_SHARE * seconds
    found: list[Example] = []
    every = changes.examples(project.repository, project.ignored_commits())
    for example in progress(islice(every, MAX_COMMITS), "Reading history"):
        found.append(example)
        if len(found) >= FIRST_DAY_COMMITS and time.monotonic() > deadline:
            break
    return found
