"""Time and memory on made-up repositories: `python -m benchmarks.localizer.scale FILES...`.

Each has two commits for every file, an hour apart. Every figure is a run of the real command.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from storage.git import Repository

COMMAND = Path(sys.executable).with_name("patchhound")
QUESTIONS = 100


class Author:
    """Writes files and messages from a vocabulary with Zipf's law, as real ones have."""

    def __init__(self, files):
        self.dice = np.random.default_rng(0)
        letters = self.dice.integers(ord("a"), ord("z") + 1, (20_000, 7), np.uint8)
        self.vocabulary = np.array([word.tobytes().decode() for word in letters])
        self.topics = self.vocabulary[self.dice.integers(20_000, size=(files, 3))]

    def words(self, count):
        return self.vocabulary[self.dice.zipf(1.3, count) % len(self.vocabulary)].tolist()

    def file(self, number):
        topic = self.topics[number]
        source = "".join(
            f"def {word}_{topic[0]}():\n    return {' + '.join(self.words(12))}\n" for word in topic
        )
        return f"M 644 inline p{number // 30}/{topic[0]}{number}.py\ndata {len(source)}\n{source}\n"

    def message(self, number):
        return " ".join([*self.words(6), self.dice.choice(self.topics[number])])


def build(repository, author):
    files = len(author.topics)
    changes = [("Start", "".join(map(author.file, range(files))))]
    changes += [
        (author.message(n), author.file(n)) for n in author.dice.integers(files, size=2 * files)
    ]
    stream = "".join(
        f"commit refs/heads/main\ncommitter Test <test@example.com> {10**9 + 3600 * n} +0000\n"
        f"data {len(message)}\n{message}\n{change}"
        for n, (message, change) in enumerate(changes)
    )
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", repository], check=True)
    subprocess.run(
        ["git", "-C", repository, "fast-import", "--quiet"], input=stream.encode(), check=True
    )


def measure(label, folder, *args):
    started = time.perf_counter()
    child = subprocess.Popen(
        [COMMAND, *args, "--repo", folder / "repo.git"],
        env=os.environ | {"PATCHHOUND_HOME": str(folder / "home")},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(
        f"  {label}: {wall:.0f} s ({cpu:.0f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB", flush=True
    )


def main(sizes):
    for files in sizes:
        print(f"{files} files, {2 * files} commits", flush=True)
        with TemporaryDirectory() as scratch:
            folder, author = Path(scratch), Author(files)
            git = Repository(folder / "repo.git")
            build(git.path, author)
            tip = git.resolve()
            git.run("update-ref", "refs/heads/main", f"{tip}~24")
            lines = [json.dumps({"id": n, "title": author.message(n)}) for n in range(QUESTIONS)]
            (folder / "batch").write_text("\n".join(lines))
            measure("first answer", folder, "locate", author.message(0))
            measure(f"{QUESTIONS} more answers", folder, "locate", "--batch", folder / "batch")
            measure("training", folder, "train", "--only", "localizer")
            git.run("update-ref", "refs/heads/main", tip)
            measure("training a day later", folder, "train", "--only", "localizer")


if __name__ == "__main__":
    main(map(int, sys.argv[1:]))
