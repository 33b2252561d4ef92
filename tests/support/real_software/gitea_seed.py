"""Filling an empty Gitea through its API."""

import base64
import secrets

from support import real_data as data
from support.processes import eventually


def seed(gitea):
    def post(path, author=data.USERS[0], **body):
        return gitea.request("POST", f"/api/v1{path}", body, {"Sudo": author})

    post("/orgs", username=data.OWNER)
    [owners] = gitea.request("GET", f"/api/v1/orgs/{data.OWNER}/teams")
    for user in data.USERS[1:]:
        login = {"password": secrets.token_hex(12), "must_change_password": False}
        post("/admin/users", username=user, email=f"{user}@example.com", **login)
        gitea.request("PUT", f"/api/v1/teams/{owners['id']}/members/{user}")

    repo = _repository(gitea, post, data.REPO, data.FILES, data.MILESTONES, data.ISSUES)
    for pull in data.PULLS:
        branch, files = f"change-{pull['number']}", dict.fromkeys(pull["files"], f"# {pull['title']}\n")
        _commit(gitea, post, repo, pull["title"], files, branch)
        post(f"{repo}/pulls", pull["author"], title=pull["title"], body="Ready for review.", head=branch, base="main")
    for tag, names in data.RELEASES.items():
        release = post(f"{repo}/releases", tag_name=tag, name=f"press {tag}", body="Fixes and a faster importer.")
        for name in names:
            part = f'--cut\r\nContent-Disposition: form-data; name="attachment"; filename="{name}"\r\n\r\n'
            form = f"{part}{name * 100}\r\n--cut--\r\n".encode()
            kind = {"Content-Type": "multipart/form-data; boundary=cut"}
            gitea.request("POST", f"/api/v1{repo}/releases/{release['id']}/assets", form, kind)

    readme = {"README.md": "# cellar\n"}
    repo = _repository(gitea, post, data.SCRATCH_REPO, readme, data.SCRATCH_MILESTONES, data.SCRATCH_ISSUES)
    _commit(gitea, post, repo, "Lower the alarm's threshold", {"alarm.cfg": "humidity = 70\n"}, data.SCRATCH_BRANCH)
    post(f"{repo}/releases", tag_name=data.SCRATCH_RELEASE, name="First count")


def _commit(gitea, post, repo, message, files, branch="main"):
    changes = [
        {"operation": "create", "path": path, "content": base64.b64encode(text.encode()).decode()}
        for path, text in files.items()
    ]
    post(f"{repo}/contents", message=message, files=changes, new_branch=branch)
    eventually(lambda: gitea.answers(f"/api/v1{repo}/branches/{branch}"))


def _repository(gitea, post, name, files, milestones, issues):
    repo = f"/repos/{data.OWNER}/{name}"
    post(f"/orgs/{data.OWNER}/repos", name=name, default_branch="main")
    _commit(gitea, post, repo, "Start the project", files)
    label_ids = {label: post(f"{repo}/labels", name=label, color="#336699")["id"] for label in data.LABELS}
    milestone_ids = {title: post(f"{repo}/milestones", title=title)["id"] for title in milestones}
    for issue in issues:
        post(
            f"{repo}/issues",
            issue["author"],
            title=issue["title"],
            body=issue["body"],
            closed=issue["state"] == "closed",
            labels=[label_ids[label] for label in issue["labels"]],
            milestone=milestone_ids.get(issue["milestone"], 0),
            assignees=[issue["assignee"]] if issue["assignee"] else [],
        )
        for comment in issue["comments"]:
            post(f"{repo}/issues/{issue['number']}/comments", comment["author"], body=comment["body"])
    return repo
