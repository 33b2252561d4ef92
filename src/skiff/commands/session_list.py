"""`--session-list`."""

from __future__ import annotations

import time

from skiff.output.reply import Reply, report
from skiff.sessions import directory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def listing(ctx: Context, given: Input) -> Reply:
    rows = [
        {
            "name": each["name"],
            "source": each["source"],
            "pid": each["pid"],
            "uptime": int(time.time()) - each["started"],
        }
        for each in directory.live(ctx)
    ]
    return report(rows, "\n".join("{name}  # {source}, pid {pid}, up {uptime} s".format(**row) for row in rows))
