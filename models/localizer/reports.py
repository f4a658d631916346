"""A past report is some text and the files that were changed for it: a fixed issue or a commit."""

from dataclasses import dataclass

SWEEPING = 40  # files; a wider change says nothing about any one of them
FIXED_TOGETHER = 10  # files; a wider change does not tie its files to each other


@dataclass(frozen=True)
class FixedIssue:
    id: str
    title: str
    body: str
    created_at: float  # Unix time
    fixed_at: float
    commit: str | None
    files: tuple[str, ...]


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    written_at: float  # the author's date
    fixed_at: float  # the committer's date
    title: str
    body: str
    files: tuple[str, ...]
    renames: tuple[tuple[str, str], ...]


Report = Commit | FixedIssue
