"""What each job does: open its repository, and call its handler."""

import logging
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path

from bot.forges.errors import Gone, Refused
from bot.forges.interface import Forge, Hosted
from bot.forges.values import Repo
from bot.handlers.command import handle_comment
from bot.handlers.missing import handle_deletion, handle_missing
from bot.handlers.posting import remove_doubles
from bot.handlers.repository import RepositoryVisit, handle_push
from bot.handlers.thread import handle_change
from bot.handlers.visit import Visit
from bot.handlers.workspace import Workspace
from bot.service import work
from bot.service.catch_up import catch_up_repository, catch_up_thread
from bot.service.learning import Learning
from bot.service.schedule import Schedule
from bot.service.settings import ServiceSettings
from bot.service.work import Target, Task
from bot.status import asking
from storage.service import Store
from storage.service.jobs import Job
from storage.service.repositories import Known

log = logging.getLogger(__name__)


class Tasks:
    def __init__(
        self,
        settings: ServiceSettings,
        forges: Mapping[str, Forge],
        store: Store,
        open_workspace: Callable[[Path], Workspace],
    ) -> None:
        self.settings = settings
        self.forges = forges
        self.store = store
        self.stopping = threading.Event()
        self.learning = Learning(settings, store, self.stopping)
        self.schedule = Schedule(store, settings.train_cron if settings.trains else None)

        @lru_cache(settings.loaded_repositories)
        def workspace(repository: str, since: float, revision: int) -> Workspace:
            return open_workspace(store.folder(repository))

        self._workspaces = workspace

    def run(self, job: Job) -> None:
        known = self.store.repositories.get(job.repository)
        match job.task:
            case Task.UNINSTALL:
                leaving = [repo for repo in self._repos() if repo.installation == int(job.data)]
                self.store.jobs.add(work.job(Task.FORGET, repo) for repo in leaving)
            case Task.DISCOVER:
                self._discover(self._forge(job.repository))
            case Task.FORGET:
                self._forget(job, Target.model_validate_json(job.data).repo)
            case Task.PLAN_NIGHT:
                self.learning.plan_night(job, self._served())
            case Task.TRAIN | Task.TRAIN_AT_NIGHT | Task.QUESTION if not known:
                log.info("%s has been forgotten.", job.repository)
            case Task.TRAIN:
                self.learning.train(job)
            case Task.TRAIN_AT_NIGHT if known:
                self.learning.train_at_night(job, known)
            case Task.QUESTION if known:
                question = Target.model_validate_json(job.data).question
                asking.answer(self._workspace(known), str(question))
            case _:
                self._run_on_forge(job, Target.model_validate_json(job.data))

    def queue_chores(self) -> None:
        """At start-up, and then at every catch-up."""
        self.store.jobs.prune()
        self.schedule.begin_night_if_due()
        self.store.jobs.add(work.job(Task.CATCH_UP, work.repo_of(k)) for k in self._served())
        self.store.jobs.add(
            work.discovery(name)
            for name, forge in self.forges.items()
            if forge.is_app or (self.settings.poll and self.settings.allow)
        )

    def _discover(self, forge: Forge) -> None:
        """Take up the repositories that no webhook has told us of."""
        new = set(forge.repositories()) - set(self._repos())
        allowed = [repo for repo in new if self.settings.allows(repo.name)]
        self.store.jobs.add(
            work.job(task, repo) for repo in allowed for task in (Task.CATCH_UP, Task.SYNC)
        )

    def _forge(self, name: str) -> Forge:
        if name not in self.forges:
            raise Refused(f"This server is no longer set up for {name}.")
        return self.forges[name]

    def _run_on_forge(self, job: Job, target: Target) -> None:
        forge = self._forge(target.repo.forge)
        hosted = forge.open(target.repo)
        if not self.settings.allows(hosted.repo.name):
            log.info("Ignored %s, which PATCHHOUND_ALLOW leaves out.", hosted.repo.name)
            return
        known = self.store.repositories.note(
            job.repository, hosted.repo.model_dump_json(), job.created_at
        )
        if job.task == Task.COLLECT:
            self.learning.collect(job, hosted)
        elif job.task != Task.CATCH_UP:
            self._handle(job, target, forge, hosted, known)
        elif target.thread:
            catch_up_thread(self.store, hosted, known, target.thread, forge.identity())
        else:
            catch_up_repository(self.store, hosted, known)

    def _handle(self, job: Job, target: Target, forge: Forge, hosted: Hosted, known: Known) -> None:
        workspace = self._workspace(known)
        visit = RepositoryVisit(hosted, known, workspace, self.store)
        if target.thread and job.task == Task.DELETED:
            handle_deletion(visit, target.thread)
        elif hosted.archived:
            raise Refused("The repository is archived.")
        elif target.thread:
            try:
                thread = hosted.thread(target.thread)
            except Gone:  # which is all the notice that GitLab and Gitea give of a deletion
                handle_missing(visit, target.thread)
                raise
            visit = Visit(hosted, known, workspace, self.store, forge.identity(), thread)
            if target.comment:
                handle_comment(visit, target.comment, partial(self.learning.request, hosted.repo))
            elif job.task == Task.TIDY:
                remove_doubles(visit)
            else:
                handle_change(visit, opened=job.task == Task.OPENED)
        else:
            handle_push(visit)
        if not known.ready and _has_commits(workspace):
            self.learning.request(hosted.repo)
            self.store.repositories.update(known.repository, ready=True)

    def _forget(self, job: Job, repo: Repo) -> None:
        """Unless it has moved to another installation of the App, whose job may not have run."""
        later = [j for j in self.store.jobs.all() if j.repository == repo.key and j.id > job.id]
        claims = [Target.model_validate_json(j.data).repo for j in later] + self._repos()
        if not any(r.key == repo.key and r.installation != repo.installation for r in claims):
            self.store.forget(repo.key, last_job=job.id)
            self._workspaces.cache_clear()

    def _workspace(self, known: Known) -> Workspace:
        """One that was forgotten, or restored from a backup, starts afresh."""
        return self._workspaces(known.repository, known.since, self.store.database.revision())

    def _repos(self) -> list[Repo]:
        return [work.repo_of(known) for known in self.store.repositories.all()]

    def _served(self) -> list[Known]:
        return [k for k in self.store.repositories.all() if work.repo_of(k).forge in self.forges]


def _has_commits(workspace: Workspace) -> bool:
    clone = workspace.clone
    return clone.exists() and bool(clone.repository.text("for-each-ref", "refs/heads"))
