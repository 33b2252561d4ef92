"""The skills that a caller can see, from the index, which is brought up to date first.

A *view* is what one list of roots gives: which skills are offered, and the files whose stamps vouch for that.
"""

from __future__ import annotations

import os
import time

from skiff.search.database import as_key, unpack, with_index
from skiff.skills import roots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from skiff.base.context import Context
    from skiff.search.database import Database

    T = TypeVar("T")

SIDECAR = "agents/openai.yaml"
UNSETTLED = -1  # no file has this stamp
_MOST_CHECKED = 2000  # with more skills than this, a query looks at each one's file only now and then
_RECHECK_SECONDS = 55


class Skill:
    def __init__(self, name: str, description: str, path: str, opted_out: bool, root: str, host: str) -> None:
        self.name = name
        self.description = description
        self.path = path  # of its SKILL.md
        self.opted_out = opted_out  # never offered; a person may still load it by name
        self.root = root  # the folder that it was found under
        self.host = host  # whose folder that is: a host's name, `agents` for the shared one, `skiff` or `custom`


class Report:
    """All that there is to know of a caller's skills."""

    def __init__(self, view: View) -> None:
        self.roots: list[tuple[str, str]]  # folder, host
        self.skipped: list[tuple[str, str]]  # path, reason
        self.shadowed: list[tuple[str, str, str]]  # name, the path that lost, the path that won
        skills, self.roots = view.column("listing")
        _, self.skipped, self.shadowed = view.column("remarks")
        self.skills = [Skill(*skill) for skill in skills]  # by name; the opted-out ones too
        self.offered = [skill for skill in self.skills if not skill.opted_out]


def stamp_of(status: os.stat_result) -> int:
    """A number that changes whenever the file does."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _are_unchanged(stamps: dict[str, int]) -> bool:
    """0 stands for no file."""
    stat = os.stat
    for path, known in stamps.items():
        try:
            if stamp_of(stat(path)) != known:
                return False
        except (OSError, ValueError):
            if known:
                return False
    return True


def sidecar(path: str) -> str:
    """Where Codex keeps the settings of the skill at `path`."""
    return f"{path.rpartition('/')[0]}/{SIDECAR}"


def may_exist(path: str) -> bool:
    """A link to nothing counts, and so does whatever may be in a folder that cannot be entered."""
    try:
        os.lstat(path)
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


class _OutdatedError(Exception):
    pass


class View:
    def __init__(self, ctx: Context, db: Database) -> None:
        self.ctx = ctx
        self.db = db
        self.roots, key = roots.standard(ctx)
        self.key = as_key(key)
        self.offered = b""  # 1 at each offered skill's id, counting from 1
        self.files_read = 0
        self._watched: dict[str, int] = {}  # the stamps of folders and settings files
        self._size = 0
        self._checked = 0.0
        self._is_certain = False

    def column(self, name: str) -> Any:
        return unpack(self.db.value(f"SELECT {name} FROM views WHERE key = ?", self.key))

    def _load(self) -> bool:
        rows = self.db.execute("SELECT checked, summary FROM views WHERE key = ?", self.key).fetchall()
        for checked, summary in rows:
            self._checked = checked
            self._watched, self.offered, self._size = unpack(summary)
        return bool(rows)

    @property
    def _is_due(self) -> bool:
        return not 0 <= time.time() - self._checked < _RECHECK_SECONDS

    def _is_fresh(self, thorough: bool) -> bool:
        if not self._load() or not _are_unchanged(self._watched):
            return False
        if self._size > _MOST_CHECKED and not thorough and not self._is_due:
            return True
        skills, sidecars = self.column("files")
        if thorough and any(path not in sidecars and may_exist(path) for path in map(sidecar, skills)):
            return False
        return _are_unchanged(skills) and _are_unchanged(sidecars)

    def confirm(self, id: int, path: str) -> None:
        """Check a skill that is about to be shown, for what a quick look misses."""
        if not self._is_certain:
            stamps = {path: self.db.value("SELECT stamp FROM skills WHERE id = ?", id)}
            if may_exist(sidecar(path)):
                stamps[sidecar(path)] = self.column("files")[1].get(sidecar(path), UNSETTLED)
            if not _are_unchanged(stamps):
                raise _OutdatedError

    def consult(self, work: Callable[[View], T], *, thorough: bool = False, force: bool = False) -> T:
        """Run `work` on the view as it is now, in one transaction.

        Folders are always looked at, so an added or removed skill shows at once. Unless `thorough`, `work` must
        `confirm` the skills that it shows. `force` reads every file again.
        """

        def as_stored() -> T:
            if force or not self._is_fresh(thorough):
                raise _OutdatedError
            return work(self)

        def rescanned() -> T:
            from skiff.skills.scanning import rescan

            # Whoever held the lock before may have done it already.
            if force or not self._is_fresh(True):
                self.files_read = rescan(self, force=force)
                self._load()
            self._is_certain = True
            return work(self)

        try:
            result = self.db.read(as_stored)
        except _OutdatedError:
            return self.db.write(rescanned)
        if self._size > _MOST_CHECKED and self._is_due:
            self.db.write(lambda: self.db.execute("UPDATE views SET checked = ? WHERE key = ?", time.time(), self.key))
        return result


def report(ctx: Context) -> Report:
    """The caller's skills and skipped files, as they are now."""
    return with_index(ctx, lambda db: View(ctx, db).consult(Report, thorough=True))
