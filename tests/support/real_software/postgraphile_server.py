"""PostGraphile on PostgreSQL: the Relay connections `allCustomers` and `allOrders`."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support import real_data as data
from support.packages import npm
from support.real_software.base import (
    UNPRIVILEGED,
    Software,
    clean_environment,
    free_port,
    hand_over,
    program,
    running,
    scratch,
)

POSTGRAPHILE = "postgraphile@4.14.1"
TABLES = """
create table customers (id int primary key, name text not null unique, country text not null);
create table orders (
  id int primary key, customer_id int not null references customers,
  status text not null, total_cents int not null, placed_on date not null
);
insert into customers select * from json_populate_recordset(null::customers, $${customers}$$);
insert into orders select * from json_populate_recordset(null::orders, $${orders}$$);
"""


@contextmanager
def postgraphile():
    script = npm(POSTGRAPHILE) / "cli.js"
    with scratch("postgraphile") as folder, _postgres(folder) as connection:
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        server = Software("postgraphile", ["--graphql", f"{url}/graphql"], url)
        options = ["--host", "127.0.0.1", "--port", port, "--dynamic-json", "--disable-query-log"]
        with running(["node", script, *options], folder, lambda: server.answers("/graphiql"), connection):
            yield server


@contextmanager
def _postgres(folder):
    """The variables that reach a seeded database, which listens only on a socket in `folder`."""
    # The system's own, because the unprivileged user may be unable to enter the project's folder.
    places = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    tools = Path(program("initdb", "postgresql", os.pathsep.join(places))).resolve().parent
    connection = {"PGHOST": str(folder), "PGUSER": "shop", "PGDATABASE": "postgres"}
    options = {"cwd": folder, "env": clean_environment(folder) | connection, "stdout": subprocess.DEVNULL}

    def is_ready():
        return subprocess.call([tools / "pg_isready"], **options) == 0

    hand_over(folder)
    create = [tools / "initdb", "--no-sync", "--auth=trust", "--username=shop", "db"]
    subprocess.run(create, check=True, **options, **UNPRIVILEGED)
    with running([tools / "postgres", "-D", "db", "-F", "-h", "", "-k", folder], folder, is_ready, **UNPRIVILEGED):
        seed = TABLES.format(customers=json.dumps(data.CUSTOMERS), orders=json.dumps(data.ORDERS))
        subprocess.run([tools / "psql", "-v", "ON_ERROR_STOP=1"], input=seed, text=True, check=True, **options)
        yield connection
