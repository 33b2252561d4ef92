"""Putting skills and tools into FTS5. An item's weight for each term is worked out here, once."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain
from math import log
from typing import NamedTuple

from skiff.base.text import first_sentence
from skiff.search import words
from skiff.search.database import Database
from skiff.search.items import Outline, SkillEntry, ToolEntry
from skiff.search.postings import LEVEL_STEP, LEVELS

# BM25F: each field's weight, how much its length counts, and its usual length in terms. Fixed lengths, rather than
# a collection's averages, keep skills and tools on one scale and let one item be indexed without the others.
_NAME, _SUMMARY, _DESCRIPTION, _KEYWORDS = (4.0, 0.5, 3), (2.0, 0.5, 10), (1.0, 0.6, 30), (1.0, 0.5, 5)
_BODY, _PARAMETERS, _RETURNED = (0.5, 0.75, 200), (0.4, 0.75, 60), (0.6, 0.5, 25)
_SATURATION = 2.5
_LEAST_NORM = 0.75  # or a word in a two-line body would count as much as one in a description
# What a query gains by covering all of a name, all of a summary, and the verb that a tool's summary starts with.
_NAME_SHARE, _SUMMARY_SHARE, _VERB_SHARE = 0.3, 0.6, 0.1
_DEPRECATED = 0.85
_LONGEST_FIELD = 4000
_LONGEST_SUMMARY = 60  # terms
_MANY_ITEMS = 40

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\n")
# A sentence that says what an item is not for uses the very words that should find another.
_DISCLAIMER = re.compile(r"(?:not|n't|never) (?:use|trigger|intended|for)\b|does not|instead(?! of)|, see ")
_ADDRESS = re.compile(r"https?://[^\s)]+")


class _Words(dict[bytes, list[str]]):
    def __missing__(self, run: bytes) -> list[str]:
        found = self[run] = words.spellings(run)
        return found


class _Terms(dict[bytes, list[str]]):
    def __init__(self) -> None:
        self.words = _Words()

    def __missing__(self, run: bytes) -> list[str]:
        found = self[run] = [words.stem(word) for word in self.words[run] if word not in words.STOP_WORDS]
        return found


class _Levels(dict[float, str]):
    def __missing__(self, weight: float) -> str:
        level = round(log(weight / (weight + _SATURATION), LEVEL_STEP))
        found = self[weight] = f"_{LEVELS[min(level, len(LEVELS) - 1)]} "
        return found


def _without_disclaimers(description: str) -> tuple[str, str]:
    """The description's other sentences, and those. The first sentence always stays."""
    if not _DISCLAIMER.search(description.lower()):
        return description, ""
    first, *rest = _SENTENCE_END.split(description)
    disclaimers = {sentence: None for sentence in rest if _DISCLAIMER.search(sentence.lower())}
    return " ".join([first, *(sentence for sentence in rest if sentence not in disclaimers)]), " ".join(disclaimers)


class _Item(NamedTuple):
    """An item that waits for the rest of its batch, on which its terms' shares depend."""

    id: int
    entry: SkillEntry | ToolEntry
    name: list[str]  # these three are terms
    summary: list[str]
    rest: list[str]
    spelt: str
    standing: float


class Batch:
    """Items that are stored together: a whole catalog, or the skills that have changed."""

    def __init__(self, *, is_catalog: bool) -> None:
        self._is_catalog = is_catalog
        self._terms, self._levels = _Terms(), _Levels()
        self._items: list[_Item] = []
        self._tokens: list[tuple[int, str]] = []
        self._frequencies: Counter[str] = Counter()

    def _read(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self._terms.__getitem__, words.split(text[:_LONGEST_FIELD]))))

    def add(
        self,
        id: int,
        entry: SkillEntry | ToolEntry,
        *,
        description: str,
        keywords: str,
        details: str,
        returned: str = "",
        deprecated: bool = False,
    ) -> None:
        """`details` is a skill's body or a tool's parameters."""
        description = _ADDRESS.sub("", description[:_LONGEST_FIELD])
        summary = first_sentence(description)
        description, disclaimers = _without_disclaimers(description)
        described, cut = self._read(description), min(len(self._read(summary)), _LONGEST_SUMMARY)
        outline = self._read(entry.name), described[:cut], described[cut:]
        weights: dict[str, float] = {}
        for terms, (weight, lengthwise, usual) in (
            (self._read(f"{disclaimers} {details}"), _PARAMETERS if self._is_catalog else _BODY),
            (self._read(returned), _RETURNED),
            (self._read(keywords), _KEYWORDS),
            *zip(outline, (_NAME, _SUMMARY, _DESCRIPTION), strict=True),
        ):
            weight /= max(1 - lengthwise + lengthwise * len(terms) / usual, _LEAST_NORM)
            for term in terms:
                weights[term] = weights.get(term, 0) + weight
        if self._is_catalog:
            self._frequencies.update(weights.keys())
        # Stop words are kept for the query that has nothing else.
        runs = words.split(f"{entry.name} {summary}")
        weights |= {run.decode().lower(): 1.0 for run in runs if not self._terms[run] and run.isalpha()}
        levels = map(self._levels.__getitem__, weights.values())
        self._tokens.append((id, "".join(chain.from_iterable(zip(weights, levels, strict=True)))))
        spelt = " ".join([word for run in runs for word in self._terms.words[run]])
        self._items.append(_Item(id, entry, *outline, spelt, _DEPRECATED if deprecated else 1))

    def _shares(self, name: list[str], summary: list[str]) -> dict[str, float]:
        """How much of what the item is each term says. Within a catalog, a term that most tools have says little."""
        shares = {summary[0]: _VERB_SHARE} if summary and self._is_catalog else {}
        size = len(self._items) + 1
        for terms, whole in ((name, _NAME_SHARE), (summary, _SUMMARY_SHARE)):
            rarities = {term: log(size / (self._frequencies.get(term, 0) + 0.5)) for term in terms}
            total = sum(rarities.values())
            for term, rarity in rarities.items():
                shares[term] = shares.get(term, 0) + whole * rarity / total
        return shares

    def store(self, db: Database, offset: int = 0) -> None:
        """`offset` is added to each id."""
        rows = []
        for item in self._items:
            outline = Outline(
                title=f" {' '.join(item.name)} | {' '.join(item.summary)} ",
                description=f" {' '.join(item.rest[:200])} ",
                spelt=f" {item.spelt} ",
                shares=self._shares(item.name, item.summary),
                standing=item.standing,
            )
            rows.append((item.id + offset, words.plain_name(item.entry.name), outline.packed(), item.entry.packed()))
        db.execute_many("INSERT INTO items VALUES (?, ?, ?, ?)", rows)
        db.execute_many(f"INSERT INTO terms (rowid, tokens) VALUES (? + {offset}, ?)", sorted(self._tokens))
        if len(self._items) >= _MANY_ITEMS:  # a lookup visits every segment, and this leaves one
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")


def remove(db: Database, which: str) -> None:
    """Take out the items whose ids meet an SQL condition, such as `IN (1, 2)`."""
    db.execute(f"DELETE FROM terms WHERE rowid {which}")
    db.execute(f"DELETE FROM items WHERE id {which}")


def vocabulary(texts: list[str]) -> str:
    """The words that a misspelt or partial one may stand for, each between two spaces."""
    found = {word for run in set(words.split(" ".join(texts))) for word in words.spellings(run)}
    return f" {' '.join(sorted(word for word in found - words.STOP_WORDS if len(word) > 1))} "
