"""The one ranker for skills and tools."""

from __future__ import annotations

from math import log

from skiff.domain.index import words
from skiff.domain.index.database import CATALOG_BITS, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skiff.domain.index.database import Database

# A token is `TERM_LEVEL`, the level being the term's weight in that item, so postings come strongest first.
LEVELS = "abcdefghijklmnopqrstuvwxyz"
LEVEL_STEP = 0.86


class Scope:
    """The items that a search may see."""

    def __init__(self) -> None:
        self.skills = b""  # 1 at each visible skill's id, counting from 1
        self.skill_words: Callable[[], str] = str  # their vocabulary, read only when a word is not found
        self.catalogs: dict[int, int] = {}  # id: number of tools

    @property
    def size(self) -> int:
        return self.skills.count(1) + sum(self.catalogs.values())

    def holds(self, column: str) -> str:
        """An SQL condition on an id, with `skills` as its first parameter."""
        return (
            f"CASE WHEN {column} >> {CATALOG_BITS} THEN {column} >> {CATALOG_BITS} IN"
            f" ({','.join(map(str, self.catalogs))}) ELSE substr(?1, {column}, 1) = x'01' END"
        )


class Hit:
    __slots__ = ("id", "score", "entry")

    def __init__(self, id: int, score: float, entry: Any) -> None:
        self.id = id
        self.score = score
        self.entry = entry

    @property
    def catalog(self) -> int:
        """0 for a skill."""
        return self.id >> CATALOG_BITS


def rank(db: Database, scope: Scope, text: str, top: int) -> tuple[list[Hit], bool]:
    """The best items, and whether even the first is a weak match. Call it inside `db.read`."""
    spelt = [word for run in words.split(text) for word in words.spellings(run)]
    sql = (
        f"SELECT term, group_concat(doc) FROM postings WHERE term BETWEEN ?2 AND ?3 AND {scope.holds('doc')} GROUP BY 1"
    )
    scores: dict[str, float] = {}
    for term in list(dict.fromkeys(words.stem(word) for word in spelt if word not in words.STOP_WORDS))[:40]:
        rows = [(token, ids.split(",")) for token, ids in db.execute(sql, scope.skills, term + "_a", term + "_z")]
        found = sum(len(ids) for _, ids in rows)
        rarity = log(1 + (scope.size - found + 0.5) / (found + 0.5))
        for token, ids in rows:
            for id in ids:
                scores[id] = scores.get(id, 0) + rarity * LEVEL_STEP ** (ord(token[-1]) - 97)
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:top]
    return [
        Hit(int(id), scores[id], unpack(db.value("SELECT entry FROM items WHERE id = ?", int(id)))) for id in best
    ], not best
