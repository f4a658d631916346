"""`patchhound check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.options import FILE, batch_option, json_option, repo_option

if TYPE_CHECKING:
    from models.patchclip.review import Verdict


@click.command()
@click.argument("revision", required=False)
@repo_option
@click.option("-m", "--message", help="The message to check. By default, the commits' own.")
@click.option(
    "--hook", type=FILE, help="As a commit-msg hook: check this file against the staged change."
)
@click.option("--strict", is_flag=True, help="End with status 1 on a mismatch.")
@batch_option
@json_option
def check(
    revision: str | None,
    repo: Path,
    message: str | None,
    hook: Path | None,
    strict: bool,
    batch: Path | None,
    as_json: bool,
) -> None:
    """Check that a message matches its change.

    REVISION is a commit, or a range such as main..feature. By default, the staged change.
    """
    from bot.cli import proposals
    from bot.cli.terminal import print_json, progress_bar
    from storage.project import Project

    if sum(map(bool, (revision or message is not None, hook, batch))) != 1:
        raise click.ClickException(
            "Give one thing to check: a commit or a range, --message, --hook or --batch."
        )
    project = Project.local(repo)
    if not batch:
        change = proposals.proposal(project.repository, revision)
        if hook and not change.diff:
            return  # an amended message, whose change is not the staged one
        if not change.diff and not revision:
            raise click.ClickException("Nothing is staged: stage a change, or name a commit.")

    from bot.describing import Describer

    describer = Describer(project, progress_bar)
    if batch:
        proposals.answer_batch(
            batch,
            proposals.MessageLine,
            lambda line: _as_json(describer.check(line.diff, line.message)),
        )
        return
    if message is None:
        message = proposals.drafted_message(project.repository, hook) if hook else change.message
    verdict = describer.check(change.diff, message, change.context)
    if as_json:
        print_json(_as_json(verdict))
    elif verdict.mismatch:
        click.echo("\n- ".join(["The message may not match this change.", *verdict.reasons]))
    elif not hook:
        click.echo("No mismatch found.")
    if strict and verdict.mismatch:
        raise SystemExit(1)


def _as_json(verdict: "Verdict") -> dict[str, Any]:
    return {"score": verdict.score, "mismatch": verdict.mismatch, "reasons": verdict.reasons}
