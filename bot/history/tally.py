"""How much history a project has, for people to read."""

from dataclasses import dataclass

from storage.ledger import Ledger
from storage.project import Project


@dataclass(frozen=True)
class Tally:
    issues: int  # collected or imported
    pulls: int
    waiting: int  # threads that are listed, and still to be read


def tally(project: Project) -> Tally:
    db = project.database.connection
    return Tally(db.table("issues").count, db.table("pulls").count, Ledger(project).waiting())
