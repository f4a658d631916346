"""Keeps the garbage collector off the million objects that torch and transformers import."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

ALLOCATIONS = 200_000  # between collections; Python's own setting is 700 or 2,000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """For loading, and for work that ends. Not for a server, whose garbage may hold open files."""
    usual = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS)
    atexit.register(gc.freeze)  # Python would spend a second or two collecting as it exits
    try:
        yield
    finally:
        gc.set_threshold(*usual)
