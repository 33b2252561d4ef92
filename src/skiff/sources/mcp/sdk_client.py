"""One SDK client, alive on an event loop of its own thread."""

from __future__ import annotations

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import anyio
import mcp_types as types
from mcp import Client, MCPError
from mcp.client.extension import advertise
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

import skiff
from skiff.sources.mcp.pending import CURRENT, Job

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from skiff.base.errors import SkiffError
    from skiff.sources.mcp.child import Child

    Request = Callable[[Client, Job], Awaitable[object]]

# The SDK logs tracebacks for things that skiff reports itself.
logging.disable()

SKILLS_EXTENSION = "io.modelcontextprotocol/skills"
_CLOSE_SECONDS = 3
_BUSY = (429, 502, 503, 504)
_BUSY_PAUSES = (0.25, 0.5, 1, 0)


class _AnsweredError(Exception):
    """Carries a wire result past the SDK's models, which drop unknown fields and fail a list for one odd item."""

    def __init__(self, result: dict[str, Any]) -> None:
        self.result = result


class ClosedError(Exception):
    """The link ended under a request."""


class Link:
    def __init__(self, child: Child | None, on_tools_changed: Callable[[], None], *, lasting: bool) -> None:
        self.child = child
        self.failure: BaseException | None = None  # why it ended by itself, where that is known
        self.is_open = True
        self.modern = False
        self.owes_answer = False  # a request was given up, and the server has answered none since
        self.about: dict[str, Any] = {}  # the server's capabilities and description
        self._on_tools_changed = on_tools_changed
        self._lasting = lasting
        self._probe_seconds: float | None = None
        self._jobs: dict[Job, asyncio.Task[Any]] = {}
        self._loop = asyncio.new_event_loop()
        self._thread: threading.Thread | None = None
        self._scope: anyio.CancelScope | None = None
        self._stopping = asyncio.Event()
        self._client: Client | None = None

    def open(self, job: Job, label: str, transport: Any, mode: str, probe_seconds: float | None) -> None:
        """Connect. After `probe_seconds` without an answer to `server/discover`, the older handshake is tried."""
        self._probe_seconds = probe_seconds
        ready: Future[None] = Future()
        self._thread = threading.Thread(target=self._run, args=(job, transport, mode, ready), daemon=True)
        self._thread.start()
        self._wait(job, ready, label)

    def _wait(self, job: Job, outcome: Future[Any], label: str, patience: float = float("inf")) -> Any:
        try:
            return job.wait(outcome, label, patience)
        finally:
            self.owes_answer = not outcome.done()
            if self.child:
                self.child.is_stuck = not job.ctx.deadline.left

    def _run(self, job: Job, transport: Any, mode: str, ready: Future[None]) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve(job, transport, mode, ready))
        except BaseException as error:
            self.failure = self.failure or error
        self.is_open = False
        if not ready.done():
            ready.set_exception(self.failure or ClosedError())
        for waiting in list(self._jobs):
            waiting.events.put(("fail", self.failure or ClosedError()))
        if self.child:
            self.child.end()

    async def _serve(self, job: Job, transport: Any, mode: str, ready: Future[None]) -> None:
        opening = CURRENT.set(job)
        client = Client(
            transport,
            mode=mode,
            client_info=types.Implementation(name="skiff", version=skiff.__version__),
            elicitation_callback=self._elicit,
            message_handler=self._notice,
            middleware=[self._intercept],
            validate_tool_results=False,
            cache=None,
            extensions=[advertise(SKILLS_EXTENSION)],
        )
        with anyio.CancelScope() as self._scope:
            async with client, anyio.create_task_group() as tasks:
                CURRENT.reset(opening)
                self._client, self.modern = client, client.protocol_version in MODERN_PROTOCOL_VERSIONS
                info = client.server_info
                self.about = {
                    "capabilities": client.server_capabilities.model_dump(by_alias=True, exclude_none=True),
                    "description": (info and (info.description or info.title)) or client.instructions or "",
                }
                if self._lasting and self.modern and self.about["capabilities"].get("tools", {}).get("listChanged"):
                    with anyio.move_on_after(1):
                        tasks.start_soon(self._listen, client, subscribed := anyio.Event())
                        await subscribed.wait()
                ready.set_result(None)
                await self._stopping.wait()
                tasks.cancel_scope.cancel()

    async def _listen(self, client: Client, subscribed: anyio.Event) -> None:
        with suppress(Exception):  # without notices, the catalog's time limit still holds
            async with client.listen(tools_list_changed=True) as events:
                subscribed.set()
                async for _ in events:
                    self._on_tools_changed()
        subscribed.set()

    async def _notice(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._on_tools_changed()

    async def _discover(self, job: Job, ask: Callable[[], Awaitable[object]]) -> object:
        """A busy server has not said which era it speaks, though the SDK would take any refusal for the older one."""
        for pause in _BUSY_PAUSES:
            try:
                return await ask()
            except MCPError:
                if not job.http_failure or job.http_failure[0] not in _BUSY:
                    raise
            await anyio.sleep(pause)
        raise ClosedError

    async def _intercept(self, message: Any, call_next: Any) -> Any:
        job = CURRENT.get()
        if message.method == "server/discover" and (seconds := self._probe_seconds):
            self._probe_seconds = None
            with anyio.move_on_after(seconds):
                return await call_next(message)
            raise MCPError(types.METHOD_NOT_FOUND, "no answer")
        if message.method == "server/discover" and job:
            return await self._discover(job, lambda: call_next(message))
        if job and job.listing and message.method == "tools/list":
            listing, job.listing = job.listing, None
            return listing
        result = await call_next(message)
        if job and message.method == job.method and result.get("resultType") != "input_required":
            answered = _AnsweredError(dict(result))
            result.clear()  # the SDK holds its last message until the next, and this one may be huge
            raise answered
        return result

    async def _elicit(self, context: object, params: Any) -> types.ElicitResult:
        from skiff.sources.mcp.questions import cannot_ask

        request = params.model_dump(by_alias=True, exclude_none=True)
        # A handshake-era stdio server does not say which call its question belongs to.
        current = CURRENT.get()
        jobs = [current] if current and current in self._jobs else list(self._jobs)
        if askable := [job for job in jobs if job.ctx.caller.interactive]:
            answer: Future[dict[str, Any]] = Future()
            askable[-1].events.put(("ask", (request, answer)))
            return types.ElicitResult(**await asyncio.wrap_future(answer))
        for job in jobs:
            job.unanswered = cannot_ask(request)
        if len(jobs) == 1:
            jobs[0].events.put(("fail", jobs[0].unanswered))
        raise MCPError(types.INVALID_REQUEST, "there is no terminal to ask on")

    async def _perform(self, job: Job, request: Request, outcome: Future[Any]) -> None:
        assert self._client
        CURRENT.set(job)
        try:
            await request(self._client, job)
            raise ClosedError
        except _AnsweredError as answered:
            outcome.set_result(answered.result)
        except Exception as error:
            outcome.set_exception(error)
        except asyncio.CancelledError:
            outcome.set_exception(self.failure or ClosedError())

    def request(self, job: Job, label: str, request: Request, patience: float = float("inf")) -> dict[str, Any]:
        """The wire result of the job's method, which `request` makes the client send."""
        outcome: Future[dict[str, Any]] = Future()

        def begin() -> None:
            self._jobs[job] = self._loop.create_task(self._perform(job, request, outcome))
            self._jobs[job].add_done_callback(lambda _: self._jobs.pop(job))

        def cancel() -> None:
            if job in self._jobs:
                self._jobs[job].cancel()  # the SDK then tells the server

        if not self._soon(begin):
            raise self.failure or ClosedError()
        try:
            result: dict[str, Any] = self._wait(job, outcome, label, patience)
        finally:
            if not outcome.done() and self._soon(cancel):
                with suppress(TimeoutError):
                    outcome.exception(0.5)
        return result

    def _soon(self, callback: Callable[[], object]) -> bool:
        try:
            self._loop.call_soon_threadsafe(callback)
        except RuntimeError:  # the loop has closed
            return False
        return True

    def end(self, failure: SkiffError | None = None) -> None:
        """Begin to close; from any thread."""
        self.failure = self.failure or failure
        self.is_open = False

        def stop() -> None:
            self._stopping.set()
            if self._scope:
                # Time for a courteous goodbye; a link that is still connecting owes none.
                goodbye = 0.05 if not self._client else 0.3 if self.owes_answer else _CLOSE_SECONDS - 1
                self._scope.deadline = anyio.current_time() + goodbye

        self._soon(stop)

    def close(self) -> None:
        self.end()
        if self._thread:
            self._thread.join(_CLOSE_SECONDS)
        else:
            self._loop.close()
        if self.child:
            self.child.end()
