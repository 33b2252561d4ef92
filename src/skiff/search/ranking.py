"""The one ranker for skills and tools.

FTS5's postings give each item's BM25F score. The best few are then read, and judged on word order and on how much
of their name and summary the query covers.
"""

from __future__ import annotations

from skiff.search import thesaurus, words
from skiff.search.database import CATALOG_BITS, DamagedError, unpack
from skiff.search.items import Outline, entry_of
from skiff.search.postings import LEVELS, NAMING, PROMINENT, Postings
from skiff.search.query_terms import QueryTerms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final

    from skiff.search.database import Database
    from skiff.search.items import SkillEntry, ToolEntry
    from skiff.search.postings import Scope

_CANDIDATES = 16
_SHORT_QUERY = _FEW = 3
_FAINTEST_STAND_IN = "k"  # a mention in passing counts only for the very term that was typed
# What another term counts for, against the one that was typed.
_SYNONYM, _COMPOUND, _GUESS, _IMPLIED, _RELATED = 0.8, 0.8, 0.7, 0.7, 0.4
_PAIR_IN_TITLE, _PAIR_IN_DESCRIPTION, _SAME_FORM = 0.5, 0.3, 0.1
_OPPOSITE, _COORDINATION = 0.5, 0.3
_WEAK = 0.6


class Hit:
    __slots__ = ("id", "catalog", "read_only", "score", "entry")

    def __init__(self, id: int, score: float, entry: SkillEntry | ToolEntry) -> None:
        self.id: Final = id
        self.catalog: Final = id >> CATALOG_BITS  # 0 for a skill
        self.read_only: Final = bool(self.catalog and id & 1)
        self.score: Final = score
        self.entry: Final = entry


class _Search:
    def __init__(self, db: Database, scope: Scope, query: QueryTerms) -> None:
        self.db, self.scope, self.query = db, scope, query
        self.postings = Postings(db, scope)
        self.compounds = query.compounds()
        self.scores: dict[str, float] = {}
        self.matches: dict[str, dict[str, float]] = {}  # each term's share of those
        self.worth: dict[str, float] = {}  # the most that each term could score
        self.covered: dict[str, float] = {}  # every term searched for, and what it counts for
        self._vocabulary = ""

    def guesses(self, word: str, *, is_unknown: bool) -> list[str]:
        """In a long query, an odd word is more likely a name or an aside than a slip."""
        is_short = len(self.query.terms) <= _SHORT_QUERY
        if len(word) < 3 or word.isdigit() or not (is_unknown or is_short):
            return []
        from skiff.search import spelling

        known = self._vocabulary = self._vocabulary or spelling.vocabulary(self.db, self.scope)
        found = spelling.corrections(word, known) if is_unknown and len(word) > (3 if is_short else 4) else []
        found += spelling.completions(word, known, anywhere=is_short or len(word) > 4) if is_short or not found else []
        return found or (spelling.halves(word, known) if is_unknown else [])

    def stand_ins(self) -> dict[str, dict[str, float]]:
        """For each term, the others that may stand in for it. Reads the postings of them all."""
        terms, compounds = self.query.terms, self.compounds

        def read() -> None:
            others = {other: _FAINTEST_STAND_IN for each in found.values() for other in each}
            self.postings.read(others | dict.fromkeys(terms, LEVELS[-1]))

        found = {
            stem: dict.fromkeys(thesaurus.alike(stem, thesaurus.SYNONYMS), _SYNONYM)
            | dict.fromkeys(compounds.get(stem, ()), _COMPOUND)
            for stem in terms
        }
        read()
        for stem, term in terms.items():
            rows = self.postings.rows[stem]
            prominent = sum([len(ids) for weight, ids in rows if weight >= PROMINENT])
            guesses = [] if prominent else self.guesses(term.word, is_unknown=not rows)
            related = thesaurus.alike(stem, thesaurus.RELATED) if prominent < _FEW else []
            found[stem] = (
                dict.fromkeys(related, _RELATED) | dict.fromkeys(map(words.stem, guesses), _GUESS) | found[stem]
            )
        read()
        return found

    def match(self, stem: str, stand_ins: dict[str, float], compounds: list[str]) -> None:
        """Credit each item with the best of the term and its stand-ins. No word of an item is counted twice."""
        terms, rows, rarity = self.query.terms, self.postings.rows, self.postings.rarity
        credits = []
        for other, likeness in (stand_ins | {stem: 1}).items():
            if other == stem or not (other in terms or (other in self.covered and other not in compounds)):
                worth = likeness * min(rarity[stem], rarity[other]) * terms[stem].weight
                credits += [(weight * worth, ids) for weight, ids in rows[other]]
                self.covered[other] = max(likeness**2, self.covered.get(other, 0))
        best = {id: credit for credit, ids in sorted(credits) for id in ids}
        self.matches[stem], self.worth[stem] = best, rarity[stem] * terms[stem].weight
        sums = {id: best[id] + self.scores[id] for id in best.keys() & self.scores.keys()}
        self.scores |= best
        self.scores |= sums

    def favour_searching(self) -> None:
        """Of the tools that match at all, credit those that are named for searching."""
        self.postings.read({"search": _FAINTEST_STAND_IN})
        self.covered["search"] = 1
        for weight, ids in self.postings.rows["search"]:
            for id in self.scores.keys() & ids if weight > NAMING else ():
                self.scores[id] += _IMPLIED * weight * self.postings.rarity["search"] * (int(id) >> CATALOG_BITS > 0)

    def gather(self) -> None:
        terms = self.query.terms
        for stem, stand_ins in self.stand_ins().items():
            self.match(stem, stand_ins, self.compounds.get(stem, []))
        # A name that the index does not know belongs to an API's data, and has to be looked up first.
        has_name = any(term.is_proper and not self.postings.rows[stem] for stem, term in terms.items())
        if has_name and self.scope.catalogs and "search" not in terms and not self.query.changes_something:
            self.favour_searching()

    def judge(self, ids: list[str]) -> dict[int, tuple[float, float]]:
        """Each candidate's final score, and how far the query and the item account for one another."""
        terms, worth, covered = [stem for _, stem in self.query.sequence], self.worth, self.covered
        neighbours = dict.fromkeys((terms[at], other) for at, other in enumerate(terms[1:]))
        pairs = [(f" {one} {other} ", min(worth[one], worth[other])) for one, other in neighbours if one != other]
        found = [(f" {self.query.terms[stem].word} ", worth[stem], each) for stem, each in self.matches.items() if each]
        total = sum(most for _, most, _ in found) or 1
        directions = self.query.directions()
        judged = {}
        for id, data in self.db.execute(f"SELECT id, outline FROM items WHERE id IN ({','.join(ids)})"):
            item = Outline(*unpack(data))
            key, met = str(id), 0.0
            score = self.scores.get(key, 0)
            for word, most, matches in found:
                if key in matches:
                    met += min(most, 5 * matches[key])
                    score += _SAME_FORM * most * (word in item.spelt)
            for pair, most in pairs:
                if pair in item.title:
                    score += most * _PAIR_IN_TITLE
                elif pair in item.description:
                    score += most * _PAIR_IN_DESCRIPTION
            for asked, opposite in directions:
                score *= _OPPOSITE if opposite in item.spelt and asked not in item.spelt else 1
            coverage = sum([share * covered[term] for term, share in item.shares.items() if term in covered])
            judged[id] = (
                score * item.standing * (1 + coverage) * (met / total) ** _COORDINATION,
                coverage + met / sum(worth.values() or [1]),
            )
        if len(judged) != len(set(ids)):
            raise DamagedError("an item is missing")
        return judged


def rank(db: Database, scope: Scope, text: str, top: int) -> tuple[list[Hit], bool]:
    """The best items, and whether even the first is a weak match. Call it inside `db.read`."""
    search = _Search(db, scope, QueryTerms(text))
    search.gather()
    sql = f"SELECT id FROM items WHERE name = ?2 AND {scope.holds('id')}"
    named = [id for (id,) in db.execute(sql, scope.skills, words.plain_name(text))]
    # A large index has more near ties, such as one API under several names.
    count = max(_CANDIDATES, search.postings.size // 150, top)
    judged = search.judge(
        [*sorted(search.scores, key=search.scores.__getitem__, reverse=True)[:count], *map(str, named)]
    )
    best = sorted(judged, key=lambda id: (id not in named, -judged[id][0]))[: max(top, len(named))]
    entries = dict(db.execute(f"SELECT id, entry FROM items WHERE id IN ({','.join(map(str, best))})"))
    ceiling = max([1.0, *(judged[id][0] for id in best)])
    hits = []
    for id in best:
        score, entry = judged[id][0], entry_of(id, entries[id])
        if id in named:  # first, and the very spelling before any other
            score += ceiling * (2 if entry.name == text.strip() else 1)
        hits.append(Hit(id, score, entry))
    hits.sort(key=lambda hit: (-hit.score, hit.entry.name))
    return hits[:top], not named and (not hits or judged[hits[0].id][1] < _WEAK)
