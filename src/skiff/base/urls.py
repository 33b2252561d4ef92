"""Checking URLs and hiding the secrets in them."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from skiff.base.errors import UsageError

_URL = re.compile(r"\b([A-Za-z][\w+.-]{0,30}://)(?:([^\s/?#]*)@)?([^\s?#\"']*)(\?[^\s#\"']*)?")
_DEFAULT_PORTS = {"http": 80, "https": 443}


def _mask(match: re.Match[str]) -> str:
    scheme, login, place, query = match.groups()
    if login is not None:
        user, colon, _ = login.partition(":")
        place = f"{user}:***@{place}" if colon else f"***@{place}"
    return scheme + place + re.sub(r"=[^&]+", "=***", query or "")


def mask_urls(text: str) -> str:
    """The text with the password and the query values of each URL in it hidden."""
    return _URL.sub(_mask, text)


def secrets_in(url: str) -> set[str]:
    """What `mask_urls` hides, for messages that quote a part of the URL."""
    found: set[str] = set()
    for _, login, _, query in _URL.findall(url):
        found.add(login.rpartition(":")[2])
        found.update(pair.partition("=")[2] for pair in query.split("&"))
    return found | {unquote(secret) for secret in found}


def origin(url: str) -> str:
    """`scheme://host:port` of an HTTP URL; anything else is refused."""
    try:
        parts = urlsplit(url)
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and url.isprintable() and " " not in parts.netloc:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return f"{parts.scheme}://{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"
    except ValueError:
        pass
    shown = mask_urls(url) if "://" in url else mask_urls("x://" + url)[4:]
    raise UsageError(f"'{shown}' is not a valid http or https URL")
