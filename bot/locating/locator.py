"""Answers questions about a project, with its index and its live ranker."""

from bot.locating.rankers import MODEL, default_ranker, embedder, may_rank, trained_ranker
from models.localizer.localize import localize
from models.localizer.ranker import Ranker
from models.localizer.ranking import Question, Ranking
from models.progress import Progress, silent
from storage.index import Index
from storage.project import Project


class Locator:
    """Keep one for as long as questions come: it follows the repository and its new models."""

    def __init__(self, project: Project, progress: Progress = silent) -> None:
        self.project = project
        self._index = Index(project, progress)
        self._version: int | None = None
        self._trained: Ranker | None = None

    def locate(self, question: Question, rev: str = "HEAD", top: int = 20) -> Ranking:
        past = self._index.at(self.project.repository.resolve(rev))
        if (version := self.project.versions(MODEL).current()) != self._version:
            self._version, self._trained = version, trained_ranker(self.project)
        ranker = self._trained
        if not (ranker and may_rank(ranker, past, self.project.repository)):
            ranker = default_ranker()
        return localize(question, past, ranker, embedder(self._index.cache, ranker.encoder), top)
