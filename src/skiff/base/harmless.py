"""Which settings are known to hold no secret. What is not known to be harmless is not shown."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from skiff.base.text import MASK

# The patterns are text, so that a command compiles only those that it needs.
_SECRET_NAME = (
    r"pass(?!ive)|pwd|secret|token(?!s)|cred|cookie|bearer|key(?!s|word|space)|auth(?!or(?!iz))|signature|licen[cs]e|hook"
    r"|\b(p|pw|pat|pin|otp|jwt|sig|sid|session|salt|seed|code)\b"
)
# By a name's last word. The first kind says where a secret is or how it is used, so it holds beside a secret's name.
_ABOUT = "file|path|dir|directory|folder|mode|type|method|timeout"
_ADDRESS_OF_LOGIN = "(auth|oauth|authorization|token) (url|uri|endpoint)$"
_SETTING = (
    f"({_ABOUT}|accept|agent|branch|browser|cap|encoding|env|environment|feature|format|home|host|hostname"
    "|interval|lang|language|level|limit|locale|model|namespace|org|organization|platform|port|profile|project|protocol"
    "|region|root|size|stage|tenant|tier|timezone|tool|toolset|transport|tz|version|workdir|zone)s?"
)
# Under these a value is usually a name, but may be a login or a connection string.
_NAMING = (
    "(account|app|bucket|channel|cluster|config|context|database|dataset|db|domain|email|endpoint|from|group|image"
    "|index|m|module|name|network|owner|package|provider|python|repo|repository|role|schema|scope|server|service|site"
    "|table|team|uri|url|user|username|v|volume|w|warehouse|with|workspace)s?"
)
_CONSTANT = (
    "0|1|true|false|yes|no|on|off|none|null|auto|all|default|prod(uction)?|dev(elopment)?|staging|test|local(host)?"
    "|debug|info|warn(ing)?|error|json|yaml|stdio|sse|https?"
)
# A word, a short number, or a name with a number after it such as `oauth2`. A key mixes these much more.
_WORD = (
    r"(?:[a-z]{1,15}|[A-Z]{1,15}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,4}|Open[A-Z]{2,3})\d{0,4}|\d{1,8}|\d+x\d+"
    "|modelcontextprotocol"
)
_SHORT_WORD = r"\w{1,4}|v\d+(?:alpha|beta)\d*"
_ORDINARY = r"[A-Za-z][a-z]{0,11}|[A-Z]{1,12}"
_URL = r"\b([A-Za-z][\w+.-]{0,30}://)(?:([^\s/?#]*)@)?([^\s?#\"']*)(\?[^\s#\"']*)?"


def _name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [""]


def names_a_secret(name: str) -> bool:
    words = _name_words(name)
    is_about_one = re.fullmatch(_ABOUT, words[-1]) or re.search(_ADDRESS_OF_LOGIN, " ".join(words))
    return not is_about_one and bool(re.search(_SECRET_NAME, " ".join(words)))


def is_wordy(text: str) -> bool:
    """Whether the text reads as words and short numbers, as `eu-west-1`, `v2` and `@scope/some-server` do."""
    pieces = re.split(r"[\s_.,:/@~+=-]+", text)
    odd = [piece for piece in pieces if piece and not re.fullmatch(_WORD, piece)]
    return len(odd) <= 1 and all(re.fullmatch(_SHORT_WORD, piece) for piece in odd)


def _is_one_value(name: str, value: str) -> bool:
    """Words that are no list of settings, and no login."""
    is_login = re.search(r".[:/].*@\D", value) or (":" in value and re.search("(?i)user|account|email", name))
    return is_wordy(value) and not is_login and "=" not in value


def is_harmless(name: str, value: str, *, is_guarded: bool = False) -> bool:
    """Whether the value of a variable, an option or a query parameter may be shown."""
    if not value or re.fullmatch(_CONSTANT, value.lower()) or (value.startswith("/") and os.path.lexists(value)):
        return True
    if names_a_secret(name):
        return False
    last = _name_words(name)[-1]
    is_setting = re.fullmatch(_SETTING, last) or (re.fullmatch(_NAMING, last) and not is_guarded)
    is_path = value in (".", "..") or value.startswith(("/", "./", "../", "~/"))
    return bool((is_setting or is_path) and _is_one_value(name, value)) or (value.isdecimal() and len(value) <= 5)


def settings_in(value: str) -> list[tuple[str, str]]:
    """The names and values of a connection string such as `host=db password=x`; none for any other text."""
    parts = [part.strip().partition("=") for part in value.split(";" if ";" in value else None) if part.strip()]
    is_list = len(parts) > 1 and all(equals and re.fullmatch(r"[A-Za-z][\w .]{0,30}", key) for key, equals, _ in parts)
    return [(key, inner) for key, _, inner in parts] if is_list else []


def secrets_of_setting(name: str, value: str, is_guarded: bool = False) -> set[str]:
    """What to mask wherever a message repeats it. Ordinary words are left, unless they were given as secrets are."""
    if not names_a_secret(name):
        if re.fullmatch(_URL, value):
            return secrets_of_url(value)
        if inner := settings_in(value):
            return {secret for key, each in inner for secret in secrets_of_setting(key, each.strip("\"'"))}
        if not is_guarded and all(re.fullmatch(_ORDINARY, item) for item in value.split(",")):
            return set()
    return set() if is_harmless(name, value, is_guarded=is_guarded) else {value, *_inner_secrets(value)}


def _inner_secrets(value: str) -> Iterator[str]:
    """The parts of a header, a cookie, a login or JSON that a message may quote alone."""
    yield from re.findall(r"(?i)\b(?:bearer|basic|token) +(\S+)", value)
    yield from re.findall(r"^(?:[^:]*://)?[^:/@]*[:/](.+)@", value) or re.findall(r"^[\w.@-]+:([^\s/]+)$", value)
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
    for _, login, place, query in re.findall(_URL, url):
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
    return re.sub(_URL, _shown, text)


def shown_url(url: str) -> str:
    """An address that the user gave, whose path may hold a key too."""
    url = re.sub(r"(://[^:/@]*:)(?!\d+/).+@", rf"\1{MASK}@", url)
    place, mark, rest = re.split(r"([?#]|$)", url, maxsplit=1)
    keys = [key for key in _keys_in_path(place.partition("://")[2]) if "${" not in key]
    place = "/".join(MASK if step in keys else step for step in place.split("/"))
    return mask_urls(place) + mark + (rest and shown_query(rest))
