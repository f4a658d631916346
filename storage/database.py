"""SQLite files that several threads and processes share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlite_utils
from filelock import FileLock

BUSY_MILLISECONDS = 30_000


class Database:
    """One file, migrated on opening, with a connection for each thread."""

    def __init__(
        self, path: Path, migrations: sqlite_utils.Migrations, durable: bool = True
    ) -> None:
        """Unless `durable`, a power cut may undo the last writes, which are then quicker."""
        self._synchronous = "FULL" if durable else "NORMAL"
        self.path = path
        self._local = threading.local()
        path.touch(mode=0o600)
        with FileLock(f"{path}.lock", mode=0o600):
            self.connection.enable_wal()
            migrations.apply(self.connection)

    @property
    def connection(self) -> sqlite_utils.Database:
        if not hasattr(self._local, "connection"):
            self._local.connection = sqlite_utils.Database(self.path, execute_plugins=False)
            self._local.connection.execute(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")
            self._local.connection.execute(f"PRAGMA synchronous = {self._synchronous}")
        return self._local.connection

    @contextmanager
    def transaction(self) -> Iterator[sqlite_utils.Database]:
        """Take the write lock first: in WAL mode, a reader that turns writer can fail at once."""
        connection = self.connection
        connection.conn.execute("BEGIN IMMEDIATE")
        with connection.conn:
            yield connection
