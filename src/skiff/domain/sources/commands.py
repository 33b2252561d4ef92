"""A stdio server's command line. No shell ever sees it."""

from __future__ import annotations

import os
import re
import shlex
from typing import TYPE_CHECKING

from skiff.base.errors import UsageError
from skiff.base.secrets import looks_like_token, path_tokens
from skiff.base.urls import mask_urls

if TYPE_CHECKING:
    from skiff.base.context import Context

_SECRET_NAME = re.compile(r"(token|secret|passw(or)?d|key|auth|authorization|credentials?|pat)$", re.IGNORECASE)
_NAMED_VALUE = re.compile(r"([\w.-]+)(=|: ?)(?!//)(.+)", re.DOTALL)
# Inside one word: a connection string's or a JSON object's member, and a URL's password, however badly escaped.
_EMBEDDED = re.compile(
    r"""(?:token|secret|password|pwd|key)["']?\s*[=:]\s*["']?([^;"'&,}\s]+)|://[^:/@]*:(.+)@""", re.I
)


def split_command(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"cannot split the --mcp-stdio command: {str(error).lower()}") from None
    if not words:
        raise UsageError("the --mcp-stdio command is empty")
    return words


def anchor_paths(ctx: Context, command: str, folder: str) -> tuple[str, list[str]]:
    """The command with the paths that depend on `folder` made absolute, and those paths."""
    changed = []

    def anchored(word: str) -> str:
        flag, equals, value = word.partition("=") if word.startswith("-") or "=." in word else ("", "", word)
        path = ctx.path(value if value.startswith("~/") else os.path.join(folder, value))
        is_file = (os.path.splitext(value)[1] or "/" in value) and os.path.isfile(path)
        if value.startswith(("./", "../", "~/")) or (is_file and not value.startswith("/")):
            changed.append(path)
            return flag + equals + path
        return word

    words = [anchored(word) for word in split_command(command)]
    return (shlex.join(words) if changed else command), changed


def secret_arguments(words: list[str]) -> list[str]:
    """The values that look like secrets: `--api-key VALUE`, `TOKEN=VALUE`, `Authorization: VALUE`, a bare token."""
    found = []
    for before, word in zip(["", *words], words, strict=False):
        named = _NAMED_VALUE.fullmatch(word)
        found += path_tokens(word) + [member or password for member, password in _EMBEDDED.findall(word)]
        follows_flag = before.startswith("-") and _SECRET_NAME.search(before) and not word.startswith("-")
        if follows_flag or looks_like_token(word):
            found.append(word)
        elif named and _SECRET_NAME.search(named[1]):
            found.append(named[3])
    return [value for value in found if "${" not in value]


def masked_command(command: str) -> str:
    words = split_command(command)

    def masked(word: str) -> str:
        for secret in secrets:
            word = re.sub(rf"(?<![\w.-]){re.escape(secret)}(?![\w.-])", "***", word)
        return mask_urls(word)

    secrets = sorted(filter(None, secret_arguments(words)), key=len, reverse=True)
    return shlex.join(map(masked, words))
