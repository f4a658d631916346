"""Describes and checks a project's changes, and trains the model that does so."""

import time
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Literal

from bot.settings import Environment
from models.patchclip import evaluation, training
from models.patchclip.model import FORMAT, PatchClip, Stored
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
    """Answers with the live model version, or from recent history if there is none to use.

    With `base`, it knows only that commit and those before it; with an empty one, no history.
    """

    def __init__(
        self, project: Project, progress: Progress = silent, base: str | None = None
    ) -> None:
        self._project = project
        self._progress = progress
        self._base = base
        self._trained = lru_cache(maxsize=1)(self._load)
        self._untrained = lru_cache(maxsize=1)(self._read_history)

    def describe(self, diff: str, context: Context = NO_CONTEXT) -> Suggestion:
        return self._model().describe(diff, context, self._project.repository.read_objects)

    def check(self, diff: str, message: str, context: Context = NO_CONTEXT) -> Verdict:
        return self._model().check(diff, message, context, self._project.repository.read_objects)

    def _model(self) -> PatchClip:
        project, ignored = self._project, self._project.ignored_commits()
        version = project.versions(MODEL).current()
        if version and (model := self._trained(version, ignored)):
            return model
        tip = changes.head(project.repository) if self._base is None else self._base
        return self._untrained(tip, ignored)

    def _load(self, version: int, ignored: frozenset[str]) -> PatchClip | None:
        """None if that version has read a commit that this answer may not use."""
        artifact = self._project.versions(MODEL).load(version)
        if artifact.card["format"] != FORMAT or self._base == "":
            return None
        read = set(Stored(artifact).unpack("read"))
        later = self._base and read - changes.ancestry(self._project.repository, self._base)
        return None if later or read & ignored else PatchClip.from_artifact(artifact)

    def _read_history(self, tip: str | None, ignored: frozenset[str]) -> PatchClip:
        recent = changes.examples(self._project.repository, ignored, tip) if tip else iter(())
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
