"""Whether a draft reads as a sentence, told from the word pairs that people have written here."""

import re
from collections.abc import Iterable
from itertools import pairwise

from models.changes.diff import Change
from models.patchclip.messages import CODE_NAME
from models.text import STOP_WORDS, word_parts

MAX_CHARACTERS = 20_000
NAME = "<name>"
Pairs = frozenset[tuple[str, str]]


def pairs_in(sentences: Iterable[str]) -> Pairs:
    """Any identifier can stand where another did."""
    return frozenset(pair for text in sentences for pair in pairwise(map(_kind, _tokens(text))))


def pairs_of(change: Change) -> Pairs:
    """In its prose, and inside its identifiers."""
    text = change.changed_text[:MAX_CHARACTERS]
    runs = _tokens(text), _tokens(" ".join(word_parts(text)))
    return frozenset(pair for run in runs for pair in pairwise(map(_plain, run)))


def odd_pairs(summary: str, usual: Pairs, in_change: Pairs) -> int:
    """Pairs that nobody wrote. Anything but a little word may follow a preposition or the verb."""
    count = 0
    for n, (first, second) in enumerate(pairwise(_tokens(summary))):
        is_free = (n == 0 or first.lower() in STOP_WORDS) and second.lower() not in STOP_WORDS
        is_known = (_kind(first), _kind(second)) in usual and _kind(first) + _kind(
            second
        ) != 2 * NAME
        count += not (is_free or is_known or (_plain(first), _plain(second)) in in_change)
    return count


def _tokens(text: str) -> list[str]:
    found = re.findall(r"\w+(?:[./'-]\w+)*", text)
    return [token for token in found if token.lower() not in ("a", "an", "the")]


def _plain(token: str) -> str:
    return token.lower().removesuffix("s")


def _kind(token: str) -> str:
    return NAME if CODE_NAME.search(token) else _plain(token)
