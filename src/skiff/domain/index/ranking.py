"""The one ranker for skills and tools.

FTS5's postings give each item's BM25F score. The best few are then read, and judged on word order and on how much
of their name and summary the query covers.
"""

from __future__ import annotations

from math import log

from skiff.domain.index import thesaurus, words
from skiff.domain.index.asking import Question
from skiff.domain.index.database import CATALOG_BITS, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skiff.domain.index.asking import Term
    from skiff.domain.index.database import Database

    Postings = list[tuple[float, list[str]]]  # a weight and the ids that have it, strongest first

# A token is `TERM_LEVEL`, the level being the term's weight in that item, so postings come strongest first.
LEVELS = "abcdefghijklmnopqrstuvwxyz"
LEVEL_STEP = 0.88
_NAMING, _PROMINENT = 0.5, 0.33  # about the least that a term weighs in a name, and in a summary
_POSTINGS, _POSTINGS_A_TERM = 6000, 500  # past these, a common term's faint postings are not read
_CANDIDATES = 24
_SHORT_QUERY = 3

# What another term counts for, against the one that was typed.
_SYNONYM, _COMPOUND, _GUESS, _IMPLIED, _RELATED = 0.8, 0.8, 0.7, 0.7, 0.6
_PAIR_IN_TITLE, _PAIR_IN_DESCRIPTION, _SAME_FORM = 0.5, 0.3, 0.1
_COORDINATION = 0.3
_WEAK = 0.6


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
    __slots__ = ("id", "catalog", "score", "entry")

    def __init__(self, id: int, score: float, entry: Any) -> None:
        self.id = id
        self.catalog = id >> CATALOG_BITS  # 0 for a skill
        self.score = score
        self.entry = entry


class _Search:
    def __init__(self, db: Database, scope: Scope, question: Question) -> None:
        self.db, self.scope, self.question = db, scope, question
        self.size = scope.size
        self.scores: dict[str, float] = {}
        self.matches: dict[str, dict[str, float]] = {}  # each term's share of those
        self.worth: dict[str, float] = {}  # the most that each term could score
        self.covered: dict[str, float] = {}  # every term searched for, and what it counts for
        self._room = max(_POSTINGS // (len(question.terms) or 1), _POSTINGS_A_TERM)
        self._read: dict[str, tuple[Postings, float]] = {}
        self._vocabulary = ""
        holds = scope.holds("doc")
        self._sql = f"SELECT term, group_concat(doc) FROM postings WHERE term BETWEEN ?2 AND ?3 AND {holds} GROUP BY 1"

    def postings(self, term: str) -> tuple[Postings, float]:
        """Where a term is, and how rare it is."""
        if term not in self._read:
            rows, count, span = [], 0, (f"{term}_a", f"{term}_z")
            cursor = self.db.execute(self._sql, self.scope.skills, *span)
            for token, ids in cursor:
                weight = LEVEL_STEP ** LEVELS.find(token[-1])
                rows.append((weight, ids.split(",")))
                count += len(rows[-1][1])
                if count > self._room and weight < _PROMINENT:
                    everywhere = self.db.value("SELECT sum(doc) FROM frequencies WHERE term BETWEEN ? AND ?", *span)
                    count = min(everywhere, self.size)
                    break
            cursor.close()
            self._read[term] = rows, log((self.size + 1) / (count + 0.5))
        return self._read[term]

    def vocabulary(self) -> str:
        if not self._vocabulary:
            from skiff.domain.index.catalogs import vocabularies

            self._vocabulary = " ".join([self.scope.skill_words(), *vocabularies(self.db, list(self.scope.catalogs))])
        return self._vocabulary

    def guesses(self, word: str, *, is_unknown: bool) -> list[str]:
        """In a long query, an odd word is more likely a name or an aside than a slip."""
        is_short = len(self.question.terms) <= _SHORT_QUERY
        if len(word) < 3 or word.isdigit() or not (is_unknown or is_short):
            return []
        from skiff.domain.index import guessing

        known = self.vocabulary()
        found = guessing.corrections(word, known) if is_unknown and len(word) > (3 if is_short else 4) else []
        found += guessing.completions(word, known, anywhere=is_short or len(word) > 4) if is_short or not found else []
        if is_unknown and not found and (halves := guessing.halves(word, known)):
            return halves if self.postings(words.stem(halves[1]))[0] else []
        return found

    def stand_ins(self, stem: str, term: Term, compounds: list[str]) -> dict[str, float]:
        rows = self.postings(stem)[0]
        found = {}
        if not rows or rows[0][0] < _PROMINENT:
            found = dict.fromkeys(thesaurus.alike(stem, thesaurus.RELATED), _RELATED)
            found |= dict.fromkeys(map(words.stem, self.guesses(term.word, is_unknown=not rows)), _GUESS)
        found |= dict.fromkeys(thesaurus.alike(stem, thesaurus.SYNONYMS), _SYNONYM)
        return found | dict.fromkeys(compounds, _COMPOUND)

    def match(self, stem: str, term: Term, compounds: list[str]) -> None:
        """Credit each item with the best of the term and those that may stand in for it."""
        rows, rarity = self.postings(stem)
        credits = [(weight * rarity * term.weight, ids) for weight, ids in rows]
        self.covered[stem] = 1
        for other, likeness in self.stand_ins(stem, term, compounds).items():
            if other not in self.question.terms:
                rows, other_rarity = self.postings(other)
                worth = likeness * min(rarity, other_rarity) * term.weight
                credits += [(weight * worth, ids) for weight, ids in rows]
                self.covered[other] = max(likeness, self.covered.get(other, 0))
        best: dict[str, float] = {}
        for credit, ids in sorted(credits):
            best.update(dict.fromkeys(ids, credit))
        self.matches[stem], self.worth[stem] = best, rarity * term.weight
        scores = self.scores
        if len(best) > len(scores):
            best, scores = scores, best.copy()
        for id, credit in best.items():
            scores[id] = scores.get(id, 0) + credit
        self.scores = scores

    def favour_searching(self) -> None:
        """Of the tools that match at all, credit those that are named for searching."""
        rows, rarity = self.postings("search")
        self.covered["search"] = 1
        for weight, ids in rows:
            for id in self.scores.keys() & ids if weight > _NAMING else ():
                self.scores[id] += _IMPLIED * weight * rarity * (int(id) >> CATALOG_BITS > 0)

    def gather(self) -> None:
        terms, compounds = self.question.terms, self.question.compounds()
        for stem, term in terms.items():
            self.match(stem, term, compounds.get(stem, []))
        # A name that the index does not know belongs to an API's data, and has to be looked up first.
        has_name = any(term.is_proper and not self.postings(stem)[0] for stem, term in terms.items())
        if has_name and self.scope.catalogs and "search" not in terms and not self.question.changes_something:
            self.favour_searching()

    def judge(self, ids: list[str]) -> dict[int, tuple[float, float]]:
        """Each candidate's final score, and how far the query and the item account for one another."""
        terms, worth, covered = [stem for _, stem in self.question.sequence], self.worth, self.covered
        neighbours = dict.fromkeys(zip(terms, terms[1:], strict=False))
        pairs = [(f" {one} {other} ", min(worth[one], worth[other])) for one, other in neighbours if one != other]
        found = [
            (f" {self.question.terms[stem].word} ", worth[stem], each) for stem, each in self.matches.items() if each
        ]
        total = sum(most for _, most, _ in found) or 1
        judged = {}
        for id, outline in self.db.execute(f"SELECT id, outline FROM items WHERE id IN ({','.join(ids)})"):
            title, description, spelt, shares = unpack(outline)
            key, met = str(id), 0.0
            score = self.scores.get(key, 0)
            for word, most, matches in found:
                if key in matches:
                    met += min(most, 5 * matches[key])
                    score += _SAME_FORM * most * (word in spelt)
            for pair, most in pairs:
                score += most * (_PAIR_IN_TITLE if pair in title else _PAIR_IN_DESCRIPTION * (pair in description))
            coverage = sum([shares[term] * covered[term] for term in shares if term in covered])
            judged[id] = (
                score * (1 + coverage) * (met / total) ** _COORDINATION,
                coverage + met / sum(worth.values() or [1]),
            )
        return judged


def rank(db: Database, scope: Scope, text: str, top: int) -> tuple[list[Hit], bool]:
    """The best items, and whether even the first is a weak match. Call it inside `db.read`."""
    search = _Search(db, scope, Question(text))
    search.gather()
    sql = f"SELECT id FROM items WHERE name = ?2 AND {scope.holds('id')}"
    named = [id for (id,) in db.execute(sql, scope.skills, words.plain_name(text))]
    # A large index has more near ties, such as one API under several names.
    count = max(_CANDIDATES, search.size // 150, top)
    judged = search.judge(
        [*sorted(search.scores, key=search.scores.__getitem__, reverse=True)[:count], *map(str, named)]
    )
    best = sorted(judged, key=lambda id: (id not in named, -judged[id][0]))[: max(top, len(named))]
    entries = dict(db.execute(f"SELECT id, entry FROM items WHERE id IN ({','.join(map(str, best))})"))
    hits = [Hit(id, judged[id][0], unpack(entries[id])) for id in best]
    ceiling = max([1.0, *(hit.score for hit in hits)])
    for hit in hits:
        if hit.id in named:  # first, and the very spelling before any other
            hit.score += ceiling * (2 if hit.entry[0] == text.strip() else 1)
    hits.sort(key=lambda hit: (-hit.score, hit.entry[0]))
    return hits[:top], not named and (not hits or judged[hits[0].id][1] < _WEAK)
