"""Finding secrets in a message, however it has escaped, encoded, wrapped or cut them."""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from skiff.base import jsonio
from skiff.base.text import MASK

_SHORTEST = 4  # and up to `_DISTINCT`, only as a word of its own
_DISTINCT = 6
_FRAGMENT = 12  # this many letters of a longer secret are masked on their own
_LONGEST_READ = 2 << 20  # a longer text is searched only for whole secrets
_PIECE = re.compile(
    r"\\{1,8}(?:u(?P<code>[0-9a-fA-F]{4})|x(?P<byte>[0-9a-fA-F]{2})|[nrt])|(?P<percent>(?:%(?:25)?[0-9a-fA-F]{2})+)"
    r"|(?P<entity>&#?\w{2,7};)|(?P<plain>[^\W_]+)"
)
_CUT = re.compile(r"…|\.\.\.|\Z")

Span = tuple[int, int]


def _decoded(piece: re.Match[str]) -> str:
    if digits := piece["code"] or piece["byte"]:
        return chr(int(digits, 16))
    return unquote(unquote(piece["percent"])) if piece["percent"] else html.unescape(piece["entity"] or "")


def _letters(text: str) -> tuple[str, list[Span]]:
    """The letters and digits that a text stands for, and where each is. No escaping or wrapping changes these."""
    letters, places = [], []
    for piece in _PIECE.finditer(text):
        if piece["plain"]:
            letters.append(piece["plain"])
            places += [(at, at + 1) for at in range(*piece.span())]
        else:
            letters.append("".join(filter(str.isalnum, _decoded(piece))))
            places += [piece.span()] * len(letters[-1])
    return "".join(letters), places


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        whole = {part for secret in secrets for line in (secret, *secret.splitlines()) if (part := line.strip())}
        whole = {secret for secret in whole if len(secret) >= _SHORTEST}
        self._spellings = {
            spelling
            for secret in whole
            for spelling in (secret, jsonio.dumps(secret)[1:-1], quote(secret, "", errors="replace"))
        }
        readings = {each for secret in whole for each in (_letters(secret)[0], "".join(filter(str.isalnum, secret)))}
        self._readings = {reading for reading in readings if len(reading) >= _DISTINCT}
        self._fragments = {
            reading[at : at + _FRAGMENT] for reading in self._readings for at in range(len(reading) - _FRAGMENT + 1)
        }
        self._starts = {reading[:length] for reading in self._readings for length in range(_DISTINCT, _FRAGMENT)}

    def _as_spelled(self, text: str) -> Iterator[Span]:
        for spelling in self._spellings:
            if spelling in text:
                pattern = re.escape(spelling) if len(spelling) >= _DISTINCT else rf"(?<!\w){re.escape(spelling)}(?!\w)"
                yield from (found.span() for found in re.finditer(pattern, text))

    def _as_read(self, text: str) -> Iterator[Span]:
        letters, places = _letters(text)
        found = [(at, at + _FRAGMENT) for at in range(len(letters)) if letters[at : at + _FRAGMENT] in self._fragments]
        for reading in self._readings:
            if len(reading) < _FRAGMENT:
                found += [each.span() for each in re.finditer(reading, letters)]
        # What is left of a secret where the text was cut short.
        for cut in _CUT.finditer(text):
            end = bisect_left(places, (cut.start(), 0))
            found += [(at, end) for at in range(max(0, end - _FRAGMENT), end) if letters[at:end] in self._starts]
        return ((places[start][0], places[end - 1][1]) for start, end in found)

    def mask(self, text: str) -> str:
        spans = list(self._as_spelled(text))
        if self._readings and len(text) <= _LONGEST_READ:
            spans += self._as_read(text)
        pieces: list[str] = []
        done = 0
        for start, end in sorted(spans):
            if start > done or not pieces:
                pieces += text[done:start], MASK
            done = max(done, end)
        return "".join(pieces) + text[done:]
