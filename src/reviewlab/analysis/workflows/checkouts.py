"""Jobs that have the repository's secrets, and check out and run a pull request's code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.shell import Command, split_commands
from reviewlab.analysis.syntax.yaml_tree import Yaml
from reviewlab.analysis.workflows.workflow import Workflow
from reviewlab.core.patterns import Pattern

_TRIGGERS = ("pull_request_target", "workflow_run", "issue_comment")
_HEAD = Pattern(
    r"(?i)pull_request\.(head\.(sha|ref)|merge_commit_sha)|github\.head_ref|\bpull/.{1,120}/(head|merge)\b"
    r"|workflow_run\.(head_(sha|branch|commit\.id)|pull_requests\S*\.head\.)"
)
# A comment's event does not hold the head, so an earlier step looks it up.
_LOOKED_UP = Pattern(r"(?i)\.outputs\.\S*(head|sha|ref|branch)")
_LOOKS_UP = Pattern(r"pulls\.get\b|gh pr view|/pulls/|pull_request\.url|comment-branch")
_BRANCH_NAME = Pattern(r"(?i)head[._](ref|branch)")
_FORK = Pattern(r"(?i)head\.repo|head_repo|\.outputs\.")
_BUILDS = Pattern(
    r"(npm|pnpm|yarn|bun) (ci|i|install|test|t|run|start|build|exec|lint)\b.*|(yarn|pnpm)( [^c].*)?|npx .*"
    r"|(make|mvnw?|gradlew?|sbt|ant|rake|tox|nox|pytest|cmake|bazel|just|task|mkdocs|sphinx-build)( .*)?"
    r"|(pip3?|uv pip|python3? -m pip) install (.* )?(-r|-e|\.).*|python3? -m (pytest|build|unittest|tox).*"
    r"|(uv|poetry|pdm|pipenv|hatch) (run|sync|install|build).*|(cargo|go|dotnet|swift|mix) (test|run|generate).*"
    r"|(cargo|dotnet|swift) (build|check|clippy|bench|publish).*|(bundle|composer) (install|exec|run|test).*"
    r"|pre-commit run.*|terraform (plan|apply).*|docker([ -]compose| buildx)? (build|up).*"
)
_INTERPRETER = Pattern(r"(ba|z)?sh|source|\.|python[\d.]*|node|ruby|perl|php|pwsh|tsx|deno")
_BUILDING_ACTION = Pattern(
    r"(?i)docker/(build-push|bake)-action|cypress-io/github-action|pre-commit/action|goreleaser/|bahmutov/npm-install"
    r"|github/codeql-action/autobuild|chromaui/action|preactjs/compressed-size-action|andresz1/size-limit-action"
)
_TRUSTS = Pattern(
    r"(?i)author_association|\.labels?\b|\.merged\b(?!\s*(==\s*false|!=))|head(\.repo|_repository)\.(full_name|fork|id|owner)"
    r"|(actor|\.login|(user|sender)\.id)\s*==|contains\(.*(actor|\.login)\s*\)|workflow_run\.event\s*(==\s*'(?!pull_r)|!=\s*'pull_r)"
    r"|event_name\s*!=\s*'pull_request_target|\.outputs\.\S*(auth|allow|permi|member|trust|approv|safe|fork|continue)"
)
_CHECKS_ACCESS = Pattern(
    r"(?i)CollaboratorPermission|collaborators/|author_association|checkMembership|getMembership|/memberships/"
    r"|^[\w-]+/[\w-]*(permission|membership|branch-deploy)[\w-]*@|^github/command@"
)


class UntrustedRun(NamedTuple):
    """A job that runs a pull request's code: the lines of the checkout and of the first step that runs it."""

    job: str
    trigger: str
    checkout_line: int
    run_line: int
    is_gated: bool  # by an approval, or by a test of who is asking
    has_secrets: bool  # or a token that may write
    is_by_name: bool  # it looks the branch up in this repository, where an outsider cannot push


def find_untrusted_runs(workflow: Workflow) -> Iterator[UntrustedRun]:
    triggers = [trigger for trigger in workflow.triggers if trigger in _TRIGGERS]
    for name, job in workflow.jobs.items() if triggers else ():
        steps = job["steps"].items
        for at, step in enumerate(steps):
            if not (line := _find_checkout(workflow, job, step)):
                continue
            folder = step["with"]["path"].text.removeprefix("./").rstrip("/.")
            runs = ((later, _find_run(job, later, folder, line)) for later in steps[at:])
            if found := next(((later, run_line) for later, run_line in runs if run_line), None):
                is_gated = _is_gated(workflow, name, steps[:at]) or any(
                    _TRUSTS.search(one["if"].text) for one in (step, found[0])
                )
                has_secrets, is_by_name = _has_secrets(workflow, job), _is_by_name(step["with"])
                yield UntrustedRun(name, triggers[0], line, found[1], is_gated, has_secrets, is_by_name)
            break


def _find_checkout(workflow: Workflow, job: Yaml, step: Yaml) -> int | None:
    """The line at which a step checks out a pull request."""
    variables = workflow.list_variables(job, step)

    def is_head(text: str) -> bool:
        text = re.sub(r"(?:env\.|\$\{?)(\w+)", lambda found: variables.get(found[1].lower(), found[0]), text)
        if "issue_comment" in workflow.triggers and _LOOKED_UP.search(text):
            return any(_LOOKS_UP.search(value.text) for value in workflow.root.walk())
        return bool(_HEAD.search(text))

    if step["uses"].text.lower().startswith("actions/checkout@"):
        return ref.line if is_head((ref := step["with"]["ref"]).text) else None
    is_fetched = False
    for command in split_commands(step["run"].text):
        text = " ".join(command.words)
        is_fetched = is_fetched or (text.startswith("git fetch") and is_head(text))
        moves = re.match(r"git (checkout|switch|merge|pull|reset --hard) (?!.*-- )", text)
        if re.match(r"(gh|hub) pr checkout", text) or (moves and (is_fetched or is_head(text))):
            return _locate(step["run"], command)
    return None


def _is_by_name(inputs: Yaml) -> bool:
    ref = inputs["ref"].text
    return bool(_BRANCH_NAME.search(ref)) and "sha" not in ref and not _FORK.search(inputs["repository"].text)


def _find_run(job: Yaml, step: Yaml, folder: str, after: int) -> int | None:
    """The line at which a step runs the code that is checked out in `folder`."""
    places = [step["working-directory"], job["defaults"]["run"]["working-directory"], step["run"], step["uses"]]
    if folder and not any(
        re.search(rf"(?<![\w-]){re.escape(folder)}(?![\w-])", place.text)
        for place in (*places, step["with"]["context"])
    ):
        return None
    if step["uses"].text.startswith(f"./{folder}") or _BUILDING_ACTION.match(step["uses"].text):
        return step["uses"].line
    is_inside = not folder or any(folder in place.text for place in places[:2])
    for command in split_commands(step["run"].text):
        is_inside = is_inside or (command.program == "cd" and folder in command.words[-1])
        script = _find_script(command)
        runs = script.removeprefix("./").startswith(f"{folder}/") or (is_inside and (script or _builds(command)))
        if runs and (line := _locate(step["run"], command)) >= after:
            return line
    return None


def _builds(command: Command) -> bool:
    text = " ".join([command.program, *command.words[1:]])
    return bool(_BUILDS.fullmatch(text)) and not re.search(r" (--ignore-scripts|-g|--global|--version)\b", text)


def _find_script(command: Command) -> str:
    """The relative path of the file that a command runs."""
    is_interpreted = _INTERPRETER.fullmatch(command.program) and len(command.words) > 1
    script = command.words[1 if is_interpreted else 0]
    return script if re.fullmatch(r"(\./|\.?\w)[\w./-]*", script) and (is_interpreted or "/" in script) else ""


def _locate(script: Yaml, command: Command) -> int:
    return script.line + script.text.count("\n", 0, command.offset)


def _is_gated(workflow: Workflow, name: str, earlier_steps: list[Yaml]) -> bool:
    names, steps = [name], list(earlier_steps)
    for job in (workflow.jobs.get(one, Yaml()) for one in names):
        if job["environment"] or _TRUSTS.search(job["if"].text):
            return True
        needed = [one for one in job["needs"].names if one not in names]
        names += needed
        steps += (step for one in needed for step in workflow.jobs.get(one, Yaml())["steps"].items)
    # Only people with triage access can add a label.
    others = {"workflow_run", "issue_comment"}.intersection(workflow.triggers)
    if workflow.root["on"]["pull_request_target"]["types"].names == ["labeled"] and not others:
        return True
    return any(_CHECKS_ACCESS.search(value.text) for step in steps for value in step.walk())


def _has_secrets(workflow: Workflow, job: Yaml) -> bool:
    permissions = job["permissions"] or workflow.root["permissions"]
    if not permissions or any("write" in value.text for value in permissions.walk()):
        return True
    values = (*job.walk(), *workflow.root["env"].walk())
    return any(re.search(r"\bsecrets(\.(?!GITHUB_TOKEN)|\[|\))", value.text) for value in values)


def can_follow_a_fork(workflow: Workflow, others: list[Workflow]) -> bool:
    """Whether an outsider can start it. A `workflow_run` follows the workflows that it names, if they are known."""
    if {*workflow.triggers} & {*_TRIGGERS} != {"workflow_run"}:
        return True
    names = workflow.root["on"]["workflow_run"]["workflows"].names
    followed = [other for other in others if other.root["name"].text in names]
    starts = (trigger for other in followed for trigger in other.triggers)
    return not followed or any(trigger.startswith("pull_request") for trigger in starts)
