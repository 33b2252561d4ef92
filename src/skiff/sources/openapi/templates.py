"""The variables in a path or a server's URL."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.sources.openapi.plans import Plan

VARIABLE = re.compile(r"\{([^{}]+)\}")


def server_arguments(plan: Plan) -> list[str]:
    return [variable["argument"] for variable in plan["server"]["variables"].values()] if "server" in plan else []
