"""Reading a query: its terms, how much each counts, and what it implies without saying."""

from __future__ import annotations

from skiff.search import words
from skiff.search.thesaurus import ABBREVIATIONS

_MOST_TERMS = 64
_LONGEST_QUERY = 4000
# Words that frame a request more often than they say what it is about.
_FRAMING = """ need want help use using like get give tell let know try make way thing something anything someone really
 now currently already still even much many more most lot good best better great right sure look looking go going got
 think see take come work able thanks one two three first today yet ever well back out up down over off not no only own
 same other another every via per etc based specific given following including include """.replace("\n", " ")
_FRAMING_WEIGHT = 0.5
_VALUE_WEIGHT = 0.4  # in a path or a <placeholder>, and one character of an unspaced script
_REPEAT_POWER = 0.4
_FADING = 0.02  # a request starts with what it wants, and goes on with circumstances

_CHANGING = ("create", "add", "make", "delete", "remove", "update", "set", "edit", "write", "send", "generate")


class Term:
    __slots__ = ("word", "weight", "times", "is_proper")

    def __init__(self, word: str) -> None:
        self.word = word  # as it was typed, in lower case
        self.weight = 0.0
        self.times = 0
        self.is_proper = False  # capitalised in the middle of a sentence


class QueryTerms:
    def __init__(self, text: str) -> None:
        self.words: list[str] = []  # stop words too
        self.sequence: list[tuple[str, str]] = []  # each word that counts, and its term
        self.terms: dict[str, Term] = {}
        before = "."
        for chunk in text[:_LONGEST_QUERY].split():
            weight = _VALUE_WEIGHT if chunk.count("/") > 1 or chunk[0] == "<" else 1.0
            for run in words.split(chunk):
                for word in words.spellings(run):
                    self.words.append(word)
                    if word not in words.STOP_WORDS:
                        self._add(word, weight, is_proper=run.istitle() and before[-1] not in ".?!:")
                    for meant in ABBREVIATIONS.get(word.removesuffix("s"), "").split():
                        self._add(meant, weight)
            before = chunk
        if not self.terms:
            for word in self.words:
                self._add(word, 1.0)
        for term in self.terms.values():
            term.weight *= term.times**_REPEAT_POWER

    def _add(self, word: str, weight: float, *, is_proper: bool = False) -> None:
        stem = word if word in words.STOP_WORDS else words.stem(word)
        if stem not in self.terms:
            if len(self.terms) == _MOST_TERMS:
                return
            term = self.terms[stem] = Term(word)
            if f" {word} " in _FRAMING:
                weight *= _FRAMING_WEIGHT
            elif len(word) == 1 and not word.isascii():
                weight *= _VALUE_WEIGHT
            term.weight = weight / (1 + _FADING * (len(self.terms) - 1))
        self.terms[stem].times += 1
        self.terms[stem].is_proper |= is_proper
        self.sequence.append((word, stem))

    def compounds(self) -> dict[str, list[str]]:
        """For each term, the terms that it makes when written together with a neighbour: `key vault`, `keyvault`."""
        found: dict[str, list[str]] = {}
        for (first, one), (second, other) in zip(self.sequence[:_MOST_TERMS], self.sequence[1:], strict=False):
            if (first + second).isascii():
                for term in (one, other):
                    found.setdefault(term, []).append(words.stem(first + second))
        for at, word in enumerate(self.words[1:_MOST_TERMS]):
            if word in ("in", "on", "up", "out") and (verb := words.stem(self.words[at])) in self.terms:  # log in
                found.setdefault(verb, []).append(words.stem(self.words[at] + word))
        return found

    def directions(self) -> list[tuple[str, str]]:
        """Each phrase such as `speech to text`, and its opposite."""
        triples = zip(self.words, self.words[1:], self.words[2:], strict=False)
        return [(f" {start} to {end} ", f" {end} to {start} ") for start, word, end in triples if word == "to"]

    @property
    def changes_something(self) -> bool:
        return any(word in _CHANGING for word in self.words[:3])
