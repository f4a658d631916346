"""Works out the answer to a thread, and puts it in our one comment."""

import logging
from collections.abc import Sequence

from bot.forges.errors import Refused
from bot.forges.values import Change, Comment
from bot.handlers import issue, posting, pull
from bot.handlers.draft import Draft
from bot.handlers.recording import record_ranking, record_review
from bot.handlers.visit import Stale, Visit, digest
from bot.rendering import notices
from bot.rendering.comment import Section
from bot.rendering.pull import MATCH, MISMATCH_STATUS

log = logging.getLogger(__name__)


def answer(
    visit: Visit, notes: Sequence[Section] = (), revive: bool = False, unasked: bool = False
) -> None:
    """`notes` go beneath it. Without `revive`, a comment that a person deleted stays deleted."""
    thread, state = visit.thread, visit.state
    draft = pull.draft(visit, thread.change) if thread.change else issue.draft(visit)
    comments = visit.hosted.comments(thread.id)
    if digest(visit.hosted.thread(thread.id)) != digest(thread):
        raise Stale
    ours = posting.ours(visit, comments)
    dismissed = state.comment and not ours and not revive
    speaks = bool(ours or draft.worth_posting) and not dismissed
    sections = [*draft.sections, *notes] if speaks else [*notes]
    if unasked:
        record_ranking(visit, draft)
    if speaks:
        record_review(visit, draft)
    if sections and not dismissed:
        _show(visit, sections, ours)
    if thread.change:
        _flag(visit, thread.change, draft.mismatch)
    state.answered = digest(thread)
    visit.save()


def answer_muted(visit: Visit) -> None:
    """Muting stops the comment, but an author must not be able to freeze a passing status."""
    change = visit.thread.change
    if change and (visit.config.mismatch_label or visit.config.mismatch_status):
        _flag(visit, change, pull.draft(visit, change).mismatch)
        visit.state.answered = digest(visit.thread)
        visit.save()


def _show(visit: Visit, sections: list[Section], ours: list[Comment]) -> None:
    if visit.state.muted:
        sections.append(notices.MUTED)
    if visit.config_fault:
        sections.append(notices.config_fault(visit.config_fault))
    posting.show(visit, sections, ours)
    if visit.config_fault:
        visit.store.repositories.update(visit.known.repository, reported_fault=visit.config_fault)


def _flag(visit: Visit, change: Change, mismatch: bool | None) -> None:
    if mismatch is None:
        return
    hosted, label = visit.hosted, visit.config.mismatch_label
    if label or visit.config.mismatch_status:
        record_review(visit, Draft(mismatch=mismatch))
    try:
        if label and mismatch != (label.lower() in map(str.lower, visit.thread.labels)):
            hosted.set_label(visit.thread.id, label, mismatch)
        if visit.config.mismatch_status:
            description = MISMATCH_STATUS if mismatch else MATCH
            hosted.set_status(change.head, "failure" if mismatch else "success", description)
    except Refused as refusal:
        log.warning("The mismatch label or status needs a right that we lack: %s", refusal)
