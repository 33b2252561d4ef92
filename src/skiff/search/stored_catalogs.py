"""Catalogs in the index, row by row, so that a command reads only what it prints."""

from __future__ import annotations

from skiff.search.database import CATALOG_BITS, FAILURES, SupersededError, as_key, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skiff.operations.operation import Catalog, Operation
    from skiff.search.database import Database

# The kinds of row in `parts`: a catalog's names in order, its shared schemas, and the ids behind each spelling.
NAMES, VOCABULARY, DEFINITION, SPELLING = range(4)


class StoredCatalog:
    """A stored catalog's own row. Its id outlasts a refetch, and is never given to another catalog."""

    def __init__(self, id: int, fetched: float, retry: float, count: int, about: bytes) -> None:
        self.id = id
        self.fetched = fetched
        self.retry = retry
        self.count = count
        # For a definition that is followed after `with_index` has returned, should the index have failed by then.
        self.look_up_again: Callable[[str], Any] | None = None
        self.description: str
        self.state: dict[str, Any]
        self.files: dict[str, tuple[int, ...]]
        self.ttl: float | None
        self.owner: str  # the identity that it holds for; empty if it holds for anyone
        self.outline: str  # a digest of its tools, where it is one folder's
        self.description, self.state, self.files, self.ttl, self.owner, self.outline = unpack(about)


class Entry:
    """An operation as a listing shows it."""

    __slots__ = ("name", "signature", "description")

    def __init__(self, name: str, signature: str, description: str) -> None:
        self.name = name
        self.signature = signature
        self.description = description


def id_range(catalog: int) -> tuple[int, int]:
    return catalog << CATALOG_BITS, ((catalog + 1) << CATALOG_BITS) - 1


def find(db: Database, key: str, fingerprint: str) -> StoredCatalog | None:
    sql = "SELECT id, fetched, retry, count, about FROM catalogs WHERE key = ? AND fingerprint = ?"
    rows = db.execute(sql, as_key(key), fingerprint).fetchall()
    return StoredCatalog(*rows[0]) if rows else None


def folder_key(key: str, folder: str) -> str:
    """A stdio server's tools may depend on where it runs, so each folder has its own catalog."""
    return f"{key} {folder}"


def find_for_folder(db: Database, key: str, folder: str, fingerprint: str) -> StoredCatalog | None:
    """The folder's own catalog; else another's, if every folder so far has had the same tools."""
    if own := find(db, folder_key(key, folder), fingerprint):
        return own
    sql = "SELECT id, fetched, retry, count, about FROM catalogs WHERE key BETWEEN ? AND ? AND fingerprint = ?"
    others = [
        StoredCatalog(*row) for row in db.execute(sql, as_key(f"{key} "), as_key(f"{key}!"), fingerprint).fetchall()
    ]
    return others[0] if len({held.outline for held in others}) == 1 else None


def touch(db: Database, held: StoredCatalog, *, fetched: float, retry: float) -> None:
    db.write(lambda: db.execute("UPDATE catalogs SET fetched = ?, retry = ? WHERE id = ?", fetched, retry, held.id))


def remove(db: Database, key: str) -> None:
    from skiff.search import catalog_writer

    catalog_writer.remove(db, key)


def replace(db: Database, key: str, fingerprint: str, catalog: Catalog, owner: str) -> StoredCatalog:
    from skiff.search import catalog_writer

    return catalog_writer.replace(db, key, fingerprint, catalog, owner)


def _part(db: Database, held: StoredCatalog, kind: int, name: str = "") -> Any:
    data = db.value("SELECT value FROM parts WHERE catalog = ? AND kind = ? AND name = ?", held.id, kind, as_key(name))
    if data is None:
        _check_present(db, held)
    return None if data is None else unpack(data)


def _check_present(db: Database, held: StoredCatalog) -> None:
    """Tells a catalog without the wanted rows from one that has just been removed."""
    if not db.value("SELECT id FROM catalogs WHERE id = ?", held.id):
        raise SupersededError


def names(db: Database, held: StoredCatalog) -> list[str]:
    return list(_part(db, held, NAMES))


def entries(db: Database, held: StoredCatalog) -> list[Entry]:
    rows = db.execute("SELECT entry FROM items WHERE id BETWEEN ? AND ?", *id_range(held.id)).fetchall()
    if not rows:
        _check_present(db, held)
    return [Entry(*unpack(entry)) for (entry,) in rows]


def search(db: Database, held: StoredCatalog, text: str, top: int) -> list[Entry]:
    from skiff.search.postings import Scope
    from skiff.search.ranking import rank

    scope = Scope()
    scope.catalogs = {held.id: held.count}
    hits, _ = db.read(lambda: rank(db, scope, text, top))
    if not hits:
        _check_present(db, held)
    return [Entry(*hit.entry) for hit in hits]


def definition(db: Database, held: StoredCatalog, name: str) -> Any:
    return _part(db, held, DEFINITION, name)


def _select(db: Database, held: StoredCatalog, spellings: list[str]) -> list[Operation]:
    from skiff.operations.operation import Operation

    followed: dict[str, Any] = {}

    def follow(name: str) -> Any:
        if name not in followed:
            try:
                followed[name] = definition(db, held, name)
            except FAILURES:
                if not held.look_up_again:
                    raise
                followed[name] = held.look_up_again(name)
        return followed[name]

    found = []
    for spelling in spellings:
        for place in _part(db, held, SPELLING, spelling) or ():
            id = id_range(held.id)[0] + place
            name, description, schema, *rest = unpack(db.value("SELECT value FROM operations WHERE id = ?", id))
            traits = dict(zip(("read_only", "keywords", "facts", "invoke"), rest, strict=True))
            found.append(Operation(name, description, schema, definition=follow, **traits))
    return found


def operations(db: Database, held: StoredCatalog, names: list[str]) -> list[Operation]:
    return db.read(lambda: _select(db, held, names))


def spelled(db: Database, held: StoredCatalog, name: str) -> list[Operation]:
    """The operation with this name, else each one whose kebab-case spelling it is."""
    return operations(db, held, [name])
