"""`bake install`."""

from __future__ import annotations

import os
import shlex
import shutil

from skiff.base import files
from skiff.base.context import Context
from skiff.base.errors import UsageError
from skiff.commands.input import Input
from skiff.health.installation import is_wrapper, on_path, wrapper
from skiff.output.reply import Reply, report
from skiff.sources.source import saved_source
from skiff.sources.validation import check_name


def install(ctx: Context, given: Input) -> Reply:
    name = check_name(saved_source(ctx, given.text("name")).name)
    folder = ctx.path(given.text("dir", "~/.local/bin"))
    path = os.path.join(folder, name)
    if name == "skiff" or os.path.isdir(path):
        raise UsageError(f"{path} cannot be replaced", "save the source under another name")
    if os.path.lexists(path) and not is_wrapper(path) and "force" not in given:
        raise UsageError(f"{path} exists and is not skiff's", "choose another --dir, or replace it with --force")
    # `git` and `docker` are likely names for a source, and its server may need the real program.
    other = shutil.which(name, path=ctx.env.get("PATH", ""))
    if other and not is_wrapper(other) and not os.path.lexists(path):
        if on_path(ctx, folder) and "force" not in given:
            hint = "save the source under another name, or use --force"
            raise UsageError(f"{name} is a command already: {other}", hint)
        ctx.note(f"{name} is also the name of {other}")
    os.makedirs(folder, exist_ok=True)
    if os.path.islink(path):  # the link goes; what it leads to is someone else's
        files.remove(path)
    files.write_atomically(path, [os.fsencode(wrapper(ctx, name))], mode=0o755)
    if not on_path(ctx, folder):
        ctx.note(f'{folder} is not on PATH; add to your shell\'s profile: export PATH={shlex.quote(folder)}:"$PATH"')
    installed = {"name": name, "path": path, "onPath": on_path(ctx, folder)}
    return report(installed, f"installed {path}, which runs skiff @{name}")
