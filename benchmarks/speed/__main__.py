import compileall
import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed import hosted, local
from benchmarks.speed.sheet import Sheet, table
from benchmarks.speed.subject import Subject

ROOT = Path(__file__).parents[2]
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
PARTS = {  # those after training use its models
    "untrained": local.untrained,
    "training": local.training,
    "trained": local.trained,
    "batch": local.batches,
    "backup": local.backup,
    "gitea": hosted.on_gitea,
    "github": hosted.on_github,
    "gitlab": hosted.on_gitlab,
}


@click.command()
@click.argument("repositories", nargs=-1, required=True, type=FOLDER)
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="A part; can be repeated.")
@click.option("--minutes", default=0.5, help="For each model's first training.")
@click.option("--keep", type=FOLDER, help="Work here, so that a later --only finds the models.")
def main(repositories, only, minutes, keep):
    """Print a Markdown table, with columns for each of the git REPOSITORIES."""
    for package in ("bot", "models", "storage"):  # as an installer does
        compileall.compile_dir(ROOT / package, quiet=1)
    sheets = []
    with ExitStack() as stack:
        stack.callback(lambda: click.echo(table(sheets)))  # also if a part fails
        scratch = keep or stack.enter_context(TemporaryDirectory())
        for number, source in enumerate(repositories):
            subject = Subject(source, Path(scratch) / str(number), minutes)
            sheets.append(sheet := Sheet(subject.size()))
            for name, part in PARTS.items():
                if name in only or not only:
                    part(subject, sheet)
    threads = os.environ.get("OMP_NUM_THREADS", "unset")
    click.echo(f"\n{os.cpu_count()} cores; OMP_NUM_THREADS is {threads}.")


if __name__ == "__main__":
    main()
