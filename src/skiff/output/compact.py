"""Checking and compacting JSON text without building its values: no digit changes, and memory stays flat."""

from __future__ import annotations

from skiff.base.jsonio import end_of_value

_CHUNK = 1 << 20


def compact_json(data: bytes) -> list[bytes] | None:
    """The pieces of the text without its layout; None if it is not JSON."""
    data = data.removeprefix(b"\xef\xbb\xbf").strip()
    # Latin-1 takes one byte a character, and whatever is not ASCII can only be inside a string.
    if end_of_value(data.decode("latin-1"), 0) != len(data):
        return None
    pieces, start, inside = [], 0, 0
    while start < len(data):
        end = start + _CHUNK
        while data[end - 1 : end] == b"\\":
            end += 1
        # JSON has no raw control bytes, so they can stand in for the escapes that hide a quote.
        parts = data[start:end].replace(b"\\\\", b"\0").replace(b'\\"', b"\1").split(b'"')
        if len(parts) > inside:
            parts[inside::2] = b"\2".join(parts[inside::2]).translate(None, b" \t\r\n").split(b"\2")
        pieces.append(b'"'.join(parts).replace(b"\1", b'\\"').replace(b"\0", b"\\\\"))
        start, inside = end, (inside + len(parts) - 1) % 2
    return pieces
