"""From an address or a cursor in a page to the step that it stands for."""

from collections.abc import Iterator
from urllib.parse import parse_qsl

from skiff.base import jsonio
from skiff.base.json_types import Json, JsonObject
from skiff.operations.names import fold
from skiff.sources.paging import names
from skiff.sources.paging.controls import Control, Controls
from skiff.sources.paging.facts import Facts
from skiff.sources.paging.numbers import whole_number
from skiff.sources.paging.page import Page, Step

_ADDRESSES = ("url", "uri", "link", "href")


def _is_address(name: str, value: Json, controls: Controls) -> bool:
    if not isinstance(value, str) or name.endswith(("token", "cursor", "marker")):
        return False
    if name.endswith(_ADDRESSES) or value.startswith(("http://", "https://")) or "=" in value.partition("?")[2]:
        return True
    return value.startswith("/") and not controls.cursors  # base64 may begin so too


def _taker(name: str, value: Json, controls: Controls) -> Control | None:
    """The parameter that takes a lead of this name."""
    if isinstance(value, bool):
        return None
    bare = name.removeprefix("next")
    if alike := controls.named(name, bare, f"page{bare}", *names.TAKERS.get(name, ())):
        return alike
    if whole_number(value) is not None and bare in ("page", "offset", ""):
        # A bare number is left to counting, since it could be a page's or a row's.
        if counter := {"page": controls.page, "offset": controls.offset}.get(bare):
            return counter
        if controls.page or controls.offset:
            return None
    fitting = [each for each in controls.cursors if isinstance(value, dict) == ("object" in each.types)]
    fitting = [each for each in fitting if not each.is_numeric or whole_number(value) is not None]
    fitting = [each for each in fitting if "date" not in str(each.schema.get("format"))]
    if not fitting and bare == "page":
        return controls.named("page")
    return min(fitting, key=lambda each: each.name in names.LOOSE_CURSORS, default=None)


def _opened(leads: list[tuple[str, bytes]], controls: Controls) -> Iterator[tuple[str, Json]]:
    for name, data in leads:
        try:
            value = jsonio.loads(data.decode("utf-8", "replace"), exact=True)
        except ValueError:
            continue
        taker = _taker(name, value, controls)
        if not isinstance(value, dict) or (taker and "object" in taker.types):
            yield name, value
            continue
        for key, inner in value.items():  # as in {"next": {"href": …}} and {"next": {"after": …}}
            is_known = fold(key) in _ADDRESSES or controls.named(fold(key))
            if is_known and inner not in (None, "") and fold(key) not in names.SIZES:
                yield fold(key), inner


def _from_query(address: str, controls: Controls, arguments: JsonObject) -> Step | None:
    """A tool that wraps an API may pass on its links, whose parameters are the tool's too."""
    changed = arguments = controls.without_offset(arguments)
    for key, value in parse_qsl(address.partition("?")[2]):
        if control := controls.named(fold(key)):
            changed = control.set(changed, value)
    movers = [*controls.cursors, *filter(None, [controls.page, controls.offset])]
    return Step(changed) if any(each.given(changed) != each.given(arguments) for each in movers) else None


def led(page: Page, facts: Facts, controls: Controls, arguments: JsonObject) -> Step | None:
    """The step that the page names. A sure cursor comes before an address, which a proxy may have got wrong."""
    leads = list(facts.leads)
    if facts.more:
        leads += facts.ends
    if facts.counts_down_to_zero and controls.named("from"):
        leads.append(("next", b"0"))
    ranked: list[tuple[int, Step]] = []
    for name, value in _opened(leads, controls):
        if _is_address(name, value, controls):
            step = Step(arguments, page.locate(value)) if page.locate else _from_query(value, controls, arguments)
            ranked += [(1, step)] if step else []
        elif control := _taker(name, value, controls):
            ranked.append(
                (0 if name in names.NEXT else 2, Step(control.set(controls.without_offset(arguments), value)))
            )
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None
