"""Why a text is not one JSON value: a cut, a sequence of values and a log line all look alike to a parser."""

from __future__ import annotations

from skiff.base.jsonio import end_of_value

WHOLE, CUT, DEEP, OTHER = "whole", "cut", "deep", "other"


def judge(data: bytes) -> str:
    """WHOLE for one or more JSON values, CUT for the start of that, DEEP if it nests too far to tell, else OTHER."""
    text = data.removeprefix(b"\xef\xbb\xbf").strip().decode("latin-1")
    if end_of_value(text, 0) == len(text):
        return WHOLE
    import json
    import re

    # Lenient, since NaN or a raw tab in a string is a server's fault but no sign of a cut.
    decoder = json.JSONDecoder(object_pairs_hook=bool, parse_float=bool, parse_int=bool, strict=False)
    next_value, at = re.compile(r"\S|\Z"), 0
    try:
        while True:
            end = decoder.raw_decode(text, at)[1]
            if not (found := next_value.search(text, end)) or not found[0]:
                return WHOLE
            at = found.start()
    except RecursionError:
        return DEEP
    except json.JSONDecodeError as error:
        # A cut leaves an open string, or at most a part of a number, a word or an escape.
        is_at_end = error.msg.startswith("Unterminated") or re.compile(r"[\w.+\\-]{0,12}").fullmatch(text, error.pos)
        return CUT if is_at_end and text[at : at + 1] in ("", "{", "[", '"') else OTHER
