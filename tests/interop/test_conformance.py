"""The client scenarios of the official MCP conformance suite, through the real command."""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest
import yaml

from support.packages import node, npm

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
NODE = 22  # the suite crashes on Node 20
REVISION = "2026-07-28"
ADAPTER = Path(__file__).with_name("conformance_adapter.py")
EXPECTED_FAILURES = {"auth/dpop", "auth/dpop-nonce"}  # the SDK has no DPoP

pytestmark = pytest.mark.cli


@cache
def isolation():
    """The suite's servers listen on every interface, so they get a network of their own where one can be made."""
    prefix = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    is_possible = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if is_possible else []


def conformance(*arguments):
    command = [*isolation(), node(NODE), npm(SUITE) / "dist" / "index.js", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)


def failures(scenarios, *options):
    """Two at a time: the suite's own runner starts them all at once, and on a small machine they then time out."""

    def fails(scenario):
        done = conformance("client", "--command", f"{sys.executable} {ADAPTER}", "--scenario", scenario, *options)
        # The suite also exits 0 when it has skipped every check.
        if done.returncode == 0 and re.search(r"Passed: [1-9]\d*/\d+, 0 failed, 0 warnings", done.stdout):
            return False
        lines = [line for line in done.stdout.splitlines() if "INFO" not in line and line.strip()]
        print(f"--- {scenario}", *lines[-40:], sep="\n")
        return True

    with ThreadPoolExecutor(2) as pool:
        return {scenario for scenario, failed in zip(scenarios, pool.map(fails, scenarios), strict=True) if failed}


def test_every_scenario_that_the_revision_requires_passes():
    required = yaml.safe_load((npm(SUITE) / "requirements" / f"{REVISION}.yaml").read_text())["client"]
    assert len(required) == 32
    assert failures(required, "--spec-version", REVISION) == set()


def test_of_all_scenarios_only_the_expected_ones_fail():
    scenarios = re.findall(r"^ +- (\S+)", conformance("list", "--client").stdout, re.MULTILINE)
    assert len(scenarios) == 48
    assert failures(scenarios) == EXPECTED_FAILURES
