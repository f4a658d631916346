"""Subjects that follow from a change's structure alone, and so are always true."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import NamedTuple

from models.changes.bumps import bumps, only_bumps
from models.changes.diff import BYPRODUCTS, Cosmetic, FileChange, Kind, Status
from models.changes.outline import short_name
from models.changes.prose import COMMENT
from models.files import Role
from models.patchclip.lexicon import is_english
from models.patchclip.messages import CODE_NAME, listing
from models.patchclip.reading import Reading
from models.text import WORD

SMALL = 12  # changed lines, in which a name or two tells the story
ROOM = 50  # characters for a list of names
CHORE, STYLE, REFACTOR = ("chore",), ("style", "chore"), ("refactor", "chore")
DEPENDENCIES, FIX = ("build", "chore"), ("fix", "chore")
_VERBS = {Status.ADDED: "Add", Status.DELETED: "Remove"}
_NULL_CHECK = re.compile(r"(?:[!=~]==?|\bis(?: not)?) (null|None|nil|NULL|nullptr|undefined)\b")
_TOKEN = re.compile(r"\w+|\S")


class Plain(NamedTuple):
    summary: str
    types: tuple[str, ...]  # the Conventional Commits types that fit, best first
    exact: bool = False  # it says all that there is to say
    topic: str = ""  # a pattern that any other subject must match to be as true


def plain_subject(reading: Reading) -> Plain:
    rules = (_empty, _versions, _byproducts, _files_only, _cosmetic, _one_word, _one_role)
    return next((plain for rule in rules if (plain := rule(reading))), None) or _code(reading)


def _empty(reading: Reading) -> Plain | None:
    return None if reading.change.files else Plain("Empty commit", CHORE, exact=True)


def _versions(reading: Reading) -> Plain | None:
    if not all(map(only_bumps, reading.change.main)):
        return None
    found = bumps(reading.change)
    names = list(dict.fromkeys(bump.name for bump in found))
    verb = "Downgrade" if all(bump.is_downgrade for bump in found) else "Update"
    if names == [""]:
        return Plain(f"{verb} version to {found[0].new}", CHORE, exact=True)
    if len(names) == 1:
        return Plain(f"{verb} {names[0]} to {found[0].new}", DEPENDENCIES, exact=True)
    things = _fitting([name or "version" for name in names], f"{len(names)} dependencies")
    return Plain(f"{verb} {things}", DEPENDENCIES, exact=True)


def _byproducts(reading: Reading) -> Plain | None:
    files = reading.change.main
    if any(file.role not in BYPRODUCTS or file.status == Status.RENAMED for file in files):
        return None
    return Plain(f"{_verb(files)} {_files(files)}", CHORE, exact=True)


def _files_only(reading: Reading) -> Plain | None:
    """Changes in which no line of text is written."""
    files = reading.change.main
    moved = [file for file in files if file.status == Status.RENAMED]
    if moved and all(_follows_move(file, moved) for file in files):
        return Plain(_move(moved), REFACTOR, exact=True)
    if all(file.status == Status.DELETED for file in files):
        return Plain(f"Remove {_files(files)}", CHORE, exact=True)
    if all(f.executable == files[0].executable is not None and not f.size for f in files):
        state = "executable" if files[0].executable else "non-executable"
        return Plain(f"Make {_files(files)} {state}", CHORE, exact=True)
    if len(files) == 1 and files[0].old_kind:
        return Plain(f"Replace {files[0].name} with a {files[0].kind}", CHORE, exact=True)
    if all(file.kind != Kind.TEXT for file in files):
        return Plain(f"{_verb(files)} {_files(files)}", CHORE, exact=True)
    return None


def _follows_move(file: FileChange, moved: list[FileChange]) -> bool:
    """Whether a file only moved, or only changed lines that name a moved file's path."""
    if file.unread or file.status in _VERBS or (not file.size and file.status != Status.RENAMED):
        return False
    if file.reordered and not file.size:
        return False
    if file.kind != Kind.TEXT or file.role in BYPRODUCTS:
        return file.status == Status.RENAMED and not file.size
    paths = " ".join(f"{file.path} {file.old_path}" for file in moved[:50])
    old, new = (set(re.findall(r"\w+", " ".join(side))) for side in (file.removed, file.added))
    edits_are_names = old ^ new <= set(re.findall(r"\w+", paths))
    return not file.size or (old != new and edits_are_names)


def _move(moved: list[FileChange]) -> str:
    first = moved[0]
    old = PurePosixPath(first.old_path)
    if len(moved) == 1 and old.name != first.name:
        stayed = old.parent == PurePosixPath(first.path).parent
        return f"Rename {old.name} to {first.name if stayed else first.path}"
    if any(PurePosixPath(file.old_path).name != file.name for file in moved):
        return f"Rename {len(moved)} files{_within(moved)}"
    things = _fitting([file.name for file in moved], f"{len(moved)} files")
    if target := _common_folder(moved):
        return f"Move {things} to {target}/"
    return f"Move {things}" + ("" if any(file.folder for file in moved) else " to the top level")


def _cosmetic(reading: Reading) -> Plain | None:
    files = reading.change.main
    if any(f.size or not f.after or f.status != Status.MODIFIED for f in files):
        return None
    if all(file.cosmetic == Cosmetic.LINE_ENDS for file in files):
        return Plain(f"Convert line endings in {_files(files)}", STYLE, exact=True)
    if not all(file.cosmetic for file in files):
        return Plain(f"Reorder lines in {_files(files)}", REFACTOR, topic="order|sort|move")
    if any(file.path.endswith((".py", ".yml", ".yaml")) for file in files):  # there it has meaning
        return Plain(f"Change whitespace in {_files(files)}", STYLE, exact=True)
    return Plain(f"Reformat {_files(files)}", STYLE, topic="format")


def _one_word(reading: Reading) -> Plain | None:
    """Every changed line swaps the same word for another."""
    files = [file for file in reading.change.main if not file.cosmetic]
    swaps: set[tuple[str, str]] = set()
    for file in files:
        old, new = (_TOKEN.findall("\n".join(side)) for side in (file.removed, file.added))
        if not old or len(old) != len(new) or file.reordered:
            return None
        swaps.update(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
    if len(swaps) != 1:
        return None
    was, now = swaps.pop()
    renames = [pair for outline in reading.outlines.values() for pair in outline.renamed]
    if (was, now) in {(short_name(old), short_name(new)) for old, new in renames}:
        return Plain(f"Rename {was} to {now}", REFACTOR, exact=True)
    is_typo = now.isalpha() and not is_english(was) and SequenceMatcher(a=was, b=now).ratio() > 0.7
    if is_typo and all(map(_is_prose, files)):
        return Plain(f"Fix typo in {_files(files)}", ("docs", "chore"), exact=True)
    if CODE_NAME.search(f"{was} {now}"):
        return Plain(f"Replace {was} with {now}", REFACTOR, topic=re.escape(now))
    return None


def _one_role(reading: Reading) -> Plain | None:
    files = [file for file in reading.change.main if not file.cosmetic] or reading.change.main
    if all(file.role == Role.TEST for file in files):
        titles = [note.text for note in reading.notes if note.role == Role.TEST]
        summary = f"Update tests in {_files(files)}"
        if titles and not any(file.removed for file in files):
            summary = f"Add tests to {_files(files)}"
            if len(titles) == 1 and len(titles[0]) <= ROOM:
                summary = f'Add test "{titles[0]}"'
        if all(file.status == Status.ADDED for file in files):
            summary = f"Add tests in {_files(files)}"
        return Plain(summary, ("test", "chore"), topic="test")
    if all(map(_is_prose, files)):
        what = "comments in " * all(file.role in (Role.SOURCE, Role.TEST) for file in files)
        topic = r"doc|comment|readme|changelog|typo|link|note|example|spell|grammar|word|clarif"
        return Plain(f"{_verb(files)} {what}{_files(files)}", ("docs", "chore"), topic=topic)
    if all(file.role == Role.CONFIG for file in files):
        is_ci = all(re.match(r"\.(git(hub|ea|lab)|circleci|ci/)", file.path) for file in files)
        return Plain(f"{_verb(files)} {_files(files)}", ("ci", "chore") if is_ci else CHORE)
    return None


def _code(reading: Reading) -> Plain:
    files = [file for file in reading.change.main if not file.cosmetic]
    files = [file for file in files if file.role == Role.SOURCE] or files
    outlines = [reading.outlines[file.path] for file in files if file.path in reading.outlines]
    if created := [file for file in files if file.status == Status.ADDED]:
        return Plain(f"Add {_files(created)}", ("feat",))
    added = [name for outline in outlines for name in outline.added]
    removed = [name for outline in outlines for name in outline.removed]
    renamed = [pair for outline in outlines for pair in outline.renamed]
    edited = [name for outline in outlines for name in (*outline.resigned, *outline.edited)]
    if renamed and not added and not removed:
        return Plain("Rename {} to {}".format(*map(short_name, renamed[0])), REFACTOR)
    if added and not removed:
        return Plain(_about("Add", added, "to", files), ("feat",))
    if removed and not added:
        return Plain(_about("Remove", removed, "from", files), REFACTOR)
    place = _files(files)
    if 0 < len(edited) <= 2 and not added:
        place = listing(list(dict.fromkeys(map(short_name, edited))))
    new = _names(files, lambda file: (file.added, file.before))
    lost = _names(files, lambda file: (file.removed, file.after))
    if not new and not lost and (nothing := _new_null_check(files)):
        return Plain(f"Check for {nothing} in {place}", FIX)
    if len(new) == len(lost) == 1:
        return Plain(f"Use {new[0]} instead of {lost[0]}{_room(f' in {place}', new + lost)}", FIX)
    if 0 < len(new) <= 2 and not lost:
        return Plain(f"Use {listing(new)}{_room(f' in {place}', new)}", FIX)
    if 0 < len(lost) <= 2 and not new:
        return Plain(f"Remove {listing(lost)}{_room(f' from {place}', lost)}", REFACTOR)
    if not any(file.added or not file.removed for file in files):
        return Plain(f"Remove code from {place}", REFACTOR)
    if 0 < len(edited) <= 3 and not added:
        return Plain(_about("Update", edited, "in", files), FIX)
    return Plain(f"Update {_files(files)}", FIX)


def _names(
    files: list[FileChange], sides: Callable[[FileChange], tuple[Sequence[str], str]]
) -> list[str]:
    """The identifiers in one side's changed code that the other side of a small change lacks."""
    if sum(file.size for file in files) > SMALL:
        return []
    code = (line for file in files for line in sides(file)[0] if not COMMENT.match(line))
    others = set(WORD.findall(" ".join(sides(file)[1] for file in files)))
    found = dict.fromkeys(WORD.findall(" ".join(code)))
    return [name for name in found if CODE_NAME.search(name) and name not in others]


def _new_null_check(files: list[FileChange]) -> str:
    """The language's word for nothing, if a small change gains comparisons with it."""
    added = _NULL_CHECK.findall(" ".join(line for file in files for line in file.added))
    removed = _NULL_CHECK.findall(" ".join(line for file in files for line in file.removed))
    return added[0] if len(added) > len(removed) and sum(f.size for f in files) <= SMALL else ""


def _room(ending: str, names: list[str]) -> str:
    return ending if len(ending) + sum(map(len, names)) <= ROOM else ""


def _about(verb: str, names: list[str], link: str, files: list[FileChange]) -> str:
    short = list(dict.fromkeys(map(short_name, names)))
    things = _fitting(short, listing(short, 1))
    return f"{verb} {things} {link} {files[0].name}" if len(files) == 1 else f"{verb} {things}"


def _is_prose(file: FileChange) -> bool:
    """It is documentation, or its code reads the same on both sides once comments are left out."""
    before, after = (
        [line for line in side.split("\n") if line and not COMMENT.match(line)]
        for side in (file.before, file.after)
    )
    commented = bool(file.added or file.removed) and before == after
    return file.role in (Role.DOCS, Role.CHANGELOG) or commented


def _verb(files: list[FileChange]) -> str:
    statuses = {file.status for file in files}
    return _VERBS.get(statuses.pop(), "Update") if len(statuses) == 1 else "Update"


def _files(files: list[FileChange]) -> str:
    kinds = {file.kind for file in files}
    kind = kinds.pop() if len(kinds) == 1 else Kind.TEXT
    if len(files) == 1:
        return files[0].name if kind == Kind.TEXT else f"{kind} {files[0].name}"
    return _fitting([file.name for file in files], f"{len(files)} {kind}s{_within(files)}")


def _fitting(names: Sequence[str], otherwise: str) -> str:
    """The names, if they are few, distinct and short."""
    fits = len(set(names)) == len(names) <= 3 and sum(map(len, names)) <= ROOM
    return listing(list(names)) if fits or len(names) == 1 else otherwise


def _common_folder(files: list[FileChange]) -> str:
    return commonpath([file.folder.lstrip("/") for file in files])


def _within(files: list[FileChange]) -> str:
    folder = "/".join(_common_folder(files).split("/")[-2:])
    return f" in {folder}" if folder else ""
