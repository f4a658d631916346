"""What a handler is given: one thread, as it stands, and everything around it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from bot.forges.values import Thread, ThreadId, User
from bot.handlers.repository import RepositoryVisit
from bot.handlers.sensitive import sensitivity
from storage.service.threads import ThreadState


class Stale(Exception):
    """The thread changed while we worked, so the result is dropped and the job runs again."""


@dataclass
class Visit(RepositoryVisit):
    me: User
    thread: Thread

    @cached_property
    def state(self) -> ThreadState:
        return self.store.threads.get(self.known.repository, thread_key(self.thread.id))

    def save(self) -> None:
        self.store.threads.save(self.known.repository, thread_key(self.thread.id), self.state)

    @cached_property
    def internal(self) -> bool:
        """Whether what we say of the code must be kept from some who can read the thread."""
        return not self.hosted.readers_see_code(self.thread.id.kind)


def thread_key(thread: ThreadId) -> str:
    return f"{thread.kind} {thread.number}"


def thread_of(key: str) -> ThreadId:
    kind, number = key.split()
    return ThreadId.model_validate({"kind": kind, "number": number})


def digest(thread: Thread) -> str:
    """Changes only with something that could change our answer."""
    said = (thread.title, thread.body, thread.change, sorted(sensitivity(thread)))
    return hashlib.sha256(ascii(said).encode()).hexdigest()[:32]
