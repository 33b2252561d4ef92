"""Replacing base64, which costs a reader much and tells nothing, with its size."""

import re

from skiff.base.json_types import Json
from skiff.output.view.roles import is_paging

SHORTEST = 256  # below this it may be an id or a key
_SHORTEST_DATA = 60  # in a data: URL, which says what it holds
_LONGEST_CURSOR = 4096
_LINE_WIDTHS = (60, 64, 72, 76)
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-"
_MASK = bytes(ord("a") if byte in _ALPHABET else ord(" ") for byte in range(256))
_RUN = b"a" * _SHORTEST_DATA
_LINE = r"(?:\r?\n)?([A-Za-z0-9+/_-]+={0,2})"


def marker(size: int) -> str:
    return f"(base64, {size} bytes)"


def text_without_base64(text: str) -> str:
    """The text with a marker for each blob; the same object if it has none."""
    if len(text) < _SHORTEST_DATA:
        return text
    # One byte for each character, so that a plain search finds the runs.
    mask = text.encode("ascii", "replace").translate(_MASK)
    pieces, done, end = [], 0, 0
    while (start := mask.find(_RUN, end)) >= 0:
        end, data = _run_at(text, start)
        if _is_blob(text, start, end, data):
            pieces += [text[done:start], marker(len(data.rstrip("=")) * 3 // 4)]
            done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def _run_at(text: str, start: int) -> tuple[int, str]:
    """Where the run ends, taking in the lines that it is wrapped over, and its characters."""
    line, lines, end = re.compile(_LINE), list[str](), start
    while found := line.match(text, end):
        part = found[1]
        if lines:
            width = len(lines[0])
            is_prose = len(part) < width and (len(part) % 4 or text[found.end() : found.end() + 1] in (" ", ":"))
            if len(part) > width or is_prose:
                break
        lines.append(part)
        end = found.end()
        if len(part) != len(lines[0]) or len(part) not in _LINE_WIDTHS or part.endswith("="):
            break
    return end, "".join(lines)


def _is_blob(text: str, start: int, end: int, data: str) -> bool:
    if text.endswith(";base64,", 0, start):
        return True
    if len(data) < SHORTEST:
        return False
    before = text[max(0, start - 2000) : start + 1].split()[-1][:-1].rpartition('"')[2]
    in_token = before.endswith(".") or (text[end : end + 1] == "." and text[end + 1 : end + 2].isalnum())
    if in_token or "://" in before:
        return False
    sample = data[:512] + data[-512:]
    if sample.count("A") > len(sample) * 0.9:  # zero bytes
        return True
    if not sample.removeprefix("0x").strip("0123456789abcdefABCDEF-"):
        return False
    return sum(map(str.isupper, sample)) > len(sample) / 6 and any(map(str.islower, sample))


def is_cursor(key: object, value: Json) -> bool:
    """A cursor may look like a blob, but the next call needs it."""
    return isinstance(key, str) and isinstance(value, str) and len(value) <= _LONGEST_CURSOR and is_paging(key)


def without_base64(value: Json) -> Json:
    """The value with a marker for each blob; the same object if it has none."""
    if not _has_blob(value):
        return value
    root = [value]
    pending: list[Json] = [root]  # a stack, since a result may nest deeper than Python recurses
    while pending:
        holder = pending.pop()
        for key, inner in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            if isinstance(inner, dict | list):
                holder[key] = inner.copy()
                pending.append(holder[key])
            elif isinstance(inner, str) and not is_cursor(key, inner):
                holder[key] = text_without_base64(inner)
    return root[0]


def _has_blob(value: Json) -> bool:
    pending: list[Json] = [[value]]
    while pending:
        holder = pending.pop()
        for key, inner in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(inner, str):
                if text_without_base64(inner) is not inner and not is_cursor(key, inner):
                    return True
            elif isinstance(inner, (dict, list)):
                pending.append(inner)
    return False
