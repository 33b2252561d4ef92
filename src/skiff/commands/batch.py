"""`--each`: many calls of one tool, with an exact account of which ran."""

import threading
from collections.abc import Callable
from functools import cache

from skiff.base.context import Context
from skiff.base.deadline import PULSE_SECONDS
from skiff.base.errors import SkiffError, ToolError
from skiff.base.json_types import Json, JsonObject
from skiff.base.text import count, one_line
from skiff.commands import failures
from skiff.commands.shared_caller import SharedCaller
from skiff.operations.operation import Operation
from skiff.output import values
from skiff.output.options import OutputOptions
from skiff.output.reply import Batch, Reply, Stream

Send = Callable[[Context, JsonObject], Reply]

_READS_AT_ONCE = 8
_MOST_AT_ONCE = 64
_OWN_FAULTS = ("tool", "source", "limit", "usage", "not_found")  # any other kind would be the next item's too
_NOT_SENT = {"ok": False, "error": {"kind": "not_sent", "message": "it was not sent"}}


class _Numbers:
    """Item numbers as runs, such as `1-4, 7`. They mostly come in order."""

    def __init__(self, ranks: dict[int, int]) -> None:
        self._ranks = ranks  # a blank line has a number and no item, and breaks no run
        self._runs: list[tuple[int, int]] = []

    def add(self, number: int) -> None:
        runs, self._runs = sorted([*self._runs, (number, number)]), []
        for first, last in runs:
            if self._runs and self._ranks[self._runs[-1][1]] + 1 == self._ranks[first]:
                first = self._runs.pop()[0]
            self._runs.append((first, last))

    def __str__(self) -> str:
        return ", ".join(f"{first}-{last}" if first != last else str(first) for first, last in self._runs)


class _Run:
    def __init__(self, ctx: Context, calls: dict[int, JsonObject], send: Send, writes: bool, envelope: bool) -> None:
        self._ctx, self._calls, self._send, self._writes, self._wants_envelope = ctx, calls, send, writes, envelope
        self._lock = threading.Lock()
        self._order = list(calls)
        self._started = 0
        self._in_flight: set[int] = set()
        self._in_doubt: set[int] = set()  # writes that failed without being refused
        ranks = {number: rank for rank, number in enumerate(calls)}
        self._ran, self._failed = _Numbers(ranks), _Numbers(ranks)
        self.outcomes: dict[int, JsonObject] = {}
        self.first_failure: tuple[int, SkiffError] | None = None
        self.is_stopped = False

    def account(self) -> str:
        left = len(self._order) - self._started
        unsent = [self._order[self._started], self._order[-1]][:left] if left else []
        parts = {
            "ran": (str(self._ran) or "none") if self._writes else "",
            "failed": str(self._failed),
            "may have run": ", ".join(map(str, sorted(self._in_flight | self._in_doubt))),
            "not sent": "-".join(map(str, unsent)),
        }
        return "; ".join(f"{what}: {numbers}" for what, numbers in parts.items() if numbers)

    def checkpoint(self) -> None:
        if self._writes:
            self._ctx.caller.checkpoint(f"stopped among {count(len(self._order), 'item')}; {self.account()}")

    def _next(self) -> int | None:
        with self._lock:
            if self.is_stopped or self._started == len(self._order):
                return None
            self._in_flight.add(number := self._order[self._started])
            self._started += 1
            self.checkpoint()
            return number

    def _one(self, number: int) -> tuple[JsonObject, SkiffError | None]:
        ctx = self._ctx.branch()
        try:
            reply = self._send(ctx, self._calls[number])
            if isinstance(stream := reply.content, Stream):
                values.download(ctx, reply, stream, renews=True)
            result = reply.envelope if self._wants_envelope and reply.envelope else reply.content
            if not reply.error:
                return {"ok": True, "result": result}, None
            error = failures.explained(ctx, reply.error)
            partial = {} if result is None else {"result": failures.masked(ctx, result, reply.content)}
        except Exception as raised:
            error, partial = failures.explained(ctx, raised), {}
        finally:
            ctx.resources.close()
            self._ctx.has_sent = self._ctx.has_sent or ctx.has_sent
        return {"ok": False, "error": failures.as_data(error)} | partial, error

    def work(self) -> None:
        while (number := self._next()) is not None:
            outcome, error = self._one(number)
            with self._lock:
                self._in_flight.remove(number)
                self.outcomes[number] = outcome
                is_in_doubt = error and self._writes and failures.warns_of_write(error)
                (self._in_doubt if is_in_doubt else self._failed if error else self._ran).add(number)
                if error:
                    self.is_stopped = self.is_stopped or self._writes or error.kind not in _OWN_FAULTS
                    if not self.first_failure or number < self.first_failure[0]:
                        self.first_failure = number, error
                self._ctx.deadline.renew()
                if self._in_flight or self.is_stopped or self._started == len(self._order):
                    self.checkpoint()  # otherwise the next call's start says it
            self._ctx.progress(len(self.outcomes), len(self._order), "calls")


def _in_threads(caller: SharedCaller, run: _Run, jobs: int) -> None:
    faults: list[BaseException] = []

    def work() -> None:
        try:
            run.work()
        except Exception as fault:  # the caller has gone
            faults.append(fault)
            run.is_stopped = True

    workers = [threading.Thread(target=work, daemon=True) for _ in range(jobs)]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                caller.check_present()
                worker.join(PULSE_SECONDS)
    except BaseException:
        run.is_stopped = caller.has_left = True
        raise
    if faults:
        raise faults[0]


def share(operation: Operation) -> None:
    """Let threads follow the operation's references, which are read through one connection to the index."""
    read, lock = cache(operation.definition), threading.Lock()

    def definition(name: str) -> Json:
        with lock:
            return read(name)

    operation.definition = definition


def run_all(
    ctx: Context, calls: dict[int, JsonObject], send: Send, *, writes: bool, jobs: int | None, output: OutputOptions
) -> Batch:
    run = _Run(ctx, calls, send, writes, output.wants_envelope)
    jobs = min(jobs or (1 if writes else _READS_AT_ONCE), _MOST_AT_ONCE, len(calls))
    ctx.caller = caller = SharedCaller(ctx.caller)
    run.checkpoint()  # first from this thread, which alone may set a signal's handler
    if jobs > 1:
        _in_threads(caller, run, jobs)
    else:
        run.work()
    if writes:
        caller.checkpoint("")
    reply = Batch([run.outcomes.get(number, _NOT_SENT) for number in calls])
    if run.first_failure:
        number, error = run.first_failure
        account, cause = (
            f"Of {count(len(calls), 'item')}, {run.account()}",
            f"Item {number}: {one_line(error.message, 400)}",
        )
        message = f"{account}. {cause}" if writes else f"{cause}. {account}"  # the end of a long one is cut
        reply.error = ToolError(message, error.hint)
    return reply
