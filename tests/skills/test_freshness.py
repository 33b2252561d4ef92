import os
import shutil
import time

import pytest

from skiff.commands.sync import sync
from skiff.skills import library


def test_changes_show_in_the_next_query(home):
    assert home.find("polish") == []
    path = home.add_skill("metal", "Polish brass")
    assert home.find("brass") == ["metal"]
    before = path.stat()
    home.add_skill("metal", "Polish steel")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert home.find("brass") == []
    assert home.find("steel") == ["metal"]
    shutil.rmtree(path.parent)
    assert home.find("polish") == []


def test_a_skill_written_into_a_folder_that_was_already_there(home):
    home.write(".claude/skills/group/metal/notes.txt", "")
    assert home.find("polish") == []
    home.add_skill("metal", "Polish brass", root=".claude/skills/group")
    assert home.find("polish") == ["metal"]


def test_only_changed_files_are_read(home):
    def files_read(**options):
        time.sleep(0.02)  # a file that is newer than the clock's tick is read once more
        return home.command(sync, options)["read"]

    for n in range(5):
        home.add_skill(f"skill-{n}", "Anything")
    assert [files_read(), files_read()] == [5, 0]
    home.add_skill("skill-1", "Something else")
    home.add_skill("local", "Anything", root="work/.agents/skills")
    assert [files_read(), files_read(force=True)] == [2, 6]


@pytest.fixture
def large(home, monkeypatch):
    monkeypatch.setattr(library, "_MOST_CHECKED", 1)
    home.add_skill("metal", "Polish brass")
    home.add_skill("wood", "Sand oak")
    time.sleep(0.02)
    home.find("warm")
    return home


def test_in_a_large_library_an_edit_shows_within_a_minute(large, monkeypatch):
    large.add_skill("metal", "Polish steel")
    assert large.find("steel") == []
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert large.find("steel") == ["metal"]


def test_in_a_large_library_additions_show_at_once_and_no_hit_is_stale(large):
    large.add_skill("metal", "Polish steel")
    assert large.find("brass") == []
    large.add_skill("glass", "Wipe panes")
    assert large.find("panes") == ["glass"]
