"""Find, read and call on the bundled examples, in a throwaway config folder."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SKIFF = os.environ.get("SKIFF_BINARY") or Path(sys.executable).with_name("skiff")


def demonstrate(folder, api_url):
    env = os.environ | {
        "SKIFF_CONFIG_DIR": f"{folder}/config",
        "SKIFF_CACHE_DIR": f"{folder}/cache",
        "SKIFF_SKILLS_PATH": str(HERE / "skills"),
        "SKIFF_SESSION": "on",
        "SKIFF_AGENT": "0",
        "no_proxy": "127.0.0.1",
    }

    def skiff(*words, shown=True):
        if shown:
            print(f"\n$ skiff {shlex.join(words)}", flush=True)
        subprocess.run([SKIFF, *words], env=env, check=shown, capture_output=not shown)

    try:
        skiff("query", "complete a pdf form")
        skiff("load", "pdf-forms")
        skiff("bake", "create", "harbour", "--spec", f"{api_url}/openapi.json")
        skiff("query", "list the boats", "--top", "1")
        skiff("read", "@harbour", "listBoats", "--kind", "sloop", "--select", "[].name")
        skiff("bake", "create", "logbook", "--mcp-stdio", shlex.join([sys.executable, str(HERE / "logbook_server.py")]))
        skiff("query", "write a note", "--kind", "tool", "--top", "1")
        skiff("call", "@logbook", "add_note", "--text", "Wind from the west")
        skiff("call", "@logbook", "read_notes")
    finally:
        for name in ("harbour", "logbook"):
            skiff("--session-stop", name, shown=False)


with (
    tempfile.TemporaryDirectory() as scratch,
    subprocess.Popen(
        [sys.executable, HERE / "api" / "server.py"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as api,
):
    try:
        demonstrate(scratch, api.stdout.readline().strip())
    finally:
        api.terminate()
