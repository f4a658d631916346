"""The data folder, and within it everything that we know of one repository."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import sqlite_utils
from platformdirs import user_data_path

from models.localizer.ranking import Question
from models.localizer.reports import FixedIssue
from storage import migrations
from storage.database import Database
from storage.git import Repository
from storage.versions import Versions


def home() -> Path:
    folder = Path(os.environ.get("PATCHHOUND_HOME") or user_data_path("patchhound")).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


class Project:
    """Nothing in its folder is shared with another repository."""

    def __init__(self, folder: Path, repository: Repository) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self.repository = repository
        self.database = Database(folder / "project.db", migrations.project)

    @classmethod
    def local(cls, path: Path) -> "Project":
        """The project of a repository on this machine, which is read in place."""
        repository = Repository.find(path)
        key = hashlib.sha256(bytes(repository.common_dir())).hexdigest()[:16]
        return cls(home() / "projects" / f"local-{key}", repository)

    def versions(self, model: str) -> Versions:
        return Versions(self.folder / "models" / model)

    def issues(self) -> list[FixedIssue]:
        rows = self.database.connection.execute(
            'SELECT id, title, body, created_at, fixed_at, "commit", files FROM issues'
            " ORDER BY created_at, id"
        )
        return [
            FixedIssue(issue, title, body, created_at, fixed_at, commit, _paths(files))
            for issue, title, body, created_at, fixed_at, commit, files in rows
        ]

    def add_issues(self, issues: Iterable[FixedIssue]) -> None:
        with self._changing_history() as db:
            db.table("issues").insert_all(map(asdict, issues), replace=True)

    def forget_issue(self, issue: str) -> None:
        with self.database.transaction() as db:
            db.execute("DELETE FROM feedback WHERE id = ?", [issue])
        if self.database.connection.table("issues").count_where("id = ?", [issue]):
            with self._changing_history() as db:
                db.execute("DELETE FROM issues WHERE id = ?", [issue])

    def feedback(self) -> dict[str, Question]:
        """By issue, the files that maintainers have called right and wrong."""
        rows = self.database.connection.execute(
            'SELECT id, title, body, opened_at, "right", wrong FROM feedback ORDER BY opened_at, id'
        )
        return {
            issue: Question(title, body, opened_at, right=_paths(right), wrong=_paths(wrong))
            for issue, title, body, opened_at, right, wrong in rows
        }

    def set_feedback(
        self,
        issue: str,
        title: str,
        body: str,
        opened_at: float,
        right: Iterable[str],
        wrong: Iterable[str],
    ) -> None:
        title, body = (text.encode(errors="replace").decode() for text in (title, body))
        row = {"id": issue, "title": title, "body": body, "opened_at": opened_at}
        with self.database.transaction() as db:
            db.table("feedback").insert(
                row | {"right": list(right), "wrong": list(wrong)}, replace=True
            )

    def ignored_commits(self) -> frozenset[str]:
        """The commits that no model, index or lookup may use."""
        rows = self.database.connection.execute("SELECT id FROM ignored_commits")
        return frozenset(commit for (commit,) in rows)

    def ignore_commits(self, commits: Iterable[str]) -> None:
        """Replace the list of ignored commits."""
        with self._changing_history() as db:
            db.execute("DELETE FROM ignored_commits")
            db.table("ignored_commits").insert_all({"id": commit} for commit in set(commits))

    def history_revision(self) -> int:
        """A number that changes whenever the issues or the ignored commits do."""
        return self.database.connection.execute("PRAGMA user_version").fetchone()[0]

    @contextmanager
    def _changing_history(self) -> Iterator[sqlite_utils.Database]:
        with self.database.transaction() as db:
            yield db
            db.execute(f"PRAGMA user_version = {self.history_revision() + 1}")


def _paths(stored: str) -> tuple[str, ...]:
    return tuple(json.loads(stored))
