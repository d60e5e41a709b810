"""What GitHub, GitLab and pre-commit each need to run reviewlab."""

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.install import gitlab_ci
from reviewlab.integrations.install.additions import Addition, PreCommitRepo
from reviewlab.integrations.install.layouts import Layout
from reviewlab.integrations.install.setup import Setup
from reviewlab.integrations.install.workflows import lay_out_github

_PRE_COMMIT = ".pre-commit-config.yaml"


def _lay_out_pre_commit(setup: Setup) -> list[Addition]:
    if setup.source.is_archive:
        raise ReviewlabError("pre-commit installs only from git", "Give the repository with --source URL.")
    return [PreCommitRepo(_PRE_COMMIT, setup.source.url, setup.source.revision)]


CI_LAYOUTS = {
    "github": Layout(".github", lay_out_github, "GitHub", "require the check `reviewlab` in the branch's rules"),
    "gitlab": Layout(
        ".gitlab",
        gitlab_ci.lay_out_gitlab,
        "GitLab",
        "add GITLAB_TOKEN to the CI/CD variables, masked but not protected: a Developer's token with the `api` scope",
        gitlab_ci.FILE,
    ),
    "pre-commit": Layout(".reviewlab", _lay_out_pre_commit, "pre-commit", "run `pre-commit install`", _PRE_COMMIT),
}
