"""The job that each event calls for. A job says where to look, so repeats of it merge."""

import time
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum

from bot.commands.parser import may_hold_command
from bot.forges.events import Commented, Event, RepoChanged, ThreadChanged, Uninstalled
from bot.forges.values import Comment, Repo, ThreadId, Value
from bot.handlers.visit import thread_key
from bot.rendering.comment import is_marked
from storage.service.jobs import Jobs, Lane, NewJob

# A transfer removes a repository from one installation of an App and then adds it to another.
TRANSFER_SECONDS = 10


class Task(StrEnum):
    OPENED = "opened"
    CHANGED = "changed"
    DELETED = "deleted"
    COMMAND = "command"
    TIDY = "tidy"
    SYNC = "sync"
    DISCOVER = "discover"
    CATCH_UP = "catch-up"
    TRAIN = "train"
    FORGET = "forget"
    UNINSTALL = "uninstall"


class Target(Value):
    """A job's data, but for DISCOVER, which has none, and UNINSTALL, which has an id."""

    repo: Repo
    thread: ThreadId | None = None
    comment: Comment | None = None


_LANES = {Task.CATCH_UP: Lane.CATCH_UP, Task.TRAIN: Lane.TRAIN}
_THREAD_TASKS = {"opened": Task.OPENED, "deleted": Task.DELETED}


def job(
    task: Task, repo: Repo, thread: ThreadId | None = None, comment: Comment | None = None
) -> NewJob:
    data = Target(repo=repo, thread=thread, comment=comment).model_dump_json(exclude_none=True)
    lane = _LANES.get(task, Lane.ANSWER)
    return NewJob(repo.key, thread_key(thread) if thread else "", lane, task, data)


def discovery(forge: str) -> NewJob:
    return NewJob(forge, "", Lane.CATCH_UP, Task.DISCOVER, "")


def repository_name(job: NewJob) -> str:
    if job.task in (Task.DISCOVER, Task.UNINSTALL):
        return job.repository
    return Target.model_validate_json(job.data).repo.name


def enqueue(jobs: Jobs, events: Iterable[Event], delivery: str | None = None) -> None:
    """A command is known by its comment, since the catch-up pass can find it a second time."""
    others = []
    for event in events:
        match event:
            case Commented(repo=repo, thread=thread, comment=comment):
                if may_hold_command(comment.body) and not is_marked(comment.body):
                    command = job(Task.COMMAND, repo, thread, comment)
                    jobs.add([command], once=f"{repo.key} comment {comment.id}")
            case ThreadChanged(repo=repo, thread=thread, action=action):
                others.append(job(_THREAD_TASKS.get(action, Task.CHANGED), repo, thread))
            case RepoChanged(repo=repo, action="removed"):
                wait = TRANSFER_SECONDS if repo.installation else 0
                others.append(replace(job(Task.FORGET, repo), not_before=time.time() + wait))
            case RepoChanged(repo=repo):
                others.append(job(Task.SYNC, repo))
            case Uninstalled(installation=number):
                name = f"installation-{number}"
                others.append(NewJob(name, "", Lane.ANSWER, Task.UNINSTALL, str(number)))
    if others:
        jobs.add(others, once=delivery)
