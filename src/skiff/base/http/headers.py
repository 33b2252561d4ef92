"""The grammar of HTTP's headers (RFC 9110)."""

from __future__ import annotations

_TOKEN_PUNCTUATION = "!#$%&'*+-.^_`|~"


def is_token(name: str) -> bool:
    """Whether this can be the name of a header, a cookie or a method."""
    return bool(name) and name.isascii() and all(letter.isalnum() or letter in _TOKEN_PUNCTUATION for letter in name)


def essence(content_type: str) -> str:
    """The media type without its parameters, in lower case."""
    return content_type.partition(";")[0].strip().lower()


def charset(content_type: str) -> str:
    pairs = (parameter.partition("=") for parameter in content_type.lower().split(";")[1:])
    return next((value.strip(" \t\"'") for name, _, value in pairs if name.strip() == "charset"), "")
