"""A SKILL.md as people really write it."""

from __future__ import annotations

import os

from skiff.base import files, jsonio
from skiff.base.errors import SkiffError, UsageError
from skiff.base.limits import MEGABYTE, SKILL_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_YES = ("true", "yes", "on", "1")
_LONGEST_NAME = 64


def read_text(path: str) -> str:
    """Raises a SkiffError that says why a file is of no use."""
    if not os.path.isfile(path):  # reading a pipe or a device might never end
        raise UsageError("not a regular file" if os.path.exists(path) else "a link to nothing")
    text = files.read_given(path, SKILL_BYTES).decode("utf-8-sig", "replace")
    if text.count("\0") > 1:
        raise UsageError("not UTF-8 text")
    text = text.replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split(text: str) -> tuple[str, str]:
    """The front matter and the body."""
    first, _, rest = text.lstrip().partition("\n")
    if first.rstrip() == "---":
        start = 0
        while start <= len(rest):
            end = (rest.find("\n", start) + 1 or len(rest) + 1) - 1
            if rest[start:end].rstrip() in ("---", "..."):
                return rest[:start], rest[end:].lstrip("\n")
            start = end + 1
        # Never closed: it ends at the first blank line, if it reads as front matter at all.
        front, _, body = rest.partition("\n\n")
        if not _entries(front).keys().isdisjoint(("name", "description")):
            return front, body
    return "", text


def _entries(block: str) -> dict[str, str]:
    """Each outermost key and the text after its colon. Taken one by one, a faulty entry spoils no other."""
    entries: dict[str, list[str]] = {}
    lines: list[str] = []
    margin = -1
    for line in block.split("\n"):
        bare = line.lstrip()
        indent = len(line) - len(bare)
        key, colon, value = bare.partition(":")
        key = key.rstrip().strip("\"'").lower().replace("_", "-")
        if colon and (margin < 0 or indent <= margin) and key[:1].isalpha() and key.replace("-", "").isalnum():
            margin = indent
            lines = entries[key] = [value]
        elif indent > margin or not bare.startswith("#"):
            lines.append(line[min(margin, indent) :] if margin > 0 else line)
    return {key: "\n".join(lines) for key, lines in entries.items()}


def _yaml(text: str) -> Any:
    """None where it is not YAML."""
    from skiff.base import yamlio

    try:
        return yamlio.load(text, "front matter", MEGABYTE)
    except (ValueError, SkiffError):
        return None


def _text(raw: str) -> str:
    """An entry's value as text. YAML is asked only about quotes and blocks, and what it refuses is taken as it is."""
    value = raw.strip()
    quote = value[:1]
    if quote in ("'", '"') and value[1:].find(quote) == len(value) - 2 and "\\" not in value and "\n" not in value:
        return value[1:-1].strip()
    if quote in ("'", '"', "|", ">"):
        parsed = _yaml(f"value: {raw.lstrip(' ')}\n")
        if isinstance(parsed, dict) and isinstance(parsed.get("value"), str):
            return str(parsed["value"]).strip()
        if quote in "|>":
            value = value[1:].lstrip("+-")
        elif value.endswith(quote):
            value = value[1:-1]
    # `#12` is text that YAML would lose; `# note` is a comment.
    value = " ".join(word for line in value.split("\n") for word in f" {line} ".partition(" # ")[0].split())
    return "" if value in ("~", "null") else value


def _is_yes(raw: str) -> bool:
    return _text(raw).partition("#")[0].strip().lower() in _YES


def _tags(entries: dict[str, str], depth: int = 0) -> str:
    """Only their words matter, so a list needs no parsing."""
    found = [entries.get(key, "") for key in ("tags", "keywords")]
    nested = entries.get("metadata", "") if depth == 0 else "\n".join(entries.values()) * (depth == 1)
    if nested.lstrip().startswith("{") and isinstance(flow := _yaml(nested), dict):
        found += [str(inner.get("tags", "")) for inner in (flow, *flow.values()) if isinstance(inner, dict)]
    elif "tags" in nested or "keywords" in nested:
        found.append(_tags(_entries(nested), depth + 1))
    return " ".join(found)


def _is_slug(name: str) -> bool:
    letters = name.replace("-", "").replace("_", "").replace(".", "")
    return len(name) <= _LONGEST_NAME and name[:1].isalnum() and letters.isalnum() and name == name.lower()


def _typeable(folder: str) -> str:
    """A name that `load` can be given: one that is text, and is not taken for an option or a source."""
    return "".join(letter if letter.isprintable() else "_" for letter in folder).lstrip("-@") or "_"


class Document:
    def __init__(self, text: str, folder: str) -> None:
        front, self.body = split(text)
        entries = _entries(front)
        if front.lstrip().startswith("{") and isinstance(flow := _yaml(front), dict):
            entries = _entries("\n".join(f"{key}: {jsonio.dumps(value)}" for key, value in flow.items()))
        self.front_bytes = len(front.encode())
        self.title = _text(entries.get("name", ""))
        self.name = self.title if _is_slug(self.title) else _typeable(folder)
        self.description = _text(entries.get("description", "")) or self._first_line()
        self.when_to_use = _text(entries.get("when-to-use", ""))
        self.tags = _tags(entries)
        self.opted_out = _is_yes(entries.get("disable-model-invocation", ""))

    def _first_line(self) -> str:
        lines = (line.strip().lstrip("#").strip() for line in self.body[:4000].split("\n"))
        return next((line for line in lines if any(map(str.isalnum, line))), "")[:1024]


def sidecar_opts_out(text: str) -> bool:
    """Whether Codex's agents/openai.yaml says that the skill is only for when a person asks for it."""
    if "allow_implicit_invocation" not in text:
        return False
    settings = _yaml(f"policy: {_entries(text).get('policy', '')}")
    policy = settings.get("policy") if isinstance(settings, dict) else None
    allowed = policy.get("allow_implicit_invocation") if isinstance(policy, dict) else None
    return str(allowed).lower() in ("false", "no", "off", "0")
