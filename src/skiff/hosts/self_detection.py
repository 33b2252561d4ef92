"""Telling skiff from other servers, whatever a host calls it."""

from __future__ import annotations

import filecmp
import os
import re
import shutil

from skiff.base.context import Context
from skiff.base.process import own_command

_LONGEST_SCRIPT = 16384
# `uvx skiff@1 mcp`, `python -m skiff mcp`, `exec /opt/skiff "$@"`, or the launcher that pip writes.
_RUNS_SKIFF = re.compile(
    r"""(?<![\w.@-])skiff(?:\.pyz|[@=]\S+)?['"]?[ \t]+(?:--\s+)?(?:mcp(?![\w./-])|"?\$[@*])|\bskiff\.frontdoor\b"""
)


def script_text(path: str) -> str:
    """A short script without its comments; empty for anything else."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _LONGEST_SCRIPT:
            return ""
        with open(path, encoding="utf-8", errors="replace") as file:
            return "".join(line for line in file if not line.lstrip().startswith("#"))
    except OSError:
        return ""


def _is_skiff_program(path: str) -> bool:
    if os.path.basename(os.path.realpath(path)) in ("skiff", "skiff.pyz"):
        return True
    program, *arguments = own_command()
    try:
        return not arguments and filecmp.cmp(path, program, shallow=False)
    except OSError:
        return False


def runs_skiff(ctx: Context, words: list[str], folder: str) -> bool:
    """Whether a command, run in `folder`, is skiff or a wrapper of it. Nothing is started to find out."""
    paths = [os.path.join(folder, word.replace("${HOME}", ctx.home)) for word in words[:2]]
    if "/" not in words[0]:
        paths[0] = shutil.which(words[0], path=ctx.env.get("PATH", "")) or paths[0]
    return _is_skiff_program(paths[0]) or any(map(_RUNS_SKIFF.search, [" ".join(words), *map(script_text, paths)]))
