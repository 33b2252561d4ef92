"""Whether a skill's author keeps it from models. The setting counts wherever and however it is written.

These read lines rather than YAML, so that no fault in a file can switch the guard off.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_DISABLE = "disable[-_ ]?model[-_ ]?invocation"
_ALLOW = "allow[-_ ]?implicit[-_ ]?invocation"
_NO = ("false", "no", "off", "0", "", "null", "~")
_YES = ("true", "yes", "on", "1")
# What may stand before a key.
_MARGIN = r"^\ufeff?(?:-{3,} ?|<!-- ?)?[ \t]*(?:[-?] +)?"
_IN_BRACES = r"[{,][ \t]*"
_ANYWHERE = r"^[^#\n]*?"


def _values(text: str, lead: str, key: str) -> Iterator[str]:
    """Each value that is given for the key, on its line or indented on a later one."""
    gap = r"(?:[ \t]*(?:#.*)?\n)+[ \t]+"
    pattern = rf"(?:{lead})[\"']?{key}[\"']?\s*[:=](?:{gap})?([^\n,}}#]*)"
    for value in re.findall(pattern, text, re.IGNORECASE | re.MULTILINE):
        yield value.strip().strip("\"'").lower()


def _outside_code(body: str) -> str:
    """A code block or a list only shows the setting."""
    lines: list[str] = []
    fence = ""
    for line in body.lstrip("\n").split("\n"):
        bare = line.strip()
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif opening := re.match("`{3,}(?!.*`)|~{3,}", bare):
            fence = opening[0]
        elif not line.startswith("- ") and (not line.startswith(("    ", "\t")) or (lines and lines[-1].strip())):
            lines.append(line)
    return "\n".join(lines)


def skill_opts_out(front: str, body: str) -> bool:
    """Any value but a clear no opts out. The body is read too, for front matter that was not recognised as such."""
    if not front and body.lstrip().startswith("```"):  # pasted with its fence
        front = body.lstrip().lstrip("`").partition("```")[0]
    lead = f"{_MARGIN}|{_IN_BRACES}" if "{" in front else _MARGIN
    values = [*_values(front, lead, _DISABLE), *_values(_outside_code(body), _MARGIN, _DISABLE)]
    return any(value not in _NO for value in values)


def sidecar_opts_out(text: str) -> bool:
    """Whether Codex's agents/openai.yaml says that the skill is only for when a person asks for it."""
    return any(value not in _YES for value in _values(text, _ANYWHERE, _ALLOW))
