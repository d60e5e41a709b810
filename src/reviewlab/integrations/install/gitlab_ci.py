"""The job for `.gitlab-ci.yml`, fitted to the stages and the kind of pipeline that the project has."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.git.repository import Repository
from reviewlab.integrations.install import yaml_edits
from reviewlab.integrations.install.additions import NAME, Addition, GitLabJob
from reviewlab.integrations.install.pending import PendingFile
from reviewlab.integrations.install.setup import Setup
from reviewlab.integrations.install.source import Source
from reviewlab.runtime.loose_json import at, text_at

FILE = ".gitlab-ci.yml"
_KEYWORDS = ("default", "include", "stages", "variables", "workflow", "image", "services", "cache", "spec", NAME)
_RULES = {
    "merge-request": '$CI_PIPELINE_SOURCE == "merge_request_event"',
    "branch": '$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH',
}
# A condition that asks for a merge request's pipeline, and not one that rules it out.
_ASKS = re.compile(
    r"""(==\s*["']|=~\s*/[^/]*)merge_request_event|merge_request_event["']\s*=="""
    r"""|(?<!!)\$\{?CI_MERGE_REQUEST_\w+\}?\s*(==\s*["'$]|=~|!=\s*null|&&|\|\||\)|$)"""
)
_IS_ANY = re.compile(r"""\$CI_PIPELINE_SOURCE\s*==\s*["']merge_request_event["']|\$CI_MERGE_REQUEST_I?ID""")
_JOB = """\
reviewlab:
  stage: {stage}
  image: python:3.13
  needs: []
  inherit: {{ default: [tags] }}
  rules: [{{ if: '{rule}' }}]
  variables: {{ GIT_DEPTH: "0" }}
  script:
{script}
  artifacts: {{ when: always, reports: {{ codequality: gl-code-quality-report.json }} }}
"""


def lay_out_gitlab(setup: Setup) -> list[Addition]:
    config = CiConfig(setup.root)
    script = "\n".join(f"    - {yaml_edits.format_scalar(line)}" for line in _list_commands(setup))
    rule, stage = _RULES[setup.pipeline or config.choose_pipeline()], yaml_edits.format_scalar(config.choose_stage())
    return [GitLabJob(FILE, _JOB.format(stage=stage, rule=rule, script=script))]


def explain_pipeline(setup: Setup) -> str:
    """Says so where the job is not in the usual kind of pipeline, and the user did not ask for that."""
    if setup.pipeline or CiConfig(setup.root).choose_pipeline() != "branch":
        return ""
    return "The job runs in branch pipelines, as your others seem to. If they do not, give --pipeline merge-request."


class CiConfig:
    """The CI file, merged with the local files that it includes. `others` are the includes that cannot be read here."""

    def __init__(self, root: Path) -> None:
        self._root, self._read = root.resolve(), set[str]()
        self.others: list[str] = []
        self._data = {name: value for name, value in self._load(FILE).items() if name != NAME}

    def choose_stage(self) -> str:
        """`.post` is in every pipeline, but one that has no other stage is not run."""
        if not (stages := [stage for stage in _flatten(self._data.get("stages")) if stage not in (".pre", ".post")]):
            return ".post" if self.others else "test"
        return "test" if "test" in stages else str(stages[0])

    def choose_pipeline(self) -> str:
        """A job of its own would make a merge request's pipeline, which would gate in place of the project's tests."""
        rules = _flatten(at(self._data, "workflow", "rules"))
        if any(_IS_ANY.fullmatch(text_at(rule, "if").strip()) for rule in rules if at(rule, "when") == "never"):
            return "branch"
        is_open_to_all = any(
            isinstance(rule, dict) and rule.get("when") != "never" and "if" not in rule for rule in rules
        )
        has_jobs = self.others or any(name[:1] != "." and name not in _KEYWORDS for name in self._data)
        is_asked_for = any(map(_asks_for_merge_requests, _walk(self._data, set())))
        has_template = any("MergeRequest-Pipelines" in include for include in self.others)
        return (
            "merge-request" if is_asked_for or has_template or is_open_to_all or not (has_jobs or rules) else "branch"
        )

    def _load(self, path: str) -> dict[str, Any]:
        self._read.add(path)
        own, included = yaml_edits.load(PendingFile(self._root, path, {}).text, path), dict[str, Any]()
        for include in _flatten(own.get("include")):
            pattern = (include if isinstance(include, str) else text_at(include, "local")).lstrip("/")
            is_local = pattern and not re.search(r"://|\.\./|\$", pattern)
            files = sorted(self._root.glob(re.sub(r"\*\*(?!/)", "**/*", pattern))) if is_local else []
            self.others += [] if files else [str(include)]
            for name in (file.relative_to(self._root).as_posix() for file in files if file.is_file()):
                included |= {} if name in self._read else self._load(name)
        return included | own


def _list_commands(setup: Setup) -> Iterator[str]:
    requirement = setup.source.requirement
    if _is_on_same_host(setup):  # where it is likely to be private
        requirement = requirement.replace("https://", "https://gitlab-ci-token:${CI_JOB_TOKEN}@", 1)
    yield f'pip install --quiet "{requirement}"'
    if setup.test_command:
        yield "apt-get -qq update && apt-get -qq install bubblewrap"
    if setup.setup_command:
        yield f"python -I -m venv .venv && bash -ec {shlex.quote(f'. .venv/bin/activate; {setup.setup_command}')}"
    yield shlex.join(["reviewlab", "bot", "--inline", *setup.flags])


def _is_on_same_host(setup: Setup) -> bool:
    with suppress(ReviewlabError):
        host = Source.parse(Repository(setup.root).line("ls-remote", "--get-url") or "?").host
        return host == setup.source.host != "github.com" and not setup.source.is_archive
    return False


def _asks_for_merge_requests(mapping: dict[str, Any]) -> bool:
    only = _flatten(at(mapping, "only", "refs") or mapping.get("only"))
    return "merge_requests" in only or (mapping.get("when") != "never" and bool(_ASKS.search(text_at(mapping, "if"))))


def _flatten(value: Any) -> list[Any]:
    """GitLab takes one item for a list of one, and lists within lists."""
    return [item for part in value for item in _flatten(part)] if isinstance(value, list) else [value] if value else []


def _walk(value: object, seen: set[int]) -> Iterator[dict[str, Any]]:
    """Every mapping, once however many aliases it has."""
    if isinstance(value, dict | list) and id(value) not in seen:
        seen.add(id(value))
        yield from [value] if isinstance(value, dict) else []
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _walk(inner, seen)
