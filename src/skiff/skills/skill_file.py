"""A SKILL.md as people really write it."""

from __future__ import annotations

import os

from skiff.base import files, jsonio
from skiff.base.errors import SkiffError, UsageError
from skiff.base.limits import MEGABYTE, SKILL_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.json_types import Json

_FIELDS = ("name", "description", "when-to-use", "tags", "keywords", "metadata", "disable-model-invocation")
_LONGEST_NAME = 64


def read_text(path: str) -> str:
    """Raises a SkiffError that says why a file is of no use."""
    if not os.path.isfile(path):  # reading a pipe or a device might never end
        raise UsageError("not a regular file" if os.path.exists(path) else "a link to nothing")
    try:
        # The utf-8-sig codec is a module, which would cost `load` 0.2 ms.
        text = files.read_given(path, SKILL_BYTES).decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise UsageError("not UTF-8 text") from None
    if text.count("\0") > 1:
        raise UsageError("not UTF-8 text")
    text = text.replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _after_comments(text: str) -> int:
    """Where the text starts, past blank lines, HTML comments and `#` lines."""
    at = 0
    while at < len(text):
        if text[at].isspace() or text[at] == "\ufeff":
            at += 1
        elif text[at] == "#" and (end := text.find("\n", at)) > 0:
            at = end + 1
        elif text.startswith("<!--", at) and (end := text.find("-->", at)) > 0:
            at = end + 3
        else:
            break
    return at


def _is_front_matter(block: str, *, needs_field: bool) -> bool:
    """Whether what follows a `---` is front matter, rather than a section under a rule."""
    lines = [line for line in block.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    if not lines:
        return not needs_field and not block.strip()
    if lines[0].lstrip().startswith("{"):
        return lines[-1].rstrip().endswith("}") and (not needs_field or "name" in block or "description" in block)
    keys = _entries(block).keys()
    has_field = not keys.isdisjoint(_FIELDS)
    opens_as_data = bool(_entries(lines[0])) and lines[0].strip(" \t\"'")[0].islower()
    if all(line[0] in " \t" or line.startswith("- ") or _entries(line) for line in lines):
        return has_field or (opens_as_data and not needs_field)
    # There is prose in it: a value that runs on, or else a section that happens to have a colon.
    if "\n```" in block:
        return opens_as_data and has_field and block.startswith(lines[0])
    return {"name", "description"} <= keys or (opens_as_data and has_field)


def split(text: str) -> tuple[str, str]:
    """The front matter and the body."""
    at = _after_comments(text)
    first, _, rest = text[at:].partition("\n")
    if first.rstrip() == "---":
        start = 0
        while start <= len(rest):
            end = (rest.find("\n", start) + 1 or len(rest) + 1) - 1
            if rest[start:end].rstrip() in ("---", "..."):
                if _is_front_matter(rest[:start], needs_field=bool(text[:at].strip())):
                    return rest[:start], rest[end:].lstrip("\n")
                return "", text
            start = end + 1
        # Never closed: it ends at the first blank line.
        front, _, body = rest.partition("\n\n")
        if _is_front_matter(front, needs_field=True):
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


def _yaml(text: str) -> Json:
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


def has_description(text: str) -> bool:
    """Whether it has front matter that describes it."""
    return "description" in _entries(split(text)[0])


def _tags(entries: dict[str, str], depth: int = 0) -> str:
    """Only their words matter, so a list needs no parsing."""
    found = [entries.get(key, "") for key in ("tags", "keywords")]
    if depth == 2:  # metadata, and one table inside it
        return " ".join(found)
    nested = "\n".join(entries.values()) if depth else entries.get("metadata", "")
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


class SkillFile:
    def __init__(self, text: str, folder: str) -> None:
        front, self.body = split(text)
        entries = _entries(front)
        if front.lstrip().startswith("{") and isinstance(flow := _yaml(front), dict):
            entries = _entries("\n".join(f"{key}: {jsonio.dumps(value)}" for key, value in flow.items()))
        self.title = _text(entries.get("name", ""))
        self.name = self.title if _is_slug(self.title) else _typeable(folder)
        self.description = _text(entries.get("description", "")) or self._first_line()
        self.when_to_use = _text(entries.get("when-to-use", ""))
        self.tags = _tags(entries)
        self.opted_out = False
        if "invocation" in text.lower():
            from skiff.skills.opt_outs import skill_opts_out

            self.opted_out = skill_opts_out(front, self.body)

    def _first_line(self) -> str:
        lines = (line.strip().lstrip("#").strip() for line in self.body[:4000].split("\n"))
        return next((line for line in lines if any(map(str.isalnum, line))), "")[:1024]
