"""Checking URLs."""

from __future__ import annotations

from urllib.parse import urlsplit

from skiff.base.errors import UsageError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin(url: str) -> str:
    """`scheme://host:port` of an HTTP URL; anything else is refused."""
    try:
        parts = urlsplit(url)
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and url.isprintable() and " " not in parts.netloc:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return f"{parts.scheme}://{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"
    except ValueError:
        pass
    from skiff.base.harmless import shown_url

    shown = shown_url(url) if "://" in url else shown_url("x://" + url)[4:]
    raise UsageError(f"'{shown}' is not a valid http or https URL")
