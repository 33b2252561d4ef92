"""One request in flight. Its caller's thread does all the waiting, printing and asking; the event loop does none."""

from __future__ import annotations

import queue
import re
import time
from concurrent.futures import Future
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from skiff.base.errors import InputNeededError, TimedOutError
from skiff.base.text import one_line

if TYPE_CHECKING:
    from skiff.base.context import Context

CURRENT: ContextVar[Job | None] = ContextVar("job", default=None)
_SESSION_GONE = re.compile(
    r"(valid|unknown|missing) (mcp-)?session.?id|\"(session not found|bad request: server not initialized)\"", re.I
)
_POLL_SECONDS = 0.2
_PROGRESS_SECONDS = 1.0  # between two lines on stderr, which an agent pays for


class Job:
    def __init__(self, ctx: Context, method: str, timeout: float) -> None:
        self.ctx = ctx
        self.method = method
        self.timeout = timeout
        self.events: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self.http_failure: tuple[int, str] | None = None  # the last response's status and body, if it was an error
        self.named_session = False  # its last HTTP request carried an Mcp-Session-Id
        self.unanswered: InputNeededError | None = None  # a question that may have been this job's
        self.listing: dict[str, Any] | None = None  # what to answer the SDK's own tools/list with

    def found_session_gone(self) -> bool:
        """Whether the server refused the request unread, for naming an HTTP session that it no longer knows."""
        status, body = self.http_failure or (0, "")
        if not self.named_session or status not in (400, 404):
            return False
        # A 404 that answers the request by its id was read, and may be the tool's own.
        return bool(_SESSION_GONE.search(body)) or (status == 404 and not re.search(r'"id"\s*:\s*\d', body))

    async def progress(self, done: float, total: float | None, message: str | None) -> None:
        figure = f"{done:g}" + (f"/{total:g}" if total else "")
        self.events.put(("progress", f"progress {figure} {one_line(message or '', 200)}".strip()))

    def wait(self, future: Future[Any], label: str) -> Any:
        """The future's result. Progress and a person's answers restart the timeout."""
        future.add_done_callback(lambda _, events=self.events: events.put(("done", None)))  # type: ignore[misc]
        deadline = time.monotonic() + self.timeout
        next_line = 0.0
        while True:
            try:
                kind, detail = self.events.get(timeout=max(0, min(_POLL_SECONDS, deadline - time.monotonic())))
            except queue.Empty:
                if time.monotonic() >= deadline:
                    message = f"{label} did not answer {self.method} within {self.timeout:g} s"
                    raise TimedOutError(message, "allow more with --timeout S") from None
                self.ctx.streams.check_present()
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
            deadline = time.monotonic() + self.timeout

    def _ask(self, label: str, request: dict[str, Any], answer: Future[dict[str, Any]]) -> None:
        from skiff.domain.sources.mcp.questions import ask

        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(ask(self.ctx, label, request))
            except BaseException:
                answer.set_result({"action": "cancel"})
                raise
