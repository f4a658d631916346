import pytest
from sqlite_utils import Migrations

from storage.database import Damaged, Database, NewerRelease


def release(*tables, name="shop"):
    migrations = Migrations(name)
    for table in tables:
        migrations(name=table)(lambda db, table=table: db.table(table).create({"id": int}))
    return migrations


def test_an_older_file_is_migrated_and_keeps_its_rows(tmp_path):
    Database(tmp_path / "a.db", release("orders")).connection.table("orders").insert({"id": 7})
    db = Database(tmp_path / "a.db", release("orders", "refunds")).connection
    assert (list(db.table("orders").rows), db.table("refunds").exists()) == ([{"id": 7}], True)


@pytest.mark.parametrize("newer", [release("orders", "refunds"), release("orders", name="other")])
def test_a_newer_file_is_refused_and_left_as_it_was(tmp_path, newer):
    path = tmp_path / "a.db"
    Database(path, newer).connection.close()
    before = path.read_bytes()
    with pytest.raises(NewerRelease, match=r"a\.db was written by a newer release"):
        Database(path, release("orders", "coupons"))
    Database(path, newer).connection.close()
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "a.db").write_bytes(b"not SQLite" * 500)
    with pytest.raises(Damaged, match=r"a\.db is damaged"):
        Database(tmp_path / "a.db", release("orders"))
