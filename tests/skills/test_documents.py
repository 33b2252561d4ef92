import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base.errors import NotFoundError
from skiff.skills import reading
from skiff.skills.opt_outs import sidecar_opts_out
from skiff.skills.skill_file import SkillFile


def read(front):
    return SkillFile(f"---\n{front}\n---\n# Title\n", "folder")


@pytest.mark.parametrize(
    ("front", "description"),
    [
        ("description: Use when: it rains", "Use when: it rains"),
        ("description: [Beta] Does things", "[Beta] Does things"),
        ("description: {x} and *y and @z", "{x} and *y and @z"),
        ("description: >\n  One\n  two: three\nlicense: MIT", "One two: three"),
        ("description: |-\n  One\n  ---x\n  # two", "One\n---x\n# two"),
        ("description: >-\n\tOne\n\ttwo", "One two"),
        ("description:\n  One\n  two", "One two"),
        ("description: One\n  two: three", "One two: three"),
        ("description: One\ntwo three", "One two three"),
        ('description: "Say \\"hi\\" \\u00e9"', 'Say "hi" é'),
        ('description: "One\n  two" # note', "One two"),
        ("description: 'It''s'", "It's"),
        ("description: 'It's fine'", "It's fine"),
        ('description: "Quoted" start', '"Quoted" start'),
        ('description: "Open C:\\Users"', "Open C:\\Users"),
        ("description: Fix issue #12 in C#", "Fix issue #12 in C#"),
        ("# about\ndescription: Plain # note\n# more", "Plain"),
        ("description: 1.50", "1.50"),
        ("Description : Capital", "Capital"),
        ("  name: x\n  description: Indented", "Indented"),
        ("hint: [a] [b\ndescription: After a fault", "After a fault"),
        ("description: Outer\nmetadata:\n  description: Inner", "Outer"),
        ('{"name": "x", "description": "As JSON"}', "As JSON"),
        ("description:", "Title"),
    ],
)
def test_the_description(front, description):
    assert read(front).description == description


@pytest.mark.parametrize(
    ("given", "name"),
    [("pdf-2", "pdf-2"), ('"pdf"', "pdf"), ("007", "007"), ("My Skill", "folder"), ("../x", "folder"), ("", "folder")],
)
def test_the_name_is_a_slug_or_the_folders(given, name):
    assert read(f"name: {given}").name == name


@pytest.mark.parametrize(
    "front",
    [
        "tags: [red, blue]",
        "tags: red, blue",
        "tags:\n- red\n- blue",
        "metadata:\n  author: me\n  tags: red, blue",
        "metadata:\n  hermes:\n    tags: [red, blue]",
        'metadata: {"author": "me", "tags": ["red", "blue"]}',
    ],
)
def test_tags(front):
    tags = read(front).tags
    assert "red" in tags
    assert "blue" in tags
    assert "me" not in tags


@pytest.mark.parametrize("value", ["true", "True", "yes", "on", "1", '"true"', "true # by hand", "false", "no", ""])
def test_the_opt_out_flag(value):
    assert read(f"disable-model-invocation: {value}").opted_out == (value not in ("false", "no", ""))


def test_the_sidecar_flag():
    assert sidecar_opts_out("interface:\n  about: a: b\npolicy:\n  allow_implicit_invocation: false # ask\n")
    assert sidecar_opts_out("policy: {allow_implicit_invocation: no}")
    assert not sidecar_opts_out("policy:\n  allow_implicit_invocation: true\n")
    assert not sidecar_opts_out("policy:\n  # allow_implicit_invocation: false\n")


CLEAN = "---\nname: tea\ndescription: >\n  Brew\n  tea\n---\nBoil.\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN,
        CLEAN.replace("---", "---  "),
        CLEAN.replace("---\nBoil", "\nBoil"),
    ],
)
def test_a_file_as_people_save_it(home, text):
    path = home.write(".claude/skills/folder/SKILL.md", text)
    [skill] = home.report().skills
    assert skill.name == "tea"
    assert skill.description == "Brew tea"
    assert reading.body(str(path)) == "Boil.\n"


def test_without_front_matter_the_first_line_describes():
    document = SkillFile("\n# Brew tea\n\nBoil.\n\n---\n\nname: no\n", "folder")
    assert document.name == "folder"
    assert document.description == "Brew tea"
    assert document.body.endswith("name: no\n")


PIECES = ["name:", "description:", "tags:", "metadata:", "---", "\n", "\n  ", " ", "\t", *"\"'[]{}|>#&*!:-\\xé"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_front_matter_gives_a_name_and_a_description(front):
    document = read(front)
    assert document.name
    assert document.description


BODY = """# Guide
Intro.
## Set up ##
```sh
# not a heading
```
### Linux
apt

Usage in C#
-----------
Run.
## Usage notes
None.
"""


def test_sections():
    assert reading.section(BODY, "## set-up") == "## Set up ##\n```sh\n# not a heading\n```\n### Linux\napt\n"
    assert reading.section(BODY, "usage in c#") == "Usage in C#\n-----------\nRun.\n"
    assert reading.section(BODY, "notes") == "## Usage notes\nNone.\n"


@pytest.mark.parametrize(("wanted", "hint"), [("not a heading", "Guide; Set up; Linux"), ("usage", "C#; Usage notes")])
def test_an_unknown_or_unclear_section_lists_the_choices(wanted, hint):
    with pytest.raises(NotFoundError) as raised:
        reading.section(BODY, wanted)
    assert hint in raised.value.hint
