"""Sorting a catalog's tools into groups, for an overview of it."""

from __future__ import annotations

from collections import Counter

from skiff.operations.names import kebab
from skiff.operations.operation import Operation

# These say what is done, and a group is what it is done to.
_VERBS = {
    *("get", "list", "create", "update", "delete", "add", "remove", "set", "search", "find", "read", "write"),
    *("post", "put", "patch", "edit", "all"),
}
_NEARLY_ALL = 0.8
_LONGEST = 40


def _prefixes(names: list[str]) -> list[str]:
    """Each name's first word that tells it from the others: not a verb, nor the product's name that all start with."""
    split = [kebab(name).split("-") for name in names]
    counts = Counter(word for words in split for word in set(words))
    idle = _VERBS | {word for word, count in counts.items() if count > _NEARLY_ALL * len(names)}
    firsts = [next((word for word in words if word not in idle), words[0]) for words in split]
    known = set(firsts)
    return [word[:-1] if word.endswith("s") and word[:-1] in known else word for word in firsts]


def groups(operations: list[Operation]) -> dict[str, str]:
    """Each tool's group, by its name: its tag, unless the tags divide nothing."""
    names, tags = [op.name for op in operations], [op.tag for op in operations]
    has_tags = len(set(tags)) > 1
    chosen = [(has_tags and tag) or prefix for tag, prefix in zip(tags, _prefixes(names), strict=True)]
    return {name: group[:_LONGEST] for name, group in zip(names, chosen, strict=True)}
