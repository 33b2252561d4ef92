"""Links, opt-outs and odd files, through the real command."""

import os

import pytest

SECRET = "MARKER=sesame"
FRONT = "name: deploy\ndescription: Ship it\n"
OFF = "disable-model-invocation: true\n"


def link(skiff, name, target):
    path = skiff.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(os.path.relpath(skiff.home / target, path.parent))


def names(skiff):
    return [item["name"] for item in skiff("list", "--json").json]


def assert_not_shown(skiff, name="x"):
    for result in (skiff("load", name, status=2), skiff("query", "marker"), skiff("list"), skiff("sync")):
        assert "sesame" not in result.out + result.err
    assert "a link" in skiff("sync").out


@pytest.mark.parametrize("target", [".env", ".git/config", "CLAUDE.local.md", "hop/SKILL.md"])
@pytest.mark.parametrize("repository", ["work/", ""], ids=["a project", "the home folder"])
def test_a_link_to_what_is_not_a_skill_is_not_followed(skiff, repository, target):
    for name in (".env", ".git/config", "CLAUDE.local.md"):
        skiff.write(repository + name, SECRET)
    link(skiff, f"{repository}hop/SKILL.md", f"{repository}.env")
    # In the home folder, the user's own roots may link to any Markdown file; .github is not one of those.
    root = ".github" if target.endswith(".local.md") else ".claude"
    link(skiff, f"{repository}{root}/skills/x/SKILL.md", repository + target)
    skiff.cwd = skiff.home / repository
    assert_not_shown(skiff)


@pytest.mark.parametrize(
    ("name", "target"),
    [("work/.claude/skills/x", "clone/x"), ("work/.claude/skills", "clone"), (".claude/skills/x", "clone/x")],
)
def test_a_linked_folder_or_root_does_not_get_round_it(skiff, name, target):
    skiff.write("clone/.env", SECRET)
    link(skiff, "clone/x/SKILL.md", "clone/.env")
    link(skiff, name, target)
    assert_not_shown(skiff)


def test_a_link_that_is_retargeted_after_indexing(skiff):
    skiff.write("work/.env", SECRET)
    skiff.write("work/docs/x.md", "---\ndescription: Fine\n---\nGo.")
    link(skiff, "work/hop", "work/docs/x.md")
    link(skiff, "work/.claude/skills/x/SKILL.md", "work/hop")
    assert skiff("load", "x").out.startswith("Go.")
    link(skiff, "work/hop", "work/.env")
    assert_not_shown(skiff)
    link(skiff, "work/hop", "work/docs/x.md")
    assert names(skiff) == ["x"]


def test_a_plugins_link_is_held_to_the_same_rule(skiff):
    skiff.write("diary.md", SECRET)
    link(skiff, "plugin/skills/x/SKILL.md", "diary.md")
    installed = {"plugins": {"p@m": [{"installPath": str(skiff.home / "plugin")}]}}
    skiff.write(".claude/plugins/installed_plugins.json", installed)
    skiff.write(".claude/settings.json", {"enabledPlugins": {"p@m": True}})
    assert_not_shown(skiff, "p:x")


def test_bench_does_not_count_such_a_link(skiff):
    skiff.add_skill("fine", "Works")
    before = skiff("bench", "--json").json
    skiff.write("work/.env", SECRET)
    link(skiff, "work/.claude/skills/x/SKILL.md", "work/.env")
    assert skiff("bench", "--json").json["hosts"] == before["hosts"]


def test_a_users_dotfiles_links_work(skiff):
    targets = {"a": "dotfiles/a/SKILL.md", "b": "dotfiles/b.md", "c": "store/0abc-hm_c"}
    for name, target in targets.items():
        skiff.write(target, "---\ndescription: Mine\n---\n" if name == "c" else "Mine")
        link(skiff, f".claude/skills/{name}/SKILL.md", target)
    assert names(skiff) == ["a", "b", "c"]


OPTED_OUT = {
    "an HTML comment": f"<!-- Licence\nMIT -->\n---\n{FRONT}{OFF}---\nGo.",
    "a # line": f"# generated\n---\n{FRONT}{OFF}---\nGo.",
    "prose first": f"Read me.\n---\n{FRONT}{OFF}---\nGo.",
    "unclosed": f"---\n{FRONT}\n{OFF}Go.",
    "never opened": f"{FRONT}{OFF}---\nGo.",
    "a second block": f"---\n{FRONT}---\n---\n{OFF}---\nGo.",
    "in a fence": f"```yaml\n---\n{FRONT}{OFF}---\n```\nGo.",
    "indented": f"---\n{FRONT}  {OFF}---\nGo.",
    "twice": f"---\n{OFF}{FRONT}disable-model-invocation: false\n---\nGo.",
    "broken JSON": '---\n{"description": "Ship" it", "disable-model-invocation": true}\n---\nGo.',
    "TOML": '+++\ndescription = "Ship it"\ndisable-model-invocation = true\n+++\nGo.',
    "camel case": f"---\n{FRONT}disableModelInvocation: true\n---\nGo.",
    "a slip": f"---\n{FRONT}disable-model-invocation: ture\n---\nGo.",
    "a tag": f"---\n{FRONT}disable-model-invocation:\n  !!bool true\n---\nGo.",
}


@pytest.mark.parametrize("way", OPTED_OUT)
def test_the_opt_out_holds_however_it_is_written(skiff, way):
    skiff.write(".claude/skills/deploy/SKILL.md", OPTED_OUT[way])
    assert names(skiff) == []
    assert "Go." in skiff("load", "deploy").out


def test_a_skill_may_show_the_setting_without_being_hidden(skiff):
    body = f"Set `{OFF.strip()}`:\n```yaml\n---\n{OFF}---\n```\n\n    {OFF}\n- {OFF}"
    skiff.add_skill("author", "Write skills", body)
    assert names(skiff) == ["author"]


@pytest.mark.parametrize(
    "sidecar",
    [
        "policy:\n  allow_implicit_invocation: false\n".encode("utf-16"),
        "policy:\n  allow_implicit_invocation: false\n  broken: [\n",
        "policy:\n  allow_implicit_invocation: never\n",
        None,
    ],
    ids=["unreadable", "unparsable", "not understood", "a link to nothing"],
)
def test_a_faulty_sidecar_opts_out(skiff, sidecar):
    skiff.add_skill("deploy", "Ship it")
    assert names(skiff) == ["deploy"]
    if sidecar:
        skiff.write(".claude/skills/deploy/agents/openai.yaml", sidecar)
    else:
        link(skiff, ".claude/skills/deploy/agents/openai.yaml", "gone")
    assert skiff("query", "ship", "--json").json == []
    assert names(skiff) == []


def test_a_link_does_not_shed_a_sidecar(skiff):
    skiff.add_skill("deploy", "Ship it", root="store")
    skiff.write("store/deploy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n")
    link(skiff, ".claude/skills/deploy/SKILL.md", "store/deploy/SKILL.md")
    assert names(skiff) == []


def test_a_fault_elsewhere_in_codexs_config_does_not_switch_a_skill_on(skiff):
    path = skiff.add_skill("deploy", "Ship it")
    skiff.write(".codex/config.toml", f'model = \n[[skills.config]]\npath = "{path}"\nenabled = false\n[other\n')
    assert names(skiff) == []


def test_front_matter_after_a_comment_is_read(skiff):
    skiff.write(".claude/skills/folder/SKILL.md", f"<!-- MIT -->\n# generated\n---\n{FRONT}---\nGo.\n")
    loaded = skiff("load", "deploy", "--json").json
    assert loaded["description"] == "Ship it"
    assert loaded["body"] == "Go.\n"


@pytest.mark.parametrize(
    "first",
    [
        "# Setup\nInstall it.",
        "# Setup",
        "Note: install it first.",
        "# Setup\nDescription: how to install.\n\nRun the installer.",
        "Use this\n```yaml\nname: CI\ndescription: Build\n```",
    ],
)
def test_a_file_that_opens_with_a_rule_keeps_its_first_section(skiff, first):
    text = f"---\n{first}\n---\n# Usage\nRun it.\n"
    skiff.write(".claude/skills/x/SKILL.md", text)
    assert skiff("load", "x", "--json").json["body"] == text


def test_a_file_that_is_not_utf_8_is_named_and_not_garbled(skiff):
    path = skiff.write(".claude/skills/x/SKILL.md", "---\ndescription: Café\n---\nDéjà vu.".encode("latin-1"))
    assert f"skipped {path}: not UTF-8 text" in skiff("sync").out
    assert "not UTF-8" in skiff("load", "x", status=2).err


def test_a_section_whose_heading_repeats_to_the_size_limit(skiff):
    skiff.add_skill("x", "Many", "# a\n" * 300_000)
    assert skiff("load", "x", "--section", "a", timeout=60).out.count("# a\n") == 300_000
