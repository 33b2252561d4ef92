"""Starting other programs, and skiff itself. Every child starts here."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import Any


def own_command() -> list[str]:
    """How to run this same skiff again."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    # -P keeps the caller's folder off the import path; a zipapp has to be put back on it.
    container = os.path.abspath(__file__ + "/../../..")
    return [sys.executable, container] if os.path.isfile(container) else [sys.executable, "-P", "-m", "skiff"]


def started_as() -> str:
    """The path that this skiff was run by, which may be a link."""
    return sys.argv[0]


def spawn(command: list[str], env: dict[str, str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a program in a process group of its own, holding none of the caller's streams unless told to."""
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen(command, env=env, start_new_session=True, **streams | options)
