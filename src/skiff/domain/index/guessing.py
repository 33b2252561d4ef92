"""What a word that finds nothing may stand for. A vocabulary is a string of words, each between spaces."""

from __future__ import annotations

from skiff.domain.tools.names import distance

_MOST_GUESSES = 4
_MOST_SEEN = 3000


def _containing(piece: str, vocabulary: str) -> set[str]:
    found = set()
    at = vocabulary.find(piece)
    for _ in range(_MOST_SEEN):
        if at < 0:
            break
        end = vocabulary.find(" ", at + 1)
        found.add(vocabulary[vocabulary.rfind(" ", 0, at + 1) + 1 : end])
        at = vocabulary.find(piece, end)
    return found


def corrections(word: str, vocabulary: str) -> list[str]:
    """The words one typo away. One typo leaves either the word's start or its end as it was."""
    middle = len(word) // 2
    near = _containing(f" {word[:middle]}", vocabulary) | _containing(f"{word[middle + 1 :]} ", vocabulary)
    letters = set(word)
    near = {each for each in near if abs(len(each) - len(word)) < 2 and len(letters.difference(each)) < 2}
    return sorted(each for each in near if distance(word, each, 1) == 1)[:_MOST_GUESSES]


def completions(word: str, vocabulary: str, *, anywhere: bool) -> list[str]:
    """The shortest words that start with this one; failing that, and if `anywhere`, those that hold it."""
    found = _containing(f" {word}", vocabulary) or (_containing(word, vocabulary) if anywhere else set())
    return sorted(found - {word}, key=lambda each: (len(each), each))[:_MOST_GUESSES]


def halves(word: str, vocabulary: str) -> list[str]:
    """Two words written as one, such as `cosmosdb`; the second may be too short to be in the vocabulary."""
    cuts = (cut for cut in range(len(word) - 2, 3, -1) if f" {word[:cut]} " in vocabulary)
    return next(([word[:cut], word[cut:]] for cut in cuts), [])
