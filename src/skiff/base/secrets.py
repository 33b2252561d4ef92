"""Secret references: `env:VAR`, `file:PATH` and, in saved sources, `stored:ID`; alone or after a scheme."""

from __future__ import annotations

from skiff.base import files
from skiff.base.errors import UsageError
from skiff.base.limits import MEGABYTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from skiff.base.context import Context

_KINDS = ("env:", "file:", "stored:")


def split_reference(text: str) -> tuple[str, str, str] | None:
    """`Bearer env:X` and `Bearer:env:X` give ("Bearer ", "env", "X"). A literal gives None."""
    scheme, rest = "", text.strip()
    if not rest.startswith(_KINDS):
        length = next((at for at, letter in enumerate(rest) if letter in " :"), 0)
        if not rest[:length].replace("-", "").isalnum():
            return None
        scheme, rest = rest[:length] + " ", rest[length + 1 :].lstrip()
    kind, _, name = rest.partition(":")
    # A file:// URL is an ordinary value.
    return (scheme, kind, name) if rest.startswith(_KINDS) and name and not name.startswith("//") else None


def looks_like_token(word: str) -> bool:
    """For places that nothing marks as secret: a UUID, or a word with a long run of mixed letters and digits."""
    runs = word.rstrip("=").replace("_", "-").split("-")
    if len(word) < 20 or not word.isascii() or not "".join(runs).isalnum():
        return False
    is_uuid = list(map(len, runs)) == [8, 4, 4, 4, 12]
    return is_uuid or any(len(run) >= 16 and not run.isalpha() and not run.isdigit() for run in runs)


def path_tokens(url: str) -> list[str]:
    """Some hosted MCP servers put the key in the URL's path."""
    return list(filter(looks_like_token, url.partition("?")[0].split("/")[3:])) if "://" in url else []


def resolve(ctx: Context, text: str, stored: Mapping[str, str]) -> str:
    """The value behind a reference, or the literal itself. Either way it is kept out of messages from now on."""
    scheme, kind, name = split_reference(text) or ("", "", text)
    if kind == "env":
        value = ctx.env.get(name, "")
        if not value:
            raise UsageError(f"the environment variable {name} is not set", f"export {name}, then try again")
    elif kind == "file":
        value = files.read_given(ctx.path(name), MEGABYTE).decode("utf-8-sig", "surrogateescape").strip()
    elif kind == "stored":
        if name not in stored:
            raise UsageError("a stored secret is missing from credentials.json", "give it again with `bake update`")
        value = stored[name]
    else:
        value = name
    ctx.secrets.add(value)
    if value.partition(" ")[0].lower() in ("bearer", "basic", "token"):
        ctx.secrets.add(value.partition(" ")[2])
    return scheme + value


def expand(text: str, variables: Mapping[str, str], used: set[str]) -> str:
    """Fill in `${VAR}` and `${VAR:-default}`, as the host that a source was imported from would."""
    import re

    def value(match: re.Match[str]) -> str:
        name, default = match.groups()
        if variables.get(name):
            used.add(name)
            return variables[name]
        if default is None:
            raise UsageError(f"the environment variable {name} is not set", f"export {name}, then try again")
        return default

    # `${:-TEXT}` names no variable, so it spells text that would otherwise be taken for one.
    return re.sub(r"\$\{(\w*)(?::-([^}]*))?\}", value, text)
