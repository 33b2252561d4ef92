import shutil
import subprocess

import pytest
import targets

from support.command import ROOT


@pytest.mark.parametrize(
    ("linter", "patterns"), [("shellcheck", ["install.sh", "packaging/*.sh"]), ("actionlint", [".github/workflows/*"])]
)
def test_scripts_and_workflows_are_clean(linter, patterns):
    if not shutil.which(linter):
        pytest.skip(f"needs {linter}")
    subprocess.run([linter, *(path for pattern in patterns for path in ROOT.glob(pattern))], check=True, cwd=ROOT)


def test_the_release_workflow_builds_every_target():
    workflow = (ROOT / ".github" / "workflows" / "release.yml").read_text()
    assert [target for target in targets.PLATFORMS if f"target: {target}," not in workflow] == []
