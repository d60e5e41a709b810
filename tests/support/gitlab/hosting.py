"""Projects and merge requests, and what people do to them. The history is real."""

import subprocess
from dataclasses import dataclass

from tests.support.github.hosting import Pull
from tests.support.repo import Repo

GUEST, REPORTER, DEVELOPER, MAINTAINER = 10, 20, 30, 40


@dataclass
class Account:
    """`role` is the same in every project, and comes from the group."""

    id: int
    username: str
    role: int = 0
    bot: bool = False
    state: str = "active"

    @property
    def record(self):
        return {"id": self.id, "username": self.username, "name": self.username.title(), "state": self.state}


class Project(Repo):
    def __init__(self, gitlab, path, files, private):
        super().__init__(Repo.create(gitlab.folder / path).root)
        self.gitlab = self.github = gitlab
        self.path, self.private, self.id, self.requests = path, private, next(gitlab.ids), {}
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.commit(files, "Begin")

    def open_request(self, files, title="Change things", body=""):
        request = MergeRequest(self, len(self.requests) + 1, title, body, self.gitlab.author)
        self.requests[request.number] = request
        request.push(files)
        return request

    def read(self, *arguments):
        """What git prints, as it is, or None if it fails."""
        run = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True)
        return None if run.returncode else run.stdout


class MergeRequest(Pull):
    """`versions` and `notes` are the API's records, oldest first."""

    def __init__(self, *details):
        super().__init__(*details)
        self.gitlab = self.project.gitlab
        self.state, self.versions, self.notes, self.approvals = "opened", [], [], {}
        self.edited = set()
        self.url = f"{self.gitlab.url}/{self.project.path}/-/merge_requests/{self.number}"

    def move(self, change):
        super().move(change)
        self.project.git("update-ref", f"refs/merge-requests/{self.number}/head", self.head)
        commits = {"head_commit_sha": self.head, "base_commit_sha": self.merge_base, "start_commit_sha": self.base}
        self.versions.append({"id": next(self.gitlab.ids), "created_at": self.gitlab.now(), **commits})
        return self.head

    def say(self, account, body, **details):
        time, number = self.gitlab.now(), next(self.gitlab.ids)
        note = {"id": number, "body": body.rstrip(), "author": account.record, "created_at": time, "updated_at": time}
        self.notes.append(note | {"system": False, "internal": False, "discussion": f"{number:040x}"} | details)
        return self.notes[-1]

    def edit(self, note, body):
        note.update(body=body.rstrip(), updated_at=self.gitlab.now())
        self.edited.add(note["id"])

    def resolve(self, account, note, resolved=True):
        note.update(resolved=resolved, resolved_by=account.record if resolved else None, updated_at=self.gitlab.now())

    def approve(self, account):
        time = self.say(account, "approved this merge request", system=True)["created_at"]
        self.approvals[account.id] = {"user": account.record, "approved_at": time}

    def unapprove(self, account):
        self.say(account, "unapproved this merge request", system=True)
        del self.approvals[account.id]

    def list_diffs(self, version=None):
        version = version or self.versions[-1]
        sides = ("-M", version["base_commit_sha"], version["head_commit_sha"])
        fields = iter(self.project.read("diff", "--raw", "-z", *sides).decode().split("\0")[:-1])
        patches = self.project.read("diff", *self.gitlab.diff_flags, *sides).decode(errors="replace")
        for entry, patch in zip(fields, f"\n{patches}".split("\ndiff --git ")[1:], strict=True):
            a_mode, b_mode, _, _, status = entry[1:].split()
            old_path = next(fields)
            yield {
                "old_path": old_path,
                "new_path": next(fields) if status[0] == "R" else old_path,
                "a_mode": a_mode.lstrip("0") or "0",
                "b_mode": b_mode.lstrip("0") or "0",
                "new_file": status == "A",
                "renamed_file": status[0] == "R",
                "deleted_file": status == "D",
                "diff": patch[patch.index("\n@@") + 1 :].removesuffix("\n") + "\n" if "\n@@" in patch else "",
            }
