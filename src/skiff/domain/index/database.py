"""Opening the index, and starting it afresh when it is damaged."""

from __future__ import annotations

import _sqlite3

from skiff.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection as Database
    from typing import TypeVar

    from skiff.base.context import Context

    T = TypeVar("T")

__all__ = ["Database", "with_index"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS catalogs (id INTEGER PRIMARY KEY, key TEXT UNIQUE, fingerprint TEXT, fetched REAL,
    retry REAL, count INTEGER, description TEXT, rest BLOB);
CREATE TABLE IF NOT EXISTS operations (id INTEGER PRIMARY KEY, catalog INTEGER, name TEXT, kebab TEXT, method TEXT,
    signature TEXT, description TEXT, rest BLOB);
CREATE INDEX IF NOT EXISTS operation_names ON operations (catalog, name);
CREATE TABLE IF NOT EXISTS definitions (catalog INTEGER, name TEXT, value BLOB, PRIMARY KEY (catalog, name));
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (name, description, tokenize = porter);
"""


def _open(ctx: Context) -> Database:
    db = _sqlite3.connect(f"{files.private_folder(ctx.cache_dir)}/index.db", timeout=60, isolation_level=None)
    db.executescript(_SCHEMA)
    return db


def with_index(ctx: Context, work: Callable[[Database], T]) -> T:
    return work(ctx.resources.get("index", lambda: _open(ctx)))
