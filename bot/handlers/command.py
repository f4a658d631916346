"""A comment holds commands: check who gave them, apply them all or none, and answer."""

from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches

from bot.commands.catalogue import PREFIX, VERBS
from bot.commands.parser import Command, parse_commands
from bot.commands.paths import CommandError, find_files
from bot.config import FILE_NAME, Mode
from bot.forges.values import NOBODY, Comment
from bot.handlers import issue, posting
from bot.handlers.answer import answer
from bot.handlers.sensitive import sensitivity
from bot.handlers.thread import is_shut_out
from bot.handlers.visit import Visit
from bot.rendering import notices

MAX_COMMANDS = 20  # in one comment
AUTHOR_COMMANDS_PER_HOUR = 5
KINDS = {"issue": "issues", "pull": "pull requests"}


def handle_comment(visit: Visit, comment: Comment, retrain: Callable[[], bool]) -> None:
    """`retrain` queues a training run, or returns False if the operator has turned training off."""
    author = comment.author
    if author.is_bot or author.id in (NOBODY.id, visit.me.id):
        return
    maintainer = visit.hosted.can_write(author)
    if not maintainer and (author.id != visit.thread.author.id or is_shut_out(visit)):
        return
    commands = parse_commands(comment.body)
    if not commands or not (maintainer or _is_within_rate(visit, comment)):
        return
    posting.withdraw_if_sensitive(visit)
    try:
        _check(visit, commands, comment, maintainer)
        files = {command: _files(visit, command) for command in commands}
    except CommandError as refusal:
        visit.hosted.react(visit.thread.id, comment.id, "confused")
        posting.reply(visit, comment, notices.refusal(str(refusal)))
        return
    visit.hosted.react(visit.thread.id, comment.id, "+1")
    for command in commands:
        _apply(visit, command, files[command], comment, maintainer)
    visit.save()

    verbs, notes = {command.verb for command in commands}, []
    if verbs & {"right", "wrong"}:
        _keep_for_training(visit)
    if explained := [path for c, paths in files.items() if c.verb == "why" for path in paths]:
        notes += issue.explain(visit, explained[:MAX_COMMANDS])
    if "retrain" in verbs:
        notes.append(notices.TRAINING if retrain() else notices.NO_TRAINING)
    if "help" in verbs:
        notes.append(notices.commands(visit.thread.id.kind))
    if verbs != {"mute"}:
        answer(visit, notes, revive=maintainer)
    elif visit.state.comment:
        answer(visit)


def recall_comment(visit: Visit, comment: Comment) -> None:
    """Apply again, in silence, the commands of a comment that was accepted before."""
    maintainer = visit.hosted.can_write(comment.author)
    if not maintainer:
        _is_within_rate(visit, comment)  # so that it counts against later ones
    for command in parse_commands(comment.body)[:MAX_COMMANDS]:
        with suppress(CommandError):  # its file has gone since, say
            _check(visit, [command], comment, maintainer)
            _apply(visit, command, _files(visit, command), comment, maintainer)
    visit.save()
    if (visit.state.right or visit.state.wrong) and not sensitivity(visit.thread):
        _keep_for_training(visit)


def _files(visit: Visit, command: Command) -> list[str]:
    return find_files(command, visit.tree) if "PATH" in VERBS[command.verb].arguments else []


def _is_within_rate(visit: Visit, comment: Comment) -> bool:
    given = visit.store.threads.count_command(
        visit.known.repository, comment.id, comment.author.id, comment.created_at
    )
    return given <= AUTHOR_COMMANDS_PER_HOUR


def _check(visit: Visit, commands: list[Command], comment: Comment, maintainer: bool) -> None:
    if comment.internal and not visit.internal:
        raise CommandError("The answer would not be internal, so give the command in a comment.")
    if visit.thread.change and not visit.thread.open:
        raise CommandError("Commands work on a pull request only while it is open.")
    if len(commands) > MAX_COMMANDS:
        raise CommandError(f"One comment can hold at most {MAX_COMMANDS} commands.")
    for name in (command.verb for command in commands):
        if not (verb := VERBS.get(name)):
            name = name[:50]
            near = get_close_matches(name, VERBS, 1, cutoff=0.5)
            advice = f"Did you mean `{PREFIX} {near[0]}`?" if near else f"Try `{PREFIX} help`."
            raise CommandError(f"There is no command `{name}`. {advice}")
        if not maintainer and not verb.for_authors:
            raise CommandError(f"`{name}` needs write access to this repository.")
        if not maintainer and visit.state.sensitive and name != "mute":
            raise CommandError(f"On this issue, `{name}` needs write access to the repository.")
        if verb.kind and verb.kind != visit.thread.id.kind:
            raise CommandError(f"`{name}` works only on {KINDS[verb.kind]}.")
        if verb.feature and getattr(visit.config, verb.feature) == Mode.OFF:
            raise CommandError(f"`{verb.feature}` is off in `{FILE_NAME}`.")


def _apply(
    visit: Visit, command: Command, files: list[str], comment: Comment, maintainer: bool
) -> None:
    state = visit.state

    def decides(matter: str) -> bool:
        """A command that was missed, or failed, can come after a newer one."""
        state.decided_by[matter] = max(comment.id, state.decided_by.get(matter, 0))
        return state.decided_by[matter] == comment.id

    state.followed = True
    if feature := VERBS[command.verb].feature:
        state.asked.add(feature)
    match command.verb:
        case "rerank" if maintainer and decides("hint"):
            state.hint = command.text
        case "rerank" if not maintainer and decides("author_hint"):
            state.author_hint = command.text
        case "right" | "wrong":
            paths = [path for path in dict.fromkeys(files) if decides(f"/{path}")]
            state.right = [path for path in state.right if path not in paths]
            state.wrong = [path for path in state.wrong if path not in paths]
            (state.right if command.verb == "right" else state.wrong).extend(paths)
        case "mute" | "unmute" if decides("muted"):
            state.muted = command.verb == "mute"


def _keep_for_training(visit: Visit) -> None:
    thread, state = visit.thread, visit.state
    if not state.sensitive:
        visit.workspace.project.set_feedback(
            str(thread.id.number),
            thread.title,
            thread.body,
            thread.created_at,
            state.right,
            state.wrong,
        )
