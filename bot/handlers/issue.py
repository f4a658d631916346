"""The files behind an issue."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands.parser import without_commands
from bot.commands.paths import find_folder
from bot.config import Mode
from bot.handlers.draft import Draft, mode_of, runs
from bot.handlers.visit import Visit
from bot.rendering import issue as wording
from bot.rendering.comment import Section
from models.localizer.ranking import Question, Ranking

RANKED = 40  # enough to fill a list once tests are set apart
RANKED_DEEP = 500  # when paths are ignored, or a file's rank is asked for
CALIBRATED_FILES = 5  # the length of the list that the confidence speaks of


def draft(visit: Visit) -> Draft:
    mode, config, state = mode_of(visit, "locate"), visit.config, visit.state
    if not runs(mode):
        return Draft()
    ranking = _rank(visit, RANKED_DEEP if config.ignore_paths else RANKED)
    sources = [file for file in ranking.files if not file.is_test or file.path in state.right]
    listed = (sources or ranking.files)[: config.files]
    if config.confidence is None:
        sure = ranking.comment
    else:
        sure = ranking.is_report and ranking.confidence >= config.confidence
    if state.right:
        lead = wording.LIKELY
    elif sure and listed:
        lead = wording.likely(ranking.confidence if config.files >= CALIBRATED_FILES else None)
    elif mode == Mode.ALWAYS:
        lead = wording.GUESSES
    else:
        return Draft([Section(wording.NO_LONGER_SURE)])
    suspects = wording.suspects(ranking, listed, lead, visit.hosted, visit.tree)
    return Draft([suspects, *wording.background(ranking, listed, visit.hosted)], True)


def explain(visit: Visit, paths: Sequence[str]) -> list[Section]:
    ranking = _rank(visit, RANKED_DEEP, explain=tuple(paths))
    return [wording.evidence(path, ranking, visit.hosted) for path in paths]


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
