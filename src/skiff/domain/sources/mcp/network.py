"""The SDK's HTTP client, on the caller's proxy and trust settings rather than this process's."""

from __future__ import annotations

import ssl
from typing import TYPE_CHECKING, Any

import httpx2

import skiff
from skiff.base.http_proxy import proxy_for
from skiff.base.http_trust import ssl_context
from skiff.base.urls import origin

if TYPE_CHECKING:
    from skiff.base.context import Context


class _Routes(httpx2.AsyncBaseTransport):
    """A transport for each origin, made on first use: plain HTTP never pays for loading certificates."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx  # only for its folder and environment
        self._routes: dict[str, httpx2.AsyncHTTPTransport] = {}

    def _route(self, destination: str) -> httpx2.AsyncHTTPTransport:
        def trust(url: str) -> ssl.SSLContext:
            return ssl_context(self._ctx) if url.startswith("https:") else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

        via = proxy_for(self._ctx.env, destination)
        proxy = httpx2.Proxy(via, ssl_context=trust(via) if via.startswith("https:") else None) if via else None
        limits = httpx2.Limits(max_connections=None)
        return httpx2.AsyncHTTPTransport(verify=trust(destination), proxy=proxy, limits=limits, trust_env=False)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        destination = origin(str(request.url))
        if destination not in self._routes:
            self._routes[destination] = self._route(destination)
        return await self._routes[destination].handle_async_request(request)

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()


def http_client(ctx: Context, **options: Any) -> httpx2.AsyncClient:
    headers = {"User-Agent": f"skiff/{skiff.__version__}"}
    return httpx2.AsyncClient(transport=_Routes(ctx), headers=headers, trust_env=False, **options)
