"""How much history a project has, for people to read."""

from dataclasses import dataclass

from bot.history.listing import Listing
from storage.ledger import Ledger
from storage.project import Project


@dataclass(frozen=True)
class Tally:
    issues: int  # collected or imported
    pulls: int
    waiting: int  # threads that are listed, and still to be read
    complete: bool  # a collection has run, and left nothing to list or read


def tally(project: Project) -> Tally:
    ledger, db = Ledger(project), project.database.connection
    listings = [Listing.model_validate_json(ledger.bookmark(kind)) for kind in ("issue", "pull")]
    listed = any(each.full_at for each in listings) and not any(each.cursor for each in listings)
    waiting = ledger.waiting()
    return Tally(db.table("issues").count, db.table("pulls").count, waiting, listed and not waiting)
