"""The files behind an issue."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot.commands.parser import without_commands
from bot.commands.paths import find_folder
from bot.config import Mode
from bot.handlers.citing import citable
from bot.handlers.draft import Draft, mode_of, runs
from bot.handlers.visit import Visit
from bot.rendering import issue as wording
from bot.rendering.comment import Section
from models.localizer.ranking import Question, Ranking
from models.track_record import LISTED, Prediction

RANKED = 40  # enough to fill a list once tests are set apart
RANKED_DEEP = 500  # when paths are ignored, or a file's rank is asked for


def draft(visit: Visit) -> Draft:
    mode, config, state = mode_of(visit, "locate"), visit.config, visit.state
    if not runs(mode):
        return Draft()
    as_ranked = _rank(visit, RANKED_DEEP if config.ignore_paths else RANKED)
    ranking = visit.workspace.corrected(as_ranked)
    sources = [file for file in ranking.files if not file.is_test or file.path in state.right]
    paths = [file.path for file in sources or ranking.files]
    lead = _lead(visit, ranking, mode)
    prediction = Prediction(
        number=visit.thread.id.number,
        title=visit.thread.title,
        opened_at=visit.thread.created_at,
        at=time.time(),
        commit=ranking.commit,
        files=tuple(paths[:LISTED]),
        version=visit.workspace.localizer_version(),
        model_confidence=as_ranked.confidence,
        confidence=ranking.confidence,
        spoke=bool(lead and paths),
    )
    if not lead:
        return Draft([Section(wording.NO_LONGER_SURE)], prediction=prediction)
    shown = paths[: config.files]
    ranking = citable(ranking, shown, visit.hosted)
    listed = [file for file in ranking.files if file.path in shown]
    suspects = wording.suspects(ranking, listed, lead, visit.hosted, visit.tree)
    background = wording.background(ranking, listed, visit.hosted)
    return Draft([suspects, *background], worth_posting=True, prediction=prediction)


def explain(visit: Visit, paths: Sequence[str]) -> list[Section]:
    ranking = replace(_rank(visit, RANKED_DEEP, explain=tuple(paths)), similar=())
    ranking = citable(ranking, paths, visit.hosted)
    return [wording.evidence(path, ranking, visit.hosted) for path in paths]


def _lead(visit: Visit, ranking: Ranking, mode: Mode) -> str | None:
    """The words above the list, or None if it is not worth showing."""
    config = visit.config
    if config.confidence is None:
        sure = ranking.comment
    else:
        sure = ranking.is_report and ranking.confidence >= config.confidence
    if visit.state.right:
        return wording.LIKELY
    if sure and ranking.files:
        return wording.likely(ranking.confidence if config.files >= LISTED else None)
    return wording.GUESSES if mode == Mode.ALWAYS else None


def _rank(visit: Visit, top: int, explain: tuple[str, ...] = ()) -> Ranking:
    question = replace(_question(visit), explain=explain)
    ranking = visit.workspace.locator.locate(question, visit.tip, top)
    pinned, ignored = visit.state.right, visit.config.ignores_path
    files = tuple(file for file in ranking.files if file.path in pinned or not ignored(file.path))
    return replace(ranking, files=files)


def _question(visit: Visit) -> Question:
    thread, state = visit.thread, visit.state
    question = Question(
        thread.title, thread.body, right=tuple(state.right), wrong=tuple(state.wrong)
    )
    if state.hint is None and state.author_hint is None:
        return question
    discussion = [
        without_commands(comment.body)
        for comment in visit.hosted.comments(thread.id)
        if not (comment.internal or comment.author.is_bot or comment.author.id == visit.me.id)
    ]
    hints = [hint for hint in (state.hint, state.author_hint) if hint]
    body = "\n\n".join(filter(None, [*hints, thread.body, *discussion]))
    folder = next(filter(None, (find_folder(hint, visit.tree) for hint in hints)), "")
    return replace(question, body=body, folder=folder)
