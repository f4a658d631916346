"""Which declarations a change adds, removes, renames or alters, from both sides' syntax trees."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from models.changes.diff import Change, FileChange, Status
from models.syntax import declarations

MAX_FILES = 40
MAX_BYTES = 600_000

ReadBlobs = Callable[[Iterable[str]], Iterable[bytes | None]]


def no_blobs(ids: Iterable[str]) -> list[None]:
    return [None for _ in ids]


@dataclass(frozen=True)
class Outline:
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()
    resigned: tuple[str, ...] = ()  # the signature changed
    edited: tuple[str, ...] = ()  # only the body changed
    whole_text: str = ""  # of the file, as far as it is known


class _Declared(NamedTuple):
    signature: str
    text: str


def outlines(change: Change, read_blobs: ReadBlobs = no_blobs) -> dict[str, Outline]:
    """By path, for the files that matter most. Where a blob is missing, the hunks stand in."""
    files = [f for f in change.main if f.added or f.removed][:MAX_FILES]
    ids = [blob for file in files for blob in file.blobs or ()]
    blobs = dict(zip(ids, read_blobs(ids), strict=True))
    return {f.path: _outline(f, *(blobs.get(blob) for blob in f.blobs or ("", ""))) for f in files}


def short_name(name: str) -> str:
    return re.split(r"\.|::?", name)[-1]


def _outline(file: FileChange, old: bytes | None, new: bytes | None) -> Outline:
    whole = file.status in (Status.ADDED, Status.DELETED)
    if old and new and max(len(old), len(new)) <= MAX_BYTES:
        whole = True
    else:
        old, new = (side.encode(errors="replace")[:MAX_BYTES] for side in (file.before, file.after))
    before, after = _declared(file.old_path, old), _declared(file.path, new)
    # A fragment can parse differently on each side, so there a name must be new to the text too.
    added = [n for n in after if n not in before and (whole or short_name(n) not in file.before)]
    removed = [n for n in before if n not in after and (whole or short_name(n) not in file.after)]
    added, removed = _outermost(added), _outermost(removed)
    by_text = {_nameless(name, before[name].text): name for name in removed}
    renamed = {
        by_text.pop(text): name
        for name in added
        if (text := _nameless(name, after[name].text)) in by_text
    }
    changed = [n for n in after if n in before and after[n].text != before[n].text]
    resigned = [n for n in changed if after[n].signature != before[n].signature]
    enclosing = {name.rpartition(".")[0] for name in (*changed, *added, *removed)}
    return Outline(
        added=tuple(name for name in added if name not in renamed.values()),
        removed=tuple(name for name in removed if name not in renamed),
        renamed=tuple(renamed.items()),
        resigned=tuple(resigned),
        edited=tuple(n for n in changed if n not in resigned and n not in enclosing),
        whole_text=new.decode(errors="replace"),
    )


def _declared(path: str, source: bytes) -> dict[str, _Declared]:
    """Overloads share a name, and count as one declaration."""
    lines = source.decode(errors="replace").split("\n")
    found: dict[str, _Declared] = {}
    for declaration in declarations(path, source):
        signature, text = found.get(declaration.name, ("", ""))
        found[declaration.name] = _Declared(
            signature + "".join(declaration.signature.split()),
            text + " ".join(" ".join(lines[declaration.start - 1 : declaration.end]).split()),
        )
    return found


def _outermost(names: list[str]) -> list[str]:
    known = set(names)
    return [name for name in names if name.rpartition(".")[0] not in known]


def _nameless(name: str, text: str) -> str:
    return re.sub(rf"\b{re.escape(short_name(name))}\b", "", text)
