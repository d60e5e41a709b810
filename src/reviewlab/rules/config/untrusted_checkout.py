"""The rule `untrusted-checkout`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from reviewlab.analysis.file_kinds import WORKFLOWS
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.rules.config._versions import cite_line, read_before, read_line
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.workflows.checkouts import UntrustedRun
    from reviewlab.analysis.workflows.workflow import Workflow


def check(context: FileContext) -> Iterator[Hit]:
    from reviewlab.analysis.workflows.checkouts import can_follow_a_fork, find_untrusted_runs
    from reviewlab.analysis.workflows.workflow import Workflow

    text = context.file.after or ""
    runs = list(find_untrusted_runs(workflow := Workflow(text)))
    if not runs or not can_follow_a_fork(workflow, _read_workflows(context)):
        return
    old: dict[str, UntrustedRun] = {}
    with suppress(Unparsable):
        old = {run.job: run for run in find_untrusted_runs(Workflow(read_before(context.file, WORKFLOWS)))}
    renamed = [run for name, run in old.items() if name not in workflow.jobs]
    for run in runs:
        before = old.get(run.job) or (renamed.pop(0) if renamed else None)
        if before and _rate(before) >= _rate(run):
            continue
        caveat = _find_caveat(run, workflow)
        yield Hit(
            context.path, "new", run.checkout_line, run.checkout_line,
            f"The job {quote(run.job)} runs a pull request's code on `{run.trigger}`",
            identity=run.job,
            quote=read_line(text, run.checkout_line),
            consequence=caveat,
            severity="minor" if caveat else "critical",
            evidence=(cite_line(context.path, text, run.run_line, "runs what was checked out"),),
            exemption=find_exemption([_GATED], run),
        )  # fmt: skip


def _rate(run: "UntrustedRun") -> int:
    return 0 if run.is_gated else 1 if run.is_by_name else 2 + run.has_secrets


def _find_caveat(run: "UntrustedRun", workflow: "Workflow") -> str:
    """What is at stake, where that is less than an outsider having the secrets."""
    if run.is_by_name:
        return "The name is looked up in this repository: that fails for a fork, and runs any unreviewed branch here."
    if run.trigger == "workflow_run" and workflow.root["on"]["workflow_run"]["branches"]:
        return "`branches` also matches a fork's branch of that name, whose code then runs with this job's rights."
    if not run.has_secrets:
        return "The job has no secrets, but the code can poison the base branch's caches, which other jobs restore."
    return ""


def _read_workflows(context: FileContext) -> list["Workflow"]:
    from reviewlab.analysis.workflows.workflow import Workflow

    layout, workflows = context.sources.symbols("new").layout, []
    for path in filter(WORKFLOWS.includes, layout.folders.get(".github/workflows", ())):
        with suppress(Unparsable):
            workflows.append(Workflow(layout.read(path) or ""))
    return workflows


def _build_example(trigger: str, checkout: str, *job: str) -> Example:
    lines = [trigger, " jobs:", "   test:", "     runs-on: ubuntu-latest", *job, "     steps:"]
    lines += [
        "       - uses: actions/checkout@v5",
        "         with:",
        f"           {checkout}",
        "       - run: npm test",
    ]
    return Example({".github/workflows/test.yml": "\n".join(lines)})


_RETARGETED = "-on: pull_request\n+on: pull_request_target"
_HEAD = "ref: ${{ github.event.pull_request.head.sha }}"
_GATED: Exemption["UntrustedRun"] = Exemption(
    "gated-job",
    "the job waits for an environment or a label, or tests who is asking or where the code comes from",
    lambda run: run.is_gated,
    _build_example(_RETARGETED, _HEAD, "+    environment: forks"),
)

RULE = FileRule(
    name="untrusted-checkout",
    summary="A job on `pull_request_target`, `workflow_run` or `issue_comment` runs a pull request's code.",
    reason="Anybody who opens a pull request can run code that has the repository's secrets and token.",
    advice="Run the code on `pull_request`, and pass only its results to the privileged workflow, as an artifact.",
    category="vulnerability",
    severity="critical",
    confidence=0.85,
    cwe=829,
    languages=(),
    files=WORKFLOWS,
    reads_tests=True,
    needs_whole_file=True,
    check=check,
    exemptions=[_GATED],
    bad=[
        _build_example(_RETARGETED, f"{_HEAD}  <- critical"),
        _build_example(_RETARGETED, f"{_HEAD}  <- minor", "+    permissions: {}"),
    ],
    near_misses=[_build_example(_RETARGETED, "ref: ${{ github.base_ref }}")],
)
