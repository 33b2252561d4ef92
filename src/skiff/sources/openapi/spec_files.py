"""A spec's documents, and what their references point to."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Iterator
from urllib.parse import quote, unquote, urljoin

from skiff.base import files, limits
from skiff.base.errors import CancelledError, LimitError, SkiffError, SourceError
from skiff.base.json_pointer import pointed_at
from skiff.base.json_types import Json, JsonObject

_REMOTE = ("http://", "https://")
_MOST_DOCUMENTS = 10_000
_MOST_HOPS = 50
_BLANK = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # and byte order marks


class UnresolvedError(Exception):
    """A reference that leads nowhere. It costs only the part of the spec that uses it."""


def mapping(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Json]:
    return value if isinstance(value, list) else []


def text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def file_location(path: str) -> str:
    return "file://" + quote(os.fsencode(path))


def _finite(number: str) -> float | str:
    return value if math.isfinite(value := float(number)) else number


def parse(data: bytes, location: str, what: str) -> Json:
    """A JSON or YAML document's value, or a ValueError that says what is wrong with it."""
    first = data[:4096].lstrip(_BLANK)[:1]
    if first == b"<":
        raise ValueError(f"{what} is HTML or XML, not JSON or YAML")
    is_json = first in (b"{", b"[") and not location.lower().endswith((".yaml", ".yml"))
    try:
        if not is_json:
            from skiff.base import yamlio

            return yamlio.load(data, what)
        document = json.loads(data, strict=False, parse_float=_finite, parse_constant=str)
    except RecursionError:
        raise limits.too_deep(what) from None
    except ValueError as error:
        expected = "JSON" if is_json else "JSON or YAML" if location.lower().endswith(".json") else "YAML"
        raise ValueError(f"{what} is not valid {expected}: {error}") from None
    limits.check_nesting(document, what)
    return document


def _mappings(document: Json) -> Iterator[JsonObject]:
    seen = set()  # YAML aliases share nodes
    pending = [document]
    while pending:
        node = pending.pop()
        if isinstance(node, dict | list) and id(node) not in seen:
            seen.add(id(node))
            pending += node.values() if isinstance(node, dict) else node
            if isinstance(node, dict):
                yield node


def _joined(base: str, reference: str) -> str:
    address, _, fragment = reference.partition("#")
    try:
        address = urljoin(base, address) if address else base
    except ValueError:
        address = f"invalid:{address}"
    if base.startswith(_REMOTE) and address.startswith("file:"):
        address = f"refused-{address}"
    return f"{address}#{fragment}"


class Documents:
    """The root document, and the others as they are first needed. `fetch(url)` gives a body and its final URL."""

    def __init__(self, root: JsonObject, location: str, fetch: Callable[[str], tuple[bytes, str]]) -> None:
        self.root = root
        self.location = location
        self.stamps: dict[str, tuple[int, ...]] = {}
        self.failures: list[SkiffError] = []  # of fetches
        self._fetch = fetch
        self._loaded: JsonObject = {location: root}
        self._bytes = 0
        self._targets: JsonObject = {}
        self._anchors: dict[int, dict[str, JsonObject]] = {}
        # A document or a component schema may say what address it goes by.
        if text(root.get("$self")):
            self._loaded.setdefault(_joined(location, root["$self"]).partition("#")[0], root)
        for schema in map(mapping, mapping(mapping(root.get("components")).get("schemas")).values()):
            if text(schema.get("$id")):
                self._loaded.setdefault(_joined(location, schema["$id"]).partition("#")[0], schema)
        self._own = len(self._loaded)

    @property
    def is_single(self) -> bool:
        return len(self._loaded) == self._own

    def _read(self, address: str) -> tuple[bytes, str]:
        if address.startswith(_REMOTE):
            try:
                return self._fetch(address)
            except (CancelledError, LimitError):
                raise
            except SkiffError as error:
                self.failures.append(error)
                raise
        if address.startswith("refused-"):
            raise SourceError("a remote spec cannot refer to local files")
        if not address.startswith("file:///"):
            raise SourceError("it is neither a file nor an http or https URL")
        path = unquote(address.removeprefix("file://"), errors="surrogateescape")
        self.stamps[path] = files.stamp(path)
        if not os.path.isfile(path):
            raise SourceError(f"no such file: {path}")
        return files.read_given(path, limits.SPEC_BYTES), address

    def _load(self, address: str) -> Json:
        if len(self._loaded) - self._own >= _MOST_DOCUMENTS:
            raise LimitError(f"the spec is over the limit of {_MOST_DOCUMENTS:,} files")
        try:
            data, base = self._read(address)
            self._bytes += len(data)
            if self._bytes > limits.SPEC_BYTES:
                raise limits.too_large("what the spec refers to", limits.SPEC_BYTES)
            document = parse(data, base, address.removeprefix("file://"))
        except (CancelledError, LimitError):
            raise
        except (SkiffError, ValueError) as error:
            return UnresolvedError(str(error))
        # With its references made absolute, a node means the same wherever it is used.
        for node in _mappings(document):
            if isinstance(node.get("$ref"), str):
                node["$ref"] = _joined(base, node["$ref"])
        self._loaded.setdefault(base, document)
        return document

    def _anchored(self, document: Json, name: str) -> JsonObject | None:
        if id(document) not in self._anchors:
            self._anchors[id(document)] = {text(node.get("$anchor")): node for node in _mappings(document)}
        return self._anchors[id(document)].get(name)

    def _find(self, reference: str) -> Json:
        address, _, fragment = _joined(self.location, reference).partition("#")
        if address not in self._loaded:
            self._loaded[address] = self._load(address)
        node = self._loaded[address]
        if isinstance(node, UnresolvedError):
            return node
        fragment = unquote(fragment)
        if fragment and "/" not in fragment:
            return self._anchored(node, fragment)
        return pointed_at(node, fragment.removeprefix("/").split("/")) if fragment.strip("/") else node

    def target(self, reference: str) -> Json:
        if reference not in self._targets:
            self._targets[reference] = self._find(reference)
        found = self._targets[reference]
        if found is None or isinstance(found, UnresolvedError):
            raise UnresolvedError(f"cannot resolve {reference.removeprefix('file://')}: {found or 'nothing is there'}")
        return found

    def follow(self, node: Json) -> JsonObject:
        """The object that a node is or refers to. What stands beside a reference overrides its target."""
        for _ in range(_MOST_HOPS):
            found = mapping(node)
            if not isinstance(reference := found.get("$ref"), str):
                return found
            node = mapping(self.target(reference))
            if len(found) > 1:
                node = node | {key: value for key, value in found.items() if key != "$ref"}
        raise UnresolvedError(f"cannot resolve {reference}: it leads back to itself")
