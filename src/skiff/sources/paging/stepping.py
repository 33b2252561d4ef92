"""From an operation's schema, a call's arguments and the last page to the next request. Sends nothing itself."""

from collections.abc import Mapping
from typing import Literal

from skiff.base import jsonio
from skiff.base.json_types import JsonObject
from skiff.operations.operation import Operation
from skiff.sources.paging import names
from skiff.sources.paging.controls import Control, Controls
from skiff.sources.paging.facts import Facts, Total
from skiff.sources.paging.failures import Outline, is_failure, outline
from skiff.sources.paging.leads import led
from skiff.sources.paging.more import USUAL_SIZES, suggests_more
from skiff.sources.paging.numbers import whole_number
from skiff.sources.paging.page import Page, Step
from skiff.sources.paging.rows import Rows, without_first

_REPEATS = "the API gave the same rows again for the next page"
_MOST_UNPROVEN = 50  # pages in a row, where no total bounds them


class Stepper:
    """Is shown each page by `take`, and then has the `next` step, or none at the end.

    The first page settles the style. Where the API leads, by a link or a cursor, its word is the end. Where skiff
    counts pages or rows, a short page proves nothing, so it goes on until a total is reached or a page is empty.
    """

    def __init__(
        self,
        operation: Operation | None,
        arguments: JsonObject,
        *,
        may_repeat: bool,
        is_told_only: bool = False,
        asked: Mapping[str, str] | None = None,
    ) -> None:
        """`asked` stands in for the arguments of a request that has no operation."""
        self.controls = Controls(operation if may_repeat else None, arguments)
        self.arguments = arguments  # of the first request
        self.next: Step | None = None
        self.is_sure = True  # that there is a next page; else the step is to find out
        self.pages = self._count = self._longest = 0
        self._may_repeat, self._is_told_only, self._extra = may_repeat, is_told_only, dict(asked or {})
        self._style: Literal["", "told", "led", "counted"] = ""
        self._step = Step(arguments)
        self._marks: set[int] = set()  # the steps taken
        self._fingerprints: set[int] = set()
        self._before, self._last_hash = Rows(), 0
        self._rows_name: str | None = None
        self._total: Total | None = None
        self._page_count: int | None = None
        self._start = self._at = 0  # page numbers or offsets: the first request's, and the last one's
        self._doubt = ""
        self.has_rows = True  # false after a page with an empty list
        self.has_failed = False  # the last page shown was an error in a page's place
        self._first: Outline = {}
        self._position: int | None = None  # the offset or page number that the last page stated
        self._unproven = 0  # the last pages kept whose rows equal earlier ones

    @property
    def false_pages(self) -> int:
        """How many of the last pages kept have turned out to be repeats."""
        return self._unproven if self._doubt == _REPEATS else 0

    @property
    def expected_pages(self) -> int | None:
        if self._total and self._longest and self._total.number >= self._count:
            return self.pages + -(-(self._total.number - self._count) // self._longest)
        return self._page_count

    def take(self, step: Step, page: Page) -> bytes | None:
        """What to keep of the page that `step` gave; None if it adds nothing."""
        if not self.pages:
            self.arguments = step.arguments
        self._step, self.next, self.is_sure = step, None, True
        self._marks.update([_mark(step), *map(hash, page.addresses)])
        data = page.data or b""
        try:
            facts = Facts(data, page.headers, names.asked_by(step.arguments) or self._extra)
            self._rows_name, span = facts.row_list(self._rows_name)
            rows = Rows(span)
        except RecursionError:  # no list's page is nested like that
            facts, span, rows = Facts(b"", page.headers, {}), None, Rows()
        self.has_rows = bool(rows) or (span is None and hash(data) != self._last_hash)
        if not self.pages:
            self._first = outline(data) if facts.is_json and self._may_repeat else {}
        elif not (rows or self._is_told_only) and self._is_failure(data, has_list=span is not None):
            self.has_failed = True
            return None
        if self._style == "counted":
            if not rows:
                self._doubt = facts.more
                return None
            if rows.overlap(self._before) == len(rows) < len(self._before):
                self._doubt = facts.more
                return None
            has_come = self._has_come(rows)
            if has_come and not self._may_be_new(facts, rows):
                self._after_repeat(facts)
                return None
            self._unproven = self._unproven + 1 if has_come else 0
        elif self._style and self._is_echo(page, rows):
            self._doubt = _REPEATS
            return None
        repeated = rows.overlap(self._before) if self._style == "counted" else 0
        if span and repeated:  # the list has grown at its head, or the API counts rows from 1
            data = without_first(repeated, span, data)
        self._record(facts, rows, repeated, hash(page.data))
        if self._may_repeat and page.data is not None:
            self._choose(page, facts, rows, has_list=span is not None)
        if self.next and _mark(self.next) in self._marks:
            # A feed's end is an empty page that leads to itself.
            is_end = self._style == "led" and not self.has_rows and not facts.more
            self.next, self._doubt = None, "" if is_end else "the API names an earlier page as the next"
        return data

    def is_past_the_end(self, status: int) -> bool:
        """Whether the refusal of the next step only means that there is no such page."""
        # After a full page, a 400 may as well be a limit on how deep one may go.
        may_be_limit = self._is_full() and not (self._unproven and self._has_total_rows())
        return not self.is_sure and (status in (404, 416) or (status in (400, 422) and not may_be_limit))

    def doubt(self, last: Page, joined: bytes) -> str:
        """Why the list seems to go on, though there is no next step. `joined` is all the pages, if several."""
        if self._doubt or (self._is_told_only and self._style):
            return self._doubt
        asked = names.asked_by(self.arguments) or self._extra
        if self._style in ("", "told"):
            if last.told:
                return "it has a next link"
            return suggests_more(last.data or b"", last.headers, asked, joined=joined if self._style else b"")
        is_by_rows = self._style == "counted" and self.controls.offset
        if not is_by_rows and (self._skipped_pages or Facts(b"", {}, asked).began_midway):
            return ""  # the rows before it were not asked for
        if total := self._total:
            is_short = total.number > self._count + (self._start if is_by_rows else 0)
            return f"{total.label} is {total.number}, and it has {self._count}" if is_short else ""
        is_short = not (is_by_rows and self._start) and (self._page_count or 0) > self.pages and self._count > 0
        return f"it has {self.pages} of {self._page_count} pages" if is_short else ""

    @property
    def _skipped_pages(self) -> bool:
        page = self.controls.page
        return page is not None and self._start > (0 if page.start == 0 else 1)

    def _record(self, facts: Facts, rows: Rows, repeated: int, data_hash: int) -> None:
        self.pages += 1
        self._count += len(rows) - repeated
        self._longest = max(self._longest, len(rows))
        self._fingerprints.add(rows.fingerprint)
        self._before, self._last_hash = rows, data_hash
        self._position = self._stated_position(facts)
        # Some totals count only what is left, or only their own page.
        if facts.total and (rows or not self._total):
            self._total = facts.total
        if "pages" in facts.stated:
            self._page_count = facts.stated["pages"].number

    def _is_failure(self, data: bytes, *, has_list: bool) -> bool:
        had_list = self._rows_name is not None or any(value.startswith(b"[") for value in self._first.values())
        if self._style == "counted" and not has_list and data.lstrip().startswith(b"["):
            return bool(data.strip(b"[] \t\r\n"))
        return is_failure(data, self._first, lacks_list=had_list and not has_list)

    def _stated_position(self, facts: Facts) -> int | None:
        stated = facts.stated.get("page" if self.controls.page else "offset")
        return stated.number if stated else None

    def _may_be_new(self, facts: Facts, rows: Rows) -> bool:
        """Whether rows that equal an earlier page's may be other rows. What follows them settles it."""
        position = self._stated_position(facts)
        if rows.ids:
            return False
        if position is not None and self._position is not None:
            is_stated, has_moved = True, position > self._position
        else:
            is_stated, has_moved = False, len(self._fingerprints) > 1
        if not has_moved:
            return False
        if self._total and self._total.number > self._longest:
            skipped = self._start
            if page := self.controls.page:
                skipped = max(self._start - (page.start != 0), 0) * self._longest
            return skipped + self._count + len(rows) <= self._total.number
        if self._page_count is not None:
            return max(self.pages + 1, self._at if self.controls.page else 0) <= self._page_count
        return is_stated and len(rows) == self._longest and self._unproven < _MOST_UNPROVEN

    def _is_echo(self, page: Page, rows: Rows) -> bool:
        """Whether the API ignored a cursor or a link, and gave the last page again."""
        if self._step.url:
            leads_back = page.told is None or _mark(page.told) in self._marks
            is_same = bool(rows) and hash(page.data) == self._last_hash
            return is_same and leads_back and (page.told is not None or self._style == "led")
        is_same = len(rows.ids) > 1 and rows.fingerprint in self._fingerprints
        return is_same or (bool(rows) and hash(page.data) == self._last_hash and self._style == "led")

    def _has_come(self, rows: Rows) -> bool:
        # Some APIs give the whole list when no page is named, and parts of it after that.
        is_in_first = self.pages == 1 and (
            rows.is_within(self._before) or (self._is_probe and rows.is_mostly(self._before))
        )
        return is_in_first or rows.fingerprint in self._fingerprints

    @property
    def _is_probe(self) -> bool:
        """Whether the last step asked for page 1, not knowing if that is the first or the second."""
        return bool(self.controls.page) and self.pages == 1 and self._at == 1

    def _after_repeat(self, facts: Facts) -> None:
        if self._is_probe and self.controls.page:
            self._go(self.controls.page, 2)
            self.is_sure = bool(facts.more)
        elif (
            self._unproven
            or facts.more
            or (facts.lead and not facts.is_last)
            or (self._is_full() and not self._has_total_rows())
        ):
            self._doubt = _REPEATS

    def _has_total_rows(self) -> bool:
        return self._total is not None and self._total.is_firm and self._total.number == self._count

    def _is_full(self) -> bool:
        """Whether the last page that was kept looks cut to a size, be it one that the server chose silently."""
        length, size = len(self._before), self.controls.size
        if self.pages > 1:
            return length == self._longest
        sizes = (size.given(self.arguments), size.schema.get("default")) if size else ()
        return length in USUAL_SIZES or length in map(whole_number, sizes)

    def _choose(self, page: Page, facts: Facts, rows: Rows, *, has_list: bool) -> None:
        if self._is_told_only or self._style == "told" or (page.told and not self._style):
            self._style, self.next = "told", page.told
            return
        is_last = facts.is_last and not facts.more
        if self._style != "counted":
            step = None if is_last else led(page, facts, self.controls, self._step.arguments)
            if step := step or (None if is_last else self._after_last_id(facts, rows)):
                self._style, self.next = "led", step
                return
        sign = facts.more or ("" if is_last else facts.lead)
        if self._style == "led":
            self._doubt = facts.more or (sign if rows else "")
            return
        counter = self.controls.page or self.controls.offset
        if counter and has_list and not facts.is_record and not self._has_cursor():
            self._count_on(counter, page, facts, rows, sign)
        elif counter and page.data and not facts.is_json:
            self._doubt = "the tool has pages, but the result is not JSON, so its end cannot be seen"
        elif self._may_be_capped(facts, rows):
            self._doubt = f"its {len(rows)} rows may be the most that the API gives at once"

    def _has_cursor(self) -> bool:
        firm = (each for each in self.controls.cursors if each.name not in names.LOOSE_CURSORS)
        return any(each.given(self.arguments) is not None for each in firm)

    def _may_be_capped(self, facts: Facts, rows: Rows) -> bool:
        size = self.controls.size
        is_silent = not (facts.total or facts.stated or facts.is_last or facts.has_empty_lead or facts.is_record)
        is_short = size is not None and len(rows) < (whole_number(size.given(self.arguments)) or 0)
        return is_silent and is_short and not self.controls.cursors and len(rows) >= 20 and len(rows) in USUAL_SIZES

    def _after_last_id(self, facts: Facts, rows: Rows) -> Step | None:
        is_counted = self.controls.page or self.controls.offset
        control = self.controls.named(*names.LAST_IDS, *(() if is_counted else ("after",)))
        backwards = self.controls.named("endingbefore", "before", "beforeid")
        if not (control and facts.more) or rows.last_id is None or (backwards and backwards.given(self.arguments)):
            return None
        return Step(control.set(self.controls.without_offset(self._step.arguments), rows.last_id))

    def _count_on(self, counter: Control, page: Page, facts: Facts, rows: Rows, sign: str) -> None:
        by_pages = counter is self.controls.page
        if not self._style:
            # Where numbering may start at 0 or at 1, page 1 is asked for next, and dropped if it is the first again.
            stated = None if by_pages else facts.number("offset")
            choices = (whole_number(counter.given(self.arguments)), stated, counter.start, 0)
            self._start = self._at = next(number for number in choices if number is not None)
            self._style = "counted"
        is_linked = facts.has_other_links and not page.told
        total = self._total.number if self._total else None
        is_owed = total is not None and total > self._count + (0 if by_pages else self._start)
        is_from_start = not self._skipped_pages
        is_said_last = facts.is_last or (not is_owed and (is_linked or facts.has_no_next))
        is_due = is_from_start and (is_owed or (total is None and (self._page_count or 0) > self.pages))
        if not rows:
            self._doubt = sign
        elif sign or not (is_said_last or self._is_reached(len(rows), is_owed=is_owed, is_from_start=is_from_start)):
            self._go(counter, self._at + (1 if by_pages else len(rows)))
            self.is_sure = bool(sign) or is_due

    def _is_reached(self, length: int, *, is_owed: bool, is_from_start: bool) -> bool:
        if self._unproven or (is_owed and is_from_start):  # after repeats, only an empty page proves the end
            return False
        # A total that equals its page's rows may count only them.
        is_whole = self._has_total_rows() and not self._is_full()
        if self._total and not is_owed and (self._total.number > length or is_whole):
            return True
        reached = max(self.pages, self._at) if self.controls.page else self.pages
        return self._page_count is not None and reached >= self._page_count

    def _go(self, counter: Control, number: int) -> None:
        self._at, self.next, self.is_sure = number, Step(counter.set(self.arguments, number)), False


def _mark(step: Step) -> int:
    return hash(step.url or jsonio.dumps(sorted(step.arguments.items())))
