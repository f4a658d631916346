"""Trains Patch-CLIP on a project's commits and merged pull requests, and evaluates it."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice

from bot.describing import MODEL, by_people, open_describer
from bot.live import Opened, Sources
from bot.training.course import Course, TooLittleHistory, TooLittleTime
from bot.training.settings import TrainingSettings
from bot.training.snapshot import DescriberSnapshot, Snapshot, fit
from models.artifact import Artifact
from models.gate import Marks
from models.patchclip import evaluation, exam, training
from models.patchclip.model import PatchClip, Stored
from models.patchclip.neural.backbone import choose_device
from models.patchclip.neural.network import Network
from models.patchclip.review import Example
from models.progress import Progress, silent
from storage import changes
from storage.project import Project
from storage.track_record import TrackRecord
from storage.versions import Unusable

MOST_CHANGES = 6_000
FEWEST_CHANGES = 5 * training.HELD_BACK  # read however long it takes, so that the window is full
HISTORY_SHARE = 0.05  # the most of the time that git may take beyond those
GATE_SHARE, GATE_SECONDS = 0.08, 60  # the lesser is set aside


class DescriberCourse(Course[PatchClip]):
    measures = ("writing", "matching")

    def __init__(self, project: Project, settings: TrainingSettings, progress: Progress) -> None:
        super().__init__(project, settings, progress)
        self.gpus = settings.ray_gpus
        self._ignored = project.ignored_commits()
        self._seen: dict[PatchClip, dict[str, int]] = {}
        if not settings.ray_address:
            choose_device(settings.device)

    def open(self, artifact: Artifact) -> tuple[PatchClip, Sources]:
        model, sources = open_describer(artifact)
        self._seen[model] = Stored(artifact).unpack("seen")
        return model, sources

    def may_use(self, version: Opened[PatchClip]) -> bool:
        return version.sources.allow(self._ignored)

    def prepare(
        self, start: Opened[PatchClip] | None, started: float, minutes: float | None
    ) -> float:
        self._start = self.project.versions(MODEL).load(start.number) if start else None
        self._examples = _history(self.project, self._seconds(minutes), self.progress)
        if len(self._examples) < training.MIN_EXAMPLES:
            raise TooLittleHistory
        self._window = self._examples[: min(training.HELD_BACK, len(self._examples) // 5)]
        titles = {example.id: example.message.partition("\n")[0] for example in self._window}
        self._parts = {  # of each pull request in the window, its commits but the last
            pull.head: set(pull.commits) - {pull.head}
            for pull in self.project.pulls()
            if titles.get(pull.head) == pull.title
        }
        if start and self._seen[start.model].keys() & set().union(*self._parts.values()):
            self._start = None  # it learned them as commits, before their pull requests were known
        seconds = self._seconds(minutes)
        self._gate_seconds = min(GATE_SHARE * seconds, GATE_SECONDS)
        return started + seconds - self._gate_seconds - time.monotonic()

    def snapshot(self, settings: TrainingSettings) -> Snapshot:
        start = self._continued(settings)
        return DescriberSnapshot(start, self._examples, settings.recipe, settings.device)

    def finish(self, snapshot: Snapshot, fitted: Artifact) -> Artifact:
        assert isinstance(snapshot, DescriberSnapshot)
        if json.dumps(fitted.card["recipe"]) != json.dumps(asdict(snapshot.recipe)):
            raise Unusable("The model is not of the recipe that was asked for.")
        if not Stored(fitted).unpack("seen"):
            raise TooLittleTime
        return fitted

    def examine(self, models: Sequence[PatchClip | None]) -> list[Marks]:
        deadline, candidate = time.monotonic() + self._gate_seconds, models[0]
        assert candidate and candidate.network
        untuned = candidate.network.recipe
        networks = [(model and model.network) or Network(untuned) for model in models]
        window = [example for example in self._window if self._is_new(example.id, candidate)]
        marks = exam.examine(networks, window, deadline, self.progress)
        return [
            {item: row for item, row in its.items() if self._is_new(item, model)}
            for model, its in zip(models, marks, strict=True)
        ]

    def refreshed(self, live: Opened[PatchClip], candidate: Artifact) -> Artifact | None:
        newer, sources = open_describer(candidate)
        if newer.precedents.past == live.model.precedents.past:
            return None
        model, seen = live.model, self._seen[live.model]
        card = self.project.versions(MODEL).load(live.number).card
        joined = PatchClip(newer.precedents, model.network, model.calibration)
        return joined.to_artifact(seen, set(sources.commits | live.sources.commits), card)

    def _seconds(self, minutes: float | None) -> float:
        recipe, is_continued = self.settings.recipe, self._continued(self.settings) is not None
        return 60 * (minutes or (recipe.continued_minutes if is_continued else recipe.minutes))

    def _continued(self, settings: TrainingSettings) -> Artifact | None:
        start = self._start
        return start if start and training.can_continue(start, settings.recipe, ()) else None

    def _is_new(self, change: str, model: PatchClip | None) -> bool:
        parts = [change, *self._parts.get(change, ())]
        return model is None or not any(part in self._seen[model] for part in parts)


def evaluate_describer(
    project: Project, minutes: float | None, progress: Progress = silent
) -> dict[str, dict[str, float]]:
    """Each system's figures on the newest changes, from a model trained on the older ones alone."""
    settings = TrainingSettings.load()
    settings = settings.for_this_machine() if settings.ray_address else settings
    seconds = 60 * (minutes or settings.recipe.minutes)
    tests, past = evaluation.split(_history(project, seconds, progress))
    if len(past) >= training.MIN_EXAMPLES:
        snapshot = DescriberSnapshot(None, list(past), settings.recipe, settings.device)
        model = PatchClip.from_artifact(fit(snapshot, seconds, progress))
    else:
        model = PatchClip.untrained(past)
    return evaluation.compare(model, tests, project.repository.read_objects, progress)


def _history(project: Project, seconds: float, progress: Progress) -> list[Example]:
    deadline = time.monotonic() + HISTORY_SHARE * seconds
    is_suggested = TrackRecord(project.folder).suggested()
    pulls = [pull for pull in project.pulls() if not is_suggested(pull.title)]
    every = changes.examples(project.repository, project.ignored_commits(), pulls=pulls)
    found: list[Example] = []
    for example in progress(islice(by_people(project, every), MOST_CHANGES), "Reading history"):
        found.append(example)
        if len(found) >= FEWEST_CHANGES and time.monotonic() > deadline:
            break
    return found
