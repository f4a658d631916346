"""When the next night of training is due, and how much time the present one has left."""

from storage.database import Database
from storage.service.jobs import NewJob, store_jobs


class Nights:
    def __init__(self, database: Database) -> None:
        self.database = database

    def next_at(self) -> float | None:
        return self.database.connection.execute("SELECT next_at FROM nights").fetchone()[0]

    def advance(self, old: float | None, new: float | None, jobs: list[NewJob]) -> None:
        """Move the due time and store the jobs, unless another process has moved it from `old`."""
        with self.database.transaction() as db:
            if db.execute("UPDATE nights SET next_at = ? WHERE next_at IS ?", [new, old]).rowcount:
                store_jobs(db, jobs)

    def seconds_left(self) -> float:
        return self.database.connection.execute("SELECT seconds_left FROM nights").fetchone()[0]

    def allow(self, seconds: float) -> None:
        self.database.connection.execute("UPDATE nights SET seconds_left = ?", [seconds])

    def spend(self, seconds: float) -> None:
        spend = "UPDATE nights SET seconds_left = seconds_left - ?"
        self.database.connection.execute(spend, [seconds])
