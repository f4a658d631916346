"""Sentences that a change's author wrote inside it: changelog entries, test titles, comments."""

import re
from itertools import groupby
from typing import NamedTuple

from models.changes.diff import Change, FileChange
from models.files import Role
from models.text import word_parts

MAX_FILES = 12
MAX_LINES = 300
COMMENT = re.compile(
    r"""\s*(?://+|#+(?=\s)|/\*+|\*(?=\s|/|$)|---+|--(?=\s)|<!--|"{3}|"(?= \w[^"]*$))\s*(.*)"""
)
_TEST_TITLE = re.compile(r"""\b(?:it|test|describe)(?:\.\w+)?\(\s*(['"`])(.+?)\1""")
_TEST_NAME = re.compile(r"\b(?:def|void|func!?|fn|function!?) [Tt]est_?(\w+)")
_MARKUP = [
    (r"<bug>\w+</bug>:?|</?(?:code|em|b|p|li|fix|add|update|scode|pr|a)\b[^>]*>|\*/|-->|\"{3}", ""),
    (r":[\w:]+:`~?([^`<]*?)(?: ?<[^`]*>)?`", r"\1"),
    (r"\[([^]]*)\]\([^)]*\)|\{@\w+ ([^}]*)\}", r"\1\2"),
    (r"https?://\S+|`+|^\s*[-*•] |#\d+:?", ""),
]


class Note(NamedTuple):
    role: Role  # CHANGELOG for an entry, TEST for a test's title, SOURCE for a comment
    text: str


def notes(change: Change) -> list[Note]:
    """The first sentence of each, entries first and comments last."""
    logs = [file for file in change.files if file.role == Role.CHANGELOG][:MAX_FILES]
    code = [file for file in change.main[:MAX_FILES] if file.role in (Role.SOURCE, Role.TEST)]
    found = [
        *(Note(Role.CHANGELOG, " ".join(file.added[:MAX_LINES])) for file in logs),
        *(Note(Role.TEST, title) for file in code for title in _test_titles(file)),
        *(Note(Role.SOURCE, comment) for file in code for comment in _comments(file)),
    ]
    sentences = (Note(role, _first_sentence(text)) for role, text in found)
    return list(dict.fromkeys(note for note in sentences if len(note.text.split()) > 1))


def _test_titles(file: FileChange) -> list[str]:
    added = "\n".join(file.added[:MAX_LINES]) if file.role == Role.TEST else ""
    titles = [title for _, title in _TEST_TITLE.findall(added)]
    return titles + [" ".join(word_parts(name)) for name in _TEST_NAME.findall(added)]


def _comments(file: FileChange) -> list[str]:
    matches = map(COMMENT.match, file.added[:MAX_LINES])
    blocks = [" ".join(m[1] for m in run if m) for found, run in groupby(matches, bool) if found]
    return [block for block in blocks if not re.search(r"(?i)licen[cs]e|copyright|^\W*@", block)]


def _first_sentence(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = re.sub(pattern, replacement, text)
    sentence = re.split(r"(?<!e\.g)(?<!i\.e)\.(?:\s|$)| @\w+", " ".join(text.split()))[0]
    return sentence.strip(" :-")[:200]
