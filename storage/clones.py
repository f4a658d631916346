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
            partial.run("init", "--bare", "--template=", "--initial-branch=default")
            tip = _follow_default(partial, remote, CLONE_SECONDS)
            partial.path.rename(self.repository.path)
            return tip

    def fetch_pull(self, remote: Remote, number: int, base_branch: str) -> tuple[str, str]:
        """The tips of a pull request's base branch and of its head. Call `sync` first."""
        base, head = f"refs/pulls/{number:d}/base", f"refs/pulls/{number:d}/head"
        refs = {f"refs/heads/{base_branch}": base, remote.pull_ref.format(number): head}
        with self._lock():
            _fetch(self.repository, remote, refs, FETCH_SECONDS)
            return self.repository.resolve(base), self.repository.resolve(head)

    def _lock(self) -> FileLock:
        self.repository.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.repository.path.with_suffix(".lock"), mode=0o600)


def _follow_default(repository: Repository, remote: Remote, timeout: float) -> str | None:
    """Our one branch is always called `default`, so a rename on the forge changes nothing here."""
    branch = f"refs/heads/{remote.default_branch}"
    try:
        _fetch(repository, remote, {branch: "refs/heads/default"}, timeout)
    except GitError:
        if repository.run("ls-remote", "--heads", "--", remote.url, env=remote.environment()):
            raise
        return None
    return repository.resolve()


def _fetch(repository: Repository, remote: Remote, refs: dict[str, str], timeout: float) -> None:
    for stale in repository.path.glob("refs/**/*.lock"):  # left by a git that was killed
        stale.unlink(missing_ok=True)
    refspecs = [f"+{theirs}:{ours}" for theirs, ours in refs.items()]
    options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
    repository.run(
        "fetch", *options, "--", remote.url, *refspecs, env=remote.environment(), timeout=timeout
    )
