"""Putting skills and tools into FTS5. An item's weight for each term is worked out here, once."""

from __future__ import annotations

from collections import Counter
from math import log

from skiff.base.text import first_sentence
from skiff.domain.index import words
from skiff.domain.index.database import pack
from skiff.domain.index.ranking import LEVEL_STEP, LEVELS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.domain.index.database import Database

# BM25F: each field's weight, how much its length counts, and its usual length in terms. Fixed lengths, rather than
# a collection's averages, keep skills and tools on one scale and let one item be indexed without the others.
_FIELDS = (
    (4.0, 0.5, 3),  # name
    (2.0, 0.5, 10),  # summary
    (1.0, 0.75, 30),  # the rest of the description
    (1.0, 0.5, 5),  # keywords
    (0.25, 0.75, 200),  # body or parameters
)
_SATURATION = 3.0
_LONGEST_FIELD = 12_000
_MANY_ITEMS = 40


class _Terms(dict[bytes, list[str]]):
    def __missing__(self, run: bytes) -> list[str]:
        self[run] = [words.stem(word) for word in words.spellings(run) if word not in words.STOP_WORDS]
        return self[run]


class Batch:
    """Items that are stored together."""

    def __init__(self) -> None:
        self._terms = _Terms()
        self._items: list[tuple[int, str, bytes, bytes]] = []
        self._tokens: list[tuple[int, str]] = []

    def _read(self, text: str) -> list[str]:
        return [term for run in words.split(text[:_LONGEST_FIELD]) for term in self._terms[run]]

    def add(self, id: int, name: str, description: str, keywords: str, body: str, entry: Any) -> None:
        """`entry` is what a hit on this item gives back."""
        described = self._read(description)
        cut = len(self._read(first_sentence(description)))
        fields = self._read(name), described[:cut], described[cut:], self._read(keywords), self._read(body)
        weights: dict[str, float] = {}
        for terms, (weight, lengthwise, usual) in zip(fields, _FIELDS, strict=True):
            weight /= 1 - lengthwise + lengthwise * len(terms) / usual
            for term, times in Counter(terms).items():
                weights[term] = weights.get(term, 0) + weight * times
        scale, last = 1 / log(LEVEL_STEP), len(LEVELS) - 1
        levels = {w: LEVELS[min(round(log(w / (w + _SATURATION)) * scale), last)] for w in set(weights.values())}
        self._tokens.append((id, " ".join([f"{term}_{levels[weight]}" for term, weight in weights.items()])))
        outline = [" ".join(terms) for terms in fields[:3]]
        self._items.append((id, words.plain_name(name), pack(outline), pack(entry)))

    def store(self, db: Database, offset: int = 0) -> None:
        """`offset` is added to each id."""
        db.execute_many(f"INSERT INTO items VALUES (? + {offset}, ?, ?, ?)", self._items)
        db.execute_many(f"INSERT INTO terms (rowid, tokens) VALUES (? + {offset}, ?)", sorted(self._tokens))
        if len(self._items) >= _MANY_ITEMS:  # a lookup visits every segment, and this leaves one
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")


def remove(db: Database, first: int, last: int) -> None:
    db.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", first, last)
    db.execute("DELETE FROM items WHERE id BETWEEN ? AND ?", first, last)


def vocabulary(texts: list[str]) -> str:
    """The words that a misspelt or partial one may stand for, each between two spaces."""
    found = {word for run in set(words.split(" ".join(texts))) for word in words.spellings(run)}
    return f" {' '.join(sorted(word for word in found - words.STOP_WORDS if len(word) > 3))} "
