"""A message for a pull request, and a check of its own description."""

from bot.config import Mode
from bot.forges.errors import Unavailable
from bot.forges.history.keywords import first_closed
from bot.forges.values import Change
from bot.handlers.citing import visible_title
from bot.handlers.draft import Draft, mode_of, runs
from bot.handlers.visit import Stale, Visit
from bot.rendering import pull as wording
from models.patchclip.review import Context
from storage import changes

_TEMPLATES = [
    *(
        f"{folder}{name}.md"
        for folder in (".github/", ".gitea/", ".forgejo/", "", "docs/")
        for name in ("pull_request_template", "PULL_REQUEST_TEMPLATE")
    ),
    *(f".gitlab/merge_request_templates/{name}.md" for name in ("Default", "default")),
]


def draft(visit: Visit, change: Change) -> Draft:
    describing, checking = mode_of(visit, "describe"), mode_of(visit, "check")
    if not runs(describing) and not runs(checking):
        return Draft()
    thread, workspace = visit.thread, visit.workspace
    base, head = _fetch(visit, change)
    diff = changes.diff(workspace.clone.repository, base, head)
    context = _context(visit, change, base)
    sections, useful, mismatch, suggestion = [], False, None, None
    if runs(checking):
        message = f"{thread.title}\n\n{thread.body}".strip()
        verdict = workspace.describer.check(diff, message, context)
        useful = mismatch = verdict.mismatch
        if mismatch or checking == Mode.ALWAYS or not runs(describing):
            sections.append(wording.verdict(verdict))
    if runs(describing):
        suggestion = workspace.describer.describe(diff, context)
        needless = suggestion.own_title_is_good and not mismatch
        useful = useful or not needless
        sections += wording.suggestion(suggestion, needless and "describe" not in visit.state.asked)
    wanted = useful or Mode.ALWAYS in (describing, checking)
    worth_posting = bool(visit.state.asked) or (
        wanted and not _only_ignored_paths(visit, base, head)
    )
    sections.append(wording.footer(head, visit.hosted))
    return Draft(
        sections,
        worth_posting,
        mismatch,
        suggestion=suggestion,
        commit_subjects=context.commit_subjects,
    )


def _fetch(visit: Visit, change: Change) -> tuple[str, str]:
    hosted, thread, clone = visit.hosted, visit.thread, visit.workspace.clone
    base, head = clone.fetch_pull(hosted.remote(), thread.id.number, change.base_branch)
    if head == change.head:
        return base, head
    if hosted.thread(thread.id).change != change:
        raise Stale
    raise Unavailable("The forge has yet to publish the pull request's latest commit.")


def _only_ignored_paths(visit: Visit, base: str, head: str) -> bool:
    if not visit.config.ignore_paths:
        return False
    changed = visit.workspace.paths("diff", "--no-renames", f"{base}...{head}")
    return bool(changed) and all(map(visit.config.ignores_path, changed))


def _context(visit: Visit, change: Change, base: str) -> Context:
    repository = visit.workspace.clone.repository
    templates = repository.read_objects(f"{visit.tip}:{path}" for path in _TEMPLATES)
    return Context(
        title=visit.thread.title,
        commit_subjects=changes.subjects(repository, base, change.head),
        issue_title=_linked_title(visit),
        branch=change.head_branch,
        template=next(filter(None, templates), b"").decode("utf-8-sig", errors="replace"),
    )


def _linked_title(visit: Visit) -> str:
    """Of the issue that the pull request closes, if everyone who reads this could read that."""
    number = first_closed(f"{visit.thread.title}\n{visit.thread.body}")
    if not number or not visit.hosted.readers_see_issues():
        return ""
    return visible_title(visit.hosted, number) or ""
