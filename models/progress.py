"""How long work reports its progress, without knowing who is watching."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
        """Yield `items` unchanged, counting them under `label`."""


def silent(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    return items
