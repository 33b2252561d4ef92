"""What a kind of source and the paging code hand each other."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from skiff.base.json_types import JsonObject
from skiff.output.reply import Reply


class Step(NamedTuple):
    """How to ask for a page: by its address if there is one, else by calling with these arguments."""

    arguments: JsonObject
    url: str = ""


class Page(NamedTuple):
    reply: Reply
    data: bytes | None  # its JSON or text; None if it is of a sort that cannot be joined
    headers: Mapping[str, str] = {}
    told: Step | None = None  # the next page by the protocol's own word: a Link header, or Relay's cursor
    locate: Callable[[str], str] | None = None  # makes an address in it absolute; None if the kind follows none
    status: int = 0  # HTTP's
    addresses: tuple[str, ...] = ()  # its own, before and after redirects


Fetch = Callable[[Step], Page]
