"""Other people's packages, installed on first use under build/ for the interop tests and the benchmarks."""

import fcntl
import re
import shutil
import subprocess
import sys

from support.command import ROOT

GITHUB_SPEC = "@octokit/openapi@24.0.0"
SERVER_EVERYTHING = "@modelcontextprotocol/server-everything@2026.8.31"
SERVER_FILESYSTEM = "@modelcontextprotocol/server-filesystem@2026.8.31"


def _installed(pin, *steps):
    folder = ROOT / "build" / "packages" / re.sub(r"[^\w.]+", "-", pin).strip("-")
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            for step in steps:
                subprocess.run(step, cwd=folder, check=True, stdout=sys.stderr)
            (folder / ".installed").touch()
    return folder


def npm(pin, *more):
    """The folder of the package `name@version`. Its commands are in `node_modules/.bin` above it."""
    folder = _installed(pin, ["npm", "install", "--prefix", ".", "--no-audit", "--no-fund", pin, *more])
    return folder / "node_modules" / pin.rpartition("@")[0]


def pip(pin, *more):
    """The `bin` folder of a virtual environment that has the package `name==version`."""
    install = ["bin/python", "-m", "pip", "install", "--quiet", pin, *more]
    return _installed(pin, [sys.executable, "-m", "venv", "."], install) / "bin"


def conda(pin):
    """The `bin` folder of an environment that has conda-forge's package `name=version`."""
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", "./env", "--override-channels"]
    return _installed(pin, [*create, "-c", "conda-forge", pin]) / "env" / "bin"


def node(major):
    """Node.js of at least this version: the machine's own if it is, else conda-forge's."""
    if int(subprocess.check_output(["node", "--version"])[1:].split(b".")[0]) >= major:
        return shutil.which("node")
    return conda(f"nodejs={major}") / "node"


def github_spec():
    return npm(GITHUB_SPEC) / "generated" / "api.github.com.json"
