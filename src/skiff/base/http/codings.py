"""Decompressing a body as it arrives. One that stops before its compressed stream does is an error.

urllib3's decoders would return what there is of a cut stream, as if it were whole.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator

from skiff.base.http.framing import CutError, MalformedError

_PIECE = 256 * 1024
_NO_CODING = ("identity", "none", "binary", "utf-8", "utf8")  # all but the first are common mistakes for it
_MOST_CODINGS = 4
_PADDING = b"\0\r\n "


def _window(coding: str, first: int) -> int:
    if coding != "deflate":
        return 16 + zlib.MAX_WBITS
    # Some servers leave out the zlib wrapper that "deflate" calls for (RFC 9110, 8.4.1.2).
    return zlib.MAX_WBITS if first & 0x8F == 8 else -zlib.MAX_WBITS


def _inflated(chunks: Iterator[bytes], coding: str, may_be_empty: bool) -> Iterator[bytes]:
    inflater = None
    for data in chunks:
        if coding not in ("gzip", "x-gzip", "deflate"):
            raise MalformedError(f"skiff cannot decompress '{coding[:40]}', and did not ask for it")
        is_full = False  # the last piece filled its room, so more may be held back
        while data or is_full:
            if inflater is None or inflater.eof:  # gzip may have several members
                if inflater and not (data := data.lstrip(_PADDING)):
                    break
                inflater = zlib.decompressobj(_window(coding, data[0]))
            try:
                piece = inflater.decompress(data, _PIECE)
            except zlib.error as error:
                raise MalformedError(f"it does not decompress as {coding} ({error})") from None
            data, is_full = inflater.unused_data if inflater.eof else inflater.unconsumed_tail, len(piece) == _PIECE
            if piece:
                yield piece
    if not (inflater.eof if inflater else may_be_empty):
        raise CutError("the compressed response was cut short")


def decoded(chunks: Iterator[bytes], codings: list[str], *, may_be_empty: bool) -> Iterator[bytes]:
    """`codings` are in the order in which they were applied."""
    if len(codings) > _MOST_CODINGS:
        raise MalformedError(f"it is compressed {len(codings)} times over")
    for coding in reversed(codings):
        if coding not in _NO_CODING:
            chunks = _inflated(chunks, coding, may_be_empty)
    return chunks
