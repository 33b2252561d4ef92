"""The syntax of `--fields`."""

from __future__ import annotations

import re

from skiff.base import jsonio, limits
from skiff.base.errors import UsageError
from skiff.base.text import one_line

# The names from the outside in. Each may hold dots, since only the data can say whether a key has one.
Path = tuple[str, ...]

_TOKEN = re.compile(r'(?P<quoted>"(?:[^"\\]|\\.)*")|(?P<name>[^\s,{}()\[\]|"\'`*?=:]+(?::[\w@$.-]+)*)|[^\s,]')


def _refuse(cause: str) -> UsageError:
    return UsageError(f"--fields {cause}", "for example: --fields 'id title user{login}'; --select takes expressions")


def _name(token: re.Match[str]) -> str:
    if token["name"]:
        return token["name"]
    if not token["quoted"]:
        raise _refuse(f"takes names and braces, not {one_line(token.string[token.start() :], 40)}")
    try:
        return str(jsonio.loads(token["quoted"]))
    except ValueError:
        raise _refuse(f"has a bad escape in {one_line(token[0], 40)}") from None


def parse(text: str) -> list[Path]:
    """The path to each field that is kept whole."""
    paths: list[Path] = []
    opened: list[tuple[Path, int]] = []  # for each open brace, the path outside it and the paths so far
    within: Path = ()
    follows_name = False
    # `labels[].name` can only mean `labels.name`.
    tokens = _TOKEN.finditer(re.sub(r'("(?:[^"\\]|\\.)*")|(?<=\w)\[\*?\]', lambda found: found[1] or "", text))
    for number, token in enumerate(tokens):
        if token[0] == "{":
            if number and not follows_name:
                raise _refuse("has a { that follows no name")
            outside, within = within, paths.pop() if number else ()
            opened.append((outside, len(paths)))
            if len(opened) > limits.NESTING:
                raise _refuse(f"is nested past the limit of {limits.NESTING} levels")
        elif token[0] == "}":
            if not opened:
                raise _refuse("has a } too many")
            within, before = opened.pop()
            if before == len(paths):
                raise _refuse("has braces with no field in them")
        else:
            paths.append((*within, _name(token)))
        follows_name = token[0] not in ("{", "}")
    if opened:
        raise _refuse("lacks a }")
    if not paths:
        raise _refuse("takes at least one field")
    return list(dict.fromkeys(paths))
