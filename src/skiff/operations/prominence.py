"""Which optional parameters a short signature should spend its room on."""

from __future__ import annotations

from skiff.operations.names import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.json_types import Json, JsonObject

# Names are compared without case and punctuation.
_QUERIES = {"q", "query", "search", "keyword", "keywords", "term", "filter", "where"}
_CONTENTS = {"title", "subject", "name", "message", "body", "content", "text"}
_STATES = {"state", "status"}
_SUBJECTS = {"description", "path", "url", "type", "kind", "labels", "tags"}
_ARRANGING = {
    *("page", "perpage", "pagesize", "pagenumber", "pagetoken", "pagelen", "limit", "offset", "skip", "top"),
    *("cursor", "nexttoken", "continuationtoken", "marker", "maxresults", "maxitems", "first", "last"),
    *("startingafter", "endingbefore", "startcursor", "startat", "startindex"),
    *("sort", "sortby", "sortorder", "sortdirection", "order", "orderby", "ordering", "direction"),
}
_CURSORS = {"before", "after"}  # unless they are times
_PRESENTING = {"accept", "contenttype", "pretty", "prettyprint", "callback"}
_FEWEST_SORTED = 5  # fewer names may be in alphabetical order by chance


def _rank(name: str, schema: Json, is_read: bool) -> int:
    word, plain = fold(name), schema if isinstance(schema, dict) else {}
    if plain.get("deprecated") is True or word in _PRESENTING:
        return 5
    if is_read and (word in _ARRANGING or (word in _CURSORS and "date" not in str(plain.get("format")))):
        return 4
    if word in _QUERIES or word in _CONTENTS:
        return 0
    return 1 if word in _STATES else 2 if word in _SUBJECTS else 3


def by_prominence(optional: JsonObject, *, is_read: bool) -> list[str]:
    """The names, the telling ones first. Among equals the author's order holds.

    An alphabetical order is a generator's and says nothing. There the short names go first, being the basic ones.
    """
    names = list(optional)
    if len(names) >= _FEWEST_SORTED and names in (sorted(names), sorted(names, key=str.lower)):
        names.sort(key=len)
    return sorted(names, key=lambda name: _rank(name, optional[name], is_read))
