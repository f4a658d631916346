"""An issue or pull request was opened or has changed: decide whether to answer unasked."""

from bot.forges.errors import Refused
from bot.handlers import posting
from bot.handlers.answer import answer, answer_muted
from bot.handlers.visit import Visit, digest


def handle_change(visit: Visit, opened: bool) -> None:
    thread, state = visit.thread, visit.state
    posting.withdraw_if_sensitive(visit)
    if state.missing_since:
        state.missing_since = 0
        visit.save()
    is_new = thread.created_at >= int(visit.known.since)  # forges give whole seconds
    if not state.followed and (opened or is_new):
        state.followed = True
        visit.save()
    if not state.followed or state.sensitive or not thread.open:
        return
    if state.answered == digest(thread):
        return
    if thread.locked:
        raise Refused("The thread is locked.")
    if state.comment or state.asked or not _is_ignored(visit):
        if state.muted:
            answer_muted(visit)
        else:
            answer(visit, unasked=True)


def is_shut_out(visit: Visit) -> bool:
    """Whether the settings name the thread's author or a label, which only maintainers override."""
    thread, config = visit.thread, visit.config
    authors = {name.lower().lstrip("@") for name in config.ignore_authors}
    labels = {name.lower() for name in config.ignore_labels}
    return thread.author.login.lower() in authors or any(n.lower() in labels for n in thread.labels)


def _is_ignored(visit: Visit) -> bool:
    thread, config = visit.thread, visit.config
    is_draft = thread.change is not None and thread.change.draft
    waits = (thread.author.is_bot and not config.bots) or (is_draft and not config.drafts)
    return waits or is_shut_out(visit)
