"""Tunes a project's ranker on the reports that it has not yet learned from."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from bot.locating.rankers import MODEL, default_ranker, embedder, may_rank, trained_ranker
from bot.locating.replay import cases_before, replay
from bot.settings import Environment
from models.encoder import DEFAULT_ENCODER
from models.localizer.examples import Case
from models.localizer.ranker import Ranker
from models.localizer.training import Recipe, fit
from models.progress import Progress, silent
from storage.index import Index
from storage.project import Project

MOST_ISSUES, MOST_CASES, FEWEST_COMMITS = 2000, 2000, 500
HELD_OUT = 150  # the newest cases choose the weights and calibrate them, and train once they age
FEWEST_CASES, FEWEST_CHECKS = 25, 5
REPLAY_SHARE = 0.6  # of the time allowed
LATER_SHARE = 0.2  # for each of checking and fitting, however late the replay ended


class LocalizerSettings(Environment):
    encoder: str = DEFAULT_ENCODER


def train_localizer(
    project: Project, minutes: float | None = None, progress: Progress = silent
) -> int | None:
    """The new version's number; None if history or time is too short to improve on the default."""
    started, seconds = time.monotonic(), 60 * (minutes or math.inf)
    index, tip = Index(project, progress), project.repository.resolve()
    cases, held_out = choose(cases_before(index, tip))
    if len(cases) < FEWEST_CASES:
        return None
    past, encoder, last = index.at(tip), LocalizerSettings.load().encoder, trained_ranker(project)
    notes = {"commit": tip, "time": float(past.time), "ignored": past.history.ignored_digest}
    start = default_ranker()
    if (
        last
        and last.encoder == encoder
        and may_rank(last, past, project.repository)
        and {case.id for case in held_out}.isdisjoint(last.notes["learned"])
    ):
        start = last
    learned = {case.id for case in cases}.intersection(start.notes.get("learned", ()))

    embed, later = embedder(index.cache, encoder), LATER_SHARE * seconds
    unseen = [case for case in cases if case.id not in learned]
    examples, asked = replay(index, unseen, embed, started + REPLAY_SHARE * seconds, progress)
    with index.pruning():  # the next run asks much the same held-out cases
        checks, _ = replay(index, held_out, embed, time.monotonic() + later, progress)
        index.at(tip)
    if len(checks) < FEWEST_CHECKS:
        return None
    fresh = Ranker(start.network, encoder, default_ranker().calibration)
    ranker = fit(fresh, examples, checks, Recipe(), time.monotonic() + later, progress)
    if ranker.network is start.network:  # they did not help, so they wait for more to join them
        asked -= {example.id for example in examples}
    notes["learned"] = sorted(learned | asked)
    return project.versions(MODEL).publish(replace(ranker, notes=notes).to_artifact())


def choose(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """The cases to train on and those to hold out. Issues are the real thing; commits fill in."""
    issues = [case for case in cases if case.is_issue]
    pool = [c for c in cases if not c.is_feedback and (c.is_issue or len(issues) <= HELD_OUT)]
    held_out = newest_fifth(pool, HELD_OUT)
    issues = issues[-MOST_ISSUES:]
    commits = [case for case in cases if not case.is_issue]
    commits = commits[-max(FEWEST_COMMITS, MOST_CASES - len(issues)) :]
    chosen = {case.id for case in issues + commits} - {case.id for case in held_out}
    return [case for case in cases if case.id in chosen], held_out


def newest_fifth(cases: list[Case], most: int) -> list[Case]:
    return cases[len(cases) - min(most, len(cases) // 5) :]
