"""Taking JSON text apart without building its values, so that no digit changes and memory stays flat."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.text import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from skiff.base.json_types import Json


def _after_space(text: str, at: int) -> int:
    while text[at : at + 1] in (" ", "\t", "\r", "\n"):
        at += 1
    return at


def _end(text: str, start: int) -> int:
    if (end := jsonio.end_of_value(text, start)) < 0:
        raise RecursionError  # the text is valid, but this far down the stack it is too deep
    return end


class Span:
    """One value within valid JSON. The text is UTF-8 read as Latin-1, which takes one byte a character."""

    __slots__ = ("_text", "_start", "_end")

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._start, self._end = text, start, end

    @property
    def opening(self) -> str:
        """`{` for an object, `[` for a list, `n` for null, and so on."""
        return self._text[self._start]

    def data(self) -> bytes:
        return self._text[self._start : self._end].encode("latin-1")

    def inside(self) -> bytes:
        """A list's items, without its brackets."""
        return self._text[self._start + 1 : self._end - 1].strip(" \t\r\n").encode("latin-1")

    def value(self) -> Json:
        return jsonio.loads(self.data().decode("utf-8", "replace"), exact=True)

    def members(self) -> dict[str, Span]:
        """An object's members; none for any other value."""
        found: dict[str, Span] = {}
        text, at = self._text, self._start
        while self.opening == "{" and text[at] != "}" and text[at := _after_space(text, at + 1)] == '"':
            name = Span(text, at, _end(text, at))
            start = _after_space(text, _after_space(text, name._end) + 1)
            end = _end(text, start)
            found[name.value()] = Span(text, start, end)
            at = _after_space(text, end)
        return found

    def items(self) -> Iterator[Span]:
        """A list's items; none for any other value."""
        text, at = self._text, self._start
        while self.opening == "[" and text[at] != "]" and text[start := _after_space(text, at + 1)] != "]":
            end = _end(text, start)
            yield Span(text, start, end)
            at = _after_space(text, end)

    def head(self, number: int) -> bytes:
        """The value with a list cut to its first items; of an object, its outermost lists."""
        if self.opening == "{":
            members = (encode(jsonio.dumps(name)) + b":" + span.head(number) for name, span in self.members().items())
            return b"{" + b",".join(members) + b"}"
        if self.opening != "[":
            return self.data()
        return next(self.batches(number), b"[]")

    def batches(self, number: int) -> Iterator[bytes]:
        """A list as lists of this many items each."""
        text, at = self._text, self._start
        while text[at] != "]" and text[_after_space(text, at + 1)] != "]":
            start = at + 1
            for _ in range(number):
                at = _after_space(text, _end(text, _after_space(text, at + 1)))
                if text[at] == "]":
                    break
            yield b"[" + text[start:at].encode("latin-1") + b"]"


def whole(data: bytes) -> Span | None:
    """The span of a JSON text; None if it is not one."""
    text = data.decode("latin-1")
    start = _after_space(text, 3 if data.startswith(b"\xef\xbb\xbf") else 0)
    end = jsonio.end_of_value(text, start)
    return Span(text, start, end) if end > 0 and _after_space(text, end) == len(text) else None
