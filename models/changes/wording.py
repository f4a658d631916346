"""An edit word by word: what it swaps for what, and under which heading."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from models.changes.diff import FileChange

MAX_TOKENS = 1_500  # the comparison takes quadratic time
_TOKEN = re.compile(r"https?://[^\s<>)\]\"']+|\d+(?:\.\d+)+|\w+(?:'\w+)?|\S")
_UNDERLINED = r"^(?:[=~^*\"-]{3,}\n)?(\S.{2,70})\n[=~^*\"-]{3,}$"
_HEADINGS = {  # by how a file's name ends
    (".md", ".markdown", ".mdx"): r"^#{1,6} +(.+?)[ #]*$",
    (".rst",): rf"{_UNDERLINED}|^\.\. (?:confval|envvar|option|function|class):: (\S+)",
    (".adoc",): r"^={1,6} +(.+)$",
    (".txt",): rf"{_UNDERLINED}|[ \t]\*([^\s*]+)\*$",
    (".xml", ".html"): r"<(?:\w*section|attribute|property) name=\"(.+?)\"|<h[1-6][^>]*>(.+?)</h",
}


class Swap(NamedTuple):
    old: str  # empty for an insertion
    new: str


def swaps(files: Iterable[FileChange]) -> list[Swap]:
    """Each run of words and signs that differs. None for an edit too long to compare."""
    found, left = [], MAX_TOKENS
    for file in files:
        texts = [" ".join(" ".join(side).split()) for side in (file.removed, file.added)]
        if sum(map(len, texts)) > 10 * left:
            return []
        old, new = (list(_TOKEN.finditer(text)) for text in texts)
        if (left := left - max(len(old), len(new))) < 0:
            return []
        matcher = SequenceMatcher(None, [m[0] for m in old], [m[0] for m in new], autojunk=False)
        found += [
            Swap(_span(old[a:b]), _span(new[c:d]))
            for tag, a, b, c, d in matcher.get_opcodes()
            if tag != "equal"
        ]
    return found


def headings(path: str, text: str) -> list[tuple[int, str]]:
    """Where each heading of a document starts, and its words."""
    pattern = next((p for ends, p in _HEADINGS.items() if path.lower().endswith(ends)), None)
    text = re.sub(r"(?ms)^```.*?^```", lambda block: " " * len(block[0]), text)
    found = re.finditer(pattern, text, re.MULTILINE) if pattern else ()
    markup = r"<[^>]*>|:\w+:|[`*\"]|\]\([^)]*\)|\["
    titles = ((m.start(), re.sub(markup, "", m[m.lastindex or 0]).strip(" :")) for m in found)
    return [(start, title) for start, title in titles if re.search(r"\w", title)]


def _span(tokens: list[re.Match[str]]) -> str:
    return tokens[0].string[tokens[0].start() : tokens[-1].end()] if tokens else ""
