"""A source's OAuth options, turned into the SDK's client."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar
from urllib.parse import urlsplit

import anyio
from mcp.client.oauth import (
    AuthContext,
    AuthorizationRequiredError,
    Challenge,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    RegisteredClient,
    ServerSettings,
    StepContext,
    UserAuth,
    client_credentials,
)

from skiff.base.context import Context
from skiff.base.deadline import PULSE_SECONDS
from skiff.base.errors import UsageError
from skiff.base.http.sdk_transport import http_client
from skiff.base.json_types import JsonObject
from skiff.base.urls import origin
from skiff.sources import logins
from skiff.sources.oauth.browser import browser_command, log_in_with_browser
from skiff.sources.oauth.errors import as_skiff_error
from skiff.sources.oauth.steps import ApiSteps
from skiff.sources.oauth.store import LoginStore
from skiff.sources.source import Source

T = TypeVar("T")

_FIXED_CLIENT_REDIRECT = "http://127.0.0.1:0/callback"
# Nothing listens here: the browser fails to load it, and the user copies the address.
_PASTED_REDIRECT = "http://127.0.0.1:49721/{issuer_hash}/callback"
_REVOCATION_SECONDS = 5


class Login:
    """Reads its options once. It may outlive `ctx` in a session, where it never asks anyone anything."""

    def __init__(
        self, ctx: Context, source: Source, url: str, schemes: Sequence[JsonObject] = (), base: str = ""
    ) -> None:
        """`url` is what the tokens are for. An API's `schemes` may have addresses relative to `base`."""
        self._source, self._deadline = source, ctx.deadline
        self._options = options = source.settings
        self._store = LoginStore(source, url)
        self._id, self._secret, self._assertion = (
            logins.option_value(source, f"oauth-{option}") for option in ("client-id", "client-secret", "assertion")
        )
        self._flow = options.text("oauth-flow", "auto")
        self._check_options()
        document = self._id if self._id.startswith("https://") and not self._secret and not self._assertion else None
        self._is_fixed = bool(self._id) and not document
        self._signer = None
        if self._secret.lstrip().startswith("-----BEGIN"):
            from skiff.sources.oauth.assertions import signer

            self._signer = signer(self._id, self._secret)
        is_machine = self._secret and "oauth-redirect-uri" not in options
        guess = "client_credentials" if is_machine else "authorization_code"
        self._likely_flow = guess if self._flow == "auto" else self._flow
        self._steps = OAuthSteps()
        if source.has("api"):
            self._steps = ApiSteps(base or url, schemes, prefer_grant=self._likely_flow)
        # An unsaved source has no name to give `auth login`, so it logs in by itself where someone can.
        self._asks = not source.name and ctx.session is None and ctx.caller.interactive and browser_command(ctx.env)
        self._in_browser = partial(log_in_with_browser, ctx)
        self._bare = StepContext(server_url=url, http_client_factory=partial(http_client, ctx))
        redirect = options.text("oauth-redirect-uri") or (_FIXED_CLIENT_REDIRECT if self._is_fixed else None)
        try:
            self._base_settings = ServerSettings(
                redirect_uri=redirect,
                allow_fixed_redirect_uri=bool(redirect),
                scopes=options.text("oauth-scope").split() if "oauth-scope" in options else None,
                assume_pkce_support=source.has("api"),
            )
            app = OAuthApp(
                "skiff",
                store=self._store,
                authorization_handler=self._when_refused,
                client_metadata_url=document,
                server_settings=self._settings,
                steps=self._steps,
                http_client_factory=self._bare.http_client_factory,
            )
            self.auth = app.auth(url, user_id="local", account=logins.account_of(source))
        except ValueError:
            raise UsageError("--oauth-client-id or --oauth-redirect-uri is not a usable address") from None
        except OAuthError as error:
            raise as_skiff_error(error, source) from None

    def _check_options(self) -> None:
        if self._secret and not self._id:
            raise UsageError("--oauth-client-secret needs --oauth-client-id")
        if self._flow == "client_credentials" and not self._secret:
            raise UsageError("client credentials need --oauth-client-id and --oauth-client-secret")
        if "oauth-redirect-uri" in self._options:
            origin(self._options.text("oauth-redirect-uri").replace(":0/", "/", 1))
        if "oauth-idp" in self._options and not self._assertion:
            raise UsageError("--oauth-idp needs an ID token in --oauth-assertion")
        if self._assertion and self._flow != "auto":
            raise UsageError("give --oauth-assertion or --oauth-flow, not both")

    async def _pinned(self) -> logins.Pinned:
        """The authorization server that was first found. No other gets this client's credentials."""
        if not (pinned := self._store.entry().get("pinned")):
            found = await self._steps.discover(self._bare)
            grants = found.authorization_server.model_dump().get("grant_types_supported")
            pinned = {"issuer": found.authorization_server.issuer, "resource": found.resource, "grants": grants}
            self._store.update({"pinned": pinned})
        return pinned

    async def _settings(self, _: AuthContext) -> ServerSettings:
        settings = self._base_settings
        if self._source.has("server") and not self._is_fixed and not self._assertion:
            return settings
        pinned = await self._pinned()
        if not pinned["resource"]:
            settings = replace(settings, authorization_params={"resource": None}, token_params={"resource": None})
        if self._is_fixed:
            secret = None if self._signer else self._secret or None
            client = RegisteredClient(
                issuer=pinned["issuer"], client_id=self._id, client_secret=secret, assertion_provider=self._signer
            )
            settings = replace(settings, client=client)
        is_offered = self._flow != "auto" or "client_credentials" in (pinned["grants"] or ["client_credentials"])
        if self._assertion:
            from skiff.sources.oauth.assertions import bearer_grant

            grant = bearer_grant(self._bare, self._assertion, self._options.text("oauth-idp"))
        elif self._likely_flow == "client_credentials" and is_offered:
            grant = client_credentials
        else:
            return settings
        # Without an `issuer` beside the client, the SDK refuses a server that no longer lists the client's.
        issuer = None if self._is_fixed else pinned["issuer"]
        resource, scopes = pinned["resource"] or None, settings.scopes or []
        return replace(settings, grant=grant, issuer=issuer, resource=resource, scopes=scopes)

    async def _when_refused(self, auth: UserAuth, challenge: Challenge | None) -> None:
        if self._asks:
            return await self._in_browser(auth, challenge)
        if challenge and self._source.name:  # it says which scopes the coming `auth login` must ask for
            self._store.update({"challenge": dict(challenge.params)})
        raise AuthorizationRequiredError

    def _challenge(self) -> Challenge | None:
        params = self._store.entry().get("challenge")
        return Challenge(server_url=self.auth.server_url, params=params) if params else None

    def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        deadline = self._deadline

        async def in_time() -> T:
            task = asyncio.ensure_future(work())
            while not (await asyncio.wait([task], timeout=PULSE_SECONDS))[0]:
                if not deadline.left:
                    raise deadline.missed(f"the authorization server of {self._source.label} did not answer")
            return task.result()

        try:
            return anyio.run(in_time)
        except OAuthError as error:
            logins.hide(self._source.ctx, self._store.entry())
            raise as_skiff_error(error, self._source) from None

    def access_token(self, rejected: str | None) -> str:
        async def work() -> str:
            try:
                return await self.auth.get_access_token(rejected_token=rejected)
            except AuthorizationRequiredError:
                await self._when_refused(self.auth, None)
                return await self.auth.get_access_token()

        return self._run(work)

    def log_in(self, *, use_browser: bool) -> str | None:
        """Get new tokens. Without a browser, and if a person is needed, returns the address to open instead."""

        async def work() -> str | None:
            settings = await self.auth.get_settings()
            if settings.grant:
                await self.auth.refresh()
            elif use_browser:
                await self._in_browser(self.auth, self._challenge())
                self._store.update({"challenge": None})
            else:
                redirect = settings.redirect_uri or _PASTED_REDIRECT
                redirect = redirect.replace(":0/", f":{urlsplit(_PASTED_REDIRECT).port}/", 1)
                return (await self.auth.start_authorization(self._challenge(), redirect_uri=redirect)).url
            return None

        return self._run(work)

    def finish(self, redirected_to: str) -> None:
        async def work() -> None:
            if (await self.auth.finish_authorization(redirected_to)).repeated:
                raise OAuthError("That address has been used already")
            self._store.update({"challenge": None})

        self._run(work)

    def revoke(self) -> bool:
        async def work() -> bool:
            with anyio.move_on_after(_REVOCATION_SECONDS):
                return await self.auth.delete_tokens()
            return False

        return bool(logins.states(self._store.entry())) and self._run(work)
