"""Our bare clone of a hosted repository: its default branch, and pull requests on demand."""

import shutil
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from storage.git import GitError, Repository

CLONE_SECONDS = 3600
FETCH_SECONDS = 600
STALL_SECONDS = 120
LOCKS = ("*.lock", "refs/**/*.lock", "objects/info/**/*.lock")

DEFAULT = "refs/heads/default"  # whatever the forge calls it, so that a rename changes nothing
# Each pull request takes these in turn, so git's own housekeeping drops the old ones.
PULL_BASE, PULL_HEAD = "refs/pull/base", "refs/pull/head"
KEPT = "refs/kept"


@dataclass(frozen=True)
class Remote:
    url: str
    user: str
    token: str = field(repr=False)
    default_branch: str
    pull_ref: str  # where the forge keeps a pull request's head, with {} for its number

    def environment(self) -> dict[str, str]:
        """Git's settings for one call. In its environment, the token reaches no file or trace."""
        credentials = b64encode(f"{self.user}:{self.token}".encode()).decode()
        settings = {
            f"http.{self.url}.extraHeader": f"Authorization: Basic {credentials}",
            "credential.helper": "",
            "http.followRedirects": "false",  # git would send the header on to the new address
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(STALL_SECONDS),
            "fetch.writeCommitGraph": "true",  # which makes questions of ancestry quick
            "gc.autoDetach": "false",  # so that nothing writes once the lock is released
        }
        environment = {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_ASKPASS": ""}
        for index, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return environment


class Clone:
    """The clone within a project's folder. Threads and processes take turns to fetch."""

    def __init__(self, folder: Path) -> None:
        self.repository = Repository(folder / "clone.git")

    def exists(self) -> bool:
        return self.repository.path.exists()

    def sync(self, remote: Remote) -> str | None:
        """Clone or fetch. HEAD is then the default branch; return its tip, or None if empty."""
        with self._lock():
            if self.exists():
                return _follow_default(self.repository, remote, FETCH_SECONDS)
            partial = Repository(self.repository.path.with_suffix(".partial"))
            shutil.rmtree(partial.path, ignore_errors=True)
            partial.path.mkdir(mode=0o700)
            partial.run("init", "--bare", "--template=")
            partial.run("symbolic-ref", "HEAD", DEFAULT)
            tip = _follow_default(partial, remote, CLONE_SECONDS)
            partial.path.rename(self.repository.path)
            return tip

    def fetch_pull(self, remote: Remote, number: int, base_branch: str) -> tuple[str, str]:
        """The tips of a pull request's base branch and of its head. Call `sync` first."""
        refs = {f"refs/heads/{base_branch}": PULL_BASE, remote.pull_ref.format(number): PULL_HEAD}
        with self._lock():
            _fetch(self.repository, remote, refs, FETCH_SECONDS)
            return self.repository.resolve(PULL_BASE), self.repository.resolve(PULL_HEAD)

    def keep(self, commit: str) -> None:
        """Spare this commit, in place of the last one, when git prunes what no branch reaches."""
        with self._lock():
            self.repository.run("update-ref", KEPT, commit)

    def _lock(self) -> FileLock:
        self.repository.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.repository.path.with_suffix(".lock"), mode=0o600)


def _follow_default(repository: Repository, remote: Remote, timeout: float) -> str | None:
    try:
        _fetch(repository, remote, {f"refs/heads/{remote.default_branch}": DEFAULT}, timeout)
    except GitError as error:
        missing = "couldn't find remote ref" in str(error)
        if missing and not _contact(repository, remote, ["ls-remote", "--heads"]):
            return None
        raise
    return repository.resolve()


def _fetch(repository: Repository, remote: Remote, refs: dict[str, str], timeout: float) -> None:
    for pattern in LOCKS:  # left by a git that was killed
        for stale in repository.path.glob(pattern):
            stale.unlink(missing_ok=True)
    command = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    refspecs = [f"+{theirs}:{ours}" for theirs, ours in refs.items()]
    _contact(repository, remote, command, *refspecs, timeout=timeout)


def _contact(
    repository: Repository,
    remote: Remote,
    command: list[str],
    *refspecs: str,
    timeout: float = FETCH_SECONDS,
) -> bytes:
    arguments = [*command, "--", remote.url, *refspecs]
    try:
        return repository.run(*arguments, env=remote.environment(), timeout=timeout)
    except GitError as error:
        if "could not read Username" in str(error):
            raise GitError(f"{remote.url} did not accept the token.") from None
        raise
