"""What a check finds."""

from __future__ import annotations

from typing import NamedTuple

OK = "ok"
WARNING = "warning"  # things work, but less well than they could
FAULT = "fault"  # something cannot be used, or a secret is exposed


class Finding(NamedTuple):
    status: str
    message: str
    fix: str = ""
