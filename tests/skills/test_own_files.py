"""`load SKILL/PATH` reads that skill's text files, and no other file."""

import os

import pytest

from skiff.base.errors import SkiffError
from skiff.base.limits import SKILL_BYTES
from skiff.commands.load import load

OPTED_OUT = "disable-model-invocation: true\n"


@pytest.fixture
def folder(home):
    folder = home.add_skill("tea", "Brew tea").parent
    home.write(folder / "notes/green.md", "# Water\nHot.\n# Leaves\nFew.\n")
    return folder


def loaded(home, name, **traits):
    return home.command(load, {"name": name}, **traits)


def test_a_file_a_section_and_a_folder(home, folder):
    (folder / "alias.md").symlink_to("notes/green.md")
    for name in ("tea/notes/green.md", "tea/./notes/green.md", "tea/alias.md"):
        assert loaded(home, name, remote=True)["body"] == "# Water\nHot.\n# Leaves\nFew.\n"
    assert home.command(load, {"name": "tea/notes/green.md", "section": "leaves"})["body"] == "# Leaves\nFew.\n"
    assert loaded(home, "tea/notes/")["files"] == ["green.md"]
    with pytest.raises(SkiffError, match="has no file") as caught:
        loaded(home, "tea/green.md")
    assert caught.value.hint == "did you mean tea/notes/green.md?"


def test_the_skills_folder_may_be_a_link(home, folder):
    folder.symlink_to(folder.rename(home.path / ".dotfiles"))
    assert "Hot." in loaded(home, "tea/notes/green.md")["body"]


@pytest.mark.parametrize(
    "path",
    [
        *("../tea-2/a.md", "notes/../../tea-2/a.md", "/{home}/private.md", ".env", "notes/.git/config", "a\0b"),
        *("out.md", "away/private.md", "away", "sibling.md", "env.md", "loop", "inner/SKILL.md", "inner/a.md"),
        *("logo.png", "large.md", "pipe"),
    ],
)
def test_what_is_refused(home, folder, path):
    for name in (".env", "notes/.git/config", "../tea-2/a.md", "inner/a.md", home.path / "private.md"):
        home.write(folder / name, "private")
    home.add_skill("inner", "Private", root=folder, front=OPTED_OUT)
    links = {"out.md": home.path / "private.md", "away": home.path, "sibling.md": "../tea-2/a.md", "env.md": ".env"}
    for name, target in (links | {"loop": "loop"}).items():
        (folder / name).symlink_to(target)
    home.write(folder / "logo.png", b"\x89PNG\0\0")
    home.write(folder / "large.md", "a" * (SKILL_BYTES + 1))
    os.mkfifo(folder / "pipe")
    with pytest.raises(SkiffError) as caught:
        loaded(home, f"tea/{path.format(home=home.path)}")
    assert "has no file" not in caught.value.message


def test_an_opted_out_skills_files_are_only_for_a_person(home):
    home.write(home.add_skill("deploy", "Ship it", front=OPTED_OUT).parent / "steps.md", "Push.")
    assert loaded(home, "deploy/steps.md")["body"] == "Push."
    with pytest.raises(SkiffError, match="no skill is named"):
        loaded(home, "deploy/steps.md", remote=True)
