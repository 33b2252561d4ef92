"""What the real software is seeded with. Tests work out their expected answers from this, not from a server."""

import random
from datetime import date, timedelta

USERS = ["apple", "banana", "cherry", "damson", "elderberry", "fig"]  # the first holds the token
OWNER, REPO, SCRATCH_REPO = "orchard", "press", "cellar"
LABELS = ["bug", "stale", "enhancement", "docs", "question", "performance"]
MILESTONES = ["v1.1", "v1.2", "v2.0"]
PARTS = ["importer", "scheduler", "exporter", "login page", "search box", "cache", "installer", "report view"]
TROUBLES = ["is slow on large files", "needs a dry run", "drops the last row", "ignores the locale", "logs too much"]


def _issues():
    pick = random.Random(1)
    order = pick.sample(range(1, 304), 303)
    stale, open_bugs = set(order[:25]), set(order[25:45])
    for number in range(1, 304):
        part, trouble = pick.choice(PARTS), pick.choice(TROUBLES)
        closed = number not in stale | open_bugs and pick.random() < 0.4
        labels = [
            name for name, share in zip(LABELS[2:], (0.4, 0.25, 0.15, 0.08), strict=True) if pick.random() < share
        ]
        labels += ["stale"] * (number in stale) + ["bug"] * (number in open_bugs or (closed and pick.random() < 0.3))
        comments = [
            {"author": pick.choice(USERS), "body": f"Seen again in build {pick.randrange(1000, 9999)} of the {part}."}
            for _ in range(pick.randint(1, 4) if number in open_bugs else 0)
        ]
        yield {
            "number": number,
            "title": f"The {part} {trouble} (case {number})",
            "body": f"Since the last upgrade the {part} {trouble}.\n\nTo reproduce:\n1. Start from an empty folder.\n"
            f"2. Load {pick.randrange(10, 900)} rows.\n3. Open the {part}.\n\nThe manual describes something else.",
            "author": pick.choices(USERS, (9, 7, 5, 4, 2, 1))[0],
            "state": "closed" if closed else "open",
            "labels": labels,
            "milestone": pick.choice([*MILESTONES, None]),
            "assignee": pick.choice([*USERS[:3], None, None]),
            "comments": comments,
        }


ISSUES = list(_issues())
FILES = {
    "README.md": "# press\n\nTurns harvest records into reports.\n",
    "config/settings.toml": '[server]\nport = 8040\nworkers = 6\n\n[upstream]\ntimeout_seconds = 45\nmode = "strict"\n',
    "docs/guide.md": "# Guide\n\nRun `press report`.\n",
    "src/press.py": "def report(rows):\n    return len(rows)\n",
}
# Pull requests share their numbers with issues.
PULLS = [
    {"number": len(ISSUES) + place, "title": title, "author": USERS[place % len(USERS)], "files": files}
    for place, (title, files) in enumerate(
        [
            ("Add a CSV exporter", ["src/csv_export.py", "docs/export.md"]),
            ("Cache parsed records", ["src/cache.py"]),
            ("Retry failed uploads", ["src/retry.py", "tests/test_retry.py"]),
            ("Answer common questions", ["docs/faq.md"]),
            ("Check the docs' links in CI", ["scripts/links.sh"]),
            ("Support time zones", ["src/zones.py", "tests/test_zones.py", "docs/zones.md"]),
        ],
        1,
    )
]
RELEASES = {"v1.0.0": ["press-1.0.0.tar.gz"], "v1.1.0": ["press-1.1.0.tar.gz", "checksums.txt"]}  # oldest first
SCRATCH_MILESTONES = ["v0.9", "v1.0"]
SCRATCH_ISSUES = [
    {
        "number": number,
        "title": f"Inspect barrel {number}",
        "body": "Check the seal and the level.",
        "author": USERS[number % 3],
        "state": "closed" if number % 5 == 0 else "open",
        "labels": [],
        "milestone": ["v0.9", "v1.0", "v0.9", None][number % 4],
        "assignee": None,
        "comments": [],
    }
    for number in range(1, 31)
]
SCRATCH_BRANCH, SCRATCH_RELEASE = "fix-humidity", "v0.8.0"


def _books():
    pick = random.Random(2)
    for number, rating in enumerate(pick.sample(range(1000, 5000), 600), 1):
        mood, place = pick.choice(["Silent", "Last", "Hidden", "Long"]), pick.choice(["Harbour", "Orchard", "Road"])
        yield {
            "id": number,
            "title": f"The {mood} {place} {number}",
            "genre": pick.choice(["mystery", "history", "poetry", "travel", "science"]),
            "year": pick.randint(1960, 2024),
            "rating": rating / 1000,
            "summary": f"A {mood.lower()} account of one {place.lower()}, told over {pick.randint(2, 40)} winters.",
        }


BOOKS = list(_books())
PRODUCTS = [
    {"id": n, "name": f"Crate {n}", "colour": ["red", "green", "blue", "white"][n * n % 7 % 4], "price": 5 + n * 7 % 40}
    for n in range(1, 241)
]

NOTEBOOKS = {
    "analysis/frost.ipynb": "import pandas as pd",
    "analysis/rainfall.ipynb": "import csv",
    "analysis/soil.ipynb": "import numpy as np",
    "analysis/yield.ipynb": "from pandas import read_csv",
    "analysis/pruning.ipynb": "import statistics",
}
READINGS = "sensor,hour,celsius\n" + "".join(f"s{n % 12},{n // 12},{n * 37 % 300 / 10}\n" for n in range(4000))

CUSTOMERS = [{"id": n, "name": f"user{n}", "country": ["NO", "PT", "JP", "CA"][n % 4]} for n in range(1, 41)]


def _orders():
    pick = random.Random(3)
    for number, day in enumerate(pick.sample(range(1400), 1200), 1):
        yield {
            "id": number,
            "customer_id": pick.choice(CUSTOMERS)["id"],
            "status": pick.choices(["shipped", "pending", "cancelled"], (6, 3, 1))[0],
            "total_cents": pick.randrange(500, 40000),
            "placed_on": str(date(2022, 1, 1) + timedelta(day)),
        }


ORDERS = list(_orders())

# (author, subject, file), oldest first
COMMITS = [(USERS[n % 5], f"Tune the {PARTS[n % 8]}, step {n}", f"src/part{n % 8}.py") for n in range(1, 25)]
COMMITS.insert(9, ("fig", "Raise the retry limit to 7", "retry.cfg"))
UNCOMMITTED = ["NOTES.md", "scratch.txt"]


def _trips():
    pick = random.Random(6)
    for number in range(1, 5001):
        yield {
            "id": number,
            "station": pick.choice(["Mill", "Quay", "Market", "Bridge", "Park", "Depot"]),
            "started_on": str(date(2025, 1, 1) + timedelta(pick.randrange(180))),
            "minutes": pick.randint(3, 90),
        }


TRIPS = list(_trips())
PARCELS = {"PX-2041": "Held at the Quay depot until Friday", "PX-2042": "Delivered on Monday"}
