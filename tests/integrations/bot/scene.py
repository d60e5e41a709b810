"""A repository on the fake GitHub, and the bot run on it as Actions would."""

import json
from pathlib import Path
from typing import NamedTuple

from reviewlab.cli import reviewlab
from tests.support.github import payloads
from tests.support.repo import Repo

ROOT = Path(__file__).parents[3]
DEMO = (ROOT / "examples/TechDebtDemo.java").read_text()
CLEAN = "def total(prices):\n    return sum(prices)\n"
GUARDED = {"reviewlab.toml": 'escalate = ["auth/"]\n', "auth/rules.txt": "".join(f"rule {n}\n" for n in range(20))}
ACCEPT = "/reviewlab accept"
LATER_POLICY = {
    ".reviewlab/rules/yaml/no-debug.yml": "{language: yaml, rule: {kind: block_mapping_pair, regex: ^debug}}",
    "s/reviewlab.toml": 'fail-on = "minor"',
}


def faulty(*names):
    """A Java class with one major finding for each name."""
    methods = "".join(
        f'    boolean {name}(String role) {{\n        return role == "{name}";\n    }}\n' for name in names
    )
    return f"class Roles {{\n{methods}}}\n"


def section(markdown, title):
    return markdown.partition(f"\n### {title} (")[2].partition("\n### ")[0].partition("\n---\n")[0]


class Run(NamedTuple):
    code: int
    out: str
    log: str
    summary: str
    requests: list


class Scene:
    """The bot runs in this process, in `folder`, which is no repository until `check_out`."""

    def __init__(self, github, tmp_path, monkeypatch, capsys):
        self.github, self._tmp, self._monkeypatch, self._capsys = github, tmp_path, monkeypatch, capsys
        self.project = github.create("acme/shop", {"shop.py": CLEAN})
        self.pull, self.folder = None, tmp_path / "workspace"
        self.folder.mkdir()

    def open(self, files, **details):
        self.pull = self.project.open_pull(files, **details)
        return self.pull

    def check_out(self, what="history"):
        """As actions/checkout does: all `history`, or at depth 1 the trial `merge` or the `base`."""
        git, ref = self.project.git, "main"
        if what != "base":
            tree = git("merge-tree", "--write-tree", "main", self.pull.head)
            ref = git("commit-tree", tree, "-p", "main", "-p", self.pull.head, "-m", "Merge")
        clone = Repo.create(self._tmp / f"checkout-{next(self.github.ids)}")
        clone.git("fetch", "-q", *([] if what == "history" else ["--depth=1"]), self.project.root.as_uri(), ref)
        clone.git("checkout", "-q", "FETCH_HEAD")
        self.folder = clone.root
        return clone

    def event(self, action="synchronize", **more):
        repository = payloads.repository(self.project)
        return {"action": action, "pull_request": payloads.whole_pull(self.pull), "repository": repository, **more}

    def push_event(self, commit=None, **more):
        ref = f"refs/heads/work-{self.pull.number}"
        return {"ref": ref, "after": commit or self.pull.head, "repository": {"full_name": "acme/shop"}, **more}

    def say(self, author, body):
        return self.github.add_comment(self.pull, body, author)

    def comment_event(self, comment, action="created", **more):
        issue = {"number": self.pull.number, "pull_request": {"url": self.github.url}}
        return {"action": action, "issue": issue, "comment": comment, "repository": {"full_name": "acme/shop"}, **more}

    def gate(self, *flags, **options):
        """A run as the installed workflow makes it. Returns whether the check lets the pull request be merged."""
        self.last = self.bot("--fail-on", "policy", *flags, **options)
        assert (self.last.code == 0) == (self.check["conclusion"] != "failure"), self.last.log
        return self.last.code == 0

    def reply(self, author, body, *flags):
        """Comments, and makes the run that the comment starts."""
        return self.gate(*flags, name="issue_comment", event=self.comment_event(self.say(author, body)))

    def review(self, author, state="APPROVED", *flags):
        """Submits a review, and makes the run that it starts. A webhook has the state in lower case."""
        record = self.pull.review(author, state) | {"state": state.lower()}
        return self.gate(*flags, name="pull_request_review", event=self.event("submitted", review=record))

    def variables(self, event=None, name="pull_request"):
        (path := self._tmp / "event.json").write_text(json.dumps(self.event() if event is None else event))
        (summary := self._tmp / "summary.md").write_text("")
        return self.github.environment | {
            "GITHUB_EVENT_PATH": str(path),
            "GITHUB_EVENT_NAME": name,
            "GITHUB_SHA": (event or {}).get("after") or "f" * 40,  # for a pull request, it is not the head
            "GITHUB_STEP_SUMMARY": str(summary),
        }

    def bot(self, *flags, event=None, name="pull_request", **variables):
        return self.run("bot", *flags, **self.variables(event, name) | variables)

    def run(self, *arguments, **variables):
        before, summary = len(self.github.requests), self._tmp / "summary.md"
        with self._monkeypatch.context() as patch:
            patch.chdir(self.folder)
            for variable, value in (self.github.environment | variables).items():
                patch.setenv(variable, value)
            code = reviewlab.main(list(map(str, arguments)), standalone_mode=False)
        out, log = self._capsys.readouterr()
        return Run(code, out, log, summary.read_text() if summary.exists() else "", self.github.requests[before:])

    @property
    def comment(self):
        return self.summary["body"]

    @property
    def summary(self):
        """The record of the bot's comment, of which there is only one."""
        comments = self.github.comments[self.pull.number]
        [comment] = [each for each in comments if each["user"]["login"] == self.github.login]
        return comment

    @property
    def check(self):
        [check] = [each for each in self.github.checks if each["head_sha"] == self.pull.head]
        return check
