"""Keeping a key in the path of a spec's address out of the index, where the servers' addresses would repeat it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.operations.operation import Catalog
    from skiff.sources.source import Source

_STAND_IN = "~skiff-step-"  # followed by the place of that step in the spec's address


def _steps(source: Source) -> list[str]:
    return source.target.partition("?")[0].split("/")


def remove_keys(source: Source, catalog: Catalog) -> None:
    from skiff.base.harmless import secrets_of_url

    keys = secrets_of_url(source.target)
    stand_ins = {step: f"{_STAND_IN}{at}" for at, step in enumerate(_steps(source)) if step in keys}
    if not stand_ins:
        return

    def without_keys(url: str) -> str:
        return "/".join(stand_ins.get(step, step) for step in url.split("/"))

    catalog.state = {**catalog.state, "server": without_keys(str(catalog.state["server"]))}
    for operation in catalog.operations:
        if server := isinstance(operation.invoke, dict) and operation.invoke.get("server"):
            server |= {part: without_keys(server[part]) for part in ("url", "base")}


def with_keys(source: Source, url: str) -> str:
    if _STAND_IN not in url:
        return url
    keys = {f"{_STAND_IN}{at}": step for at, step in enumerate(_steps(source))}
    return "/".join(keys.get(step, step) for step in url.split("/"))
