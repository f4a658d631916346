"""The changes that `describe` and `check` are asked about: staged, committed, or in a batch."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from bot.cli.lines import Text, read_lines
from bot.cli.terminal import print_json, progress_bar
from models.errors import PatchhoundError
from models.patchclip.review import Context
from storage import changes
from storage.git import Repository


class Proposal(NamedTuple):
    diff: str
    message: str  # what its author wrote, if anything yet
    context: Context


class DiffLine(BaseModel):
    id: str | int
    diff: Text


class MessageLine(DiffLine):
    message: Text


Line = TypeVar("Line", bound=DiffLine)


def proposal(repository: Repository, revision: str | None) -> Proposal:
    """The staged change, one commit, or a range as a pull request would show it."""
    if revision is None:
        return Proposal(changes.staged(repository), "", Context(branch=changes.branch(repository)))
    if ".." not in revision:
        commit = changes.commit(repository, revision)
        return Proposal(commit.diff, commit.message, Context())
    base, head = (end or "HEAD" for end in re.split(r"\.{2,3}", revision, maxsplit=1))
    subjects = changes.subjects(repository, base, head)
    branch = changes.branch(repository) if head == "HEAD" else head
    context = Context(commit_subjects=subjects, branch=branch)
    return Proposal(changes.diff(repository, base, head), "\n".join(subjects), context)


def drafted_message(repository: Repository, path: Path) -> str:
    """What a commit message file says, less git's comments and anything below its scissors line."""
    draft = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    draft = re.split(rb"(?m)^\S+ -{24} >8 -{24}", draft)[0]
    return repository.text("stripspace", "--strip-comments", stdin=draft).strip()


def answer_batch(path: Path, shape: type[Line], answer: Callable[[Line], dict[str, Any]]) -> None:
    lines = read_lines(path, shape)
    for line in progress_bar(lines, "Answering", len(lines)):
        try:
            print_json({"id": line.id} | answer(line))
        except PatchhoundError as error:
            raise PatchhoundError(f"{path}, id {line.id}: {error}") from None
