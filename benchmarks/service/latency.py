"""On a real Gitea, warm, how long is it from opening a thread to seeing its comment?

Its arguments are a repository and how many minutes to train. Its newest commits are held back, and
each comes again as an issue, in the words of its message, and as a pull request.
"""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.service.sample import ALWAYS, percentile, print_load
from storage.git import Repository
from tests.forge_fixtures import GITEA
from tests.gitea import running, wait_for
from tests.service_fixtures import written
from tests.serving import Serving

THREADS, WARM_UP = 40, 2


def seconds_to_comment(service, repo, open_thread, *arguments):
    started = time.perf_counter()
    thread = open_thread(*arguments)
    wait_for(lambda: written(repo, thread), 300)
    taken = time.perf_counter() - started
    service.wait_until_idle(3600)  # which, the first time, includes training
    return taken


def main(source, minutes, folder):
    git = Repository(folder / "source.git")
    Repository(source).run("clone", "--bare", "--shared", ".", str(git.path))
    held_back = git.text("rev-list", "--first-parent", f"-{THREADS + WARM_UP}", "HEAD").split()[
        ::-1
    ]
    times = {"issue": [], "pull": []}
    with running(GITEA) as gitea, Serving(gitea, folder, train_minutes=minutes) as service:
        repo = gitea.create_repo()
        repo.push(git, f"{with_settings(git, f'{held_back[0]}^')}:refs/heads/main")
        repo.add_hook(service.hook)
        first = seconds_to_comment(service, repo, repo.open_issue, "A crash on start-up")
        for number, commit in enumerate(held_back):
            title, _, body = git.text("log", "-1", "--format=%s%n%b", commit).partition("\n")
            title, branch = title[:200], f"change{number}"
            repo.push(git, f"{commit}:refs/heads/{branch}")
            repo.push(git, f"{with_settings(git, f'{commit}^')}:refs/heads/main")
            time.sleep(2)  # Gitea digests a push in the background
            times["issue"].append(seconds_to_comment(service, repo, repo.open_issue, title, body))
            times["pull"].append(
                seconds_to_comment(service, repo, repo.open_pull, branch, title, body)
            )
        log = service.log.read_text()
        trained = [path.parent.name for path in service.home.glob("projects/*/models/*/current")]

    print(f"trained models: {trained}; first comment, with start-up and the clone: {first:.0f} s")
    for kind, whole in times.items():
        ours = re.findall(rf"\(opened \S+ {kind} \d+\) is done, ([\d.]+)", log)[-THREADS:]
        for name, taken in (
            ("from opening", whole[WARM_UP:]),
            ("from webhook", list(map(float, ours))),
        ):
            p50, p95 = percentile(taken, 50), percentile(taken, 95)
            print(f"{kind}, {name}: p50 {p50:.2f} s, p95 {p95:.2f} s")
    print_load()


def with_settings(git, parent):
    """A commit on top of `parent`, after which every issue gets a comment."""
    ((name, settings),) = ALWAYS.items()
    blob = git.text("hash-object", "-w", "--stdin", stdin=settings.encode()).strip()
    listing = git.run("ls-tree", parent) + f"100644 blob {blob}\t{name}\n".encode()
    tree = git.text("mktree", stdin=listing).strip()
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    return git.text(*identity, "commit-tree", tree, "-p", parent, "-m", "Configure the bot").strip()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), float(sys.argv[2]), Path(scratch))
