"""A project on the fake GitLab, and the bot run on it as a runner would."""

import json

from reviewlab.cli import reviewlab
from tests.integrations.bot.scene import CLEAN, Run
from tests.support.repo import Repo


class Stage:
    """reviewlab runs in this process, in `folder`, which is no repository until `check_out`."""

    def __init__(self, gitlab, tmp_path, monkeypatch, capsys):
        self.gitlab, self._tmp, self._monkeypatch, self._capsys = gitlab, tmp_path, monkeypatch, capsys
        self.project = gitlab.create("acme/web/shop", {"shop.py": CLEAN})
        self.request, self.folder = None, tmp_path / "builds"
        self.folder.mkdir()

    def open(self, files, **details):
        self.request = self.project.open_request(files, **details)
        return self.request

    def check_out(self, kind="detached", depth=0):
        """Clones as a runner does, with no branches, and returns the job's variables."""
        git, request = self.project.git, self.request
        commit = request.head
        if kind in ("merged_result", "merge_train"):
            tree = git("merge-tree", "--write-tree", "main", commit)
            commit = git(
                "commit-tree", tree, "-p", "main", *(["-p", commit] if kind == "merged_result" else []), "-m", "M"
            )
        clone = Repo.create(self._tmp / f"builds-{next(self.gitlab.ids)}")
        clone.git("remote", "add", "origin", self.project.root.as_uri())
        clone.git("fetch", "-q", *([f"--depth={depth}"] if depth else []), "origin", commit)
        clone.git("checkout", "-q", commit)
        self.folder = clone.root
        job = {"CI_COMMIT_SHA": commit, "CI_PROJECT_PATH": self.project.path, "CI_DEFAULT_BRANCH": "main"}
        job |= {"GITLAB_CI": "true", "CI_API_V4_URL": self.gitlab.api_url, "CI_JOB_TOKEN": self.gitlab.job_token}
        if kind == "branch":
            return job | {"CI_COMMIT_BRANCH": "work", "CI_OPEN_MERGE_REQUESTS": f"{self.project.path}!{request.number}"}
        details = {
            "ID": request.id,
            "IID": request.number,
            "PROJECT_ID": self.project.id,
            "PROJECT_PATH": self.project.path,
            "EVENT_TYPE": kind,
            "DIFF_BASE_SHA": request.merge_base,
            "SOURCE_BRANCH_SHA": "" if kind == "detached" else request.head,
            "TARGET_BRANCH_NAME": "main",
            "TITLE": request.title,
        }
        return job | {f"CI_MERGE_REQUEST_{name}": str(value) for name, value in details.items()}

    def bot(self, *flags, job=None, **variables):
        """Runs a new job, or retries `job`."""
        return self.run("bot", *flags, **(job or self.check_out()) | {"GITLAB_URL": ""} | variables)

    def run(self, *arguments, **variables):
        before = len(self.gitlab.requests)
        with self._monkeypatch.context() as patch:
            patch.chdir(self.folder)
            for variable, value in (self.gitlab.environment | variables).items():
                patch.setenv(variable, value)
            code = reviewlab.main(list(map(str, arguments)), standalone_mode=False)
        return Run(code, *self._capsys.readouterr(), "", self.gitlab.requests[before:])

    @property
    def note(self):
        """The text of the bot's one note that is on no line."""
        own = (x for x in self.request.notes if x["author"]["id"] == self.gitlab.bot.id and "position" not in x)
        [note] = [x for x in own if x["body"].startswith("<!--")]
        return note["body"]

    @property
    def threads(self):
        return [note for note in self.request.notes if "position" in note]

    @property
    def report(self):
        return json.loads((self.folder / "gl-code-quality-report.json").read_text())
