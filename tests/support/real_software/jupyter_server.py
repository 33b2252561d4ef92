"""Jupyter Server, with a few notebooks and a CSV file."""

import json
import secrets
from contextlib import contextmanager

from support import real_data as data
from support.packages import pip
from support.real_software.base import Software, free_port, running, scratch

JUPYTER = ("jupyter-server==2.21.3", "ipykernel==7.4.0")


@contextmanager
def jupyter():
    binary = pip(*JUPYTER) / "jupyter-server"
    port, token = free_port(), secrets.token_hex(16)
    url = f"http://127.0.0.1:{port}"
    spec, header = f"{url}/api/spec.yaml", "Authorization:token env:JUPYTER_TOKEN"
    bake = ["--spec", spec, "--base-url", url, "--spec-header", header, "--auth-header", header]
    env = {"JUPYTER_TOKEN": token}
    with scratch("jupyter") as folder:
        root = folder / "files"
        files = {path: _notebook(code) for path, code in data.NOTEBOOKS.items()} | {"data/readings.csv": data.READINGS}
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        server = Software("jupyter", bake, url, env, {"Authorization": f"token {token}"}, spec, folder=str(root))
        options = ["--ip=127.0.0.1", f"--port={port}", "--port-retries=0", "--no-browser", "--allow-root"]
        with running([binary, *options, root], folder, lambda: server.answers("/api/status"), env):
            yield server


def _notebook(imports):
    table = {"output_type": "stream", "name": "stdout", "text": data.READINGS[:1500]}
    cells = [
        {"cell_type": "markdown", "source": "# Sensor readings\n\nA first look at this season's data."},
        {"cell_type": "code", "source": imports, "execution_count": 1, "outputs": []},
        {
            "cell_type": "code",
            "source": "print(open('../data/readings.csv').read(1500))",
            "execution_count": 2,
            "outputs": [table],
        },
    ]
    cells = [cell | {"id": f"cell-{place}", "metadata": {}} for place, cell in enumerate(cells)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
