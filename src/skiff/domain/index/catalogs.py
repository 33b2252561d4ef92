"""Catalogs in the index, row by row, so that a command reads only what it prints."""

from __future__ import annotations

import marshal
import time

from skiff.domain.tools.operation import Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.domain.index.database import Database
    from skiff.domain.tools.operation import Catalog


class Held:
    """A stored catalog's own row."""

    def __init__(self, id: int, fetched: float, retry: float, count: int, description: str, rest: bytes) -> None:
        self.id = id
        self.fetched = fetched
        self.retry = retry
        self.count = count
        self.description = description
        self.state: dict[str, Any]
        self.files: dict[str, tuple[int, ...]]
        self.ttl: float | None
        self.credentials: str
        self.state, self.files, self.ttl, self.credentials = marshal.loads(rest)


class Entry:
    """An operation as a listing shows it."""

    __slots__ = ("name", "method", "signature", "description")

    def __init__(self, name: str, method: str, signature: str, description: str) -> None:
        self.name = name
        self.method = method
        self.signature = signature
        self.description = description


def find(db: Database, key: str, fingerprint: str) -> Held | None:
    sql = "SELECT id, fetched, retry, count, description, rest FROM catalogs WHERE key = ? AND fingerprint = ?"
    row = db.execute(sql, (key, fingerprint)).fetchone()
    return Held(*row) if row else None


def touch(db: Database, held: Held, *, fetched: float, retry: float) -> None:
    db.execute("UPDATE catalogs SET fetched = ?, retry = ? WHERE id = ?", (fetched, retry, held.id))


def remove(db: Database, key: str) -> None:
    for (catalog,) in db.execute("SELECT id FROM catalogs WHERE key = ?", (key,)).fetchall():
        db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM operations WHERE catalog = ?)", (catalog,))
        db.execute("DELETE FROM operations WHERE catalog = ?", (catalog,))
        db.execute("DELETE FROM definitions WHERE catalog = ?", (catalog,))
        db.execute("DELETE FROM catalogs WHERE id = ?", (catalog,))


def replace(db: Database, key: str, fingerprint: str, catalog: Catalog, credentials: str) -> Held:
    from skiff.domain.tools.names import kebab
    from skiff.domain.tools.signature import signature

    rest = marshal.dumps((catalog.state, catalog.files, catalog.ttl, credentials))
    row = (time.time(), 0, len(catalog.operations), catalog.description, rest)
    with db:
        db.execute("BEGIN IMMEDIATE")
        remove(db, key)
        id = db.execute("INSERT INTO catalogs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (key, fingerprint, *row)).lastrowid
        for op in catalog.operations:
            op.definition = catalog.definitions.get
            data = marshal.dumps((op.schema, op.read_only, op.facts, op.invoke))
            values = (id, op.name, kebab(op.name), op.facts.get("method", ""), signature(op), op.description, data)
            at = db.execute("INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
            db.execute("INSERT INTO words (rowid, name, description) VALUES (?, ?, ?)", (at, values[2], op.description))
        shared = [(id, name, marshal.dumps(value)) for name, value in catalog.definitions.items()]
        db.executemany("INSERT INTO definitions VALUES (?, ?, ?)", shared)
    return Held(id or 0, *row)


def names(db: Database, held: Held) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM operations WHERE catalog = ? ORDER BY id", (held.id,))]


def entries(db: Database, held: Held) -> list[Entry]:
    sql = "SELECT name, method, signature, description FROM operations WHERE catalog = ? ORDER BY id"
    return [Entry(*row) for row in db.execute(sql, (held.id,))]


def search(db: Database, held: Held, text: str, top: int) -> list[Entry]:
    match = " OR ".join('"' + word.replace('"', '""') + '"' for word in text.split()) or '""'
    sql = """SELECT o.name, method, signature, o.description FROM words JOIN operations o ON o.id = words.rowid
        WHERE words MATCH ? AND catalog = ? ORDER BY bm25(words, 4, 1) LIMIT ?"""
    return [Entry(*row) for row in db.execute(sql, (match, held.id, top))]


def definition(db: Database, held: Held, name: str) -> Any:
    row = db.execute("SELECT value FROM definitions WHERE catalog = ? AND name = ?", (held.id, name)).fetchone()
    return marshal.loads(row[0]) if row else None


def _select(db: Database, held: Held, column: str, value: str) -> list[Operation]:
    found = []
    sql = f"SELECT name, description, rest FROM operations WHERE catalog = ? AND {column} = ?"
    for name, description, rest in db.execute(sql, (held.id, value)):
        schema, read_only, facts, invoke = marshal.loads(rest)
        operation = Operation(name, description, schema, read_only=read_only, facts=facts, invoke=invoke)
        operation.definition = lambda name: definition(db, held, name)
        found.append(operation)
    return found


def operations(db: Database, held: Held, names: list[str]) -> list[Operation]:
    return [operation for name in names for operation in _select(db, held, "name", name)]


def spelled(db: Database, held: Held, name: str) -> list[Operation]:
    """The operation with this name, else each one whose kebab-case spelling it is."""
    return _select(db, held, "name", name) or _select(db, held, "kebab", name)
