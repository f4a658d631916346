"""Which ranker serves a project: its own, or the default one that ships with the package."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

import models.localizer
from models.encoder import load_encoder
from models.localizer.history import Past
from models.localizer.ranker import FORMAT, Ranker
from models.localizer.subgraph import Embed
from storage.cache import Cache
from storage.git import Repository
from storage.project import Project
from storage.versions import read_artifact

MODEL = "localizer"
DEFAULT_RANKER = Path(models.localizer.__file__).with_name("default")


@cache
def default_ranker() -> Ranker:
    return Ranker.from_artifact(read_artifact(DEFAULT_RANKER))


def trained_ranker(project: Project) -> Ranker | None:
    versions = project.versions(MODEL)
    if (number := versions.current()) is None:
        return None
    artifact = versions.load(number)
    return Ranker.from_artifact(artifact) if artifact.card["format"] == FORMAT else None


def may_rank(ranker: Ranker, past: Past, repository: Repository) -> bool:
    """Not if it has learned from a commit that the ranked one does not reach, or one since ignored.

    The branch's tip keeps its ranker through a force-push, as nothing can be later than it.
    """
    notes = ranker.notes
    if notes["ignored"] != past.history.ignored_digest:
        return False
    row = past.history.row_of.get(notes["commit"])
    if row is not None and past.reached[row]:
        return True
    return bool(notes["time"] <= past.time) and past.commit == repository.resolve()


def embedder(cache: Cache, encoder: str | None) -> Embed | None:
    """Embeds each text once. The encoder is loaded when a text first needs it."""
    if encoder is None:
        return None

    def embed(texts: Sequence[str], tokens: int) -> np.ndarray:
        return cache.vectors(
            f"{encoder}:{tokens}", texts, lambda new: load_encoder(encoder).embed(new, tokens)
        )

    return embed
