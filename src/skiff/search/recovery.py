"""The index's rare paths: making the file, replacing a damaged one, and doing without a writable cache.

In a sandbox that forbids writing to the cache, every command comes this way, so the module is lean.
"""

from __future__ import annotations

import _sqlite3
import os
import time

from skiff.base import files
from skiff.base.errors import SkiffError, TimedOutError
from skiff.base.places import is_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class IndexFile(Protocol):
        """The part of `database.Database` that says which file is in use."""

        home: str
        runtime: str
        spare: str
        path: str
        inode: int

        def connect(self, path: str) -> _sqlite3.Connection: ...
        def disconnect(self) -> None: ...


# Every open parses these, so they are few and plain. Blobs are packed values; see `database.pack`.
_TABLES = (
    "TABLE catalogs (id INTEGER PRIMARY KEY AUTOINCREMENT, key UNIQUE, fingerprint, fetched, retry, count, about)",
    "TABLE parts (catalog, kind, name, value, UNIQUE (catalog, kind, name))",
    "TABLE operations (id INTEGER PRIMARY KEY, value)",
    "TABLE skills (id INTEGER PRIMARY KEY, key UNIQUE, stamp, value)",
    "TABLE views (key UNIQUE, checked, summary, remarks, vocabulary, files, listing)",
    "TABLE items (id INTEGER PRIMARY KEY, name, outline, entry)",
    "INDEX item_names ON items (name)",
    "VIRTUAL TABLE terms USING fts5 (tokens, detail = none, columnsize = 0, tokenize = \"ascii tokenchars '_'\")",
    "VIRTUAL TABLE postings USING fts5vocab (terms, instance)",
    "VIRTUAL TABLE frequencies USING fts5vocab (terms, row)",
)
_MEMORY = ":memory:"
_ABANDONED_SECONDS = 24 * 3600
_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM")


def _is(error: Exception, *codes: str) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith(codes)


def _inode(path: str) -> int:
    return (files.stamp(path) or (0,))[-1]


def _discard(path: str) -> None:
    files.remove(f"{path}-journal")
    files.remove(path)


def _discard_other_versions(folder: str, own: str) -> None:
    """Another release may still be installed, so its index stays for as long as it is being written."""
    for name in os.listdir(folder):
        stamp = files.stamp(f"{folder}/{name}") if name.startswith("index-") and name != own else ()
        if stamp and time.time() - stamp[0] / 1e9 > _ABANDONED_SECONDS:
            files.remove(f"{folder}/{name}")


def _can_write(path: str, attempts: int = 3) -> bool:
    """Asked by trying, because a sandbox may refuse what the permissions allow."""
    probe = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        files.private_folder(os.path.dirname(path))
        os.close(os.open(probe, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        files.remove(probe)
    except OSError as error:  # the cache may have been deleted at this very moment
        return isinstance(error, FileNotFoundError) and attempts > 1 and _can_write(path, attempts - 1)
    return os.access(path, os.R_OK | os.W_OK) or not os.path.lexists(path)


def _open(db: IndexFile, path: str, copy_of: str = "") -> _sqlite3.Connection:
    """Connect to a file, making it if need be. Only SQLite may open it: any other close would drop its locks."""
    connection = db.connect(path)
    if not connection.execute("PRAGMA schema_version").fetchall()[0][0]:
        if path != _MEMORY:
            os.chmod(path, 0o600)
            _discard_other_versions(*os.path.split(path))
        connection.execute("PRAGMA synchronous = OFF")
        if os.path.isfile(copy_of):
            _copy(copy_of, connection)
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            if not connection.execute("SELECT name FROM sqlite_master").fetchall():
                for table in _TABLES:
                    connection.execute(f"CREATE {table}")
    return connection


def _copy(path: str, target: _sqlite3.Connection) -> None:
    try:
        source = _sqlite3.connect(path)
        try:
            if source.execute("PRAGMA quick_check").fetchall() == [("ok",)]:
                source.backup(target)
        finally:
            source.close()
    except _sqlite3.DatabaseError:  # what cannot be read is indexed again
        pass


def _open_spare(db: IndexFile, copy_of: str = "") -> _sqlite3.Connection:
    """A copy in the runtime folder, which lasts until the real index changes; failing that, one in memory."""
    name = "-".join(map(str, files.stamp(db.home))) + ".db"
    try:
        if is_private(files.private_folder(db.runtime)):
            for other in os.listdir(files.private_folder(db.spare)):
                if not other.startswith(name):
                    files.remove(f"{db.spare}/{other}")
            return _open(db, f"{db.spare}/{name}", copy_of)
    except (OSError, _sqlite3.OperationalError):
        pass
    return _open(db, _MEMORY, copy_of)


def prepare(db: IndexFile) -> _sqlite3.Connection:
    """Connect, where there is no index yet or the cache was once found unwritable."""
    try:
        if db.path == db.home and _can_write(db.home):
            return _open(db, db.home)
    except _sqlite3.OperationalError as error:
        if not _is(error, *_UNWRITABLE) or not os.path.exists(db.home):
            raise
    finally:
        db.inode = _inode(db.path)
    connection = _open_spare(db, db.home)
    db.inode = _inode(db.path)
    return connection


def move_aside(db: IndexFile, error: Exception) -> bool:
    """After a failed write, carry on in a copy of the index. False if that would not help."""
    if not _is(error, *_UNWRITABLE) or db.path == _MEMORY or _inode(db.path) != db.inode:
        return False
    if db.path == db.home:
        _open_spare(db, db.home)
    else:
        _open(db, _MEMORY, db.path)
    db.inode = _inode(db.path)
    return True


def recover(db: IndexFile, error: Exception, *, last: bool) -> None:
    """Make ready for another attempt, or raise."""
    db.disconnect()
    if _is(error, "SQLITE_BUSY"):
        raise TimedOutError(f"another command is still writing {db.path}", "try again when it has finished")
    if last:
        raise SkiffError(f"cannot use the index {db.path}: {error}", "it is only a cache, so it is safe to delete")
    # Only SQLite's errors mean damage, and someone else may have replaced the file already.
    if not isinstance(error, _sqlite3.DatabaseError) or _inode(db.path) != db.inode:
        return
    try:
        if db.path != db.home or _can_write(db.home):
            _discard(db.path)
        if db.path == db.home and not os.path.lexists(db.home):
            return
    except OSError:
        pass
    _open_spare(db)
    db.inode = _inode(db.path)
