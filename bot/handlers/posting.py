"""Keeps to one comment. The forge is asked what is there, so a try that failed halfway is safe."""

from collections import defaultdict
from collections.abc import Sequence

from bot.forges.values import Comment, User
from bot.handlers.sensitive import sensitivity
from bot.handlers.visit import Visit
from bot.rendering.comment import MARKER, Section, is_marked, render, reply_marker


def ours(visit: Visit, comments: Sequence[Comment], marker: str = MARKER) -> list[Comment]:
    """Anyone can copy a marker, so the author counts too."""
    return [c for c in comments if c.author.id == visit.me.id and c.body.startswith(marker)]


def show(visit: Visit, sections: Sequence[Section], existing: Sequence[Comment]) -> None:
    """Post or edit, and remove any double left by a post that timed out and then landed."""
    hosted, thread = visit.hosted, visit.thread.id
    body = render(sections, hosted.comment_limit)
    kept = next((c for c in existing if c.internal or not visit.internal), None)
    if kept is None:
        kept = hosted.post(thread, body, visit.internal)
    elif kept.body != body:
        hosted.edit(thread, kept.id, body)
    for comment in existing:
        if comment.id != kept.id:
            hosted.delete(thread, comment.id)
    visit.state.comment = kept.id
    visit.save()


def reply(visit: Visit, to: Comment, section: Section) -> None:
    hosted, thread, marker = visit.hosted, visit.thread.id, reply_marker(to.id)
    if not ours(visit, hosted.comments(thread), marker):
        body = render([section], hosted.comment_limit, marker)
        hosted.post(thread, body, visit.internal or to.internal)


def doubles(comments: Sequence[Comment], me: User, kept: int = 0) -> list[Comment]:
    """All of ours but one for each marker: the one called `kept`, or else the first."""
    by_marker = defaultdict(list)
    for comment in sorted(comments, key=lambda comment: comment.id != kept):
        if comment.author.id == me.id and is_marked(comment.body):
            by_marker[comment.body.splitlines()[0]].append(comment)
    return [comment for same in by_marker.values() for comment in same[1:]]


def remove_doubles(visit: Visit) -> None:
    """A post that timed out can land after the next try has posted too."""
    for comment in doubles(visit.hosted.comments(visit.thread.id), visit.me, visit.state.comment):
        visit.hosted.delete(visit.thread.id, comment.id)


def withdraw_if_sensitive(visit: Visit) -> None:
    """Delete what we said before an issue turned sensitive: an edit would keep its history."""
    thread, state = visit.thread, visit.state
    before, state.sensitive = state.sensitive, sensitivity(thread)
    if state.sensitive == before:
        return
    if state.sensitive - before:
        visit.workspace.forget(thread.id)
        for comment in visit.hosted.comments(thread.id):
            if comment.author.id == visit.me.id and is_marked(comment.body):
                visit.hosted.delete(thread.id, comment.id)
                state.comment = 0
        state.asked, state.answered = set(), ""
    visit.save()
