"""Which settings are known to hold no secret. What is not known to be harmless is not shown."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

MASK = "***"

_SECRET_NAME = re.compile(
    r"pass(?!ive)|pwd|secret|token(?!s)|cred|cookie|bearer|key(?!s|word|space)|auth(?!or(?!iz))|signature|licen[cs]e"
    r"|\b(p|pw|pat|pin|otp|jwt|sig|sid|session|salt|seed|code)\b"
)
# By a name's last word. The first kind says where a secret is or how it is used, so it holds beside a secret's name.
_ABOUT = re.compile("file|path|dir|directory|folder|mode|type|method|url|uri|endpoint|timeout")
_SETTING = re.compile(
    f"{_ABOUT.pattern}|account|app|branch|browser|bucket|channel|cluster|config|context|database|dataset|db|domain"
    "|email|encoding|env|environment|features|format|from|group|home|host|hostname|image|index|interval|lang|language"
    "|level|limit|locale|m|model|module|name|namespace|network|org|organization|owner|package|platform|port|profile"
    "|project|protocol|provider|python|region|repo|repository|role|root|schema|scopes?|server|service|site|size|stage"
    "|table|team|tenant|tier|timezone|tools|toolsets|transport|tz|user|username|v|version|volume|w|warehouse|with"
    "|workdir|workspace|zone|accept|agent"
)
_CONSTANT = re.compile(
    "0|1|true|false|yes|no|on|off|none|null|auto|all|default|prod(uction)?|dev(elopment)?|staging|test|local(host)?"
    "|debug|info|warn(ing)?|error|json|yaml|stdio|sse|https?"
)
# A word, a short number, or a name with a number after it such as `oauth2`. A key mixes these much more.
_WORD = re.compile(
    r"(?:[a-z]{1,15}|[A-Z]{1,15}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,4}|Open[A-Z]{2,3})\d{0,4}|\d{1,8}"
    "|modelcontextprotocol"
)
_SHORT_WORD = re.compile(r"\w{1,4}|v\d+(?:alpha|beta)\d*")
_LONGEST_LONE_WORD = 12
_URL = re.compile(r"\b([A-Za-z][\w+.-]{0,30}://)(?:([^\s/?#]*)@)?([^\s?#\"']*)(\?[^\s#\"']*)?")


def _name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [""]


def names_a_secret(name: str) -> bool:
    words = _name_words(name)
    return not _ABOUT.fullmatch(words[-1]) and bool(_SECRET_NAME.search(" ".join(words)))


def is_wordy(text: str) -> bool:
    """Whether the text reads as words and short numbers, as `eu-west-1`, `v2` and `@scope/some-server` do."""
    pieces = re.split(r"[\s_.,:/@~+=-]+", text)
    odd = [piece for piece in pieces if piece and not _WORD.fullmatch(piece)]
    return len(odd) <= 1 and all(map(_SHORT_WORD.fullmatch, odd))


def is_path(text: str) -> bool:
    return text in (".", "..") or (
        text.startswith(("/", "./", "../", "~/")) and (is_wordy(text) or os.path.lexists(text))
    )


def is_harmless(name: str, value: str) -> bool:
    """Whether the value of a variable, an option or a query parameter may be shown."""
    if not value or _CONSTANT.fullmatch(value.lower()):
        return True
    if names_a_secret(name):
        return value.startswith("/") and os.path.lexists(value)
    is_setting = bool(_SETTING.fullmatch(_name_words(name)[-1])) and not re.search(r":.*@", value)
    return is_path(value) or (is_setting and is_wordy(value)) or (value.isdecimal() and len(value) <= 5)


def secrets_of_setting(name: str, value: str, is_guarded: bool = False) -> set[str]:
    """What to mask wherever a message repeats it. An ordinary word is left, unless it was given as secrets are."""
    if _URL.fullmatch(value) and not names_a_secret(name):
        return secrets_of_url(value)
    is_ordinary = value.isalpha() and len(value) <= _LONGEST_LONE_WORD and is_wordy(value) and not names_a_secret(name)
    if (is_ordinary and not is_guarded) or is_harmless(name, value):
        return set()
    return {value, *_inner_secrets(value)}


def _inner_secrets(value: str) -> Iterator[str]:
    """The parts of a header, a cookie, a connection string or JSON that a message may quote alone."""
    yield from re.findall(r"(?i)\b(?:bearer|basic|token) +(\S+)", value)
    yield from re.findall(r"^(?:[^:]*://)?[^:/@]*:(.+)@", value)
    for name, inner in re.findall(r"""([\w.-]{1,60})["']?\s*[=:]\s*["']?([^;"'&,}\s]+)""", value):
        if names_a_secret(name) or not is_wordy(inner):
            yield inner


def _keys_in_path(place: str) -> list[str]:
    """Some hosted servers put the key in the URL's path."""
    steps = place.split("/")[1:]
    return [
        step
        for before, step in zip(["", *steps], steps, strict=False)
        if not is_wordy(unquote(step)) or (before.lower() in ("key", "apikey", "token", "secret") and len(step) > 5)
    ]


def secrets_of_url(url: str) -> set[str]:
    found: set[str] = set()
    for _, login, place, query in _URL.findall(url):
        found.update([login.partition(":")[2] or login, *_keys_in_path(place)])
        for name, _, value in (pair.partition("=") for pair in query[1:].split("&")):
            found |= secrets_of_setting(name, unquote(value)) if value else secrets_of_setting("", name)
    found.update(re.findall(r"://[^:/@]*:(?!\d+/)(.+)@", url))  # a password, however badly escaped
    return (found | set(map(unquote, found))) - {""}


def shown_query(query: str) -> str:
    pairs = [pair.partition("=") for pair in query.split("&")]
    return "&".join(
        (name + equals + (value if is_harmless(name, unquote(value)) else MASK)) if equals or is_wordy(name) else MASK
        for name, equals, value in pairs
    )


def _shown(match: re.Match[str]) -> str:
    scheme, login, place, query = match.groups()
    if login is not None:
        user, colon, _ = login.partition(":")
        place = f"{user}:{MASK}@{place}" if colon and is_wordy(user) else f"{MASK}@{place}"
    return scheme + place + (f"?{shown_query(query[1:])}" if query else "")


def mask_urls(text: str) -> str:
    """The text without the login and the query's doubtful values of each URL in it."""
    return _URL.sub(_shown, text)


def shown_url(url: str) -> str:
    """An address that the user gave, whose path may hold a key too."""
    url = re.sub(r"(://[^:/@]*:)(?!\d+/).+@", rf"\1{MASK}@", url)
    place, mark, rest = re.split(r"([?#]|$)", url, maxsplit=1)
    keys = [key for key in _keys_in_path(place.partition("://")[2]) if "${" not in key]
    place = "/".join(MASK if step in keys else step for step in place.split("/"))
    return mask_urls(place) + mark + (rest and shown_query(rest))
