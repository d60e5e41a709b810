"""GitHub's records of users, repositories, pull requests and review comments."""

import zlib
from datetime import UTC, datetime, timedelta

_USER_LINKS = "avatar events followers following gists organizations received_events repos starred subscriptions"
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees
git ssh svn"""
_REPOSITORY_FLAGS = "fork archived disabled has_downloads has_issues has_projects has_wiki has_pages has_discussions"
_REPOSITORY_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
network_count subscribers_count"""
_PULL_LINKS = "comments commits statuses html issue review_comments review_comment self"


def identity(id_, url, html_url):
    """What most records begin with. Ids rise with time."""
    return {
        "id": id_,
        "node_id": f"N_{id_}",
        "url": url,
        "html_url": html_url,
        "created_at": time_of(id_),
        "updated_at": time_of(id_),
    }


def user(github, login):
    if login is None:
        return None
    url, id_ = f"{github.api_url}/users/{login}", zlib.crc32(login.encode())
    return _links(url, _USER_LINKS) | {
        "login": login,
        "id": id_,
        "node_id": f"U_{id_}",
        "url": url,
        "html_url": f"{github.url}/{login}",
        "type": "Bot" if login.endswith("[bot]") else "User",
        "gravatar_id": "",
        "site_admin": False,
    }


def repository(project):
    github, (owner, name) = project.github, project.name.split("/")
    url = f"{github.api_url}/repos/{project.name}"
    return {
        **identity(project.id, url, f"{github.url}/{project.name}"),
        **_links(url, _REPOSITORY_LINKS),
        **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
        **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(["description", "homepage", "language", "mirror_url", "license"]),
        "name": name,
        "full_name": project.name,
        "owner": user(github, owner),
        "private": project.private,
        "clone_url": f"{github.url}/{project.name}.git",
        "default_branch": "main",
        "pushed_at": time_of(project.id),
    }


def listed_pull(pull):
    repo = repository(pull.project)
    url = f"{repo['url']}/pulls/{pull.number}"

    def end(ref, sha):
        return {"label": f"{repo['owner']['login']}:{ref}", "ref": ref, "sha": sha, "repo": repo, "user": repo["owner"]}

    return {
        **identity(pull.id, url, f"{repo['html_url']}/pull/{pull.number}"),
        **_links(url, "comments commits diff issue patch review_comment review_comments statuses"),
        **dict.fromkeys(["assignee", "milestone", "auto_merge"]),
        "_links": {name: {"href": f"{url}/{name}"} for name in _PULL_LINKS.split()},
        "number": pull.number,
        "title": pull.title,
        "body": pull.body or None,
        "state": pull.state,
        "locked": False,
        "draft": False,
        "user": user(pull.project.github, pull.author),
        "author_association": "CONTRIBUTOR",
        "labels": [_label(repo, name) for name in pull.labels],
        "updated_at": time_of(pull.updated),
        "base": end(pull.base_branch, pull.base),
        "head": end(f"work-{pull.number}", pull.head) | {"repo": repo | {"full_name": pull.fork or repo["full_name"]}},
        "closed_at": time_of(pull.id + 1) if pull.state == "closed" else None,
        "merged_at": time_of(pull.id + 1) if pull.merge_commit else None,
        "merge_commit_sha": pull.merge_commit,
    }


def whole_pull(pull):
    git, span = pull.project.git, f"{pull.merge_base}..{pull.head}"
    counts = [row.replace("-", "0").split("\t") for row in git("diff", "--numstat", "-M", span).splitlines()]
    return listed_pull(pull) | {
        "user": user(pull.project.github, pull.author or "ghost"),
        "additions": sum(int(row[0]) for row in counts),
        "deletions": sum(int(row[1]) for row in counts),
        "changed_files": len(counts),
        "commits": int(git("rev-list", "--count", span)),
        "comments": 0,
        "review_comments": len(pull.comments),
        "merged": bool(pull.merge_commit),
        "merged_by": None,
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
    }


def review(pull, author, state, body=""):
    github = pull.project.github
    record = identity(next(github.ids), github.url, github.url)
    return record | {
        "user": user(github, author),
        "body": body,
        "state": state,
        "commit_id": pull.head,
        "submitted_at": record["created_at"],
        "pull_request_url": github.url,
        "author_association": "MEMBER",
        "_links": {name: {"href": github.url} for name in ("html", "pull_request")},
    }


def review_comment(comment):
    """Once the branch has moved on, the comment counts as outdated, and only its `original_` place is given."""
    pull, github = comment.pull, comment.pull.project.github
    pulls, page = f"{github.api_url}/repos/{pull.project.name}/pulls", f"{github.url}/{pull.project.name}/pull"
    record = identity(comment.id, f"{pulls}/comments/{comment.id}", f"{page}/{pull.number}#discussion_r{comment.id}")
    links = {"self": record["url"], "html": record["html_url"], "pull_request": f"{pulls}/{pull.number}"}
    is_current = comment.commit == pull.head
    return record | {
        **({"in_reply_to_id": comment.reply_to.id} if comment.reply_to else {}),
        "_links": {name: {"href": url} for name, url in links.items()},
        "pull_request_url": links["pull_request"],
        "pull_request_review_id": comment.id,
        "user": user(github, comment.author),
        "author_association": "MEMBER",
        "body": comment.body,
        "path": comment.path,
        "diff_hunk": "",
        "commit_id": pull.head,
        "original_commit_id": comment.commit,
        "subject_type": "line" if comment.line else "file",
        "side": comment.side,
        "start_side": comment.side if comment.start_line else None,
        "line": comment.line if is_current else None,
        "start_line": comment.start_line if is_current else None,
        "original_line": comment.line,
        "original_start_line": comment.start_line,
    }


def _label(repo, name):
    id_, url = zlib.crc32(name.encode()), f"{repo['url']}/labels/{name}"
    return {
        "id": id_,
        "node_id": f"L_{id_}",
        "url": url,
        "name": name,
        "description": "",
        "color": "ededed",
        "default": False,
        "archived_at": None,
        "archived_by": None,
    }


def _links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def time_of(id_):
    return (datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=id_)).strftime("%Y-%m-%dT%H:%M:%SZ")
