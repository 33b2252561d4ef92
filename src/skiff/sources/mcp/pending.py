"""One request in flight. Its caller's thread does all the waiting, printing and asking; the event loop does none."""

from __future__ import annotations

import queue
import re
import time
from concurrent.futures import Future
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from skiff.base.deadline import PULSE_SECONDS
from skiff.base.errors import InputNeededError
from skiff.base.text import one_line

if TYPE_CHECKING:
    from skiff.base.context import Context

CURRENT: ContextVar[Job | None] = ContextVar("job", default=None)
_SESSION_GONE = re.compile(
    r"(valid|unknown|missing) (mcp-)?session|session (not found|expired)|server not initialized", re.I
)
_PROGRESS_SECONDS = 1.0  # between two lines on stderr, which an agent pays for


class Job:
    def __init__(self, ctx: Context, method: str) -> None:
        self.ctx = ctx
        self.method = method
        self.events: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self.http_failure: tuple[int, str] | None = None  # the last response's status and body, if it was an error
        self.named_session = False  # its last HTTP request carried an Mcp-Session-Id
        self.unanswered: InputNeededError | None = None  # a question that may have been this job's
        self.listing: dict[str, Any] | None = None  # what to answer the SDK's own tools/list with

    def lost_its_session(self) -> bool:
        """Whether the answer is what a server gives for an HTTP session that it does not know."""
        status, body = self.http_failure or (0, "")
        return (status == 404 and self.named_session) or (status == 400 and bool(_SESSION_GONE.search(body)))

    async def progress(self, done: float, total: float | None, message: str | None) -> None:
        figure = f"{done:g}" + (f"/{total:g}" if total else "")
        self.events.put(("progress", f"progress {figure} {one_line(self.ctx.redact(message or ''), 200)}".strip()))

    def wait(self, future: Future[Any], label: str, patience: float = float("inf")) -> Any:
        """The future's result, by the command's deadline and within `patience` seconds."""
        future.add_done_callback(lambda _, events=self.events: events.put(("done", None)))  # type: ignore[misc]
        deadline, end = self.ctx.deadline, time.monotonic() + patience
        next_line = 0.0
        while True:
            if (left := min(deadline.left, end - time.monotonic())) <= 0 and not future.done():
                raise deadline.missed(f"{label} did not answer {self.method}")
            self.ctx.caller.check_present()
            try:
                kind, detail = self.events.get(timeout=max(0, min(PULSE_SECONDS, left)))
            except queue.Empty:
                continue
            if kind == "done":
                return future.result()
            if kind == "fail":
                raise detail
            if kind == "ask":
                self._ask(label, *detail)
            elif kind == "progress" and (time.monotonic() >= next_line or self.ctx.verbose):
                self.ctx.note(detail)
                next_line = time.monotonic() + _PROGRESS_SECONDS
            deadline.renew()

    def _ask(self, label: str, request: dict[str, Any], answer: Future[dict[str, Any]]) -> None:
        from skiff.sources.mcp.questions import ask

        if answer.set_running_or_notify_cancel():
            try:
                with self.ctx.deadline:
                    answer.set_result(ask(self.ctx, label, request))
            except BaseException:
                answer.set_result({"action": "cancel"})
                raise
