"""Sharing a budget of bytes among the parts of a value, each laid out as suits its shape."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from skiff.base.json_types import Json, JsonObject
from skiff.output.view import roles, shapes
from skiff.output.view.blobs import is_cursor
from skiff.output.view.fields import SHORT, Fields, in_brief
from skiff.output.view.summary import Summary
from skiff.output.view.tables import Table
from skiff.output.view.writing import Path, cost, counted, inline, key_text, path_text, size, string

_DEEPEST = 8
_DETAIL = 1500  # bytes for one nested part of a thing
_LEAST = 120  # bytes in which a part can still say something


class Place(NamedTuple):
    path: Path = ()  # as the summary names it: from the thing, not from its wrappers
    depth: int = 0
    nested: bool = False

    @property
    def indent(self) -> str:
        return "  " * self.depth


class Block(NamedTuple):
    lines: list[str]
    tally: str = ""  # such as "showing 5 of 9 items"


class Layout:
    """Every method keeps within `room` bytes, counting a newline for each line."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary

    def block(self, value: Json, room: int, place: Place) -> Block:
        if isinstance(value, list):
            return self._list(value, room, place)
        if shapes.is_keyed_table(value):
            return self._table(list(value.values()), room, place, list(value))
        if shapes.is_map(value):
            entries = ((f"{key_text(key)}: ", inner) for key, inner in value.items())
            return self._one_a_line(entries, len(value), "field", room, place)
        return Block(self._object(value, room, place))

    def _list(self, items: list[Json], room: int, place: Place) -> Block:
        if shapes.is_grouped(items):
            return self._groups(items, room, place)
        if shapes.is_table(items) and (table := self._table(items, room, place)).lines:
            return table
        if shapes.is_flat(items):
            return self._one_a_line((("", item) for item in items), len(items), "item", room, place)
        lines: list[str] = []
        shown = 0
        for index, item in enumerate(items):
            share = min(room, max(room // (len(items) - index), 3 * _LEAST))
            part = self._part(f"[{index}]", item, share, place, place)
            if not part:
                break
            lines += part
            room -= cost(part)
            shown += 1
        return Block(lines, counted(len(items), "item", shown))

    def _table(self, rows: list[JsonObject], room: int, place: Place, keys: list[str] | None = None) -> Block:
        lead = sum(map(len, keys)) + len(keys) if keys else 0
        table = Table(rows, room, place.indent, brief=place.nested, lead=lead)
        lines = table.lines(keys)
        table.report(self._summary, place.path)
        return Block(lines, counted(len(rows), "item", len(table.shown)))

    def _groups(self, groups: list[list[JsonObject]], room: int, place: Place) -> Block:
        # In the order in which they get room, since the columns are chosen for the first.
        rows = [row for _, row in sorted(chain.from_iterable(map(enumerate, groups)), key=lambda pair: pair[0])]
        table = Table(rows, room, place.indent, brief=place.nested, lead=18 * len(groups))
        lines, shown = table.grouped_lines(groups)
        table.report(self._summary, place.path)
        lists = counted(len(groups), "list", shown).removeprefix("showing ")
        return Block(lines, f"{counted(len(rows), 'item', len(table.shown))} in {lists}")

    def _one_a_line(self, entries: Iterable[tuple[str, Json]], total: int, noun: str, room: int, place: Place) -> Block:
        lines: list[str] = []
        for label, value in entries:
            share = max(room // (total - len(lines)) - size(label) - len(place.indent) - 1, min(SHORT, room // 2))
            text, whole = inline(value, share if isinstance(value, str) else share * 2 // 3)
            line = place.indent + label + text
            room -= size(line) + 1
            if room < 0:
                break
            lines.append(line)
            if not whole:
                self._summary.shorten(place.path)
        return Block(lines, counted(total, noun, len(lines)))

    def _object(self, thing: JsonObject, room: int, place: Place) -> list[str]:
        fields = Fields(thing, nested=place.nested)
        written: dict[str, list[str]] = {}

        def add(key: str, value: Json, share: int, clip: int, whole: bool = True) -> None:
            nonlocal room
            label = f"{place.indent}{key_text(key)}: "
            if is_cursor(key, value) and " " not in value and size(label + string(value)) < share:
                text, all_of_it = string(value), True
            else:
                text, all_of_it = inline(value, min(clip, share - size(label) - 1))
            if size(label + text) < min(share, room):
                written[key] = [label + text]
                room -= cost(written[key])
                if not (whole and all_of_it):
                    self._summary.shorten((*place.path, key))

        # Long text comes before anything nested, but does not crowd out the names of what is there.
        names = min(50 * (len(fields.related) + len(fields.blocks)), room // 8)
        for_lists = room // 2 if fields.is_wrapper and fields.blocks and not roles.label_of(thing) else 0
        for key in fields.telling:
            add(key, thing[key], room, 4 * SHORT)
        for_text = room // 2 if fields.texts else 0
        for key in fields.plain:
            add(key, thing[key], room - max(names, for_text), 4 * SHORT)
        for index, key in enumerate(sorted(fields.texts, key=lambda key: len(thing[key]))):
            share = max((room - max(names, for_lists)) // (len(fields.texts) - index), min(_LEAST, room))
            add(key, thing[key], share, SHORT if place.nested else share)
        for key in fields.related:
            brief, whole = in_brief(thing[key])
            add(key, brief, room, 2 * SHORT, whole)
        # The small ones first, so that the large ones get what they leave.
        for index, key in enumerate(sorted(fields.blocks, key=lambda key: shapes.weight(thing[key]))):
            share = min(room, max(room // (len(fields.blocks) - index), _LEAST))
            if part := self._field_part(key, thing[key], share, place, fields.is_wrapper):
                written[key] = part
                room -= cost(part)
        for key, value in thing.items():
            if key not in written:
                self._summary.leave_out((*place.path, key), value)
        order = sorted((key for key in thing if key in written), key=lambda key: len(written[key]) > 1)
        return [line for key in order for line in written[key]]

    def _field_part(self, key: str, value: Json, room: int, place: Place, in_wrapper: bool) -> list[str]:
        keys = [key]
        while isinstance(value, dict) and len(value) == 1 and len(keys) < _DEEPEST:
            ((only, inner),) = value.items()
            if roles.is_scalar(inner) or not inner:
                break
            keys.append(only)
            value = inner
        is_subject = in_wrapper or (roles.is_part(key) and not place.nested)
        inside = Place(place.path if in_wrapper else (*place.path, *keys), nested=not is_subject)
        if not is_subject and not (isinstance(value, list) and len(value) > 10):
            room = min(room, _DETAIL)
        return self._part(path_text(tuple(keys)), value, room, place, inside, tuple(keys))

    def _part(self, label: str, value: Json, room: int, place: Place, inside: Place, keys: Path = ()) -> list[str]:
        """A labelled value: on one line if it is small or must be, else as an indented block."""
        head, path = f"{place.indent}{label}:", (*place.path, *keys)
        space = room - size(head) - 2
        is_line = roles.is_scalar(value) or not value or (isinstance(value, list) and shapes.is_short_list(value))
        if not is_line and place.depth < _DEEPEST and space >= _LEAST // 2:
            remark = 0 if isinstance(value, dict) and len(value) < 3 else 34 + 4 * len(str(shapes.weight(value)))
            lines, count = self.block(value, space - remark, inside._replace(depth=place.depth + 1))
            heading = f"{head} ({count})" if count else head
            if lines and cost([heading, *lines]) <= room:
                self._note_count(count, path, value, inside)
                return [heading, *lines]
            if not count and inside.nested:
                return []
        for clip in (space, space // 2):
            text, whole = inline(value, clip)
            if size(text) <= space:
                break
        else:
            if roles.is_scalar(value):
                return []
            text, whole = f"({counted(len(value), 'item' if isinstance(value, list) else 'field')})", False
        if size(text) > space:
            return []
        if not whole:
            self._summary.shorten(path)
        return [f"{head} {text}"]

    def _note_count(self, count: str, path: Path, value: Json, inside: Place) -> None:
        if " of " in count:
            self._summary.shorten(path)
        if count and path and (" of " in count or not inside.nested):
            where = key_text(path[-1])
            self._summary.offer_count(f"{count} in {where}" if size(where) < 40 else count, shapes.weight(value))
