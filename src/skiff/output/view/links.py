"""What a column of links says that the rest of its rows do not."""

import re
from itertools import takewhile

from skiff.base.json_types import Json

_WORD = re.compile(r"[^\W_]+")


def are_made_from(links: list[Json], labels: list[Json]) -> bool:
    """Whether most of the links spell out the id or name in the same row."""
    pairs = [(link, label) for link, label in zip(links, labels, strict=True) if link and isinstance(link, str)][:5]
    made = sum(isinstance(label, str | int) and _words(str(label)) in _words(_path(link)) for link, label in pairs)
    return made * 3 > len(pairs) * 2


def shared_start(links: list[Json]) -> str:
    """What the links all start with, short of the segment that says what kind of thing follows."""
    segments = zip(*(link.split("/") for link in links if isinstance(link, str)), strict=False)
    shared = [same[0] for same in takewhile(lambda same: len(set(same)) == 1, segments)]
    return "/".join(shared[:-1]) + "/" if len(shared) > 3 else ""


def _path(link: str) -> str:
    return link.split("/", 3)[-1]


def _words(text: str) -> str:
    return f"/{'/'.join(_WORD.findall(text[:300].lower()))}/"
