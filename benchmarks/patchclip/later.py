"""What the benchmarks share: a project, and commits later than any that it was trained on."""

from itertools import islice
from pathlib import Path

import click

from models.patchclip.review import Example
from storage import changes
from storage.project import Project


def later_commits(repo: Path, tip: str, count: int) -> tuple[Project, list[Example]]:
    """The newest commits that `tip` has and the repository's HEAD lacks."""
    project = Project.local(repo)
    known = set(project.repository.text("rev-list", "HEAD").split())
    found = islice(changes.examples(project.repository, known, tip), 2 * count)
    worded = [example for example in found if len(example.message.partition("\n")[0].split()) > 2]
    if len(worded) < count:
        raise click.ClickException(f"{tip} has fewer than {count} commits that HEAD lacks.")
    return project, worded[:count]
