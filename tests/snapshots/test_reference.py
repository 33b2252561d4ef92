import runpy

from support.command import ROOT


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(ROOT / "packaging" / "reference.py"))
    is_current = generator["PATH"].read_text(encoding="utf-8") == generator["reference"]()
    assert is_current, "docs/reference.md is stale; run: .venv/bin/python packaging/reference.py"
