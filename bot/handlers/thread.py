"""An issue or pull request was opened or has changed: decide whether to answer unasked."""

from bot.forges.errors import Refused
from bot.handlers import posting
from bot.handlers.answer import answer
from bot.handlers.visit import Visit, digest


def handle_change(visit: Visit, opened: bool) -> None:
    thread, state = visit.thread, visit.state
    posting.withdraw_if_sensitive(visit)
    if not state.followed and (opened or thread.created_at >= visit.known.since):
        state.followed = True
        visit.save()
    if not state.followed or state.muted or state.sensitive or not thread.open:
        return
    if state.answered == digest(thread):
        return
    if thread.locked:
        raise Refused("The thread is locked.")
    if state.comment or state.asked or not _is_ignored(visit):
        answer(visit)


def _is_ignored(visit: Visit) -> bool:
    thread, config = visit.thread, visit.config
    return bool(
        (thread.author.is_bot and not config.bots)
        or (thread.change and thread.change.draft and not config.drafts)
        or thread.author.login.lower()
        in {name.lower().lstrip("@") for name in config.ignore_authors}
        or set(map(str.lower, thread.labels)) & set(map(str.lower, config.ignore_labels))
    )
