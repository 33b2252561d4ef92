"""The formats of hosts' files: JSON with comments, TOML and dotenv. No error quotes a file's text."""

from __future__ import annotations

import json
import re
from typing import Any

from skiff.base import files, limits
from skiff.base.errors import UsageError

# An unclosed string or comment matches to its end, so that no input is scanned twice.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[]}])", re.DOTALL)
_TOML_TABLE = re.compile(r"^[ \t]*\[mcp_servers\b", re.MULTILINE)
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*+)"|'([^']*)'|(.*))""", re.MULTILINE
)


def _text(path: str) -> str:
    data = files.read_given(path, limits.SPEC_BYTES)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text") from None


def parse_jsonc(text: str) -> Any:
    """What is not JSON is blanked out rather than removed, so an error's line and column stay true."""
    try:
        return json.loads(text)
    except ValueError:
        for pattern in (_COMMENT, _TRAILING_COMMA):
            text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
        return json.loads(text) if text.strip() else {}


def read_document(path: str) -> dict[str, Any]:
    text = _text(path)
    is_toml = path.lower().endswith(".toml") or _TOML_TABLE.search(text)
    try:
        if is_toml:
            import tomli

            return tomli.loads(text)
        document = parse_jsonc(text)
    except RecursionError:
        raise limits.too_deep(path) from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid {'TOML' if is_toml else 'JSON'}: {error}") from None
    if not isinstance(document, dict):
        raise UsageError(f"{path} does not hold a JSON object")
    return document


def read_env_file(path: str) -> dict[str, str]:
    variables = {}
    for match in _ASSIGNMENT.finditer(_text(path).replace("\r\n", "\n")):
        name, escaped, quoted, bare = match.groups()
        if escaped is not None:
            variables[name] = re.sub(r'\\([n"\\])', lambda escape: escape[1].replace("n", "\n"), escaped)
        else:
            variables[name] = quoted if quoted is not None else re.split(r"(?:^|\s)#", bare)[0].strip()
    return variables
