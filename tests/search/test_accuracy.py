from pathlib import Path

from support.indexed import tool


def rows(name):
    lines = (Path(__file__).parent / "data" / name).read_text().splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def share_in_top_three(home):
    for name, description, body in rows("skills.txt"):
        home.add_skill(name, description, body)
    queries = rows("queries.txt")
    missed = [text for _, text, wanted in queries if wanted not in home.find(text)]
    return 1 - len(missed) / len(queries), missed


def test_the_corpus_has_its_agreed_shape():
    kinds = [kind for kind, _, _ in rows("queries.txt")]
    assert len(rows("skills.txt")) >= 50
    assert [kinds.count(kind) for kind in ("exact", "paraphrased", "adversarial")] == [20, 20, 10]


def test_the_right_skill_is_in_the_top_three(home):
    share, missed = share_in_top_three(home)
    print(f"top-3: {share:.0%}; missed: {missed}")
    assert share >= 0.85, missed


def test_a_large_api_does_not_bury_the_skills(home):
    nouns = "commit branch release token image table page test chart account server build column request script"
    verbs = ("list", "get", "create", "update", "delete")
    owners = ("team", "project", "user", "enterprise", "workspace", "group", "app", "site")
    tools = [
        tool(f"{owner}/{verb}-{noun}", f"{verb.title()} a {noun} for the {owner}.")
        for noun in nouns.split()
        for verb in verbs
        for owner in owners
    ]
    home.add_source("big", tools)
    share, missed = share_in_top_three(home)
    assert share >= 0.8, missed
    assert home.find("delete a team's token")[0] == "team/delete-token"
