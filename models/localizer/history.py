"""A project's past reports: its commits and its fixed issues."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FixedIssue:
    id: str
    title: str
    body: str
    created_at: float  # Unix time
    fixed_at: float
    commit: str | None
    files: tuple[str, ...]
