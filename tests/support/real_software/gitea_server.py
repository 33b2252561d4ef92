"""Gitea. Seeding is slow, so it is done once under build/, and each start works on a copy."""

import fcntl
import hashlib
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support import real_data
from support.command import ROOT
from support.packages import conda
from support.real_software import gitea_seed
from support.real_software.base import (
    UNPRIVILEGED,
    Software,
    clean_environment,
    free_port,
    hand_over,
    running,
    scratch,
)

GITEA = "gitea=1.25.5"
SETTINGS = """WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/data/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


@contextmanager
def gitea():
    seeded = _seeded()
    with scratch("gitea") as folder:
        shutil.copytree(seeded, folder / "data")
        port = _configure(folder)
        # The repositories' hooks name the folder in which they were seeded.
        _run(folder, "admin", "regenerate", "hooks")
        with _serving(folder, port) as server:
            yield server


def _configure(folder):
    # A copy, since the project may be in a folder that the unprivileged user cannot enter.
    shutil.copy(conda(GITEA) / "gitea", folder)
    port = free_port()
    (folder / "app.ini").write_text(SETTINGS.format(folder=folder, port=port))
    hand_over(folder)
    return port


def _command(folder, *words):
    return [folder / "gitea", "--config", folder / "app.ini", *words]


def _run(folder, *words):
    options = {"cwd": folder, "env": clean_environment(folder), "capture_output": True, "text": True}
    done = subprocess.run(_command(folder, *words), **options, **UNPRIVILEGED)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def _serving(folder, port):
    url, token = f"http://127.0.0.1:{port}", (folder / "data" / "token").read_text()
    spec = f"{url}/swagger.v1.json"
    bake = ["--spec", spec, "--auth-header", "Authorization:token env:GITEA_TOKEN"]
    server = Software("gitea", bake, url, {"GITEA_TOKEN": token}, {"Authorization": f"token {token}"}, spec)
    with running(_command(folder, "web"), folder, lambda: server.answers("/api/v1/version"), **UNPRIVILEGED):
        yield server


def _seeded():
    recipe = b"".join(Path(file).read_bytes() for file in (__file__, gitea_seed.__file__, real_data.__file__))
    kept = ROOT / "build" / "seeded" / f"gitea-{hashlib.sha256(recipe).hexdigest()[:12]}"
    kept.mkdir(parents=True, exist_ok=True)
    with open(kept / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (kept / "data").exists():
            with scratch("gitea") as folder:
                _seed(folder)
                shutil.copytree(folder / "data", kept / "partial", dirs_exist_ok=True)
            (kept / "partial").rename(kept / "data")
    return kept / "data"


def _seed(folder):
    (folder / "data").mkdir()
    port, admin = _configure(folder), real_data.USERS[0]
    _run(folder, "migrate")
    account = ["--username", admin, "--email", f"{admin}@example.com", "--random-password", "--admin"]
    _run(folder, "admin", "user", "create", *account, "--must-change-password=false")
    printed = _run(folder, "admin", "user", "generate-access-token", "--username", admin, "--scopes", "all", "--raw")
    (folder / "data" / "token").write_text(printed.split()[-1])
    with _serving(folder, port) as server:
        gitea_seed.seed(server)
        # Pushes and pull requests are finished in the background.
        _run(folder, "manager", "flush-queues")
