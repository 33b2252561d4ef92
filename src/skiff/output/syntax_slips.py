"""Guessing the JMESPath that was meant by what is not JMESPath. The caller checks the guess."""

from __future__ import annotations

import re
from collections.abc import Collection

from skiff.base import jsonio
from skiff.operations.names import suggest

_LONGEST = 300  # a longer expression costs more to repeat than to mend
QUOTED = r"""'(?:[^'\\]|\\.)*'|`[^`]*`|"(?:[^"\\]|\\.)*\""""
_COMPARISON = r"(?:[=!<>]=|[<>])\s*"
_LEADING_DOT = r"(?<![\w\])}*@\"'`])\.(?=[A-Za-z_\[\"])"
_BARE_WORD = r"([=!]=\s*)([^\W\d]\w*)(?=\s*(?:[\])}|&,]|$))"
_LITERALS = (
    ("equality is ==", r"(?<![=!<>])=(?!=)|===", "=="),
    ("a number goes in backticks", rf"({_COMPARISON})(-?\d+(?:\.\d+)?)(?![\w.:-])", r"\1`\2`"),
    ("a string goes in single quotes", rf"({_COMPARISON})(\w+[-:/.@]\d[\w:/.@-]*|\w+-[\w-]+)", r"\1'\2'"),
    ("true, false and null go in backticks", rf"({_COMPARISON})(true|false|null)\b", r"\1`\2`"),
    ("a string goes in single quotes", rf'({_COMPARISON})"([^"\'\\]*)"', r"\1'\2'"),
    ("and is &&", r"\s+and\s+", " && "),
    ("or is ||", r"\s+or\s+", " || "),
    ("a name with - @ or $ goes in double quotes", r"(?<![\w@$-])([A-Za-z_]\w*(?:-\w+)+|[@$]\w+)", r'"\1"'),
    ("each key of an object needs a value", r"(?<=[{,])(\s*)(\w+)(?=\s*(?:,[^{()\[\]]*)?})", r"\1\2: \2"),
    ("a dot goes before {", r"(?<=[\w\]]){", ".{"),
)


def as_name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else jsonio.dumps(name)


def as_string(text: str) -> str:
    return "'" + text.replace("'", r"\'") + "'"


def replaced(expression: str, pattern: str, replacement: str) -> str:
    """Everywhere but inside quotes."""
    either = re.compile(f"(?:{pattern})|(?P<quoted>{QUOTED})")
    return either.sub(lambda found: found["quoted"] or found.expand(replacement), expression)


def _stages(expression: str) -> list[str]:
    """The parts between the pipes that are not in brackets or quotes."""
    stages, depth = [""], 0
    for token in re.findall(rf"{QUOTED}|\|\||.", expression, re.DOTALL):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "|" and not depth:
            stages.append("")
        else:
            stages[-1] += token
    return [stage.strip() for stage in stages]


def _from_jq(expression: str) -> str:
    done = ""
    for stage in _stages(expression):
        if stage.startswith("[.") and stage.endswith("]") and "[]" in stage:
            stage = _from_jq(stage[1:-1])
        elif mapped := re.fullmatch(r"map\((.*)\)", stage):
            stage = _from_jq(f".[] | {mapped[1]}")
        bare = replaced(stage, _LEADING_DOT, "")
        if chosen := re.fullmatch(r"select\((.*)\)(\..*)?", bare):
            done = f"{done.removesuffix('[]')}[?{chosen[1]}]{chosen[2] or ''}"
        elif stage in ("length", "keys", "sort", "reverse", "min", "max", "add"):
            done = f"{'sum' if stage == 'add' else stage}({done or '@'})"
        elif keyed := re.fullmatch(r"(sort_by|group_by|min_by|max_by)\(([^,]*)\)", bare):
            done = f"{keyed[1]}({done or '@'}, &{keyed[2]})"
        elif stage != ".":
            done += bare if not done or re.match(r"\[[-\d:?*\]]", bare) else f".{bare}"
    return done or "@"


def mend(expression: str, functions: Collection[str]) -> tuple[str, str]:
    """The slip in words, empty if none is known, and the expression without it."""
    if len(expression) > _LONGEST:
        return "", expression
    slips = []
    mended = expression.strip()
    if re.match(r"\$(\.|\[|$)", mended):
        slips.append("it has no $ for the root")
        mended = mended[1:].removeprefix(".") or "@"
    elif mended.startswith(".") or replaced(mended, rf"{_LEADING_DOT}|\bselect\(", "") != mended:
        slips.append("that is jq's syntax")
        mended = _from_jq(mended)
    for slip, pattern, replacement in _LITERALS:
        if (changed := replaced(mended, pattern, replacement)) != mended:
            slips.append(slip)
            mended = changed
    for name in re.findall(r"(\w+)\(", mended):
        near = ["length"] if name in ("count", "len", "size") else suggest(name, functions)
        if name not in functions and near:
            slips.append(f"there is no function {name[:40]}()")
            mended = replaced(mended, rf"\b{name}\(", f"{near[0]}(")
    if slips and replaced(expression, r"[=!]=\s*\.", "") == expression:  # jq's .a==.b does compare fields
        mended = replaced(mended, _BARE_WORD, r"\1'\2'")
    return slips[0] if slips else "", mended
