"""Sizes past which input is refused."""

from __future__ import annotations

import gc

from skiff.base.errors import LimitError

MEGABYTE = 1 << 20
SPEC_BYTES = 128 * MEGABYTE
MESSAGE_BYTES = 256 * MEGABYTE
SKILL_BYTES = 2 * MEGABYTE
NESTING = 200
_CONTAINERS = {dict, list}


def too_large(what: str, limit: int) -> LimitError:
    return LimitError(f"{what} is over the limit of {limit // MEGABYTE} MB")


def too_deep(what: str) -> LimitError:
    return LimitError(f"{what} is nested past the limit of {NESTING} levels")


def check_nesting(value: object, what: str) -> None:
    level = [value]
    for _ in range(NESTING + 1):
        if not (containers := [item for item in level if type(item) in _CONTAINERS]):
            return
        level = gc.get_referents(*containers)  # their members, listed in C: a spec may have a million
    raise too_deep(what)
