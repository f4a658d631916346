"""A repository to time. Its newest changes are held back, and come again as work for the bot."""

import shutil
from typing import NamedTuple

from storage import changes
from storage.git import Repository

HELD_BACK = 40
DAY = 10  # changes between the first training and the next
SETTINGS = b"locate: always\ndescribe: always\n"  # so that every thread gets a comment


class Change(NamedTuple):
    commit: str
    title: str
    body: str


class Subject:
    """`folder` holds a clone with no files checked out, and the command line's data folder."""

    def __init__(self, source, folder, minutes):
        self.folder, self.minutes, self.home = folder, minutes, folder / "home"
        self.git, original = Repository(folder / "checkout"), Repository(source)
        if not self.git.path.exists():
            original.run("clone", "--shared", "--no-checkout", "--no-tags", ".", str(self.git.path))
        line = original.text("rev-list", "--first-parent", f"-{HELD_BACK + DAY + 1}", "HEAD")
        *newest, self.tip = line.split()[: HELD_BACK + 1]
        self.yesterday = line.split()[-1]
        self.changes = [self._change(commit) for commit in reversed(newest)]
        self.stand_at(self.tip)

    def size(self):
        files = self.git.run("ls-tree", "-rz", self.tip).count(b"\0")
        return f"{files:,} files, {changes.count(self.git, self.tip, None):,} commits"

    def stand_at(self, commit, staged=None):
        self.git.run("update-ref", "HEAD", commit)
        self.git.run("read-tree", staged or commit)

    def empty_folder(self, name):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / name).mkdir()
        return self.folder / name

    def project_folder(self):
        """The command line's, with its index and trained models."""
        folder = next(self.home.glob("projects/*"), None)
        assert folder and (folder / "models").exists(), "run the training part first"
        return folder

    def recommit(self, commit, parent, message):
        """That commit's files and the bot's settings, on top of `parent`."""
        git = self.git
        blob = git.text("hash-object", "-w", "--stdin", stdin=SETTINGS).strip()
        listing = git.run("ls-tree", commit) + f"100644 blob {blob}\t.patchhound.yml\n".encode()
        tree = git.text("mktree", stdin=listing).strip()
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
        return git.text(*identity, "commit-tree", tree, "-p", parent, "-m", message).strip()

    def _change(self, commit):
        """A merge is told in the words of the last commit that it brought."""
        told = self.git.text("log", "-1", "--no-merges", "--format=%B", f"{commit}^..{commit}")
        title, _, body = (told.strip() or "Merge a branch").partition("\n")
        return Change(commit, title[:200], body.replace("#", "").strip())
