"""A thread was deleted, or the forge says that it has no such thread, which may not last."""

import time

from bot.forges.values import ThreadId
from bot.handlers.repository import RepositoryVisit
from bot.handlers.visit import thread_key

DOUBT_SECONDS = 12 * 3600


def handle_deletion(visit: RepositoryVisit, thread: ThreadId) -> None:
    visit.workspace.forget(thread)
    visit.store.threads.forget(visit.known.repository, thread_key(thread))


def handle_missing(visit: RepositoryVisit, thread: ThreadId) -> None:
    """It counts as deleted once it has stayed missing while the issues can still be read."""
    threads, now = visit.store.threads, time.time()
    key = visit.known.repository, thread_key(thread)
    state = threads.get(*key)
    if not state.followed or not visit.hosted.has_issues:
        return
    visit.hosted.updated_since(now)  # raises if it is our access that is missing
    if not state.missing_since:
        state.missing_since = now
        threads.save(*key, state)
    elif now - state.missing_since >= DOUBT_SECONDS:
        handle_deletion(visit, thread)
