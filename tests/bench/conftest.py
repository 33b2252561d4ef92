"""Benchmarks of whole processes. Each round is preceded by one run of the floor, and medians are compared."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from support.command import ROOT, Skiff

FROZEN = Path(os.environ.get("SKIFF_BINARY", ROOT / "dist" / "skiff" / "skiff")).absolute()
# A child's peak starts from its parent's size, so memory is read through a parent smaller than any of them.
PEAK = """if True:
    import os, sys
    child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    print(os.wait4(child, 0)[2].ru_maxrss / (1024 ** 2 if sys.platform == "darwin" else 1024))"""
ROWS = []


def pytest_configure(config):
    config.option.benchmark_columns = ["median", "iqr", "rounds"]
    config.option.benchmark_sort = "fullname"


@pytest.fixture(scope="session")
def python():
    """The interpreter that the binary was frozen from."""
    if not FROZEN.exists():
        subprocess.run([sys.executable, ROOT / "packaging" / "build.py"], check=True)
    return (FROZEN.parents[1] / "python.txt").read_text().strip()


@pytest.fixture(scope="module")
def new_home(python, tmp_path_factory):
    """`new_home()` is the frozen binary in an empty home folder."""
    homes = []
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:

        def make():
            homes.append(Skiff(tmp_path_factory.mktemp("home"), runtime, str(FROZEN)).use_sessions())
            return homes[-1]

        yield make
        for home in homes:
            home.stop_sessions()


class Process:
    """Calling it runs the command once, with its output going to a file."""

    def __init__(self, skiff, command, status=0):
        self.skiff, self.command, self.status = skiff, [*map(str, command)], status
        self.output = skiff.home / "output"

    def __call__(self):
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, self.output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        _, status = os.waitpid(os.posix_spawn(self.command[0], self.command, self.skiff.env, file_actions=streams), 0)
        assert os.waitstatus_to_exitcode(status) == self.status, self.output.read_text()[:500]

    def printed(self):
        return self.output.stat().st_size

    def peak(self, python):
        command = [python, "-S", "-I", "-c", PEAK, *self.command]
        quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return float(subprocess.check_output(command, env=self.skiff.env, **quiet))


@pytest.fixture
def measure(benchmark, python, request, monkeypatch):
    """`measure(skiff, *arguments)` times a command; `required` is the most that it may take, in floors."""

    def run(skiff, *arguments, command=None, work=None, before=None, rounds=40, required=None, status=0, versus=None):
        monkeypatch.chdir(skiff.cwd)
        process = work or Process(skiff, [*(command or [skiff.binary]), *arguments], status)
        floor, rival = Process(skiff, [python, "-S", "-I", "-c", "pass"]), versus and Process(skiff, versus)
        times = {floor: [], rival: []}

        def prepare():
            if before:
                before()
            for other in filter(None, (rival, floor)):
                start = time.perf_counter()
                other()
                times[other].append(time.perf_counter() - start)
                if other is rival:
                    row["peer bytes"] = rival.printed()

        row = {"name": request.node.name.removeprefix("test_"), "required": required}
        benchmark.pedantic(process, setup=prepare, rounds=rounds, warmup_rounds=2 if rounds > 5 else 1)
        row["ms"], row["floor"] = 1000 * benchmark.stats["median"], 1000 * statistics.median(times[floor])
        row["ratio"], row["bytes"] = row["ms"] / row["floor"], process.printed()
        if rival:
            row["peer ms"] = 1000 * statistics.median(times[rival])
        prepare()
        row["MB"] = process.peak(python)
        ROWS.append(benchmark.extra_info.update(row) or row)
        assert not required or row["ratio"] <= required, f"{row['ratio']:.2f} x the floor"
        return row

    return run


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    if not ROWS:
        return
    floor = statistics.median(row["floor"] for row in ROWS)
    terminalreporter.section(f"as multiples of the floor (python -S -I -c pass: {floor:.1f} ms)")
    terminalreporter.line(f"{'':58}{'ms':>9}{'x floor':>9}{'required':>9}{'peak MB':>9}{'bytes':>11}")
    for row in ROWS:
        figures = f"{row['ms']:9.1f}{row['ratio']:9.2f}{row['required'] or '':>9}{row['MB']:9.0f}{row['bytes']:11}"
        peer = (
            "peer ms" in row
            and f"  peer: {row['peer ms']:.0f} ms ({row['peer ms'] / row['ms']:.1f} x), {row['peer bytes']} bytes"
        )
        terminalreporter.line(f"{row['name']:58}{figures}{peer or ''}")
