"""The rule `workflow-injection`."""

from collections.abc import Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.file_kinds import WORKFLOWS
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.change import FileChange
from reviewlab.rules.config._versions import read_before, read_line
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.workflows.injections import Injection


class _Found(NamedTuple):
    file: FileChange
    injection: "Injection"
    code: str
    trigger: str  # one that gives an outsider's run the secrets, if there is one


def collect(context: FileContext) -> Iterator[str]:
    from reviewlab.analysis.workflows.injections import may_inject

    if may_inject(context.file.after or "") or may_inject(context.file.before or ""):
        yield context.path


def check(paths: list[str], context: ProjectContext) -> Iterator[Hit]:
    files = [context.change.by_path[path] for path in paths if path in context.change.by_path]
    if not files or not (new := _audit([(file, file.after or "") for file in files], context.failed)):
        return
    # An old version that zizmor cannot read excuses nothing.
    old = _audit([(file, read_before(file, WORKFLOWS)) for file in files], {})
    for found in _subtract(new, old):
        injection = found.injection
        through = f", through {quote(injection.variable)}" if injection.variable else ""
        stakes = f"On `{found.trigger}`, they run with the repository's secrets." if found.trigger else ""
        yield Hit(
            found.file.path, "new", injection.line, injection.line,
            f"{quote(injection.context)} is expanded into a script{through}",
            identity=f"{injection.job} {injection.context}",
            quote=found.code,
            consequence=f"{RULE.reason} {stakes}".strip(),
            severity="critical" if found.trigger else "major",
        )  # fmt: skip


def _audit(versions: list[tuple[FileChange, str]], failed: dict[str, str]) -> list[_Found]:
    from reviewlab.analysis.workflows.injections import find_injections, may_inject
    from reviewlab.analysis.workflows.workflow import Workflow
    from reviewlab.analysis.workflows.zizmor import find_expansions

    chosen = []
    for file, text in versions:
        try:
            if may_inject(text) and (workflow := Workflow(text)).jobs:
                chosen.append((file, text, workflow))
        except Unparsable as error:
            failed[file.path] = error.cause
    results = find_expansions([("" in workflow.jobs, text) for _, text, workflow in chosen])
    found: list[_Found] = []
    for (file, text, workflow), result in zip(chosen, results, strict=True):
        if isinstance(result, str):
            failed[file.path] = result
            continue
        trigger = next(iter(workflow.privileged_triggers), "")
        injections = dict.fromkeys(find_injections(workflow, result))
        found += (_Found(file, one, read_line(text, one.line), trigger) for one in injections)
    return found


def _subtract(new: list[_Found], old: list[_Found]) -> list[_Found]:
    """The injections that no old one accounts for: the same line in any file, or the same context in the same job."""
    new = sorted(new, key=lambda one: one.injection.line in one.file.added)
    for key in (attrgetter("code", "injection.context"), attrgetter("file.path", "injection.job", "injection.context")):
        known = group_by(old, key)
        unmatched = []
        for one in new:
            same = known.get(key(one), [])
            # One that gains the secrets is new.
            if same and (same[-1].trigger or not one.trigger):
                same.pop()
            else:
                unmatched.append(one)
        new, old = unmatched, [one for same in known.values() for one in same]
    return new


def _add_steps(trigger: str, *steps: str) -> Example:
    head = [f"on: {trigger}", "jobs:", "  greet:", "    runs-on: ubuntu-latest", "    steps:", "      - run: date"]
    lines = [*(f" {line}" for line in head), *(f"+      {line}" for line in steps)]
    return Example({".github/workflows/greet.yml": "\n".join(lines)})


RULE = ProjectRule(
    name="workflow-injection",
    summary="A workflow or action expands text that an outsider writes, such as a title or a branch, into a script.",
    reason="GitHub pastes the text in before the script runs, so whoever writes it can run commands in the job.",
    advice='Put the expression in the step\'s `env`, and use the variable in quotes, as in `"$TITLE"`.',
    category="vulnerability",
    severity="major",
    confidence=0.9,
    cwe=78,
    languages=(),
    files=WORKFLOWS,
    reads_tests=True,
    needs_whole_file=True,
    collect=collect,
    check=check,
    bad=[
        _add_steps("issues", '- run: echo "${{ github.event.issue.title }}"  <- critical'),
        _add_steps("pull_request", "- run: git push origin ${{ github.head_ref }}  <- major"),
    ],
    near_misses=[
        _add_steps("issues", '- run: echo "$TITLE"', "  env:", "    TITLE: ${{ github.event.issue.title }}"),
        _add_steps("workflow_dispatch", "- run: ./release ${{ inputs.version }} ${{ github.ref_name }}"),
    ],
)
