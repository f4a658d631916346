"""Diffs and past commits from git. Plumbing commands only, so that no user setting alters them."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from models.errors import PatchhoundError
from models.patchclip.messages import ROUTINE, listing
from models.patchclip.review import Example
from storage.git import GitError, Repository

PATCH = ("-p", "-M", "--no-ext-diff", "--no-textconv")
COMMITS_PER_CALL = 100
MAX_EXAMPLE = 200_000  # characters of diff: a larger change is too mixed to learn from
MAX_SUBJECTS = 250


def diff(repository: Repository, base: str, head: str) -> str:
    """What `head` changed since it parted from `base`, as a pull request shows it."""
    ends = fork(repository, base, head), repository.resolve(head)
    return repository.text("diff-tree", *PATCH, *ends)


def fork(repository: Repository, base: str, head: str) -> str:
    commits = repository.resolve(base), repository.resolve(head)
    try:
        return repository.text("merge-base", *commits).strip()
    except GitError:
        raise PatchhoundError(
            f"{base} and {head} have no commit in common here: they are unrelated,"
            " or the clone is too shallow."
        ) from None


def subjects(repository: Repository, base: str, head: str) -> tuple[str, ...]:
    """Of the commits that `head` has and `base` lacks, oldest first, less merges."""
    span = f"{repository.resolve(base)}..{repository.resolve(head)}"
    found = _messages(repository, "--no-merges", "--reverse", f"-n{MAX_SUBJECTS}", span)
    return tuple(message.partition("\n")[0] for _, _, message in found)


def commits(repository: Repository, base: str, head: str) -> Iterator[Example]:
    """Those that `head` has and `base` lacks, oldest first, less merges."""
    span = f"{repository.resolve(base)}..{repository.resolve(head)}"
    for name in repository.text("rev-list", "--no-merges", "--reverse", span).split():
        yield commit(repository, name)


def commit(repository: Repository, rev: str) -> Example:
    """One commit's message, and its diff from its first parent."""
    name = repository.resolve(rev)
    ends = filter(None, [parent(repository, rev), name])
    patch = repository.text("diff-tree", *PATCH, "--root", "--no-commit-id", *ends)
    return Example(name, message(repository, name), patch)


def message(repository: Repository, rev: str) -> str:
    return _messages(repository, "-n1", repository.resolve(rev))[0][2]


def parent(repository: Repository, rev: str) -> str:
    """The id of a commit's first parent. Empty for a root commit."""
    header = repository.text("cat-file", "commit", repository.resolve(rev)).partition("\n\n")[0]
    parents = re.findall(r"^parent (\w+)", header, re.MULTILINE)[:1]
    if None in repository.read_objects(parents):
        raise PatchhoundError(
            f"The parent of {rev} is missing from this shallow clone: run `git fetch --deepen 1`."
        )
    return "".join(parents)


def ancestry(repository: Repository, rev: str) -> frozenset[str]:
    """The ids of a commit and of all before it."""
    return frozenset(repository.text("rev-list", repository.resolve(rev)).split())


def staged(repository: Repository, base: str | None = None) -> str:
    """How the index differs from `base`: HEAD by default, and no files at all if it is empty."""
    if repository.text("rev-parse", "--is-bare-repository").strip() == "true":
        raise PatchhoundError("A bare repository has no staged change: name a commit or a range.")
    base = head(repository) if base is None else base
    tree = base or repository.empty_tree()
    compare = "diff-index", "--cached", "--ita-invisible-in-index"
    if unmerged := repository.text(*compare, "--name-only", "--diff-filter=U", tree, "--"):
        raise PatchhoundError(
            f"Resolve and stage the conflicts in {listing(unmerged.splitlines())} first."
        )
    return repository.text(*compare, *PATCH, tree, "--")


def branch(repository: Repository) -> str:
    return repository.text("branch", "--show-current").strip()


def examples(
    repository: Repository, ignored: Collection[str] = (), rev: str | None = None
) -> Iterator[Example]:
    """People's commits up to `rev` or HEAD, newest first, less merges, routine and huge ones."""
    if not (tip := repository.resolve(rev) if rev else head(repository)):
        return
    # A root commit, which a shallow clone's oldest also seems to be, adds every file.
    ids = iter(repository.text("rev-list", "--min-parents=1", "--max-parents=1", tip).split())
    while batch := list(islice(ids, COMMITS_PER_CALL)):
        wanted = {
            name: message
            for name, author, message in _messages(repository, "--no-walk=unsorted", *batch)
            if name not in ignored and "[bot]" not in author and not ROUTINE.match(message)
        }
        request = "".join(f"{name}\n" for name in wanted).encode()
        patches = repository.text("diff-tree", "--stdin", *PATCH, stdin=request)
        parts = re.split(r"\n([0-9a-f]{40,64})(?=\ndiff --git )", f"\n{patches}".removesuffix("\n"))
        for name, patch in zip(parts[1::2], parts[2::2], strict=True):
            if wanted[name] and len(patch) <= MAX_EXAMPLE:
                yield Example(name, wanted[name], f"{patch[1:]}\n")


def head(repository: Repository) -> str | None:
    """The id of HEAD, or None before the first commit."""
    try:
        return repository.resolve()
    except PatchhoundError:
        return None


def _messages(repository: Repository, *args: str) -> list[tuple[str, str, str]]:
    """The id, author and message of each commit."""
    layout = "--format=%x00%H%x00%an%x00%B"
    listed = repository.text("rev-list", "--no-commit-header", "--encoding=UTF-8", layout, *args)
    fields = [field.strip() for field in listed.split("\0")[1:]]
    return list(zip(fields[::3], fields[1::3], fields[2::3], strict=True))
