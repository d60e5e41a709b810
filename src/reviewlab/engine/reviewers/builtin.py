"""The builtin reviewer: scans the files, runs the project rules, and turns hits into findings."""

import threading
from collections.abc import Container, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.languages.testcode import TestCode
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.core.change import Change, FileChange, Side
from reviewlab.core.finding import Finding, Withheld, fingerprint
from reviewlab.core.paths import suffix
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.custom import run_custom_rules
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.git.repository import GitError
from reviewlab.rules.embedded import EmbeddedCode
from reviewlab.rules.exemption import find_exemption
from reviewlab.rules.registry import choose_severity, is_enabled, select_rules
from reviewlab.rules.ruff import RuffRun
from reviewlab.rules.rule import FileRule, Hit, ProjectContext, ProjectRule, Rule
from reviewlab.rules.scan import MAX_RULE_SECONDS, Scan, scan_files
from reviewlab.rules.stated_intent import STATED_INTENT, Claim
from reviewlab.runtime.workers.time_limit import OutOfTime, limit_time
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Policy

if TYPE_CHECKING:
    from reviewlab.analysis.types.introduced import TypeCheck
    from reviewlab.rules.custom.definition import CustomRule

_WORK_PER_PROCESS = 1_000_000  # about what starting one costs, in the units of `_estimate_work`
_FILES_PER_LIMIT = 500

_Policies = Mapping[str, Policy]  # by path


class BuiltinReviewer:
    """The reviewer that runs the builtin rules and the project's own, with no model."""

    name = "builtin"

    def __init__(self, policy: Policy | PolicyTree, custom_rules: "Sequence[CustomRule]" = ()) -> None:
        self._tree = policy if isinstance(policy, PolicyTree) else PolicyTree(policy)
        self._custom_rules = custom_rules

    def review(self, change: Change, project: Project) -> ReviewerResult:
        excluded = self._tree.excluded
        embedded = EmbeddedCode(change.files, project.head, excluded)
        code = {file.real.path: file.code for file in embedded.changed.values()}
        tests = {file.path for file in filter(TestCode(project.head.blob_ids).includes_change, change.files)}
        tests |= {code[path].path for path in tests & code.keys()}
        change_index = ChangeIndex([code.get(file.path, file) for file in change.files], tests, set(embedded.changed))
        files = [*change.files, *code.values()]
        scanned = files + [page.code for page in embedded.pages.values() if page.real.path not in tests]
        policies = {file.path: self._tree.for_file(file) for file in change.files}
        policies |= {path: policies[one.real.path] for path, one in (embedded.changed | embedded.pages).items()}
        rules = select_rules(*policies.values())
        sources = Sources(project, scanned, excluded)
        with ExitStack() as checkers:
            # Both are other programs, which work while the files are scanned.
            ruff_codes = [code for rule in rules for code in rule.ruff_codes]
            ruff = checkers.enter_context(closing(RuffRun(files, ruff_codes)))
            needs_types = any(rule.needs_types for rule in rules)
            types = _start_type_check(change, project, tests, excluded, checkers) if needs_types else None
            scan = _scan(scanned, change_index, policies, sources)
            own, errors = run_custom_rules(self._custom_rules, scanned, embedded, policies, project.base, scan)
            lint, type_faults = ruff.wait(scan.failed), types.wait(scan.failed) if types else []
            if types and types.failure:
                # The other rules have read these files, so the checker's trouble is shown but stops nothing.
                scan.limits |= dict.fromkeys(types.checked, f"the type check is incomplete: {types.failure}")
        readable = replace(change, files=tuple(file for file in files if file.path not in scan.failed))
        for hits in (*scan.hits.values(), *scan.exempt.values()):
            hits[:] = map(embedded.restore_hit, hits)
        file_hits = {rule.name: scan.hits[rule.name] for rule in rules if isinstance(rule, FileRule)}
        project = replace(project, head=embedded)
        context = ProjectContext(
            readable, project, self._tree, change_index, excluded, file_hits, sources, lint, type_faults, scan.failed
        )
        scan.failed |= {lint.file.path: lint.failure for lint in context.lint if lint.failure}
        for rule in rules:
            if isinstance(rule, ProjectRule):
                hits = list(map(embedded.restore_hit, _run_project_rule(rule, scan, context)))
                scan.add_hits(rule.name, (hit for hit in hits if is_enabled(rule, policies[hit.path])))
        embedded.restore_scan(scan)
        _withhold_intended(rules, policies, scan, context)
        _withhold_duplicates(rules, scan)
        findings, withheld = [], []
        for rule in rules:
            build = partial(_build_finding, rule, change, policies)
            findings += [build(hit) for hit in scan.hits[rule.name]]
            withheld += [Withheld(build(hit), hit.exemption, "exempt") for hit in scan.exempt[rule.name]]
        findings += (_build_finding(rule, change, policies, embedded.restore_hit(hit)) for rule, hit in own)
        return ReviewerResult(findings, withheld, scan.failed, scan.limits, unread=scan.unread, errors=errors)


def _start_type_check(
    change: Change, project: Project, tests: set[str], excluded: Container[str], cleanup: ExitStack
) -> "TypeCheck | None":
    checked = [file for file in change.files if suffix(file.path) == "py" and file.path not in tests]
    if not checked:
        return None
    from reviewlab.analysis.types.introduced import TypeCheck

    return TypeCheck(checked, change.files, project, excluded, cleanup)


def _scan(files: Sequence[FileChange], change_index: ChangeIndex, policies: _Policies, sources: Sources) -> Scan:
    wanted = min(sum(map(_estimate_work, files)) // _WORK_PER_PROCESS, len(files))
    is_main = threading.current_thread() is threading.main_thread()
    # Only a main thread's timer can interrupt a regular expression, so the server's threads use workers sooner.
    if wanted < (2 if is_main else 1):
        return scan_files(files, change_index, policies, sources)
    from reviewlab.runtime.workers.pool import Died, core_count, map_unordered

    count = min(wanted, core_count())
    workers = count if is_main else max(count, 2)  # a pool of one would run it on this thread
    largest_first = sorted(files, key=_estimate_work, reverse=True)
    batches = [largest_first[start::count] for start in range(count)]
    scanning = partial(_scan_batch, change_index, policies, sources)
    answers = map_unordered(scanning, enumerate(batches), workers=workers)
    parts = dict(answer for answer in answers if not isinstance(answer, Died))
    scan = Scan()
    for number, batch in enumerate(batches):
        died = Scan(failed={file.path: "the process that was reading it died" for file in batch})
        scan.merge(parts.get(number, died))
    return scan


def _withhold_intended(rules: Sequence[Rule], policies: _Policies, scan: Scan, context: ProjectContext) -> None:
    """Lets the change's words excuse a hit, unless it blocks or its lines came from a bug fix."""
    for rule in rules:
        exemptions = [exemption for exemption in STATED_INTENT if exemption in rule.exemptions]
        for hit in scan.hits.pop(rule.name, ()):
            is_open = (
                choose_severity(rule, policies[hit.path], hit.severity) == "minor" and not hit.is_backed_by_history
            )
            exemption = find_exemption(exemptions, Claim(hit, context)) if is_open else ""
            scan.add_hits(rule.name, [replace(hit, exemption=exemption)])


def _build_finding(rule: Rule, change: Change, policies: _Policies, hit: Hit) -> Finding:
    file = change.by_path[hit.path]
    # The old name, so that a dismissal still holds when the change renames the file.
    stable_path = file.old_path or hit.path
    if hit.is_shown_at_evidence and (at := hit.evidence[0]).path and at.start_line:
        hit = replace(hit, path=at.path, side="new", line=at.start_line, end_line=at.start_line, quote=at.text)
    return Finding(
        path=hit.path,
        side=hit.side,
        start_line=hit.line,
        end_line=hit.end_line,
        category=rule.category,
        severity=choose_severity(rule, policies[file.path], hit.severity),
        rule=rule.name,
        title=hit.title,
        body=hit.consequence or rule.reason,
        advice=rule.advice,
        quote=hit.quote,
        cwe=hit.cwe or rule.cwe,
        confidence=(1 + rule.confidence) / 2 if hit.is_backed_by_history else rule.confidence,
        reviewers=(BuiltinReviewer.name,),
        evidence=hit.evidence,
        fix=hit.fix,
        fingerprint=fingerprint(rule.name, stable_path, file.stabilise(hit.identity)),
    )


def _run_project_rule(rule: ProjectRule[Any], scan: Scan, context: ProjectContext) -> list[Hit]:
    """Runs a project rule. If it cannot finish, every file that it applies to fails."""
    files = context.change.files
    seconds = MAX_RULE_SECONDS * (1 + len(files) // _FILES_PER_LIMIT)
    try:
        with limit_time(seconds):
            return list(rule.check(scan.facts[rule.name], context))
    except OutOfTime:
        cause = f"{rule.name} needed over {seconds} s; split the change, or turn the rule off"
    except GitError as error:
        cause = f"{rule.name} could not search the project: {error.cause}"
    paths = (file.path for file in files if not rule.files or rule.files.includes(file.path))
    scan.failed |= {path: cause for path in paths if not rule.languages or suffixes_like(path)}
    return []


def _withhold_duplicates(rules: Sequence[Rule], scan: Scan) -> None:
    for rule in (rule for rule in rules if rule.defers_to and scan.hits[rule.name]):
        reported: dict[tuple[str | None, Side, int | None], str] = {}
        for name in rule.defers_to:
            for hit in scan.hits[name]:
                reported[hit.path, hit.side, hit.line] = name
                reported |= {(cited.path, "new", cited.start_line): name for cited in hit.evidence}
        for hit in scan.hits.pop(rule.name):
            other = reported.get((hit.path, hit.side, hit.line))
            scan.add_hits(rule.name, [replace(hit, exemption=f"duplicate: {other} reports it") if other else hit])


def _scan_batch(
    change_index: ChangeIndex, policies: _Policies, sources: Sources, batch: tuple[int, Sequence[FileChange]]
) -> tuple[int, Scan]:
    number, files = batch
    return number, scan_files(files, change_index, policies, sources)


def _estimate_work(file: FileChange) -> int:
    """The cost of scanning a file, in characters parsed. A changed line costs about 400."""
    return len(file.before or "") + len(file.after or "") + 400 * (len(file.added) + len(file.removed))
