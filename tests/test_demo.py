import subprocess
import sys

from support.command import ROOT


def test_the_demo_finds_reads_and_calls_and_leaves_the_home_folder_alone(skiff):
    command = [sys.executable, ROOT / "examples" / "demo.py"]
    shown = subprocess.check_output(command, env=skiff.env | {"SKIFF_BINARY": skiff.binary}, text=True)
    assert all(
        part in shown for part in ("# PDF forms", "@harbour listBoats", '"Curlew"', "read_notes\nWind from the west")
    )
    assert list(skiff.home.rglob("*")) == [skiff.cwd]
