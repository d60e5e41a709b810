"""Repositories and pull requests, and what people do to them. The history is real."""

from dataclasses import dataclass

from tests.support.github import payloads
from tests.support.repo import Repo


class Project(Repo):
    """Between calls `main` is checked out, so `commit` is a push to it. Pull requests are as if from forks."""

    def __init__(self, github, name, files, private):
        super().__init__(Repo.create(github.folder / name).root)
        self.github, self.name, self.private = github, name, private
        self.id = next(github.ids)
        self.pulls, self.roles = {}, {}
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.commit(files, "Begin")

    def open_pull(self, files, title="Change things", body="", author="author"):
        """A login that ends in `[bot]` is a bot's, and None is a deleted account."""
        pull = Pull(self, len(self.pulls) + 1, title, body, author)
        self.pulls[pull.number] = pull
        pull.push(files)
        return pull

    def queue(self, pulls, method="merge"):
        """Puts the pull requests in the merge queue, and returns the `merge_group` of them all."""
        base = self.git("rev-parse", "main")
        self.git("checkout", "-q", "--detach")
        for pull in pulls:
            ref = f"refs/heads/gh-readonly-queue/main/pr-{pull.number}-{self.git('rev-parse', 'HEAD')}"
            pull.apply(method)
            self.git("update-ref", ref, head := self.git("rev-parse", "HEAD"))
        self.git("checkout", "-q", "main")
        return {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}

    def collect_garbage(self):
        """Commits that a force-push left behind can be fetched by id until then."""
        self.git("reflog", "expire", "--expire=now", "--all")
        self.git("gc", "-q", "--prune=now")


@dataclass
class ReviewComment:
    pull: "Pull"
    id: int
    commit: str
    path: str
    line: int | None
    body: str
    start_line: int | None = None
    side: str = "RIGHT"
    author: str | None = "reviewer"
    reply_to: "ReviewComment | None" = None


class Pull:
    """`base` is the tip of `main` at the last push, as GitHub's `base.sha` is. `fork` names where it is from."""

    def __init__(self, project, number, title, body, author):
        self.project, self.number, self.title, self.body, self.author = project, number, title, body, author
        self.id = next(project.github.ids)
        self.base = self.head = project.git("rev-parse", "main")
        self.state, self.merge_commit = "open", None
        self.labels, self.comments = [], []
        self.base_branch, self.fork, self.updated = "main", None, self.id
        self.reviews, self.events, self.pushes = [], [], []

    def review(self, author, state="APPROVED"):
        self.reviews.append(payloads.review(self, author, state))
        return self.reviews[-1]

    def retarget(self, branch):
        self.base_branch = branch
        self.events.append((next(self.project.github.ids), "base_ref_changed"))

    def push(self, files, message="Work"):
        return self.move(lambda: self.project.commit(files, message))

    def amend(self, files):
        """A force-push."""
        self.project.git("checkout", "-q", "--detach", self.head)
        self.project.write(files)
        self.project.git("add", "-A")
        return self.move(lambda: self.project.git("commit", "-q", "--amend", "-m", "Work, amended"))

    def rebase(self):
        """A force-push. In a conflict, the pull request's lines win."""
        return self.move(lambda: self.project.git("rebase", "-q", "-Xtheirs", "main"))

    def merge_main(self):
        return self.move(lambda: self.project.git("merge", "-q", "-Xours", "--no-edit", "main"))

    def comment(self, path, line, body, **details):
        """On the head as it now is. With no line, on the whole file."""
        comment = ReviewComment(self, next(self.project.github.ids), self.head, path, line, body, **details)
        self.comments.append(comment)
        return comment

    def merge(self, method="merge"):
        self.apply(method)
        self.state, self.merge_commit = "closed", self.project.git("rev-parse", "main")
        return self.merge_commit

    def apply(self, method):
        """Adds it to what is checked out, as each of GitHub's three buttons does."""
        git, title = self.project.git, f"{self.title} (#{self.number})"
        if method == "rebase":
            git(
                "-c",
                "committer.name=GitHub",
                "cherry-pick",
                *git("rev-list", "--reverse", f"main..{self.head}").split(),
            )
        else:
            git("merge", "-q", "--no-commit", {"merge": "--no-ff", "squash": "--squash"}[method], self.head)
            git("commit", "-q", "--allow-empty", "-m", title)

    def close(self):
        self.state = "closed"

    @property
    def merge_base(self):
        return self.project.git("merge-base", self.base, self.head)

    def move(self, change):
        """Calls `change` with the head checked out, and pushes where that leads."""
        git = self.project.git
        git("checkout", "-q", "--detach", self.head)
        change()
        before, self.updated = self.head, next(self.project.github.ids)
        self.head, self.base = git("rev-parse", "HEAD", "main").split()
        self.pushes.append((self.updated, before, self.head))
        git("update-ref", f"refs/pull/{self.number}/head", self.head)
        git("checkout", "-q", "main")
        return self.head
