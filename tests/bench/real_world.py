"""Real software, freshly seeded, for trying the tasks of real_tasks.py. Several worlds can run at once.

real_world.py DIR          start a world and wait; SIGUSR1 prints the checks, SIGTERM ends it
real_world.py tasks DIR    print the requests
real_world.py answers      print the expected answers
real_world.py check DIR    print which of the tasks that change something are done

DIR/world.json appears when the world is ready. DIR/env.sh has the same as variables, DIR/bake.sh saves every source
in skiff, and DIR/work is the folder in which to do the tasks.
"""

import json
import shlex
import signal
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from real_tasks import INPUTS, TASKS

from support import real_software as real

STARTS = [
    real.gitea,
    real.meilisearch,
    real.jupyter,
    real.postgraphile,
    real.playwright_mcp,
    real.git_mcp,
    real.duckdb_mcp,
]


def serve(folder):
    (folder / "work").mkdir(parents=True)  # fails on an earlier world, whose files would pass for finished tasks
    for name, content in INPUTS.items():
        (folder / "work" / name).write_bytes(content)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: sys.exit())
    with ExitStack() as stack:
        describe(folder, [stack.enter_context(start()) for start in STARTS])
        signal.signal(signal.SIGUSR1, lambda *_: check(folder))
        print(f"ready: {folder}", flush=True)
        while True:
            signal.pause()


def describe(folder, world):
    variables = {}
    for software in world:
        facts = {fact: getattr(software, fact) for fact in ("url", "spec", "command", "folder")}
        variables |= {f"{software.name}_{fact}".upper(): value for fact, value in facts.items() if value} | software.env
    (folder / "env.sh").write_text("".join(f"export {name}={shlex.quote(text)}\n" for name, text in variables.items()))
    (folder / "bake.sh").write_text("".join(f"skiff bake create {it.name} {shlex.join(it.bake)}\n" for it in world))
    (folder / "world.tmp").write_text(json.dumps({software.name: asdict(software) for software in world}, indent=2))
    (folder / "world.tmp").rename(folder / "world.json")


def read(folder):
    return {name: real.Software(**facts) for name, facts in json.loads((folder / "world.json").read_text()).items()}


def tasks(folder):
    world = read(folder)
    for task in TASKS:
        request = task.request.format(git=world["git"].folder, page=world["playwright"].url)
        print(f"{task.id} ({task.source}): {request}")


def answers():
    for task in TASKS:
        print(f"{task.id}: {'see check' if task.answer is None else json.dumps(task.answer)}")


def check(folder):
    world = read(folder)
    for task in filter(lambda task: task.check, TASKS):
        try:
            verdict = "done" if task.check(world[task.source], folder / "work") else "NOT done"
        except Exception as error:  # a task done wrongly must not end the world
            verdict = f"NOT done ({error!r})"
        print(f"{task.id}: {verdict}", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["answers"]:
            answers()
        case ["tasks", folder]:
            tasks(Path(folder))
        case ["check", folder]:
            check(Path(folder))
        case [folder] if folder not in ("tasks", "check") and not folder.startswith("-"):
            serve(Path(folder).resolve())
        case _:
            sys.exit(__doc__)
