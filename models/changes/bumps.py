"""Versions that a change moves: its dependencies', and the project's own."""

import re
from typing import NamedTuple

from models.changes.diff import Change, FileChange
from models.files import Role

_VERSION = re.compile(
    r"(?<![\w.])v?\d+(?:\.\d+)+(?:[-.+]?(?:alpha|beta|rc|dev|post|Final|RELEASE|SNAPSHOT|[abM])"
    r"(?:\.?\d+)?)*(?!\w)|(?<=@)v\d+\b"
)
_CHECKSUM = re.compile(r"\b[0-9a-f]{32,}\b")
_NAME = re.compile(r"@?[A-Za-z_][\w./-]*")
_NOT_A_NAME = re.compile(r"(?i)_*(version|rev|uses|require|gem|implementation|\w+Implementation)_*")
_OWNER = re.compile(r"<artifactId>(.*?)<|repo: *\S*/(\S+)|\[[\w-]*dependencies\.([\w-]+)\]")
_MANIFEST = re.compile(
    r"(^|/)(package\.json|composer\.json|(requirements|constraints)[^/]*\.(txt|in)|pyproject\.toml"
    r"|Cargo\.toml|go\.mod|Gemfile|pom\.xml|[^/]*\.gradle(\.kts)?|setup\.(py|cfg)|[^/]*\.csproj"
    r"|pnpm-workspace\.yaml|\.pre-commit-config\.yaml|workflows/[^/]*\.ya?ml)$"
)


class Bump(NamedTuple):
    name: str  # empty for the project's own version
    old: str
    new: str

    @property
    def is_downgrade(self) -> bool:
        old, new = (re.match(r"v?([\d.]*)", version) for version in (self.old, self.new))
        assert old and new
        return [int(n) for n in new[1].split(".") if n] < [int(n) for n in old[1].split(".") if n]


def bumps(change: Change) -> list[Bump]:
    return list(dict.fromkeys(bump for f in change.main for bump in _bumps(f).values()))


def only_bumps(file: FileChange) -> bool:
    """Whether every changed line moves a version, or is a checksum that goes with one."""
    found = _bumps(file)
    return bool(found) and all(
        _shape(line) in found or _CHECKSUM.search(line) for line in (*file.added, *file.removed)
    )


def _bumps(file: FileChange) -> dict[str, Bump]:
    """By the shape of the line. Outside manifests, only a line that says "version" counts."""
    if file.role in (Role.TEST, Role.CHANGELOG) and not _MANIFEST.search(file.path):
        return {}
    old_lines = {_shape(line): line for line in file.removed if _VERSION.search(line)}
    found = {}
    for line in file.added if old_lines else ():
        shape = _shape(line)
        declared = re.match(r"""(?i)\W*((const|let|var) )?[\w.-]*version\w*["']? *[=:]""", line)
        if shape not in old_lines or not (declared or _MANIFEST.search(file.path)):
            continue
        pairs = zip(_VERSION.findall(old_lines[shape]), _VERSION.findall(line), strict=False)
        if moved := next(((old, new) for old, new in pairs if old != new), None):
            found[shape] = Bump(_name(file, line), *moved)
    return found


def _shape(line: str) -> str:
    return _VERSION.sub("\0", _CHECKSUM.sub("", line)).strip().rstrip(",")


def _name(file: FileChange, line: str) -> str:
    names = _NAME.findall(re.sub(r"\b(const|let|var)\b", "", _shape(line).partition("\0")[0]))
    if names := [name for name in names if not _NOT_A_NAME.fullmatch(name)]:
        return re.sub(r"(?i)[._-]?version$", "", names[-1])
    above = file.after.partition(line)[0].split("\n")[-3:]
    owners = _OWNER.findall("\n".join(above))
    return "".join(owners[-1]) if owners else ""
