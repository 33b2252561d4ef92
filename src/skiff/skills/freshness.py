"""Telling whether the files behind a view have changed, without reading them."""

from __future__ import annotations

import os
import time

from skiff.base import files

UNSETTLED = -1  # no file has this stamp
_NO_FILE = hash(())
_SIDECAR = "agents/openai.yaml"


def settled_stamp(path: str) -> int:
    """`files.stamp` as one number; or UNSETTLED, if the file is so new that another change might leave it the same."""
    if stamp := files.stamp(path):
        _, changed, _, _ = stamp
        tick = 10_000_000 if changed % 1_000_000_000 else 2_000_000_000  # some file systems count in seconds
        return UNSETTLED if 0 <= time.time_ns() - changed < tick else hash(stamp)
    return _NO_FILE


def are_unchanged(stamps: dict[str, int]) -> bool:
    return list(map(hash, map(files.stamp, stamps))) == list(stamps.values())


def sidecar(path: str) -> str:
    """Where Codex keeps the settings of the skill at `path`."""
    return f"{path.rpartition('/')[0]}/{_SIDECAR}"


def may_exist(path: str) -> bool:
    """A link to nothing counts, and so does whatever may be in a folder that cannot be entered."""
    try:
        os.lstat(path)
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True
