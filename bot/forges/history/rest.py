"""What GitLab and Gitea share: numbered pages, and a few calls for each thread."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from bot.forges.api import Api
from bot.forges.errors import Gone
from bot.forges.history.interface import ClosedIssue, History, Merge, Page, Stamp
from bot.forges.interface import Hosted
from bot.forges.values import Kind, Thread, ThreadId, User, read_user

T = TypeVar("T")


class RestHistory(History):
    batch = 1

    def __init__(self, api: Api, hosted: Hosted, path: str, kinds: tuple[Kind, ...]) -> None:
        self._api = api
        self._hosted = hosted
        self._path = path
        self.kinds = kinds

    def changed(self, kind: Kind, since: float, cursor: str | None = None) -> Page:
        page = int(cursor or 1)
        stamps, more = self._page(kind, since, page)
        time = self._api.clock()
        if page > 1:  # a deletion slides rows back onto the page that we have already read
            stamps = self._page(kind, since, page - 1)[0] + stamps
        return Page(stamps=tuple(stamps), next=str(page + 1) if more else None, time=time)

    def closed_issues(self, numbers: Sequence[int]) -> list[ClosedIssue]:
        def read(number: int) -> ClosedIssue | None:
            thread = self._hosted.thread(ThreadId(kind="issue", number=number))
            return None if thread.open else self._closed_issue(thread)

        return _each(read, numbers)

    def merges(self, numbers: Sequence[int]) -> list[Merge]:
        return _each(self._merge, numbers)

    def rest(self) -> float:
        return self._api.rest()

    @cached_property
    def _me(self) -> User:
        return self._api.get("/user", read_user)

    @abstractmethod
    def _page(self, kind: Kind, since: float, page: int) -> tuple[list[Stamp], bool]:
        """Its stamps, and whether another page follows."""

    @abstractmethod
    def _closed_issue(self, thread: Thread) -> ClosedIssue: ...

    @abstractmethod
    def _merge(self, number: int) -> Merge | None: ...


def _each(read: Callable[[int], T | None], numbers: Sequence[int]) -> list[T]:
    found = []
    for number in numbers:
        with suppress(Gone):
            if value := read(number):
                found.append(value)
    return found
