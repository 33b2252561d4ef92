"""One value on one line, in a form that cannot be taken for another value or for the view's own remarks."""

import re

from skiff.base import jsonio
from skiff.base.json_types import Json
from skiff.output.view.blobs import text_without_base64

ABSENT = object()  # a field that a row lacks
Path = tuple[str, ...]

_NEEDS_QUOTES = re.compile(r'[",\[\]{}…\\]|: ')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_BARE_KEY = re.compile(r"[\w@$/-]+")
_MARKER = re.compile(r"\(base64, \d+ bytes\)\s*")
_RESERVED = frozenset(("", "-", "null", "true", "false", "NaN", "Infinity", "-Infinity"))
_DEEPEST = 4


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def cost(lines: list[str]) -> int:
    return sum(map(size, lines)) + len(lines)


def counted(total: int, noun: str, shown: int | None = None) -> str:
    whole = f"{total} {noun}{'' if total == 1 else 's'}"
    return whole if shown in (None, total) else f"showing {shown} of {whole}"


def quoted(text: str) -> str:
    written = jsonio.dumps(text)
    if written.isprintable():
        return written
    return "".join(char if char.isprintable() else jsonio.dumps(char, ascii_only=True)[1:-1] for char in written)


def string(text: str) -> str:
    if text in _RESERVED or text[0] in " (" or text[-1] in " :" or not text.isprintable():
        return quoted(text)
    return quoted(text) if _NEEDS_QUOTES.search(text) or _NUMBER.fullmatch(text) else text


def key_text(key: str) -> str:
    if len(key) > 200:
        return quoted(key[:60]) + "…"
    return key if _BARE_KEY.fullmatch(key) else quoted(key)


def path_text(path: Path) -> str:
    return ".".join(map(key_text, path))


def inline(value: Json, room: int, depth: int = 0) -> tuple[str, bool]:
    """The text, and whether it is all of the value. A string keeps to `room` bytes; others may pass it a little."""
    if isinstance(value, str):
        return _clipped(value, room)
    if isinstance(value, (dict, list)):
        return _bracketed(value, room, depth)
    if value is ABSENT:
        return "-", True
    if value is None:
        return "null", True
    text = str(value) if type(value) is int else jsonio.dumps(value)
    # Part of a number would read as another number.
    return (text, True) if len(text) <= max(room, 80) else (f"(a number of {len(text)} chars)", False)


def _clipped(original: str, room: int) -> tuple[str, bool]:
    text = text_without_base64(original)
    if text is not original and _MARKER.fullmatch(text):
        return text.rstrip(), False
    if len(text) <= room and size(written := string(text)) <= room:
        return written, text is original
    tail = f"…({len(original)} chars)" if room > 120 else "…"
    room -= size(tail)
    keep = max(room - 2, 0)
    while keep and (used := size(quoted(text[:keep]))) > room:
        keep = min(keep - 1, keep * room // used)
    return quoted(text[:keep]) + tail, False


def _bracketed(value: Json, room: int, depth: int) -> tuple[str, bool]:
    is_list = isinstance(value, list)
    if value and depth >= _DEEPEST:
        return f"({counted(len(value), 'item' if is_list else 'field')})", False
    parts, whole = list[str](), True
    for entry in value:
        if parts and room <= 0:
            parts.append(f"(+{len(value) - len(parts)} more)")
            whole = False
            break
        text, all_of_it = inline(entry if is_list else value[entry], max(min(room, 100), 40), depth + 1)
        parts.append(text if is_list else f"{key_text(entry)}: {text}")
        whole = whole and all_of_it and (is_list or len(entry) <= 200)
        room -= size(parts[-1]) + 2
    return ("[{}]" if is_list else "{{{}}}").format(", ".join(parts)), whole
