"""Forges do not resend, so we ask what happened and queue the jobs that its webhooks would have."""

import time
from contextlib import suppress

from bot.forges.errors import Gone
from bot.forges.events import Commented, Event, ThreadChanged
from bot.forges.interface import Hosted
from bot.service.work import enqueue
from storage.service import Store
from storage.service.repositories import Known

OVERLAP_SECONDS = 300  # for a forge whose clock or lists lag
LONGEST_SECONDS = 30 * 86_400  # less than the time for which a command is remembered as run


def catch_up(store: Store, hosted: Hosted, known: Known) -> None:
    now = time.time()
    since = max(known.caught_up_to - OVERLAP_SECONDS, int(known.since), now - LONGEST_SECONDS)
    repo = hosted.repo
    for activity in [] if hosted.archived else hosted.updated_since(since):
        thread = activity.thread
        comments = []
        with suppress(Gone):
            comments = [c for c in hosted.comments(thread) if c.created_at >= since]
        events: list[Event] = [Commented(repo=repo, thread=thread, comment=c) for c in comments]
        enqueue(store.jobs, [*events, ThreadChanged(repo=repo, thread=thread, action="edited")])
    store.repositories.update(known.repository, caught_up_to=now)
