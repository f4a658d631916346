"""What has been worked out for each blob, commit and text. All of it can be made again."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

import numpy as np
import sqlite_utils

from models.localizer.bags import Bag
from models.localizer.documents import Document, Span
from models.localizer.reports import Commit
from storage.database import Database

_BAGS = ("text", "names", "symbols", "phrases", "functions")
Row = tuple[str, bytes]  # JSON, and the arrays that go with it

# When what is kept of a blob or commit changes, add a migration that empties its table.
migrations = sqlite_utils.Migrations("cache")


@migrations()
def create_tables(db: sqlite_utils.Database) -> None:
    for table in ("documents", "commits", "vectors"):
        db.table(table).create({"key": str, "fields": str, "arrays": bytes}, pk="key")


class Cache:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, migrations, durable=False)

    def documents(self, keys: Collection[str]) -> dict[str, Document | None]:
        return {key: _unpack_document(*row) for key, row in self._get("documents", keys).items()}

    def add_documents(self, documents: dict[str, Document | None]) -> None:
        self._put("documents", {key: _pack_document(value) for key, value in documents.items()})

    def keep_documents(self, keys: Iterable[str]) -> None:
        """Drop all the others."""
        with self._database.transaction() as db:
            db.execute(
                "DELETE FROM documents WHERE key NOT IN (SELECT value FROM json_each(?))",
                [json.dumps(list(keys))],
            )

    def commits(self, ids: Collection[str]) -> dict[str, tuple[Commit, Bag]]:
        return {key: _unpack_commit(*row) for key, row in self._get("commits", ids).items()}

    def add_commits(self, commits: Iterable[tuple[Commit, Bag]]) -> None:
        # A commit with no parents may be the edge of a shallow clone, which can be deepened.
        rows = {
            c.id: (json.dumps(list(vars(c).values())), bag.tobytes())
            for c, bag in commits
            if c.parents
        }
        self._put("commits", rows)

    def vectors(
        self, encoder: str, texts: Sequence[str], embed: Callable[[list[str]], np.ndarray]
    ) -> np.ndarray:
        """A vector for each text, calling `embed` only on those that are new."""
        keys = [hashlib.sha256(f"{encoder}\n{text}".encode()).hexdigest()[:24] for text in texts]
        rows = self._get("vectors", set(keys))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in rows}:
            vectors = embed(list(new.values())).astype(np.float16)
            made = {key: ("", vector.tobytes()) for key, vector in zip(new, vectors, strict=True)}
            self._put("vectors", made)
            rows |= made
        joined = np.frombuffer(b"".join(rows[key][1] for key in keys), np.float16)
        return joined.reshape(len(keys), -1).astype(np.float32)

    def _get(self, table: str, keys: Collection[str]) -> dict[str, Row]:
        rows = self._database.connection.execute(
            f"SELECT * FROM {table} WHERE key IN (SELECT value FROM json_each(?))",
            [json.dumps(list(keys))],
        )
        return {key: (fields, arrays) for key, fields, arrays in rows}

    def _put(self, table: str, rows: dict[str, Row]) -> None:
        if rows:
            with self._database.transaction() as db:
                values = [(key, *row) for key, row in rows.items()]
                db.conn.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", values)


def _pack_document(document: Document | None) -> Row:
    if document is None:
        return "null", b""
    bags = [getattr(document, name) for name in _BAGS]
    fields = document.lines, document.digest, document.spans, [len(bag) for bag in bags]
    return json.dumps(fields), np.concatenate(bags).tobytes()


def _unpack_document(fields: str, arrays: bytes) -> Document | None:
    if fields == "null":
        return None
    lines, digest, spans, sizes = json.loads(fields)
    entries, bags = np.frombuffer(arrays, np.uint64), []
    for size in sizes:
        bags.append(entries[:size])
        entries = entries[size:]
    return Document(lines, digest, tuple(map(Span._make, spans)), *bags)


def _unpack_commit(fields: str, arrays: bytes) -> tuple[Commit, Bag]:
    key, parents, written_at, fixed_at, title, body, files, renames = json.loads(fields)
    moves = tuple((old, new) for old, new in renames)
    commit = Commit(key, tuple(parents), written_at, fixed_at, title, body, tuple(files), moves)
    return commit, np.frombuffer(arrays, np.uint64)
