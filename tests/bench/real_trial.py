"""Record what the tasks of real_tasks.py cost a model, in a world that real_world.py has started in DIR.

real_trial.py prepare DIR skiff|peers   save the sources for one side, and write DIR/run and each task's DIR/TASK.txt
real_trial.py run DIR TASK              run and record the shell command on stdin; DIR/run TASK is short for this
real_trial.py report DIR DIR            the table for docs/tokens.md, skiff's world first
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from real_tasks import TASKS
from real_world import read

from support import packages
from support.command import ROOT

MOST_SHOWN = 30_000  # as an agent's host cuts a command's output
PEERS = """You have curl, jq and mcp2cli, to use as you like. mcp2cli turns an API or an MCP server into a command:
  mcp2cli SOURCE --search WORD | --list [--compact]
  mcp2cli SOURCE TOOL --help
  mcp2cli SOURCE [--json] [--head N] [--fields GRAPHQL] TOOL --name VALUE
"""


def environment(folder):
    variables = {name: value for software in read(folder).values() for name, value in software.env.items()}
    path = f"{folder}/bin:{os.environ['PATH']}"
    return {"HOME": f"{folder}/home", "XDG_RUNTIME_DIR": f"{folder}/home", "PATH": path, "LANG": "C.UTF-8", **variables}


def shell(folder, line):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(["bash", "-c", line], env=environment(folder), cwd=folder / "work", **streams)


def for_peers(folder, software):
    """What a user would have told the agent of one source."""
    if software.command:
        line = f"mcp2cli --mcp-stdio {shlex.quote(software.command)} --session-start {software.name} >/dev/null 2>&1"
        assert shell(folder, line).returncode == 0
        return f"SOURCE is `--session {software.name}`."
    headers = software.headers
    for variable, secret in software.env.items():
        headers = {name: value.replace(secret, f"${variable}") for name, value in headers.items()}
    sent = "".join(f' --auth-header "{name}:{value}"' for name, value in headers.items())
    source = f"--spec {software.spec}" if software.spec else f"--graphql {software.url}/graphql"
    if "--base-url" in software.bake:
        source += f" --base-url {software.bake[software.bake.index('--base-url') + 1]}"
    elif software.name == "gitea":  # mcp2cli does not read a Swagger document's basePath
        source += f" --base-url {software.url}/api/v1"
    return f"The server is {software.name} at {software.url}. SOURCE is `{source}{sent}`."


def prepare(folder, side):
    world = read(folder)
    for name in ("bin", "home"):
        (folder / name).mkdir(mode=0o700)
    if side == "skiff":
        (folder / "bin" / "skiff").symlink_to(os.environ.get("SKIFF_BINARY", ROOT / "dist" / "skiff" / "skiff"))
        assert shell(folder, f"sh -e {folder}/bake.sh").returncode == 0
        told = dict.fromkeys(world, shell(folder, "skiff prompt").stdout.decode())
    else:
        (folder / "bin" / "mcp2cli").symlink_to(packages.pip("mcp2cli==3.8.0") / "mcp2cli")
        told = {name: f"{PEERS}{for_peers(folder, software)}\n" for name, software in world.items()}
    for task in TASKS:
        request = task.request.format(git=world["git"].folder, page=world["playwright"].url)
        (folder / f"{task.id}.txt").write_text(f"{told[task.source]}\nThe user asks, about {task.source}: {request}\n")
    (folder / "run").write_text(f'#!/bin/sh\nexec {sys.executable} {Path(__file__).resolve()} run {folder} "$@"\n')
    (folder / "run").chmod(0o755)


def run(folder, task, line):
    done = shell(folder, line)
    shown = done.stdout[:MOST_SHOWN]
    with open(folder / f"{task}.jsonl", "a") as log:
        record = {"line": line, "status": done.returncode, "bytes": len(shown), "shown": shown.decode(errors="replace")}
        print(json.dumps(record), file=log)
    sys.stdout.buffer.write(shown)
    sys.exit(done.returncode)


def cost(folder, task):
    """Commands, failed commands, bytes read and bytes typed."""
    records = [json.loads(line) for line in (folder / f"{task.id}.jsonl").read_text().splitlines()]
    records = [each for each in records if each["line"] != f"cat {folder}/{task.id}.txt"]  # that is the request
    columns = [(1, each["status"] != 0, each["bytes"], len(each["line"].encode())) for each in records]
    return [sum(column) for column in zip(*columns, strict=True)]


def report(ours, theirs):
    rows = {task.id: cost(ours, task) + cost(theirs, task) for task in TASKS}
    totals = [sum(column) for column in zip(*rows.values(), strict=True)]
    for name, row in (rows | {"Total": totals}).items():
        print(f"| {name} | {' | '.join(f'{figure:,}' for figure in row)} |")
    for at, what in ((0, "commands"), (2, "bytes read"), (3, "bytes typed")):
        median = statistics.median(row[at] / row[at + 4] for row in rows.values())
        print(f"{what}: {totals[at] / totals[at + 4]:.2f} in total, {median:.2f} at the median")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["prepare", folder, "skiff" | "peers" as side]:
            prepare(Path(folder).resolve(), side)
        case ["run", folder, task]:
            run(Path(folder), task, sys.stdin.read().strip())
        case ["report", ours, theirs]:
            report(Path(ours), Path(theirs))
        case _:
            sys.exit(__doc__)
