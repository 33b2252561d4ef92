"""Sending the user to a login page."""

from __future__ import annotations

import shlex
import shutil
import sys
from typing import TYPE_CHECKING

import anyio
from mcp.client.oauth import OAuthError, authorize_in_browser

from skiff.base import process
from skiff.base.context import Context

if TYPE_CHECKING:
    from mcp.client.oauth import Challenge, UserAuth


def browser_command(env: dict[str, str]) -> list[str] | None:
    """The first installed one of BROWSER's commands, else the desktop's opener. `%s` stands for the address."""
    if env.get("BROWSER"):
        commands = env["BROWSER"].split(":")
    elif sys.platform == "darwin":
        commands = [] if env.get("SSH_CONNECTION") else ["open"]
    else:
        commands = ["wslview", *(["xdg-open"] if env.get("DISPLAY") or env.get("WAYLAND_DISPLAY") else [])]
    for command in commands:
        try:
            words = [command] if shutil.which(command, path=env.get("PATH")) else shlex.split(command)
        except ValueError:
            continue
        if words and shutil.which(words[0], path=env.get("PATH")):
            return words if "%s" in command else [*words, "%s"]
    return None


async def log_in_with_browser(ctx: Context, auth: UserAuth, challenge: Challenge | None) -> None:
    if not (command := browser_command(ctx.env)):
        raise OAuthError("There is no browser to open", reason="no_browser")

    async def open_and_watch(url: str) -> None:
        """Runs until the SDK has the answer. `url` is on loopback and leads on to the login page."""
        ctx.note(f"waiting for you to log in; if no browser opens, go to {url}")
        try:
            browser = process.spawn([word.replace("%s", url) for word in command], ctx.env, cwd=ctx.cwd)
        except OSError as error:
            raise OAuthError(f"The browser did not start: {error.strerror}", reason="no_browser") from None
        while not browser.poll():
            await anyio.sleep(0.1)
        raise OAuthError(f"The browser {command[0]} exited with status {browser.returncode}", reason="no_browser")

    with ctx.deadline:
        await authorize_in_browser(auth, challenge, open_url=open_and_watch)
