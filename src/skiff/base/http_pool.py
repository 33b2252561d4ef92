"""Opening connections, and keeping them between exchanges.

This uses urllib3's connections without its pools, which re-encode URLs and hide whether a request left the machine.
"""

from __future__ import annotations

import threading
import time
from urllib.parse import urlsplit

from urllib3 import exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.util import parse_url

from skiff.base.errors import ConnectError, TimedOutError
from skiff.base.http_proxy import proxy_for
from skiff.base.http_wire import FAILURES, DroppedError, Response, ask, broken, cause, proxy_login
from skiff.base.urls import origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ssl import SSLContext
    from typing import Any

    from skiff.base.context import Context
    from skiff.base.http_request import Request

    Route = tuple[str, str, SSLContext | None]  # origin, proxy and trust: callers share a connection only if all match

_IDLE_SECONDS = 120  # routers forget a quiet connection without telling either end
_SURELY_OPEN_SECONDS = 1.0  # shorter than any common server's keep-alive
_MOST_IDLE = 8


def _surely_open_for(keep_alive: str) -> float:
    """How long the server will not close an idle connection, given its Keep-Alive header."""
    promised = keep_alive.lower().partition("timeout=")[2].partition(",")[0].strip()
    return min(int(promised) - 1, 30) if promised.isdecimal() else _SURELY_OPEN_SECONDS


def _connect(route: Route, timeout: float) -> HTTPConnection:
    destination, proxy, trust = route
    end, hop = urlsplit(destination), urlsplit(origin(proxy) if proxy else destination)
    options: dict[str, Any] = {"timeout": timeout}
    if proxy:
        options |= {"proxy": parse_url(hop.geturl()), "proxy_config": ProxyConfig(trust, False, None, None)}
    place = f"the proxy {hop.geturl()} for {destination}" if proxy else destination
    connection: HTTPConnection | None = None
    try:
        if trust:
            connection = HTTPSConnection(hop.hostname or "", hop.port, ssl_context=trust, **options)
        else:
            connection = HTTPConnection(hop.hostname or "", hop.port, **options)
        if proxy and end.scheme == "https":
            connection.set_tunnel(end.hostname or "", end.port, proxy_login(proxy), hop.scheme)
        connection.connect()
        return connection
    except (*FAILURES, ValueError) as error:
        if connection:
            connection.close()
        if isinstance(error, TimeoutError) or type(error) is exceptions.ConnectTimeoutError:
            raise TimedOutError(f"cannot connect to {place} within {timeout:g} s", "nothing was sent") from None
        if hasattr(error, "verify_message"):
            hint = "if it is signed by a private authority, set SSL_CERT_FILE to that authority's PEM file"
            raise ConnectError(f"cannot verify the certificate of {destination}: {cause(error)}", hint) from None
        raise ConnectError(
            f"cannot connect to {place}: {cause(error)}", "check the address; nothing was sent"
        ) from None


class Pool:
    """Idle connections, shared by the threads of a session."""

    def __init__(self) -> None:
        self._idle: list[tuple[Route, float, float, HTTPConnection]] = []  # since when, and surely open how long
        self._lock = threading.Lock()

    def _take(self, route: Route, resendable: bool) -> HTTPConnection | None:
        """A server may close an idle connection just as a request goes out, and nobody can then tell whether it ran.

        So a write takes only one that is too young for that.
        """
        with self._lock:
            for entry in [entry for entry in reversed(self._idle) if entry[0] == route]:
                self._idle.remove(entry)
                _, since, sure, connection = entry
                if 0 <= time.time() - since < (_IDLE_SECONDS if resendable else sure) and connection.is_connected:
                    return connection
                connection.close()
        return None

    def _exchange(
        self, ctx: Context, route: Route, connection: HTTPConnection, request: Request, timeout: float
    ) -> Response:
        def release(reusable: bool) -> None:
            if not reusable or connection.is_closed:
                return connection.close()
            sure = _surely_open_for(response.headers.get("keep-alive", ""))
            with self._lock:
                self._idle.append((route, time.time(), sure, connection))
                if len(self._idle) > _MOST_IDLE:
                    self._idle.pop(0)[-1].close()
            return None

        try:
            ctx.streams.check_present()
            response = Response(ctx, request, ask(ctx, connection, request, route[1], timeout), timeout, release)
        except BaseException as error:
            connection.close()
            if isinstance(error, FAILURES):
                raise broken(request, error, timeout) from None
            raise
        return ctx.resources.get(response, lambda: response)  # closed with the command at the latest

    def exchange(self, ctx: Context, request: Request, timeout: float) -> Response:
        """Send a request once, exactly as it is."""
        proxy, trust = proxy_for(ctx.env, request.origin), None
        if request.origin.startswith("https:") or proxy.lower().startswith("https:"):
            from skiff.base.http_trust import ssl_context

            trust = ssl_context(ctx)
        route = (request.origin, proxy, trust)
        if connection := self._take(route, request.resendable):
            try:
                return self._exchange(ctx, route, connection, request, timeout)
            except DroppedError:
                if not request.resendable:
                    raise
        return self._exchange(ctx, route, _connect(route, timeout), request, timeout)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[-1].close()
