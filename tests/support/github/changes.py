"""The operations that read what a pull request changes, with GitHub's limits on them."""

from subprocess import CalledProcessError

from tests.support.github import payloads
from tests.support.github.routing import Refused, Reply, Routes, paged, refusal

ROUTES = Routes()
MAX_FILES = 3000
MAX_COMPARED_FILES = 300
MAX_TREE = 100_000
MAX_PATCH_LINES = 1000  # GitHub's is larger, and not documented

_STATUSES = {"A": "added", "D": "removed", "R": "renamed", "M": "modified", "T": "changed"}


def entries(project, start, end):
    """As GitHub lists changed files: with no patch for a binary one, a large change or a mere move."""
    fields = iter(project.git_bytes("diff", "--raw", "-z", "-M", "--no-abbrev", start, end).decode().split("\0")[:-1])
    sections = (b"\n" + project.git_bytes("diff", "-M", start, end)).split(b"\ndiff --git ")[1:]
    for section in sections:
        *_, old_blob, new_blob, letter = next(fields).split()
        paths = [next(fields) for _ in range(2 if letter[0] == "R" else 1)]
        lines = "".join(section.decode(errors="replace").partition("\n@@ ")[1:]).strip("\n").split("\n")
        added, removed = (sum(line.startswith(mark) for line in lines) for mark in "+-")
        yield {
            **dict.fromkeys(["blob_url", "raw_url", "contents_url"], project.github.url),
            **({"previous_filename": paths[0]} if len(paths) > 1 else {}),
            **({"patch": "\n".join(lines)} if 0 < added + removed <= MAX_PATCH_LINES else {}),
            "sha": old_blob if letter == "D" else new_blob,
            "filename": paths[-1],
            "status": _STATUSES[letter[0]],
            "additions": added,
            "deletions": removed,
            "changes": added + removed,
        }


def files_of(pull):
    """Kept for each head, since a long list is asked for a page at a time."""
    known = vars(pull).setdefault("listings", {})
    if pull.head not in known:
        known[pull.head] = list(entries(pull.project, pull.merge_base, pull.head))
    return known[pull.head]


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls/{pull_number}/files")
def list_files(request):
    return paged(request, files_of(request.pull)[:MAX_FILES])


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls/{pull_number}")
def get_pull(request):
    if "diff" not in request.headers.get("accept", ""):
        return payloads.whole_pull(request.pull)
    if len(files_of(request.pull)) > MAX_COMPARED_FILES:
        return refusal(406, "Sorry, the diff exceeded the maximum number of files", errors=[{"code": "too_large"}])
    return Reply(200, request.project.git_bytes("diff", request.pull.merge_base, request.pull.head))


@ROUTES.on("GET", "/repos/{owner}/{repo}/commits/{commit_sha}/pulls")
def list_pulls_with_commit(request):
    project, commit = request.project, request.parameters["commit_sha"]
    holding = [x for x in project.pulls.values() if commit in project.git("rev-list", f"{x.base}..{x.head}")]
    return paged(request, holding, payloads.listed_pull)


@ROUTES.on("GET", "/repos/{owner}/{repo}/compare/{basehead}")
def compare(request):
    project, (base, head) = request.project, request.parameters["basehead"].split("...")
    try:
        start = project.git("merge-base", base, head)
    except CalledProcessError:
        return refusal(404, "Not Found")
    rows = project.git("log", "--reverse", "--format=%H %P|%s", f"{base}..{head}").splitlines()
    page = paged(
        request, [row.partition("|") for row in rows], lambda row: _commit(project, *row[0].split(), message=row[2])
    )
    page.body = {
        **dict.fromkeys(["url", "html_url", "permalink_url", "diff_url", "patch_url"], project.github.url),
        **dict.fromkeys(["ahead_by", "behind_by", "total_commits"], 0),
        "status": "diverged",
        "base_commit": _commit(project, base),
        "merge_base_commit": _commit(project, start),
        "commits": page.body,
        "files": list(entries(project, start, head))[:MAX_COMPARED_FILES],
    }
    return page


@ROUTES.on("GET", "/repos/{owner}/{repo}/git/trees/{tree_sha}")
def get_tree(request):
    listing = _listing(request.project, request.parameters["tree_sha"], "recursive" in request.query)
    tree = [
        dict(zip(("mode", "type", "sha"), about.split(), strict=True)) | {"path": path}
        for path, about in listing.items()
    ]
    return {"sha": request.parameters["tree_sha"], "truncated": len(tree) > MAX_TREE, "tree": tree[:MAX_TREE]}


@ROUTES.on("GET", "/repos/{owner}/{repo}/contents/{path}")
def get_contents(request):
    if "raw" not in request.headers["accept"]:
        return _list_folder(request.project, request.query["ref"], request.parameters["path"])
    if not (about := _listing(request.project, request.query["ref"]).get(request.parameters["path"])):
        raise Refused(refusal(404, "Not Found"))
    return Reply(200, request.project.git_bytes("cat-file", "blob", about.split()[2]))


def _list_folder(project, commit, folder):
    links = dict.fromkeys(["url", "git_url", "html_url", "download_url"], project.github.url)
    links["_links"] = dict.fromkeys(["self", "git", "html"], project.github.url)
    rows = [row.split(maxsplit=3) for row in project.git("ls-tree", commit, f"{folder}/").splitlines()]
    if not rows:
        raise Refused(refusal(404, "Not Found"))
    kinds = {"tree": "dir", "blob": "file"}
    return [
        {"type": kinds[kind], "sha": sha, "path": path, "name": path.rpartition("/")[2], "size": 0} | links
        for _, kind, sha, path in rows
    ]


def _listing(project, commit, is_recursive=True):
    listed = project.git("ls-tree", *["-r"] * is_recursive, "-z", commit)
    rows = (row.partition("\t") for row in listed.split("\0") if row)
    return {path: about for about, _, path in rows}


def _commit(project, sha, *parents, message=""):
    url, nobody = project.github.url, dict.fromkeys(["author", "committer"])
    inner = nobody | {"url": url, "message": message, "comment_count": 0, "tree": {"sha": sha, "url": url}}
    links = dict.fromkeys(["url", "html_url", "comments_url"], url)
    return (
        nobody
        | links
        | {"sha": sha, "node_id": sha, "parents": [{"sha": each, "url": url} for each in parents], "commit": inner}
    )
