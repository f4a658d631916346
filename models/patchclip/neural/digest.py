"""A change in a few hundred characters: what the network and the text encoder read."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from pathlib import PurePosixPath

from models.changes.diff import Change, FileChange, Kind, Status
from models.changes.prose import COMMENT, notes
from models.files import Role

MAX_FILES = 4
MAX_LINES = 200
_WORD = re.compile(r"[^\W\d][\w-]*\w|\d+(?:\.\d+)+")
_KEYWORDS = frozenset(
    """const let var def self this public private protected static final void int char bool boolean
    string String return if else elif end then local function func fn new true false True False
    None nil export from in is the to of and or not as expect assert toBe eq""".split()  # noqa: SIM905
)
_FILLER_FOLDERS = {"src", "lib", "main", "java", "org", "com", "packages", "__tests__"}
_NOTE_LABELS = {Role.CHANGELOG: "news", Role.TEST: "test", Role.SOURCE: "comment"}
_DECLARED = re.compile(r"\b(?:class|interface|def|function|func|fn) +([\w.:]+)|(\w+) *\(")


def digest(change: Change, characters: int) -> str:
    """The author's own sentences, then each main file's place and its new and lost words.

    Code repeats itself, so a word is given once. What one file does not use passes to the next.
    """
    written = [f"{_NOTE_LABELS[role]}: {text}." for role, text in notes(change)[:3]]
    parts = [_clip(" ".join(written), characters * 2 // 5)]
    files = change.main[:MAX_FILES]
    seen = {*_KEYWORDS, *(word for word in _WORD.findall(parts[0]) if word.islower())}
    for n, file in enumerate(files):
        left = characters - sum(map(len, parts))
        share = left if n == len(files) - 1 else left * 3 // 5
        if share > 20:
            parts.append(_file_digest(file, share, seen))
    if len(change.main) > MAX_FILES:
        parts.insert(0, "many files.")
    return " ".join(filter(None, parts))


def _file_digest(file: FileChange, characters: int, seen: set[str]) -> str:
    path = PurePosixPath(file.path)
    folders = [folder for folder in path.parts[:-1] if folder not in _FILLER_FOLDERS][-2:]
    status = "" if file.status == Status.MODIFIED else f"{file.status} "
    role = file.kind if file.kind != Kind.TEXT else file.role
    head = f"{status}{role}: {' '.join([*folders, path.stem])}"
    if file.status == Status.RENAMED:
        head += f" from {PurePosixPath(file.old_path).stem}"
    if not file.size:
        return f"{head} {file.cosmetic or 'reordered'}." if file.after else f"{head}."
    declared = (_DECLARED.search(section) for section in file.sections)
    names = [name for found in declared if found and (name := found[1] or found[2]) != path.stem]
    if names and file.role != Role.TEST:
        head += f" in {' '.join(list(dict.fromkeys(names))[:2])}"
    added, removed = _words(file.added), _words(file.removed)
    skipped = set() if file.role in (Role.DOCS, Role.CHANGELOG) else seen
    new = [word for word in added if word not in removed and word not in skipped]
    lost = [word for word in removed if word not in added and word not in skipped]
    kept = [word for word in added if word in removed and word not in seen]
    if len(added) + len(removed) < 10:
        kept += [w for w in _words(file.after.split("\n")) if w not in added and w not in seen]
    left = characters - len(head)
    gone = _clip(" ".join(lost), max(left // 3, left - len(" ".join(new))))
    come = _clip(" ".join(new), left - len(gone))
    near = _clip(" ".join(kept), min(70, left - len(gone) - len(come)))
    seen.update(f"{come} {gone} {near}".split())
    groups = {"added": come, "removed": gone, "near": near}
    return "; ".join([head, *(f"{label} {text}" for label, text in groups.items() if text)]) + "."


def _words(lines: Iterable[str]) -> dict[str, None]:
    """In order of appearance, with imports last and no licence header."""
    lines = list(lines)[:MAX_LINES]
    if re.search(r"(?i)licensed |copyright ", " ".join(lines[:4])):
        lines = list(dropwhile(COMMENT.match, lines))
    ordered = sorted(lines, key=lambda line: line.startswith(("import", "#include")))
    return dict.fromkeys(word for word in _WORD.findall("\n".join(ordered)) if len(word) < 45)


def _clip(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: max(characters, 0)].rpartition(" ")[0]
